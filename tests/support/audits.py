"""Small builds for the audit's rules: a buildroot by names, and the output as text."""

from buildaudit.audit.run import audit_source
from buildaudit.inputs.source import Source
from buildaudit.log.activity.read import read_activity
from buildaudit.log.transcript import Span, Transcript
from buildaudit.model.build import Build, SpecFile
from buildaudit.model.package import BuiltRpm, Package
from buildaudit.model.settings import Settings

COMPILES = "+ make\ngcc -O2 -o app app.c\n"


def activity_of(output, *, phase="%build", flat=False, requested=(), packaging=""):
    script, rest = (f"Executing({phase}): sh\n{output}\n", f"Processing files: app-1-1.x86_64\n{packaging}\n")
    if flat:
        script, rest = (" ".join(text.split()) + " " for text in (script, rest))
    transcript = Transcript("build.log", (script + rest).encode(), has_lines=not flat)
    section = Span(transcript, 0, len(script.encode()), phase)
    return read_activity([Span(transcript, 0, transcript.size)], [section], requested)


def installed(name, stage="static", direct=True, **fields):
    known = {"epoch": 0, "version": "1", "release": "1", "arch": "noarch", "download_size": 1000}
    return Package(name=name, stage=stage, direct=direct, **known | fields)


def spec_with(*requirements):
    lines = "".join(
        line + "\n" if line.startswith("%") else f"BuildRequires: {line}\n" for line in requirements
    )
    return SpecFile("app.spec", f"Name: app\nVersion: 1\nRelease: 1\n{lines}%description\n")


def audit_of(*arguments, settings=None, ignores=(), **fields):
    return audit_source(Source(build_of(*arguments, **fields), settings or Settings()), ignores=ignores)


def build_of(asked, output=COMPILES, *, links=(), others=(), phase="%build", **fields):
    """`asked` are names or packages that BuildRequires asked for; `links` are the result's Requires."""
    asked = [installed(each) if isinstance(each, str) else each for each in asked]
    requires = ("libc.so.6()(64bit)", *links)
    build = {
        "name": "app",
        "arch": "x86_64",
        "outcome": "success",
        "packages": (installed("bash", "base"), *asked, *others),
        "packages_complete": True,
        "built": (BuiltRpm("app", 0, "1", "1", "x86_64", requires=requires),),
        "activity": activity_of(
            output,
            phase=phase,
            requested=[package.name for package in asked],
            packaging=f"Requires: {' '.join(requires)}",
        ),
    }
    return Build(**build | fields)


def verdicts(audit):
    return {each.requirement: each.verdict for each in audit.requirements}


def findings(audit, code):
    return [finding for finding in audit.findings if finding.code == code]
