"""Follows the traced commands that unpack, patch, move and delete files, without running any."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from buildaudit.knowledge.archives import is_archive, is_patch
from buildaudit.knowledge.facts import words
from buildaudit.log.activity.shell import calls_in
from buildaudit.model.activity import Activity
from buildaudit.model.record import Record
from buildaudit.model.units import size
from buildaudit.sources import archives
from buildaudit.sources.archives import UnreadableArchiveError
from buildaudit.sources.patches import Change, applied, changes_in
from buildaudit.sources.tree import Tree, name_of

_UNPACKERS = words("7za bsdtar bzcat bzip2 cat gem gtar gzip lzip rpmuncompress tar unzip xz xzcat zcat zstd")
_CODE = (".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".py", ".pm", ".pl", ".t", ".sh")


class Call(Record):
    """A traced command."""

    path: str
    arguments: tuple[str, ...]
    folder: str
    phase: str | None
    deleted: frozenset[str] = frozenset()
    """What was deleted after %prep and before this. It stays in the tree, since it may have been used."""

    @property
    def program(self) -> str:
        return name_of(self.path)

    @property
    def operands(self) -> list[str]:
        return [word for word in self.arguments if not word.startswith("-")]


def words_in(activity: Activity) -> Iterator[str]:
    """All that may be the path of a file."""
    yield from activity.patches
    for command in activity.commands:
        for path, arguments in calls_in(command):
            yield from (word.rpartition("=")[2] for word in (path, *arguments))


class Replay:
    def __init__(self, activity: Activity, given: Mapping[str, bytes]) -> None:
        self.tree = Tree()
        self.calls: list[Call] = []
        self.gaps: list[str] = []
        """Why something that the build read may not be in the tree."""
        self.misfits: list[str] = []
        """The patches that did not fit."""
        self._given = dict(given)
        self._unpacker = archives.Unpacker({name_of(word) for word in words_in(activity) if is_archive(word)})
        self._depths: dict[str, int] = {}
        self._done: set[str] = set()
        self._unpacked: set[str] = set()
        self._folder = self._previous = "/"
        self._pushed: list[str] = []
        self._deleted: frozenset[str] = frozenset()
        self._applied = 0
        traced = [
            (path, (*words,), each.phase) for each in activity.commands for path, words in calls_in(each)
        ]
        for number, (path, arguments, phase) in enumerate(traced):
            self.calls.append(Call(path, arguments, self._folder, phase, self._deleted))
            # The parts of a pipe are traced in any order.
            near = (
                each
                for each in traced[max(0, number - 1) : number + 2]
                if name_of(each[0]) in ("tar", "gtar")
            )
            self._follow(self.calls[-1], next((each[1] for each in near if "-" in each[1]), ()))
        # Old releases of rpm announce a patch, and pass it on standard input.
        self._folder = self.tree.top
        for name in (name for name in activity.patches if name in given):
            self._take(self._joined(name))
        # So may a spec, without a word. Which of its patches that was is not known.
        if sum(call.program == "patch" for call in self.calls) > self._applied:
            for name in (name for name in given if is_patch(name) and name not in self._done):
                self._take(self._joined(name), is_sure=False)
        packed = [name for name in given if is_archive(name) and name not in self._unpacked]
        self.gaps += [f"the log does not show {name} being unpacked" for name in packed]

    def _follow(self, call: Call, piped_to: tuple[str, ...]) -> None:
        operands = call.operands
        if call.program == "popd":
            self._folder = self._pushed.pop() if self._pushed else self._folder
        elif call.program in ("cd", "pushd"):
            self._change_folder(call)
        elif call.program == "mkdir":
            for word in operands:
                self.tree.add_folder(self._joined(word))
        elif call.program == "rm":
            self._delete(call)
        else:
            for word in (each.rpartition("=")[2] for each in (call.path, *call.arguments)):
                if name_of(word) in self._given and word[0] == "/":
                    self._take(word)
                if is_archive(word) and call.program in _UNPACKERS:
                    self._unpack(word, *_destination(call, piped_to))
            if call.program in ("cp", "mv", "ln", "install") and call.phase == "%prep" and operands[1:]:
                self._copy(operands[:-1], operands[-1], keep=call.program != "mv")

    def _change_folder(self, call: Call) -> None:
        target = next(iter(call.operands), self._previous)
        self._previous = self._folder
        if call.program == "pushd":
            self._pushed.append(self._folder)
        self._folder = self.tree.resolve(self._folder, target) or self._joined(target)
        if call.phase == "%prep" and self._unpacked and not self.tree.is_folder(self._folder):
            self.gaps.append(f"they lack the folder {target}, which the build entered")
        if self.tree.floor == "/":
            self.tree.floor = self._folder

    def _joined(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self._folder, path))

    def _delete(self, call: Call) -> None:
        found = (self._joined(word) for word in call.operands)
        places = [path for path in found if path in self.tree.files or self.tree.is_folder(path)]
        paths = {path for place in places for path in self.tree.under(place)}
        if call.phase != "%prep":
            self._deleted = self._deleted | paths if paths else self._deleted
            return
        for path in paths:
            del self.tree.files[path]
        # mock runs %prep once for each round of generated requirements.
        if any(self.tree.top == place or self.tree.top.startswith(f"{place}/") for place in places):
            self._done.clear()

    def _copy(self, origins: list[str], target: str, *, keep: bool) -> None:
        tree, target = self.tree, self._joined(target)
        for origin in map(self._joined, origins):
            if origin in tree.files or tree.is_folder(origin):
                new = f"{target}/{name_of(origin)}" if tree.is_folder(target) else target
                for path in tree.under(origin)[: max(0, 2 * archives.MAX_MEMBERS - len(tree.files))]:
                    tree.add(
                        new + path.removeprefix(origin), tree.files[path] if keep else tree.files.pop(path)
                    )

    def _take(self, path: str, *, is_sure: bool = True) -> None:
        if (name := name_of(path)) in self._done:
            return
        self._done.add(name)
        if is_archive(name):
            self.tree.add(path, self._given[name])
            return
        try:
            data = archives.text_or_nothing(archives.decompressed(name, self._given[name]))
        except UnreadableArchiveError as error:
            self.gaps.append(error.message)
            return
        if changes := list(changes_in(data)):
            self._applied += 1
            fitted = [self._apply(change if is_sure else change.only_adding()) for change in changes]
            if not all(fitted):
                self.misfits.append(name)
        elif is_patch(name) and b"\n*** " in b"\n" + data:
            self.gaps.append(f"{name} is no unified diff")
        else:
            self.tree.add(path, data)

    def _unpack(self, word: str, folder: str, stripped: int) -> None:
        name, path = name_of(word), self.tree.resolve(self._folder, word)
        if not (packed := self.tree.files.get(path or "")):
            return
        self._unpacked.add(name)
        depth, paths = self._depths.get(name, 0) + 1, []
        try:
            if depth > archives.MAX_NESTING:
                raise UnreadableArchiveError(
                    f"{name} is nested deeper than the limit of {archives.MAX_NESTING}"
                )
            members = list(self._unpacker.members(name, packed))
            # rpm strips only a folder that holds everything.
            stripped *= len({member.partition("/")[0] for member, _ in members}) == 1
            for member, data in members:
                paths.append(posixpath.join(folder, member.split("/", stripped)[-1]))
                self.tree.add(paths[-1], data or b"")
                if is_archive(member):
                    self._depths[name_of(member)] = depth
                if data is None and (member.endswith(_CODE) or is_archive(member)):
                    self.gaps.append(f"{member} is larger than the limit of {size(archives.MAX_FILE_BYTES)}")
        except UnreadableArchiveError as error:
            self.gaps.append(error.message)
        if paths and self.tree.top == "/":
            tops = {path.removeprefix(folder).lstrip("/").partition("/")[0] for path in paths}
            inner = posixpath.join(folder, min(tops))
            self.tree.top = inner if len(tops) == 1 and self.tree.is_folder(inner) else folder

    def _apply(self, change: Change) -> bool:
        files = self.tree.files
        places = [
            self._joined(path.split("/", strip)[-1]) for strip in (1, 0, 2, 3, 4) for path in change.paths
        ]
        path = next((place for place in places if place in files), None)
        if path and change.deletes:
            del files[path]
        elif places and not change.deletes:
            text, fitted = applied(files[path] if path else b"", change.hunks)
            # The text of data is not kept, so no change to it can fit.
            if path and not files[path] and not change.creates:
                return True
            self.tree.add(path or places[0], text)
            return fitted
        return True


def _destination(call: Call, piped_to: tuple[str, ...]) -> tuple[str, int]:
    """The folder, and how many of each path's own folders are left out."""
    line = " ".join(
        call.arguments if call.program in ("tar", "gtar", "unzip") else (*call.arguments, *piped_to)
    )
    named = re.search(
        r"(?:^| )(?:-C ?|--directory[= ]" + ("|-d " if call.program == "unzip" else "") + r")(\S+)", line
    )
    strips = re.search(r"--strip(?:-components)?[= ](\d)", line)
    stripped = int(strips[1]) if strips else int(bool(named) and call.program == "rpmuncompress")
    return posixpath.normpath(posixpath.join(call.folder, named[1] if named else ".")), stripped
