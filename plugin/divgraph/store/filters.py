"""The metadata filters of LangChain's Neo4jVector and of neo4j-graphrag, as Cypher."""

from collections.abc import Mapping
from typing import Any

from divgraph.base.kinds import brief, is_list
from divgraph.base.spelling import unknown
from divgraph.errors import InputError
from divgraph.store.names import quoted

_CONDITIONS = {
    "$eq": "{0} = {1}",
    "$ne": "{0} <> {1}",
    "$lt": "{0} < {1}",
    "$lte": "{0} <= {1}",
    "$gt": "{0} > {1}",
    "$gte": "{0} >= {1}",
    "$in": "{0} IN {1}",
    "$nin": "NOT {0} IN {1}",
    "$between": "{1}[0] <= {0} <= {1}[1]",
    "$like": "{0} CONTAINS {1}",
    "$ilike": "toLower({0}) CONTAINS toLower({1})",
}
_CONNECTIVES = {"$and": " AND ", "$or": " OR "}


def predicate(filter: Any, parameters: dict[str, Any]) -> str:
    """The filter as a predicate on `node`. Its values are added to `parameters`."""
    if not (isinstance(filter, Mapping) and filter and all(isinstance(key, str) for key in filter)):
        raise InputError(f"A filter must be a map of one property or more, not {brief(filter)}.")
    clauses = []
    for key, value in filter.items():
        if not key.startswith("$"):
            tests = value.items() if isinstance(value, Mapping) and value else [("$eq", value)]
            clauses += [_condition(key, operator, each, parameters) for operator, each in tests]
        elif key.lower() not in _CONNECTIVES:
            raise unknown("filter connective", key, _CONNECTIVES)
        elif isinstance(value, list | tuple) and value:
            parts = (f"({predicate(each, parameters)})" for each in value)
            clauses.append(f"({_CONNECTIVES[key.lower()].join(parts)})")
        else:
            raise InputError(f"{key} takes a list of one filter or more, not {brief(value)}.")
    return " AND ".join(clauses)


def _condition(name: str, operator: Any, value: Any, parameters: dict[str, Any]) -> str:
    if (operator := str(operator).lower()) not in _CONDITIONS:
        raise unknown("filter operator", operator, _CONDITIONS)
    wanted = None
    if operator in ("$in", "$nin", "$between"):
        value = list(value) if is_list(value) else value
        if not isinstance(value, list) or (operator == "$between" and len(value) != 2):
            wanted = "a list of two values" if operator == "$between" else "a list"
    elif operator in ("$like", "$ilike"):
        value, wanted = (value.rstrip("%"), None) if isinstance(value, str) else (value, "a string")
    elif value is None or isinstance(value, Mapping):  # Nothing would match, with no word of why.
        wanted = "a value"
    if wanted:
        raise InputError(f"The filter {operator} on {name!r} takes {wanted}, not {brief(value)}.")
    parameter = f"divgraph_filter_{len(parameters)}"
    parameters[parameter] = value
    return _CONDITIONS[operator].format(f"node.{quoted(name)}", f"${parameter}")
