"""The estimate against the solver. `benchmarks.owners` does the same on more transactions."""

import pytest

from buildaudit import api


@pytest.fixture
def owners(bindings):
    from benchmarks import owners

    return owners


def test_each_real_project(owners, shared):
    scores = owners.score_projects(shared)
    assert len(scores) >= 6
    assert all(score.right >= owners.LEAST_RIGHT * score.given > 0 for score in scores)
    assert owners.total(scores).right >= 0.85 * owners.total(scores).owned


def test_made_transactions_have_the_order_of_the_real_logs(owners, shared):
    import rpm

    # The logs are rpm 4's. rpm 6 orders the members of a loop in another way.
    slack = 0 if rpm.__version__.startswith("4.") else 2
    distribution = owners.Distribution([shared / "projects"], ["buildsys-build"])
    for log in shared.glob("projects/*/root.log"):
        build = api.show(log.parent)
        asked = [each.name for each in build.packages if each.direct and each.stage == "static"]
        (made,), (real,) = distribution.install(asked).build.install_order, build.install_order
        assert sorted(made) == sorted(real)
        assert max(abs(place - real.index(name)) for place, name in enumerate(made)) <= slack


def test_transactions_over_centos_stream(owners, shared):
    stream = owners.Distribution(sorted(shared.glob("repodata/cs9-*"), reverse=True), owners.STREAM_BASE)
    given, right, owned = owners.total(owners.score_drawn(stream, range(30)))
    assert right >= owners.LEAST_RIGHT * given
    assert right >= 0.4 * owned
