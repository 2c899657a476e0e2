import pytest

from buildaudit.bisect.run import bisect
from buildaudit.errors import BuildauditError
from buildaudit.inputs.load import load_source
from buildaudit.rebuild.engines import ENGINES
from buildaudit.rebuild.plan import Options
from tests.support.distro import DATA
from tests.support.trials import Farm


@pytest.mark.parametrize(("engine", "words"), [("farm", "cannot pin packages"), ("docker", "is no engine")])
def test_an_engine_that_cannot_mix_two_buildroots_is_refused(monkeypatch, engine, words):
    monkeypatch.setitem(ENGINES, "farm", Farm)
    good, bad = (load_source(str(DATA / "lab" / name)) for name in ("dnf4-rebuild", "without-m4"))
    with pytest.raises(BuildauditError, match=words):
        bisect(good, bad, Options(engine=engine))
