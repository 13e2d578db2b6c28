"""Add the measurements of the store under ADVISOR_HOME to metamodels/, as new shards."""

from advisor.features.description import FEATURE_VERSION
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.locations import home_folder, shipped_folder
from advisor.knowledge.shards import add_missing


def main() -> None:
    own, folder = KnowledgeBase(None, home_folder()), shipped_folder()
    descriptions = [record for record in own.descriptions() if record.feature_version == FEATURE_VERSION]
    print("datasets:", add_missing(folder, "datasets", list(own.datasets().values())))
    print("measurements:", add_missing(folder, "measurements", list(own.measurements())))
    print("descriptions:", add_missing(folder, "descriptions", list(descriptions)))


if __name__ == "__main__":
    main()
