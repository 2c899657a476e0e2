"""Compares two sources, with the repos' metadata where it may be used."""

from buildaudit.diff.compare import diff_builds
from buildaudit.diff.result import Diff
from buildaudit.inputs.source import Source
from buildaudit.model.settings import Settings


def diff_sources(old: Source, new: Source, settings: Settings) -> Diff:
    """`settings` are the user's own: a remote source alone is no reason to download file lists."""
    diff = diff_builds(old.build, new.build)
    # Metadata only sharpens the ranking, so it is not worth a download unless there is something to rank.
    worth_loading = diff.failure_changed and len(diff.groups) > 1
    if not (worth_loading and settings.allows_metadata):
        return diff
    from buildaudit.repo.graph import load_graph

    graph = load_graph(new.build, new.settings, ())
    return diff_builds(old.build, new.build, graph, graph.notes) if graph else diff
