"""Add what the store under ADVISOR_HOME has measured to metamodels/, as new shards.

With --compact, the shards are instead written anew without what is outdated or superseded. That keeps the package
small, but adds their whole size to the repository's history, so it is for rare use.
"""

import sys
from collections.abc import Sequence

from advisor.features.description import FEATURE_VERSION
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.locations import home_folder, shipped_folder
from advisor.knowledge.records import Kind, Record
from advisor.knowledge.shards import add_missing, replace_shards


def main(compact: bool) -> None:
    folder = shipped_folder()
    knowledge = KnowledgeBase(folder, home_folder())
    current: dict[Kind, Sequence[Record]] = {
        "datasets": list(knowledge.datasets().values()),
        "measurements": knowledge.measurements(),
        "descriptions": [record for record in knowledge.descriptions() if record.feature_version == FEATURE_VERSION],
    }
    for kind, records in current.items():
        if compact:
            replace_shards(folder, kind, list(records))
        else:
            print(f"{kind}: {add_missing(folder, kind, list(records))}")


if __name__ == "__main__":
    main(compact="--compact" in sys.argv[1:])
