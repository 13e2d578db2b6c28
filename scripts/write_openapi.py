"""Write the service's schema to api/openapi.json. A test fails while the two differ."""

import json
from pathlib import Path

from advisor.service.app import create_app

PATH = Path(__file__).parents[1] / "api" / "openapi.json"


def main() -> None:
    PATH.write_text(json.dumps(create_app().openapi(), indent=2) + "\n")


if __name__ == "__main__":
    main()
