"""A verdict, with what it rests on."""

from buildaudit.audit.result import Basis, Verdict
from buildaudit.model.evidence import Evidence
from buildaudit.model.record import Record


class Judgement(Record):
    verdict: Verdict
    basis: Basis | None
    reason: str
    evidence: tuple[Evidence, ...] = ()
    strong: bool = False
    is_hinted: bool = False
    """Of `unknown`: something points to a use. Otherwise a use could only have gone unseen."""
    is_direct: bool = True
    """Of `used`: the project itself asks for it. A record also shows what its dependencies open."""
    is_idle: bool = False
    """It was loaded for being there, and so was what it needs."""
    replace_with: tuple[str, ...] = ()


def hint(basis: Basis, reason: str, evidence: tuple[Evidence, ...] = ()) -> Judgement:
    return Judgement("unknown", basis, reason, evidence, is_hinted=True)
