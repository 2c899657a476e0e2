"""What a file in `ecosystems/` can say about a language, or about a family of tools."""

from collections.abc import Callable, Iterable

from buildaudit.model.activity import TraceKind
from buildaudit.model.failure import FailureKind
from buildaudit.model.record import Record

Words = frozenset[str]
Table = dict[str, tuple[str, ...]]
Patterns = dict[str, str]
"""Each regular expression, with an example of what it matches."""


def words(text: str) -> Words:
    return frozenset(text.split())


def table(text: str) -> Table:
    """Rows of `names: words`. A name in several rows has the words of them all."""
    rows: Table = {}
    for row in text.splitlines():
        names, _, values = f"{row} ".partition(": ")
        for name in names.split():
            rows[name] = (*rows.get(name, ()), *values.split())
    return rows


class Language(Record, kw_only=True):
    """A language whose modules are followed from the log's traces to the packages that hold them."""

    used: str
    """What a verdict says of a module, such as `the module {} was used`."""
    names: Patterns
    """Of the packages and provides that are one module. The group is the module."""
    package_word: str
    """What the names of all those packages hold."""
    loaders: tuple[str, ...]
    """How the names of the programs start that load modules without a trace."""
    paths: Patterns = {}
    """Paths in the output that show the use of a module. The group is the module."""
    separator: str = "/"
    """What the name of a module has for the slashes of its path."""
    files: Patterns = {}
    """The files in repo metadata that are a module. The group is the module."""
    other_names: Table = {}
    """By the name that its package goes by, the modules that are called otherwise."""
    left_out: Patterns = {}
    """What packages leave out of a module's name."""
    has_commands: bool = False
    """Whether a module may hold a program of its own name."""
    has_versions: bool = False
    """Whether a number at the end of a module's name is its version."""
    has_submodules: bool = False
    """Whether a package also holds the modules whose names start with its own."""
    found_by_configure: bool = False
    """Whether a bare name that a configure step found may be a module."""
    is_checked: Callable[[list[str]], bool] | None = None
    """Whether the words of autoconf's `checking for` end in a module."""
    run_by: Callable[[str, list[str]], str | None] | None = None
    """The module that a program runs, given these arguments."""


class Traceless(Record):
    """Packages that work without a trace."""

    why: str
    pattern: str
    example: str


MACROS = "macros and rpm's helpers leave no trace"
DATA = "data files are read without a trace"
HEADERS = "headers and static libraries leave no trace in the result's Requires"


class Announcement(Record):
    """Text that names what was used. The pattern follows the marker, and its group is the name."""

    kind: TraceKind
    pattern: str
    example: str
    names: Callable[[str], Iterable[str]] = str.split
    """For a group that is a list."""
    probed: bool = False
    """It tells only that they are there."""


class Download(Record):
    """A command that reaches for the network. The pattern is of what follows the program."""

    programs: Words
    pattern: str
    example: str


class RunnerLine(Record):
    """A test runner's line. A result has the groups `name` and `result`; a summary has counts."""

    runner: str
    markers: tuple[str, ...]
    pattern: str
    example: str
    words_before: int = 0
    """How many words of the pattern come before the marker."""


class Tool(Record):
    """Packages that do the work of a step, so that a failure there points at them."""

    role: str
    packages: str
    kinds: tuple[FailureKind, ...]
    example: str
    sign: str = ""
    """What the error must hold for the tool to be involved."""
    weight: int = 35


