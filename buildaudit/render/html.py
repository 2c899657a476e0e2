"""A report as one HTML file that asks for nothing else."""

import base64
import hashlib
from importlib.resources import files

import jinja2

from buildaudit.model import units
from buildaudit.model.text import printable
from buildaudit.render import charts
from buildaudit.render.report import Report, split_at_code


def as_html(report: Report) -> str:
    script = files(__package__).joinpath("templates/report.js").read_text(encoding="utf-8")
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    page = environment.get_template("report.html").render(
        report=report,
        script=script,
        # The page's policy lets this script run and no other.
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        charts=charts,
        units=units,
        split_at_code=split_at_code,
    )
    return printable(page)
