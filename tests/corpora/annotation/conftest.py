import pytest


@pytest.fixture(autouse=True)
def tiny_suggester(settings):
    settings.CONCEPT_SUGGESTER = "tests.annotators"
