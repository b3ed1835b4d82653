"""Telling a procedure's refusal from its crash. Neo4j gives both the same status code."""

import re
from contextlib import contextmanager

import pytest
from neo4j.exceptions import ClientError

from divgraph import InputError

# Java's own exceptions, such as a NullPointerException, have another class here.
_OURS = re.compile(r"Caused by: divgraph\.DivGraphError: (.*)", re.DOTALL)
_CRASH = re.compile(r"^The Python process |The server's log has the traceback\.$")


@contextmanager
def refusals_as_input_errors():
    """A refusal becomes an InputError with divgraph's message. A crash stays Neo4j's error."""
    try:
        yield
    except ClientError as error:
        ours = _OURS.search(error.message)
        if ours is None or _CRASH.search(ours[1]):
            raise
        raise InputError(ours[1]) from error


@contextmanager
def refused(match=None):
    """Like `pytest.raises`, for a block in which a procedure must refuse, and not crash."""
    with pytest.raises(InputError, match=match) as raised, refusals_as_input_errors():
        yield raised
