"""Train the shipped model on the shipped knowledge base."""

import joblib

from advisor.advice.model import save_model
from advisor.advice.registry import MODEL_FILE
from advisor.cli.output import progress
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.locations import read_portfolio, shipped_folder
from advisor.metalearning.examples import build_examples
from advisor.metalearning.train import train


def main() -> None:
    with progress() as report:
        examples = build_examples(KnowledgeBase(shipped_folder(), None))
        model = train(examples, read_portfolio(), threads=joblib.cpu_count(), on_progress=report)
    save_model(model, shipped_folder() / MODEL_FILE)
    print(f"Model {model.card.version}, trained on {model.card.datasets} datasets.")


if __name__ == "__main__":
    main()