class Ecosystem(Record, kw_only=True):
    """Every field is optional. In a command or a library, a final `*` stands for any ending."""

    # The names of packages.
    languages: dict[TraceKind, Language] = {}
    """By the kind of their traces."""
    unfollowed: Patterns = {}
    """How the names of modules start whose use is not followed."""
    prefixes: Words = frozenset()
    """Patterns of what the name of a package has before the dash and the name of its project."""
    versions: Patterns = {}
    """The part of a name that lets several versions be installed."""
    families: dict[str, tuple[str, str, str]] = {}
    """Names from which that of a library follows: the replacement, an example, and its library."""
    providers: Table = {}
    """Names in BuildRequires that another package provides."""
    subpackages: Table = {}
    """Of the sources whose subpackages do not share their name."""
    macro_prefixes: Words = frozenset()
    """Patterns of what the distribution's macros have before the first underscore."""

    # What packages hold.
    commands: Table = {}
    """Beside the one of the package's own name."""
    libraries: Table = {}
    """By the package's name without `-devel`; see `knowledge.libraries`."""
    macros: Table = {}
    """How the names of its macros for specs start."""
    all_macros_known: Words = frozenset()
    """The packages whose row in `macros` is complete."""
    m4_macros: Table = {}
    """How the names of its macros for autoconf start."""
    plugins: Table = {}
    """Of a test runner's plug-in: the options, fixtures and marks by which tests use it."""
    single_tools: Words = frozenset()
    """The packages whose programs are all known: that of their name, and those in `commands`."""
    covers: Table = {}
    """What a package brings by its nature, so that listing it is as good as listing those."""
    needs: Table = {}
    """What else a package usually brings, where names do not tell. Names are `plain`, and may hold one `*`.

    A row is a guess for a log without metadata, and counts only where both packages were installed.
    """
    may_need: Table = {}
    """As `needs`, where only some do. It gives a package no owner, and makes its known ones doubtful."""
    own_modules: Table = {}
    """As `needs`, for the packages that nothing else explains. The first needer that is there gets them."""
    followers: Words = frozenset()
    """Patterns. The base buildroot asks for these as soon as a package that they work with is installed."""
    switched: Table = {}
    """By the subject of a build's switch, globs of the packages that it decides and that are not named so."""
    entry_points: Words = frozenset()
    """Globs. Packaging guidelines ask for these by name, precisely because what they bring may change."""
    traceless: tuple[Traceless, ...] = ()
    found_silently: tuple[str, ...] = ()
    """How the names start that CMake finds without a word, and that a build may need without a link."""
    introspectors: Words = frozenset()
    """These load C libraries by name, through the type data that a library's package holds."""
    tools: tuple[Tool, ...] = ()
    """The first that fits counts."""
    toolchain: Words = frozenset()
    """Patterns. These decide what machine code comes out, so even a rebuild of one can break any step."""

    # What programs do.
    compilers: Words = frozenset()
    interpreters: tuple[str, ...] = ()
    """How their names start. Their scripts can load a library by name."""
    runs_silently: Table = {}
    """Programs that run others and print nothing of it. `*` is any program."""
    started_by_libraries: Words = frozenset()
    """Programs that a library may start for the code that calls it."""
    plain_programs: Words = frozenset()
    """Beside the single tools: they follow no file of their own that could ask for a package."""
    works_through: Table = {}
    """Programs, with the other packages that they always use."""
    loads_silently: Table = {}
    """By a program or a module, globs of the modules that it loads if they are there."""
    loads_nothing: Words = frozenset()
    """Globs of modules. Any other may load the modules that are named after it."""
    back_ends: Table = {}
    """Front ends, with the back ends that take the place of what they would load by default."""
    resolvers: Words = frozenset()
    """Programs and modules that stop unless the metadata of all that a project lists is there."""
    read_by: Table = {}
    """Globs of packages of data, with globs of the programs and other names that lead to them."""
    inputs: Table = {}
    """Programs that a build system runs unasked, with the endings of the files that call for them."""
    loud: Words = frozenset()
    """These announce themselves whenever they do any work."""
    helpers: Words = frozenset()
    """Build systems and scripts call these for small jobs, unseen."""
    for_testing: Words = frozenset()
    """Globs of the requirements that serve only to run tests."""
    for_developing: Words = frozenset()
    """Globs of the modules that projects list for their own work, and that no other module loads unasked."""
    insists: Words = frozenset()
    """Modules, and options in lower case, that make a build stop if a listed module is missing."""
    generators: dict[str, str] = {}
    """By the namespace of a result's dependency, the generator of rpm's that must have run."""

    # What the log shows.
    echoed: Words = frozenset()
    """Programs that are looked for as `name -option` or `name: message`."""
    traced: Words = frozenset()
    """Without line breaks a plus sign is mostly arithmetic, so only these can be a command that failed."""
    signatures: dict[tuple[TraceKind, str], list[str]] = {}
    """By the trace that they give, texts that only one program prints."""
    announcements: dict[str, Announcement] = {}
    """By their marker."""
    flags: Words = frozenset()
    """The variables that hold a compiler or its options."""
    downloads: tuple[Download, ...] = ()
    test_programs: Words = frozenset()
    test_arguments: Words = frozenset()
    """Like the programs, these show that a section other than %check runs tests."""
    runner_lines: tuple[RunnerLine, ...] = ()

    # From something that a build missed to the BuildRequires that gives it.
    suggestions: Table = {}
    """A requirement, then its commands, words as in `libraries`, and `%macros` that it only brings."""
    suggesters: dict[str, Callable[[str], str | None]] = {}
    """By the group of a failure rule that names what was missing. No answer beats a guess."""


def inverted(rows: Table) -> dict[str, str]:
    """For each word, the first name that has it."""
    return {word: name for name, values in reversed(rows.items()) for word in values}
