import pytest

from advisor.knowledge.base import KnowledgeBase
from tests.stores.released import unpack


@pytest.fixture
def knowledge(home, monkeypatch):
    """The store of version 0.1.0, without the shipped base, which is slow to read."""
    unpack(home)
    knowledge = KnowledgeBase(None, home)
    monkeypatch.setattr(KnowledgeBase, "default", lambda: knowledge)
    monkeypatch.setattr("advisor.collection.learning_jobs.FINISHED_JOB_SECONDS", float("inf"))
    monkeypatch.setattr("advisor.cli.learn.run_learning", lambda *_: None)
    return knowledge
