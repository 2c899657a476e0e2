"""What a build's own record, or mock's unbreq plugin, says of a package."""

from collections.abc import Sequence

from buildaudit.audit.judgement import Judgement, hint
from buildaudit.audit.matching import Match
from buildaudit.knowledge import names
from buildaudit.model.activity import Access
from buildaudit.model.package import Package
from buildaudit.model.recording import FileKind, Files, Recording


class ByRecord:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._packages = {each.name: each for each in recording.packages}

    def opened(self, packages: Sequence[Package], *kinds: FileKind) -> Judgement | None:
        for kind in kinds:
            for recorded in (self._packages[each.name] for each in packages if each.name in self._packages):
                if files := _of_kind(recorded.opened, kind):
                    what = next(iter(files.examples), f"files of {recorded.name}")
                    more = f" and {files.count - 1:,} more" if files.count > 1 and files.examples else ""
                    evidence = (recorded.evidence,) if recorded.evidence else ()
                    return Judgement(
                        "used", "record", f"the build opened {what}{more}", evidence, is_direct=False
                    )
        return None

    def holding(self, part: str) -> set[str]:
        """The packages that were seen to have such a path."""
        return {
            each.name
            for each in self._recording.packages
            if any(part in path for files in (*each.opened, *each.unseen) for path in files.examples)
        }

    def would_show(self, packages: Sequence[Package]) -> bool:
        """Of packages of which nothing was opened."""
        for recorded in (self._packages[each.name] for each in packages if each.name in self._packages):
            # Who links a library reads its headers, and who runs a program does not load its library alone.
            kinds: list[FileKind] = ["content", "description"]
            kinds += ["library"] if names.is_library(recorded.name) else []
            if any(_of_kind(recorded.unseen, kind) for kind in kinds):
                return False
        return bool(packages)

    def unused(self, packages: Sequence[Package]) -> Judgement:
        if listed := self.opened(packages, "listed"):
            return Judgement("no-evidence", "record", "the build only listed its files", listed.evidence)
        evidence = (self._recording.evidence,) if self._recording.evidence else ()
        return Judgement("no-evidence", "record", "the build opened none of its files", evidence)


def _of_kind(groups: Sequence[Files], kind: FileKind) -> Files | None:
    return next((files for files in groups if files.kind == kind), None)


def by_unbreq(accesses: Sequence[Access], match: Match) -> Judgement | None:
    own = [
        access
        for access in accesses
        if access.requirement in (match.requirement.text, match.requirement.name)
        or access.requirement.partition(" ")[0] in match.holders
    ]
    evidence = tuple(access.evidence for access in own)
    paths = [access.path for access in own if access.path]
    if not paths:
        return Judgement("no-evidence", "log", "unbreq saw none of its files read", evidence) if own else None
    if len(paths) < len(own):
        return hint("log", f"unbreq says both that it is unused and that {paths[0]} was read", evidence)
    # The time of access is that of the link's target, which rpm itself may have loaded.
    if paths[0].endswith(".so") or match.status == "in-base":
        return hint("log", f"unbreq saw {paths[0]} read, perhaps by rpm itself", evidence)
    return Judgement("used", "log", f"unbreq saw {paths[0]} read", evidence)
