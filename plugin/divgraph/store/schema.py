"""The constraints of cypher/schema.cypher."""

import re
from functools import cache
from importlib.resources import files


def schema_statements() -> list[str]:
    text = files("divgraph_cypher").joinpath("schema.cypher").read_text(encoding="utf-8")
    statements = re.sub(r"//.*", "", text).split(";")
    return [statement.strip() for statement in statements if statement.strip()]


@cache
def constraints() -> dict[str, str]:
    """The statements by the label that each constrains."""
    return {
        label: statement
        for statement in schema_statements()
        for label in re.findall(r"FOR \(\w+:(\w+)\)", statement)
    }
