"""What the built packages require, which shows what they were linked with."""

from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.log.activity.scan import Scan, compiled
from buildaudit.log.transcript import Span, decoded

_LIST = r"(Provides|Requires):((?> +(?!Processing |Checking |\S+:\s)\S+)++)"
_NEED = (
    r"(?<!\S)(?:(?P<soname>[^\s()/]+\.so(?:\.[\w.]+)?)(?:\(\)\S*)?(?!\S)"
    rf"|pkgconfig\((?P<pkgconfig>[^\s()]+)\)|(?P<generated>{'|'.join(KNOWN.generators)})\()"
)


def trace_results(scan: Scan, packaging: Span) -> None:
    scan.span, scan.log = packaging, packaging.transcript
    lists = list(scan.log.finditer(compiled(_LIST), packaging.start, packaging.end))
    own = {need[0] for row in lists if row[1] == b"Provides" for need in compiled(_NEED).finditer(row[2])}
    for row in lists:
        for need in scan.log.finditer(compiled(_NEED), *row.span(2)):
            if need["generated"]:
                scan.trace(
                    "command", KNOWN.generators[decoded(need["generated"])], row.start(), need.end() + 40
                )
            elif need["soname"] and need[0] not in own:
                scan.trace("soname", decoded(need["soname"]), *need.span())
            elif need[0] not in own:
                scan.trace("pkgconfig", decoded(need["pkgconfig"]), *need.span())
