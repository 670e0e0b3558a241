import pytest

from kb_mapping.parsing import Parser


@pytest.fixture(scope="session")
def english(spacy_model):
    import spacy

    return Parser(lambda lang: spacy.load(spacy_model))
