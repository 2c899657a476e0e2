"""One pass over a spec: conditionals, sections and tags."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from buildaudit.errors import BuildauditError
from buildaudit.knowledge.sections import SECTIONS
from buildaudit.model.spec import Requirement
from buildaudit.spec.dependencies import split_dependencies
from buildaudit.spec.doubts import MARK, MAYBE, Doubt, Truth, both, either, opposite
from buildaudit.spec.expressions import truth_of
from buildaudit.spec.limits import MAX_BUILD_REQUIRES, MAX_NESTING, MAX_REQUIRES, LimitError, short_enough
from buildaudit.spec.lines import parse_line
from buildaudit.spec.macros import CONDITIONALS, QUOTE, Expander
from buildaudit.spec.syntax import line_end

_CONDITIONAL = re.compile(
    rf"\s*%(else(?![a-z])|endif(?![a-z])|(?:{'|'.join(CONDITIONALS)})(?!\S))(.*)", re.DOTALL
)
_OUTPUT_LINE = re.compile(r"^[ \t]*%(?:el)?if(?>.*\\\n)*+.*|.+", re.MULTILINE)
_DIRECTIVE = re.compile(r"%(\w+)(?!\S)")
_TAG = re.compile(r"([A-Za-z]+)\s*:(.*)", re.DOTALL)
_REQUIRES = re.compile(r"Requires(?:\([^)]*\))?\s*:(.*)", re.DOTALL | re.IGNORECASE)
_SOURCE = re.compile(r"(?:Source|Patch)\d*\s*:(.*)", re.DOTALL | re.IGNORECASE)
_ALSO_IN_PREAMBLE = re.compile(r"#|[A-Za-z]+\d*(?:\([^)]*\))?\s*:")
_TAGS_WITH_MACROS = ("name", "version", "release", "epoch", "summary", "license", "url", "group", "vendor")
_BUILD_SYSTEMS_WITHOUT_GENERATOR = ("autotools", "cmake", "meson")
_MAX_STRANGE_LINES = 1_000


class _Branch(Struct):
    line: int
    opening: str
    label: str
    outer: Truth
    taken: Truth = False
    """Whether this or an earlier branch of the same %if was."""
    active: Truth = False


class Walk:
    def __init__(self, file: str, expander: Expander) -> None:
        self.requirements: list[Requirement] = []
        self.tags: dict[str, str] = {}
        """The main package's."""
        self.requires: dict[str, list[Requirement]] = {}
        """By the name of each package."""
        self.sources: dict[str, bool] = {}
        """The file of each Source and Patch line that may be in force, and whether it surely is."""
        self.generates = self.checks = False
        self.unread: dict[int, Doubt] = {}
        """The lines that may add requirements, and could not be evaluated."""
        self.noarch: Truth = False
        self._file = file
        self._expander = expander
        self._doubts = expander.doubts
        self._budget = expander.budget
        self._branches: list[_Branch] = []
        self._section = "main"
        self._own_requires: list[Requirement] = []
        self._in_preamble: Truth = True
        self._line = 1
        self._strange_lines = self._requires_count = 0

    def read(self, text: str, last_line: int | None = None, *, stop_at_noarch: bool = False) -> None:
        position = 0
        while position < len(text):
            if (last_line and self._line > last_line) or (stop_at_noarch and self.noarch is not False):
                return
            end = line_end(text, position)
            if end is None:
                raise self._error("a macro's bracket is never closed")
            try:
                self._read_line(text[position:end])
            except LimitError as error:
                raise self._error(
                    str(error), "Simplify that line, or give its macros values with --define."
                ) from None
            self._line += text.count("\n", position, end) + 1
            position = end + 1
        if self._branches:
            self._line = self._branches[-1].line
            raise self._error(f"`{self._branches[-1].opening}` has no %endif")

    @property
    def _active(self) -> Truth:
        return self._branches[-1].active if self._branches else True

    def _read_line(self, written: str) -> None:
        self._budget.start_line()
        conditional = _CONDITIONAL.match(written)
        reading = self._active
        if conditional and conditional[1].startswith("elif") and self._branches:
            reading = both(self._branches[-1].outer, opposite(self._branches[-1].taken))
        with self._expander.table.provided(reading):
            expanded = written if reading is False else self._expander.expand(written).replace(QUOTE, "")
        found: list[Requirement] = []
        for line in _OUTPUT_LINE.findall(expanded):
            self._budget.spend(20)
            if branch := _CONDITIONAL.match(line):
                self._branch(branch[1], branch[2].replace("\\\n", " "), written if conditional else line)
            elif self._active is not False:
                found += self._statement(line.strip())
        if found or ((self._in_preamble is not False or reading is False) and "build" in written.lower()):
            self.requirements += self._placed(found, written, reading is False)
        if len(self.requirements) > MAX_BUILD_REQUIRES:
            raise LimitError(f"there are more than {MAX_BUILD_REQUIRES:,} BuildRequires, the limit")

    def _branch(self, word: str, argument: str, written: str) -> None:
        label = " ".join(self._doubts.shown(written[:300]).replace("\\\n", " ").split())
        if word.startswith("if"):
            if len(self._branches) == MAX_NESTING:
                raise self._error(
                    f"conditionals nest more than {MAX_NESTING} deep, the limit",
                    "Join some with && or %elif.",
                )
            self._branches.append(_Branch(self._line, label, label, self._active))
        elif not self._branches:
            raise self._error(f"%{word} has no %if")
        if word == "endif":
            self._branches.pop()
            return
        branch = self._branches[-1]
        if branch.label.startswith("%else"):
            raise self._error(f"%{word} comes after %else")
        branch.label = f"%else of {branch.opening}" if word == "else" else label
        open_still = both(branch.outer, opposite(branch.taken))
        holds = open_still is not False and self._holds(word, argument)
        branch.active = both(open_still, holds)
        branch.taken = either(branch.taken, holds)

    def _holds(self, word: str, argument: str) -> Truth:
        if word == "else":
            return True
        if word in ("if", "elif"):
            return truth_of(self._expander.calculate(argument))
        target = self._expander.expand("%{_target_cpu}" if word.endswith("arch") else "%{_target_os}")
        listed = target.lower() in re.split(r"[\s,]+", argument.lower())
        matches = self._doubts.first(target) or listed or self._doubts.first(argument) or False
        return opposite(matches) if word.startswith("ifn") else matches

    def _statement(self, line: str) -> list[Requirement]:
        active = self._active
        if (doubt := self._doubts.first(line[:1])) and not doubt.written:
            active, line = both(active, doubt), MAYBE.sub("", line).strip()
        directive = _DIRECTIVE.match(line)
        if self._section == "check" and active is True and line[:1] not in "#":
            self.checks |= not (directive and directive[1] in SECTIONS)
        if directive and directive[1] in SECTIONS:
            self._enter(directive[1], line.split()[1:], active)
        elif directive and directive[1] == "include":
            self._expander.table.unseen = Doubt(f"it may be set by the %include on line {self._line}")
            self._cannot_read(Doubt("it reads another file", "%include"))
        elif doubt := self._doubts.first(line[:1]):
            self._cannot_read(doubt)
            self._count_strange_line()
        elif self._in_preamble is not False and (tag := _REQUIRES.match(line)):
            self._own_requires += self._required(tag[1], active)
        elif self._in_preamble is not False and (tag := _SOURCE.match(line)):
            # rpm also finds the name in an address such as get?file=foo.tar.gz.
            name = tag[1].strip().rpartition("/")[2]
            name = name.rpartition("=")[2] if "/" in tag[1] else name
            self.sources[name] = both(active, self._in_preamble) is True
        elif self._in_preamble is not False and (tag := _TAG.match(line)):
            return self._tag(tag[1].lower(), tag[2].strip(), active)
        elif line and not _ALSO_IN_PREAMBLE.match(line):
            self._count_strange_line()
        return []

    def _count_strange_line(self) -> None:
        """rpm stops at the first. Some may come from a macro that was read wrongly here, but not many."""
        self._strange_lines += self._section == "main"
        if self._strange_lines > _MAX_STRANGE_LINES:
            raise BuildauditError(
                f"{self._file} is no spec: over {_MAX_STRANGE_LINES:,} lines of its preamble are no tags"
            )

    def _enter(self, section: str, arguments: list[str], active: Truth) -> None:
        if section == "package" and arguments:
            name = arguments[-1] if "-n" in arguments else f"{self.tags.get('name')}-{arguments[0]}"
            self._budget.spend(len(name))
            self._own_requires = self.requires.setdefault(short_enough(name, "a package's name"), [])
        self.generates |= section == "generate_buildrequires"
        self._section = section
        self._in_preamble = section == "package" or both(self._in_preamble, opposite(active))

    def _cannot_read(self, doubt: Doubt) -> None:
        # In a script, a file list or the changelog, an unknown macro is a command or text.
        if self._section in ("main", "package", "description"):
            self.unread.setdefault(self._line, doubt)
            self._in_preamble = self._in_preamble or doubt

    def _tag(self, name: str, value: str, active: Truth) -> list[Requirement]:
        if name in ("buildrequires", "buildprereq"):
            return self._requirements(value, both(active, self._in_preamble))
        if name in _TAGS_WITH_MACROS:
            with self._expander.table.provided(active):
                self._expander.table.define(name, value)
                if self._section == "main":
                    self._expander.table.define(name.upper(), value)
                    self.tags[name] = self._expander.expand(f"%{{{name}}}")
                    if name in ("name", "version", "release"):
                        short_enough(self.tags[name], f"the {name}")
                    if name == "name":
                        self.requires[self.tags[name]] = self._own_requires
        elif name in ("buildarch", "buildarchitectures") and self._section == "main":
            self.noarch = both(active, self._doubts.first(value) or value == "noarch")
        elif name == "buildsystem":
            self.generates |= value not in _BUILD_SYSTEMS_WITHOUT_GENERATOR
        return []

    def _required(self, value: str, active: Truth) -> Iterator[Requirement]:
        is_sure = active is True and not MAYBE.search(value)
        self._budget.spend(len(value) * 20)
        shown = self._doubts.shown(MAYBE.sub("", value))
        self._budget.spend(len(shown) * 5)
        for each in split_dependencies(shown):
            self._requires_count += 1
            if self._requires_count > MAX_REQUIRES:
                raise LimitError(f"there are more than {MAX_REQUIRES:,} Requires, the limit")
            short_enough(each.text, "a dependency")
            yield Requirement(each.text, each.name, each.constraint, self._line, active=is_sure or None)

    def _requirements(self, value: str, active: Truth) -> list[Requirement]:
        self._budget.spend(len(value) * 20)
        value = self._doubts.whole_words(value)
        known = MAYBE.sub("", value)
        # Where each character of `known` is in `value`.
        places = [at for at, sign in enumerate(value) if not MAYBE.match(sign)] if known != value else []
        condition = " and ".join(branch.label for branch in self._branches) or None
        found = []
        for dependency in split_dependencies(known):
            marked = dependency.text
            if places:
                start = places[dependency.start - 1] + 1 if dependency.start else 0
                end = places[dependency.end] if dependency.end < len(places) else len(value)
                marked = value[start:end]
            doubt, first = self._doubts.first(marked), self._doubts.first(marked[:1])
            there = both(active, first if first and not first.written else True)
            cause = there if isinstance(there, Doubt) else doubt
            shown = self._doubts.shown
            text = short_enough(shown(dependency.text), "a dependency")
            self._budget.spend(
                500 + 10 * (len(text) + len(condition or "") + len(cause.reason if cause else ""))
            )
            found.append(
                Requirement(
                    text=text,
                    name=shown(dependency.name),
                    constraint=dependency.constraint and shown(dependency.constraint),
                    line=self._line,
                    condition=condition,
                    active=None if isinstance(there, Doubt) else there,
                    unknown_because=explain(cause) if cause and there is not False else None,
                )
            )
            if there is not False and MARK.fullmatch(dependency.name) and not dependency.constraint and doubt:
                self.unread.setdefault(self._line, doubt)
        return found

    def _placed(self, found: list[Requirement], written: str, skipped: bool) -> list[Requirement]:
        """`found` with their places in the text, and then what is written there and not in force."""
        waiting: dict[str, list[int]] = {}
        for index, requirement in enumerate(found):
            waiting.setdefault(requirement.text, []).append(index)
        for candidate, guarded in self._written(written):
            if waiting.get(candidate.text):
                index = waiting[candidate.text].pop(0)
                actual = found[index]
                found[index] = replace(
                    candidate, active=actual.active, unknown_because=actual.unknown_because
                )
            elif skipped or guarded:
                found.append(candidate)
        return found

    def _written(self, written: str) -> Iterator[tuple[Requirement, bool]]:
        if self._section == "changelog":
            return
        for offset, line in enumerate(written.split("\n")):
            self._budget.spend(20 + len(line) * 10)
            parsed = parse_line(line)
            for dependency in parsed.dependencies if parsed else ():
                assert parsed
                own = line[dependency.start : dependency.end]
                expanded = self._requirements(self._without_effect(own), False)
                editable = parsed.alone and len(expanded) == 1
                for requirement in expanded:
                    self._budget.spend(len(parsed.guard or "") * 10)
                    placed = replace(
                        requirement,
                        line=self._line + offset,
                        condition=" and ".join(filter(None, (requirement.condition, parsed.guard))) or None,
                        written=own if editable else None,
                        column=dependency.start + 1 if editable else None,
                    )
                    yield placed, parsed.guard is not None

    def _without_effect(self, text: str) -> str:
        try:
            with self._expander.table.provided(False):
                return self._expander.expand(text).replace(QUOTE, "")
        except LimitError:
            # rpm never expands a false branch, so recursion there is no fault. Too much work still is.
            self._budget.spend(0)
            return text

    def _error(self, message: str, hint: str = "rpm refuses this spec too.") -> BuildauditError:
        return BuildauditError(f"{self._file}:{self._line}: {message}", hint)


def explain(doubt: Doubt) -> str:
    return f"{doubt.written}: {doubt.reason}" if doubt.written and doubt.reason[0] != "%" else doubt.reason
