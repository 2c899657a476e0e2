"""Expands %autorelease and %autochangelog from a checkout's history, with rpmautospec."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from buildaudit.errors import BuildauditError
from buildaudit.model.build import Build, Note, SpecFile
from buildaudit.model.record import Record
from buildaudit.spec.distribution import expander_for
from buildaudit.spec.doubts import MARK
from buildaudit.spec.evaluate import evaluate_spec
from buildaudit.spec.read import read_spec_file

_USE = re.compile(r"^[^#\n]*%\{?\??auto(?:release|changelog)\b", re.M)
_DONE = re.compile(r"^(?:## START: Set by rpmautospec|[ \t]*%define\s+autorelease\s*\()", re.M)
_CHANGELOG = re.compile(r"^%changelog\b.*\n?", re.M | re.I)
_AUTOCHANGELOG = re.compile(r"^[ \t]*%\{?\??autochangelog\b", re.M)


class Expansion(Record):
    """It is kept apart from the spec, so that each trial's edit of the spec gets the same."""

    preamble: str
    changelog: str

    def applied(self, spec: str) -> str:
        if _DONE.search(spec):
            return spec
        if macro := _AUTOCHANGELOG.search(spec):
            end = (_CHANGELOG.search(spec, 0, macro.start()) or macro).start()
            spec = f"{spec[:end]}%changelog\n{self.changelog}\n"
        return self.preamble + spec


class _Parser:
    """In place of rpmautospec's, which has rpm run the shell and Lua of every commit's spec.

    It raises nothing, since rpmautospec would then write that commit's files to the disk.
    """

    def __init__(self, build: Build, definition: str) -> None:
        self._build, self._definition = build, definition
        self.was_unsure = False

    def query(self, _folder: object, path: str) -> tuple[str | None, str]:
        expander = expander_for(self._build)
        try:
            text = self._definition + read_spec_file(Path(path)).text
            spec = evaluate_spec(SpecFile("spec", text), self._build, expander)
            epoch = expander.expand("%{?epoch:%{epoch}:}")
            if spec.version and not MARK.search(epoch):
                return epoch + spec.version, spec.release or ""
        except BuildauditError:
            pass
        self.was_unsure = True
        return None, ""


def expansion_of(path: Path, build: Build, notes: list[Note]) -> Expansion | None:
    """None for a spec that needs none, or where it cannot be made."""
    text = build.spec.text if build.spec else ""
    if not _USE.search(text) or _DONE.search(text):
        return None
    from buildaudit.inputs.checkout.git import ERRORS

    try:
        return _expanded(path, build, notes)
    except (ImportError, *ERRORS) as error:
        notes.append(Note("autospec-failed", f"%autorelease and %autochangelog are not expanded: {error}."))
        return None


def _expanded(path: Path, build: Build, notes: list[Note]) -> Expansion:
    from rpmautospec import __version__
    from rpmautospec.pkg_history import PkgHistoryProcessor
    from rpmautospec.specparser import AUTORELEASE_DEFINITION, AUTORELEASE_MACRO
    from rpmautospec.subcommands.process_distgit import AUTORELEASE_TEMPLATE, RPMAUTOSPEC_TEMPLATE

    history = PkgHistoryProcessor(path)
    history.specparser = parser = _Parser(build, f"%define {AUTORELEASE_MACRO} {AUTORELEASE_DEFINITION}\n")
    if history.repo and history.repo.head_is_unborn:
        history.repo = None
    # The changelog reaches further back, to specs that do not bear on the release.
    history.run(visitors=[history.release_number_visitor])
    doubt = _doubt(history.repo, parser)
    result = history.run(visitors=[history.release_number_visitor, history.changelog_visitor])
    message = f"rpmautospec gives the release {result['release-complete']} and the changelog{doubt}."
    notes.append(Note("autospec", message))
    preamble = RPMAUTOSPEC_TEMPLATE.format(
        version=__version__,
        used_features="autorelease, autochangelog",
        autorelease_blurb_if_needed=AUTORELEASE_TEMPLATE.format(autorelease_number=result["release-number"]),
    )
    entries = result["changelog"]
    if entries and entries[0]["commit-id"] is None:
        # With today's date, a proof could not be resumed tomorrow.
        saved = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        entries[0]["timestamp"] = max([saved, *(each["timestamp"] for each in entries[1:2])])
    return Expansion(preamble, "\n\n".join(each.format() for each in entries))


def _doubt(repository: Any, parser: _Parser) -> str:
    if repository is None:
        return ", with no git history that it can read"
    if repository.is_shallow:
        return ", from a shallow clone, so Koji's may differ"
    return ", though a commit's version could not be read, so Koji's may differ" if parser.was_unsure else ""
