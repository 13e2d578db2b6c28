"""The web page in headless Chromium."""

import json
import os
from pathlib import Path

import pytest
from playwright.sync_api import expect
from pydantic import SecretStr

from tests.samples import make_frame
from tests.service.browsing import PHONE, advise, choose, fits_the_screen
from tests.service.serving import INPUTS, TOKEN

MARKUP = '<img src=x onerror="document.title=1">'


def test_example_by_keyboard_alone(page):
    def tab_to(name):
        while page.evaluate("document.activeElement.textContent") != name:
            page.keyboard.press("Tab")

    expect(page.get_by_text("Uploads are not kept")).to_be_visible()
    tab_to("Try the example")
    page.keyboard.press("Enter")
    expect(page.locator("#target")).to_be_focused()
    expect(page.locator("#target")).to_have_value("diagnosis")
    page.locator("[name=algorithm]").evaluate_all("boxes => boxes.forEach((box, at) => box.checked &&= at < 2)")
    tab_to("Get advice")
    page.keyboard.press("Enter")
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.locator(".report h2")).to_be_focused()
    expect(page.locator(".lane > .name")).to_have_count(2)
    tab_to("Copy")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert "breast_cancer.csv" in page.evaluate("navigator.clipboard.readText()")


def test_choices_reach_the_advice(page):
    choose(page, make_frame())
    page.locator("#target").select_option("kind")
    page.get_by_label("Read a as").select_option("ignored")
    page.get_by_label("Metric").select_option("f1")
    page.get_by_label("Search budget").fill("10 minutes")
    page.get_by_label("mlp").uncheck()
    advise(page)
    expect(page.locator(".facts")).to_contain_text("3 columns 3 classes of kind 10 min of search")
    expect(page.get_by_role("heading", name="Macro F1 with the default")).to_be_visible()
    expect(page.locator(".lane > .name")).to_have_count(8)


def test_users_text_stays_text_in_the_page_and_the_saved_report(page, tmp_path):
    frame = make_frame().rename(columns={"kind": f"{MARKUP}kind", "y": f"</script>{MARKUP}"}).replace("red", MARKUP)
    choose(page, frame, f"{MARKUP}.csv")
    expect(page.locator("#file-name")).to_have_text(f"{MARKUP}.csv")
    expect(page.locator("#column-rows")).to_contain_text(f"{MARKUP}kind")
    advise(page)
    with page.expect_download() as download:
        page.get_by_text("Save this report").click()
    assert page.locator("main img").count() == 0
    download.value.save_as(tmp_path / "advice.html")
    page.goto((tmp_path / "advice.html").as_uri())
    expect(page.locator(".facts")).to_contain_text(f"</script>{MARKUP}")
    expect(page.locator(".source")).to_contain_text(f"{MARKUP}.csv")
    expect(page.get_by_role("button", name="Copy").first).to_be_visible()
    assert page.locator("img").count() == 0


def test_dropped_file_that_is_refused_gets_the_reason(page):
    files = page.evaluate_handle("() => { let t = new DataTransfer(); t.items.add(new File(['a,b'], 'x')); return t }")
    page.dispatch_event("#drop", "drop", {"dataTransfer": files})
    expect(page.get_by_role("alert")).to_contain_text("no rows")


def test_phone_in_dark_mode(page):
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    choose(page, make_frame().rename(columns={"y": "long" * 40}))
    advise(page)
    expect(page.locator(".report h2")).to_be_in_viewport()
    assert fits_the_screen(page)
    assert max(page.evaluate(r"getComputedStyle(document.body).backgroundColor.match(/\d+/g).map(Number)")) < 60


def test_page_asks_for_the_token_where_advice_needs_it(page, settings, monkeypatch):
    monkeypatch.setattr(settings, "protect_advice", True)
    page.reload()
    choose(page, make_frame())
    expect(page.get_by_role("alert")).to_contain_text("token")
    page.get_by_label("token").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page.locator("#target")).to_have_value("y")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_token_typed_first_leads_on_to_the_file(page, settings, monkeypatch):
    monkeypatch.setattr(settings, "protect_advice", True)
    monkeypatch.setattr(settings, "token", SecretStr("pässwörd€"))
    page.reload()
    page.get_by_label("token").fill("pässwörd€")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Choose a file")).to_be_focused()
    choose(page, make_frame())
    expect(page.locator("#target")).to_have_value("y")


def test_api_view_lists_every_operation_and_loses_nothing(page, client):
    choose(page, make_frame())
    page.get_by_label("Read a as").select_option("ignored")
    advise(page)
    expect(page.locator(".report h2")).to_be_visible()
    page.get_by_role("link", name="API").click()
    viewer, paths = page.frame_locator("iframe"), client.get("/openapi.json").json()["paths"]
    expect(viewer.locator(".opblock")).to_have_count(sum(map(len, paths.values())))
    viewer.get_by_text("/v1/advice").click()
    viewer.get_by_role("button", name="Try it out").click()
    viewer.locator("[data-param-name=effort] select").select_option("quick")
    viewer.locator("input[type=file]").set_input_files(INPUTS / "clean.csv")
    viewer.get_by_role("button", name="Execute").click()
    expect(viewer.locator(".live-responses-table")).to_contain_text('"effort": "quick"')
    page.go_back()
    expect(page.locator(".report h2")).to_be_visible()
    expect(page.get_by_label("Read a as")).to_have_value("ignored")


@pytest.mark.parametrize("path", ["/", "/docs"])
def test_content_policy_allows_nothing_inline_or_foreign(client, path):
    policy = client.get(path).headers["content-security-policy"]
    assert "default-src 'self';" in policy
    assert [word for word in ("unsafe", "http", "*") if word in policy] == []


def test_track_record_with_gaps_and_without_a_file(page, client, tmp_path, monkeypatch):
    monkeypatch.setattr("advisor.service.model_info.shipped_folder", lambda: tmp_path)
    page.reload()
    page.get_by_role("link", name="Track record").click()
    expect(page.get_by_text("No evaluation is installed")).to_be_visible()

    nothing = {"value": None, "low": None, "high": None}
    record = {
        "model_version": "another",
        "headline": [{"name": "Verdict AUC", **nothing}],
        "algorithms": {"svm": {"advisor": {"verdict_auc": {"value": 0.876, "low": 0.8, "high": 0.9}}, "quick": None}},
        "calibration": [
            {"predicted": 0.1, "observed": 0.2, "count": 5},
            dict.fromkeys(["predicted", "observed", "count"]),
        ],
    }
    (tmp_path / "evaluation.json").write_text(json.dumps(record))
    page.set_viewport_size(PHONE)
    page.reload()
    expect(page.get_by_role("cell", name="0.88")).to_be_visible()
    expect(page.get_by_role("img", name="Said 10%, paid 20%")).to_be_visible()
    expect(page.get_by_text("record of model another")).to_be_visible()
    assert fits_the_screen(page)
    assert client.get("/v1/model").json()["evaluation"]["model_version"] == "another"


@pytest.mark.skipif("SCREENSHOT" not in os.environ, reason="set SCREENSHOT to the file to write")
def test_take_the_readmes_screenshot(browser, client):
    with browser.new_context(viewport={"width": 1280, "height": 752}, device_scale_factor=1.5) as context:
        page = context.new_page()
        page.goto(str(client.base_url))
        page.get_by_role("button", name="Try the example").click()
        page.get_by_role("button", name="Get advice").click()
        expect(page.locator(".report h2")).to_be_visible()
        page.mouse.move(0, 0)
        page.screenshot(path=Path(os.environ["SCREENSHOT"]))
