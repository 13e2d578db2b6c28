"""Choose the probes' settings again. That needs a new FEATURE_VERSION, and every dataset described again."""

import json

from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.locations import PORTFOLIO_FILE, shipped_folder
from advisor.metalearning.portfolio import learn_portfolio

if __name__ == "__main__":
    text = json.dumps(learn_portfolio(KnowledgeBase.default()))
    (shipped_folder() / PORTFOLIO_FILE).write_text(text + "\n")
    print(text)
