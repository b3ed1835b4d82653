from functools import partial

import pytest

from tests.topics import interfaces
from tests.topics.library import create_library


@pytest.fixture
def library(driver):
    """Documents d0 to d59 have topics, and d60 to d99 have none."""
    create_library(driver)


@pytest.fixture
def model(library, dg):
    return dg.topics.fit("m")


@pytest.fixture(params=["python", "cypher", pytest.param("command", marks=pytest.mark.slow)])
def topics(request, dg, cypher, cli):
    """`topics(verb, name, **options)` through each interface: the result's first row, as a dict."""
    client = {"python": dg, "cypher": cypher, "command": cli}[request.param]
    return partial(getattr(interfaces, f"through_{request.param}"), client)
