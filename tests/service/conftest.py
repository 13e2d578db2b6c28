import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from advisor.knowledge.base import KnowledgeBase
from advisor.service.app import create_app
from advisor.service.settings import Settings
from tests.service.serving import PATIENCE_SECONDS, TOKEN, serving
from tests.service.tasks import stay_cold

expect.set_options(timeout=PATIENCE_SECONDS * 1000 / 3)


@pytest.fixture(scope="session")
def settings():
    """Read at each request, so a test may patch them."""
    return Settings(workers=1, token=TOKEN)


@pytest.fixture(scope="session")
def app(settings, tmp_path_factory):
    return create_app(settings, KnowledgeBase(None, tmp_path_factory.mktemp("service") / "home"))


@pytest.fixture(scope="session")
def client(app):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("advisor.service.tasks.warm", stay_cold)  # many tests cost a worker, and few need the boosters
        with serving(app) as client:
            yield client


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, client):
    """No test may cause a script error, a refusal by the content policy, or a request to anywhere else."""
    address, faults = str(client.base_url), []
    with browser.new_context(base_url=address, permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on(
            "request", lambda sent: sent.url.startswith((address, "blob:", "data:", "file:")) or faults.append(sent.url)
        )
        page.goto("/")
        yield page
    assert faults == []
