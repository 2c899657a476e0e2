"""Errors in other languages than English. Paths, macros and the layout of a message stay as they are.

Some, such as Spanish, keep the English word for an error, and are told by their letters and small words.
"""

from buildaudit.knowledge.failure_rules import COMPILE, LINK, SOURCES, TRANSLATED
from buildaudit.knowledge.nevra import NVRA

_FOREIGN = r"(?:[\xc3-\xe1]|\b(?:[Ee]l|[Ll]os|las?|de|les|ha|en|[Aa]rchivos?|[Ff]itxers?|[Tt]idak)\b)"
_BEGINS = "{bol}(?!error:(?!{gap}" + _FOREIGN + ")){error}"
_IN_SOURCE = r"{place}: (?:[^\s:]+ )?{translatederror}"

FAILURES = [
    COMPILE.fatal(
        _IN_SOURCE + r"(?P<header>[^\s:]+\.h\w*){colon}{rest}",
        "a.c:1:10: schwerwiegender Fehler: zlib.h: Datei oder Verzeichnis nicht gefunden",
        says="The header {header} was not found",
    ),
    COMPILE.in_source(_IN_SOURCE + "(?P<what>{rest})", "a.c:4:3: errore: ‘b’ non dichiarato"),
    LINK.likely(
        r"{word}<<:(.>>\S+\+0x[\da-f]+\) ?{colon}\s*(?P<what>(?!warning){gap}(?:«|»|‘){rest})",
        "a.c:(.text+0x1d) : référence indéfinie vers « b »",
        last=True,
    ),
    COMPILE.stop(
        "<<collect2: >>{translatederror}{rest}",
        "collect2: Fehler: ld gab 1 als Ende-Status zurück",
        kind="link",
    ),
    TRANSLATED.harmless(
        _BEGINS + r"{gap}rpm-tmp\.{rest}", "errore: Stato d'uscita errato da /var/tmp/rpm-tmp.a1 (%doc)"
    ),
    TRANSLATED.fatal(
        _BEGINS + r"{gap}(?P<file>/\S+/debugsourcefiles\.list){rest}",
        "errore: File /b/BUILD/a-1/debugsourcefiles.list vuoto nella sezione %files",
        kind="files-missing",
        says="The debugsource package is empty: nothing was compiled with -g, or there is nothing to compile",
    ),
    TRANSLATED.fatal(
        _BEGINS
        + r"(?P<what>(?:[^\s:]+\.spec{colon}\s*)?(?:[^\s\d:]+ )?\d+\.?(?: [^\s\d:]+){0,2}? ?{colon}{rest})",
        "errore: riga 7: Tag sconosciuto: Nmae: a",
        common=True,
    ),
    TRANSLATED.fatal(
        _BEGINS + r"(?P<what>{gap}(?:(?i:build.id)|/\S+ -> /){rest})",
        "Fehler: Symbolischer Link zeigt auf BuildRoot: /usr/bin/a -> /b/BUILDROOT/a-1-1.x86_64/usr/bin/b",
        kind="install",
        common=True,
    ),
    TRANSLATED.likely(
        _BEGINS + r"{gap}{colon}\s*(?P<file>/\S*/BUILDROOT/\S+){eol}",
        "Fehler: Datei nicht gefunden: /builddir/build/BUILDROOT/a-1-1.x86_64/usr/bin/a",
        kind="files-missing",
        says="%files lists {file}, which the build did not install",
    ),
    SOURCES.likely(
        _BEGINS + r"{gap}(?P<file>/\S*/SOURCES/[^\s:]+?)(?: [^\s:]+)? ?{colon}{rest}",
        "errore: File errato: /b/SOURCES/a-1.tar.gz: File o directory non esistente",
        last=True,
        says="The source {file} is missing",
    ),
    TRANSLATED.likely(
        _BEGINS + r"(?P<what>{gap}(?:%files{gap}/|/{gap}%files|{q} ?/ ?{q}){rest})",
        'errore: Il file deve iniziare con "/": %{_unitdir}/a.service',
        kind="files-missing",
        common=True,
    ),
    TRANSLATED.likely(
        _BEGINS + r"[^\n/:]{1,150}(?:{colon}(?=\n\x20{3}/)|\([^\n/:]{1,150}{colon}(?={nl}/))",
        "Fehler: Installierte (aber nicht gepackte) Datei(en) gefunden:\n   /usr/bin/a",
        kind="files-unpackaged",
        says="The build installed files that no %files section lists",
    ),
    TRANSLATED.fatal(
        _BEGINS + r"[^\n/:]{10,150}{colon}(?={nl}(?:el paquet )?(?P<what>(?P<dependency>{dep})) {gap}"
        rf"(?<=\s)(?=\S+-\S+-){NVRA})",
        "errore: Dipendenze di build fallite:\n\tgcc >= 14 necessario a a-1-1.x86_64",
        kind="dependency",
        says="{dependency} is needed and not installed",
    ),
    TRANSLATED.likely(
        _BEGINS + r"(?P<what>{gap}(?:\bnoarch\b|%changelog|%description|\(main package\)){rest})",
        "errore: il campo License deve essere presente nel pacchetto: (main package)",
    ),
    # Under its closing heading, rpm repeats an error without that word.
    TRANSLATED.vague(
        r"{bol}(?!\+|error:)[^\n/:]{5,80}{colon}\s*(?P<file>/\S*<</BUILDROOT/>>\S+){eol}",
        "    File non trovato: /b/BUILDROOT/a-1-1.x86_64/usr/bin/a",
        kind="files-missing",
        says="%files lists {file}, which the build did not install",
    ),
    TRANSLATED.vague(
        r"{bol}[^\n/:+]{4,80}(?P<file>/\S+<</debugsourcefiles.list>>){rest}",
        "    File /b/BUILD/a-1/debugsourcefiles.list vuoto nella sezione %files",
        kind="files-missing",
    ),
    TRANSLATED.vague("{bol}{translatederror}(?P<what>\\S{rest})", "errore: qualcosa di nuovo", kind=None),
]
