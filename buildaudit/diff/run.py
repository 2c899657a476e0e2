"""Compares two sources, with the repos' metadata where it may be used."""

from buildaudit.diff.compare import diff_builds
from buildaudit.diff.result import Diff
from buildaudit.inputs.source import Source
from buildaudit.model.settings import Settings


def diff_sources(old: Source, new: Source, settings: Settings) -> Diff:
    """`settings` are the user's own: a remote source alone is no reason to download file lists."""
    diff = diff_builds(old.build, new.build)
    # Metadata is worth a download only where there are suspects to rank, or new packages to explain.
    worth_loading = (diff.failure_changed and len(diff.groups) > 1) or any(each.added for each in diff.growth)
    if not (worth_loading and settings.allows_metadata):
        return diff
    from buildaudit.repo.graph import load_graph

    graph = load_graph(new.build, new.settings, ())
    return diff_builds(old.build, new.build, graph, graph.notes) if graph else diff
