"""Filling in the report's template, which escapes every value that it is given."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

Html = str


def render(**values: Any) -> Html:
    templates = Environment(
        loader=PackageLoader("divgraph.compare"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("report.html").render(values).lstrip()
