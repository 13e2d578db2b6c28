import pytest

from advisor.knowledge.base import KnowledgeBase
from advisor.service.app import create_app
from advisor.service.settings import Settings
from tests.service.serving import TOKEN, serving


@pytest.fixture(scope="package")
def settings():
    """Read at each request, so a test may patch them."""
    return Settings(workers=1, token=TOKEN)


@pytest.fixture(scope="package")
def app(settings, tmp_path_factory):
    return create_app(settings, KnowledgeBase(None, tmp_path_factory.mktemp("service") / "home"))


@pytest.fixture(scope="package")
def client(app):
    with serving(app) as client:
        yield client
