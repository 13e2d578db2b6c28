"""New files are private from the start. Those of version 0.1.0 were readable by every account."""

from contextlib import suppress
from pathlib import Path

from advisor.advice.registry import model_files
from advisor.collection.learning_jobs import LearningJobs
from advisor.errors import StoreError
from advisor.knowledge.files import make_private
from advisor.knowledge.kept_tables import own_datasets, table_files


def make_store_private(home: Path) -> None:
    """Only our files change. The folders may be shared with other people's, and the names in them tell nothing."""
    make_private(*model_files(home), *LearningJobs(home).files())
    with suppress(StoreError):  # whoever needs the database reports it
        for record in own_datasets(home):  # opening the database makes it private
            make_private(*table_files(home, record.content_hash))
