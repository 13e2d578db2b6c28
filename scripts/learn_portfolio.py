"""Learn which settings to probe, from the shipped base and the store under ADVISOR_HOME."""

import json

from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.locations import PORTFOLIO_FILE, shipped_folder
from advisor.metalearning.portfolio import learn_portfolio

if __name__ == "__main__":
    portfolio = learn_portfolio(KnowledgeBase.default())
    (shipped_folder() / PORTFOLIO_FILE).write_text(json.dumps(portfolio) + "\n")
    print(portfolio)
