import pytest

from advisor.knowledge.base import KnowledgeBase
from advisor.metalearning import train
from tests.learning.bases import Maker, ship


@pytest.fixture(scope="package")
def maker():
    return Maker()


@pytest.fixture(scope="package")
def shipped(maker, tmp_path_factory):
    return ship(tmp_path_factory.mktemp("shipped"), maker.records("shipped", 24))


@pytest.fixture
def knowledge(shipped, home, monkeypatch):
    knowledge = KnowledgeBase(shipped, home)
    monkeypatch.setattr(KnowledgeBase, "default", lambda: knowledge)
    return knowledge


@pytest.fixture(autouse=True)
def small_trees(monkeypatch):
    for sizes in (value for name, value in vars(train).items() if name.endswith("_TREES")):
        for key, value in {"rounds": 4, "learning_rate": 0.5, "min_data_in_leaf": 3}.items():
            monkeypatch.setitem(sizes, key, value)
