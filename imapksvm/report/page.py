"""Renders the report. Mail text is escaped, and the page's policy lets nothing load or run."""

from datetime import datetime

import jinja2

from imapksvm.report.charts import lay_out
from imapksvm.report.summary import Summary
from imapksvm.text import printable

MAX_ROWS = 200


def render(summary: Summary) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("imapksvm.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "printable": printable,
        "number": "{:,}".format,
        "percent": "{:.2f}%".format,
        "moment": lambda at: f"{datetime.fromtimestamp(at):%Y-%m-%d %H:%M}",
    }
    return environment.get_template("report.html").render(
        summary=summary,
        volume=lay_out(summary.volume),
        scores=lay_out(summary.scores),
        max_rows=MAX_ROWS,
    )
