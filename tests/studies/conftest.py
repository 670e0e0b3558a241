import pytest

from tests.fake_prolific import FakeProlific
from tests.raters import PUBLIC_URL


@pytest.fixture
def public(settings):
    settings.PUBLIC_URL = PUBLIC_URL


@pytest.fixture
def prolific(settings, public):
    with FakeProlific() as fake:
        settings.PROLIFIC_API_URL = fake.url
        yield fake
