from functools import partial

import pytest

from tests.support.sources import audit_with, repo_in


@pytest.fixture(scope="session")
def small_repo(tmp_path_factory):
    return repo_in(tmp_path_factory.mktemp("repo"))


@pytest.fixture
def audit_sources(tmp_path, small_repo):
    return partial(audit_with, tmp_path, small_repo)
