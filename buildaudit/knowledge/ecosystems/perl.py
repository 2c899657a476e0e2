"""Perl, with MakeMaker and prove."""

from buildaudit.knowledge.facts import Ecosystem, Language, RunnerLine, Tool, table, words
from buildaudit.knowledge.failure_rules import NETWORK, REASONS, RUNTIME, TESTS

_PERL = Language(
    used="the Perl module {} was used",
    names={
        r"perl\((.+)\)": "perl(File::Find)",
        r"perl-(?!core$|devel$|interpreter$|generators$|libs$|.*macros$)(.+?)(?:-perl)?": "perl-File-Find",
    },
    package_word="perl",
    loaders=("perl", "prove", "intltool", "auto"),
    paths={r".*/(?:vendor_perl|perl5(?!/vendor_perl))/([A-Z][\w/]*)\.pm": "/usr/share/perl5/A/B.pm"},
    separator="::",
    is_checked=lambda words: "::" in words[-1] or words[:2] == ["perl", "module"],
)

ECOSYSTEM = Ecosystem(
    languages={"perl": _PERL},
    # Where the interpreter is `perl-interpreter`, `perl` is the whole of Perl, which was once `perl-core`.
    providers=table("""
        perl: perl-interpreter
        perl-core: perl
    """),
    prefixes=words("perl"),
    macro_prefixes=words("perl"),
    commands=table("""
        perl-generators: perl.req
        perl-interpreter perl-devel: perl
        perl-podlators: pod2man pod2text
    """),
    covers=table("""
        perl perl-core perl-devel: perl-interpreter
        perl-core: perl
    """),
    needs=table("""
        perl-*: perl-libs perl-interpreter
        perl-ExtUtils-MakeMaker: perl-devel perl-Test-Harness perl-ExtUtils-Install
        perl: perl-libs perl-interpreter perl-ExtUtils-MakeMaker
        perl perl-CPAN perl-Module-Build: perl-ExtUtils-CBuilder
        perl-ExtUtils-CBuilder: gcc gcc-c++
        perl-Pod-Perldoc: groff-base
        perl-devel: perl-ExtUtils-ParseXS systemtap-sdt-devel
    """),
    own_modules=table("perl perl-libs: perl-*"),
    tools=(Tool("the test runner", r"perl-Test-(Simple|Harness)", ("test",), "perl-Test-Simple", weight=20),),
    interpreters=("perl",),
    helpers=words("perl"),
    works_through=table("""
        perl prove: perl-libs
        prove: perl-interpreter perl-Test-Harness
    """),
    runs_silently=table("""
        GnuPG::Interface: gpg
        GraphViz GraphViz2: dot
        Test::Spelling: aspell hunspell ispell
    """),
    loads_nothing=words(
        "Carp constant Data::Dumper Exporter File::* lib List::Util strict Test::* utf8 warnings"
    ),
    macros=table("perl-macros: %perl_"),
    loads_silently=table("""
        ExtUtils::MakeMaker Module::Build Module::Build::Tiny: Pod::Man Test::Harness Parse::CPAN::Meta
        ExtUtils::MakeMaker Module::Build Module::Build::Tiny: CPAN::Meta CPAN::Meta::[RY]*
        ExtUtils::MakeMaker: ExtUtils::Command* ExtUtils::Install* ExtUtils::Liblist* ExtUtils::M*
        ExtUtils::MakeMaker: ExtUtils::Packlist ExtUtils::ParseXS* ExtUtils::Typemaps* ExtUtils::testlib
        Module::Build Module::Build::Tiny Module::Install: ExtUtils::*
        Module::Install: Module::Install::*
        Test::Compile Test::Distribution Test::Strict: Test::Pod* Pod::Coverage*
        prove: App::Prove* TAP::* Test::Harness
        Perl::Critic Test::Perl::Critic perlcritic: Perl::Critic::* Perl::Tidy Pod::Spell
        Module::Build: Software::License* Module::Metadata version
        JSON JSON::MaybeXS: *JSON::XS JSON::PP
        DBI: DBD::*
        Log::Any Log::Dispatch: Log::*
        HTTP::Tiny LWP::UserAgent: IO::Socket::SSL LWP::Protocol::* Mozilla::CA Net::SSLeay
        XML::Simple: XML::Parser XML::SAX* XML::LibXML
        perl: Encode* PerlIO* Errno charnames overloading re utf8 IO::File IO::Handle Tie::Hash::NamedCapture
    """),
    for_testing=words("perl(Test::*) perl(Test2::*) perl-Test-* perl-Test2-*"),
    for_developing=words("""
        Code::TidyAll* Devel::Cover* Dist::Zilla* Perl::Critic* Perl::Tidy Pod::Coverage* Pod::Spell*
        Pod::Wordlist* Test::*
    """),
    insists=words("CPAN::Meta::Check Test::CheckDeps prereq_fatal auto_install"),
    generators={"perl": "perl.req"},
    echoed=words("perl pod2man prove"),
    traced=words("perl prove"),
    signatures={
        ("perl", "ExtUtils::MakeMaker"): ["Writing Makefile for "],
        ("perl", "Module::Build"): ["Creating new 'Build' script"],
        ("perl", "Test::Harness"): ["-MTest::Harness"],
    },
    test_programs=words("prove"),
    runner_lines=(
        RunnerLine(
            "prove",
            (".t ..",),
            r"(?P<name>\S+\.t) \.+\s+(?P<result>ok|skipped|Failed|Dubious)",
            "t/read.t .... ok",
            1,
        ),
    ),
    suggestions=table("""
        perl-devel: EXTERN.h
        perl-interpreter: perl FindPerl
    """),
    suggesters={"perl": lambda path: f"perl({path.replace('/', '::')})"},
)


FAILURES = [
    NETWORK.likely(
        r"(?P<what>Can't connect to \S+ <<(Bad hostname)>>)",
        "500 Can't connect to cpan.example:80 (Bad hostname)",
    ),
    TESTS.test(
        r"(?P<test>{word}) <<(Wstat:>> (?!0 Tests: \d+ Failed: 0\){nl}TODO)",
        "t/parse.t (Wstat: 256 (exited 1) Tests: 4 Failed: 1)",
    ),
    REASONS.detail(r"# (?P<what><<Failed test>>(?! \(TODO){rest})", "#   Failed test 'parses'"),
    REASONS.vague(
        r"{bol}\w+: {gap} at \S+\.(?:pm|pl|t)<< line >>\d+",
        "bind: Address in use at t/Server.pm line 51.",
        last=True,
    ),
    RUNTIME.missing(
        r"<<Can't locate>> (?P<perl>[\w/]+)\.pm in @INC",
        "Can't locate Test/More.pm in @INC (you may need to install the Test::More module)",
        says="The Perl module {perl}.pm was not found",
    ),
    RUNTIME.missing(
        r"Perl v[\d.]+ <<required--this is only>> v[\d.]*\d",
        "Perl v5.36.0 required--this is only v5.32.1, stopped",
    ),
]
