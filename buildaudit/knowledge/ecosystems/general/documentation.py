"""The tools that make manuals and pictures."""

from buildaudit.knowledge.facts import Ecosystem, table, words
from buildaudit.knowledge.failure_rules import RUNTIME

ECOSYSTEM = Ecosystem(
    commands=table("""
        asciidoc: a2x
        ghostscript: gs ps2pdf
        graphviz: dot circo fdp gvpr neato osage patchwork sfdp tred twopi unflatten
        groff groff-base: groff nroff
        ImageMagick: convert magick
        librsvg2-tools: rsvg-convert
        libxml2: xmllint
        libxslt libxslt-bin libxslt-tools: xsltproc
        texinfo: makeinfo pdftexi2dvi pod2texi texi2* texi2any texi2dvi texi2pdf texindex
        texlive texlive-latex: pdflatex latex
    """),
    needs=table("""
        doxygen: graphviz clang-libs xapian-core-libs
        graphviz: libgs librsvg2 poppler-glib pango gd gtk2 xorg-x11-fonts-*
        ghostscript: libgs
        libgs: adobe-mappings-* urw-base35-fonts google-droid-sans-fonts
        poppler-glib: poppler
        poppler: poppler-data nss gpgmepp
        asciidoc xmlto gtk-doc: docbook-style-xsl docbook-dtds libxslt
        asciidoc: graphviz python3
        gtk-doc itstool: python3
        help2man texinfo: perl-interpreter
        python3-sphinx: python3-babel python3-docutils python3-pygments python3-jinja2 python3-requests
        texlive-*: texlive-base texlive-kpathsea
    """),
    switched=table("""
        doc docs documentation: doxygen gtk-doc python3-sphinx
        man manpages man-pages: scdoc help2man xmlto
    """),
    runs_silently=table("""
        doxygen sphinx sphinx-build: dot pdflatex
        a2x asciidoc asciidoctor gi-docgen plantuml valadoc: dot
        xmlto a2x: xsltproc
        convert magick: gs rsvg-convert
    """),
    single_tools=words("doxygen graphviz help2man libxslt pandoc scdoc texinfo xmlto"),
    inputs=table("makeinfo: .texi .texinfo"),
    read_by=table("""
        docbook*-xsl* docbook*-dtds docbook*-schemas: xsltproc xmllint xmlcatalog xmlto a2x asciidoc jing
        docbook*-xsl* docbook*-dtds docbook*-schemas: *docbook* db2* gtkdoc* gtk-doc* saxon* *doctools*
        docbook*-xsl* docbook*-dtds docbook*-schemas: itstool meinproc* dblatex lxml yelp* *jade
        aspell-?? hunspell-?? hunspell-??-*: *spell* *enchant* *sonnet*
    """),
    loud=words("doxygen sphinx-build pdflatex"),
    echoed=words("""
        xsltproc xmlto xmllint asciidoc asciidoctor a2x pandoc doxygen sphinx-build rst2man rst2html help2man
        makeinfo texi2any texi2dvi texi2pdf pdflatex convert magick rsvg-convert
    """),
    signatures={
        ("command", "doxygen"): [
            *("Doxygen version used", "Generating docs for "),
            # Its warnings still show where it is told to be quiet.
            *('upgrade it using "doxygen -u"', " is not documented.", " of command @param is not found in"),
        ],
        ("command", "sphinx-build"): ["Running Sphinx v"],
        ("command", "pdflatex"): ["This is pdfTeX"],
    },
    suggestions=table("""
        doxygen: doxygen FindDoxygen
        help2man: help2man
        libxslt: xsltproc
        texinfo: makeinfo
    """),
    suggesters={"stylesheet": lambda _name: "docbook-style-xsl", "tex": "tex({})".format},
)


FAILURES = [
    RUNTIME.fatal(
        "<<LaTeX Error: File>> `(?P<tex>{name})' not found",
        "! LaTeX Error: File `fncychap.sty' not found.",
        kind="dependency",
    ),
    RUNTIME.missing(
        r'<<failed to load external entity>> "\S*(?P<stylesheet>docbook)\S*"',
        'I/O error : failed to load external entity "http://docbook.example/xsl/manpages/docbook.xsl"',
    ),
    RUNTIME.likely(
        r"{bol}(?:Extension|Theme|Configuration|Sphinx)<< error>>(?: \(\S+\))?:{nl}(?P<what>{rest})",
        "Theme error:\nno theme named 'furo' found (missing theme.toml?)",
        says="Sphinx: {what}",
        last=True,
    ),
]
