import pytest

from tests.topics.library import create_library


@pytest.fixture
def library(driver):
    """Documents d0 to d59 have topics, and d60 to d99 have none."""
    create_library(driver)


@pytest.fixture
def model(library, dg):
    return dg.topics.fit("m")
