"""The page's jobs in headless Chromium: cancelling, leaving, and a bad network."""

import asyncio
import threading

import pytest
from playwright.sync_api import expect

from tests.samples import make_frame
from tests.service.browsing import advise, choose
from tests.service.serving import wait_for


@pytest.fixture
def release(page, app, monkeypatch):
    """With a file chosen, work waits for this event. It waits before the worker, which is slow to replace."""
    choose(page, make_frame())
    expect(page.locator("#target")).to_have_value("y")
    workers, event = app.state.service.workers, threading.Event()
    run = workers.run

    async def held(*arguments, **options):
        while not event.is_set():
            await asyncio.sleep(0.02)
        return await run(*arguments, **options)

    monkeypatch.setattr(workers, "run", held)
    yield event
    event.set()
    wait_for(lambda: workers.admitted == 0)


def start_job(page):
    with page.expect_response("**/v1/advice") as reply:
        advise(page)
    expect(page.get_by_text("Waiting for a free worker")).to_be_visible()
    return reply.value.headers["location"]


ENDINGS = {
    "cancel": lambda page: page.get_by_role("button", name="Cancel").click(),
    "close": lambda page: page.close(run_before_unload=True),
    "leave": lambda page: page.goto("/healthz"),
    "another option": lambda page: page.get_by_label("Metric").select_option("f1"),
    "another file": lambda page: choose(page, make_frame(), "other.csv"),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_job_that_is_no_longer_wanted_is_cancelled(page, client, release, ending):
    job = start_job(page)
    ENDINGS[ending](page)
    assert wait_for(lambda: client.get(job).json()["status"] == "cancelled")


def test_page_can_ask_again_after_cancelling(page, release):
    start_job(page)
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled.")).to_be_visible()
    expect(page.get_by_role("progressbar")).to_be_hidden()
    release.set()
    page.keyboard.press("Enter")
    expect(page.locator(".report h2")).to_be_visible()
    expect(page.get_by_text("Cancelled.")).to_be_hidden()


def test_double_click_starts_one_job_with_a_lease(page, app, release):
    sent = []
    page.on("request", lambda request: request.method != "GET" and sent.append(request.headers.get("prefer")))
    page.get_by_role("button", name="Get advice").dblclick()
    expect(page.get_by_text("Waiting for a free worker")).to_be_visible()
    assert (sent, app.state.service.workers.admitted) == (["respond-async, lease=120"], 1)
    page.get_by_role("button", name="Cancel").click()


def test_job_cancelled_elsewhere_says_so(page, client, release):
    client.delete(start_job(page))
    expect(page.get_by_role("alert")).to_contain_text("cancelled")


def test_network_cut_and_a_failing_proxy_lose_no_result(page, client, release):
    job = start_job(page)
    page.route("**/report", lambda route: route.fulfill(status=502, body="Bad Gateway"), times=1)
    page.context.set_offline(True)
    expect(page.get_by_text("The connection is lost")).to_be_visible()
    release.set()
    wait_for(lambda: client.get(job).json()["status"] == "done")
    page.context.set_offline(False)
    expect(page.locator(".report h2")).to_be_visible()
