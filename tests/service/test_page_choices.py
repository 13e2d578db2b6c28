"""The page's form and its table of columns, in headless Chromium."""

import io
from typing import Literal

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from advisor.service.options import AdviceForm
from tests.samples import make_frame
from tests.service.browsing import PHONE, advise, choose, fits_the_screen

MARKUP = "<img src=x>"


def advised_dataset(page, client):
    with page.expect_response("**/v1/advice") as reply:
        advise(page)
    expect(page.locator(".report h2")).to_be_visible()
    return client.get(reply.value.headers["location"]).json()["result"]["dataset"]


def test_time_column_that_is_ignored_orders_the_rows_and_is_no_feature(page, client):
    frame = make_frame()
    frame["when"] = np.random.default_rng(0).normal(size=len(frame))
    frame.loc[:2, "when"] = np.nan
    choose(page, frame)
    page.get_by_label("Read when as").select_option("ignored")
    page.get_by_label("Role of when").select_option("time")
    expect(page.locator("#time")).to_have_value("when")
    dataset = advised_dataset(page, client)
    assert (dataset["columns"]["when"], dataset["rows_dropped"]) == ("ignored", 3)


def test_time_column_that_is_shown_as_ignored_is_no_feature(page, client):
    frame = make_frame()
    choose(page, frame.assign(id=np.arange(len(frame))))
    page.get_by_label("Role of id").select_option("time")
    expect(page.get_by_label("Read id as")).to_have_value("ignored")
    assert advised_dataset(page, client)["columns"]["id"] == "ignored"


def test_a_column_has_one_role_and_the_target_no_other(page, client):
    frame = make_frame()
    choose(page, frame.assign(shop=np.arange(len(frame)) % 30))
    page.get_by_label("Role of kind").select_option("group")
    page.locator("#target").select_option("kind")
    expect(page.locator("#group")).to_have_value("")
    expect(page.locator("#group option[value=kind]")).to_be_disabled()
    page.get_by_label("Read y as").select_option("ignored")
    page.get_by_label("Role of y").select_option("target")
    expect(page.get_by_label("Read y as")).to_be_hidden()
    expect(page.get_by_label("Role of kind")).to_have_value("feature")
    page.get_by_label("Read shop as").select_option("categorical")
    page.get_by_label("Role of shop").select_option("group")
    dataset = advised_dataset(page, client)
    assert (dataset["target"], dataset["columns"]["shop"]) == ("y", "ignored")


def test_every_column_of_thousands_can_be_seen_and_picked(page):
    page.set_viewport_size(PHONE)
    choose(page, pd.DataFrame(np.random.default_rng(0).integers(3, size=(12, 2050))).add_prefix("gene"))
    expect(page.get_by_text("1 to 100 of 2,050")).to_be_visible()
    page.get_by_role("button", name="Next").click()
    page.get_by_label("Read gene150 as").select_option("ignored")
    page.get_by_label("Find a column").fill("GENE2048")
    expect(page.locator("#column-rows tr")).to_have_count(1)
    page.get_by_label("Role of gene2048").select_option("target")
    expect(page.locator("#target")).to_have_value("gene2048")
    page.get_by_label("Find a column").fill("gene150")
    expect(page.get_by_label("Read gene150 as")).to_have_value("ignored")
    assert fits_the_screen(page)


def test_nothing_stale_stays_after_a_new_choice(page):
    choose(page, make_frame(), "first.csv")
    page.get_by_label("Search budget").fill("soon")
    advise(page)
    expect(page.get_by_role("alert")).to_contain_text("soon")
    page.get_by_label("Search budget").fill("2 hrs")
    expect(page.get_by_role("alert")).to_be_hidden()
    page.keyboard.press("Enter")
    expect(page.locator(".report h2")).to_be_visible()
    page.get_by_text("The columns, as we read them").click()
    page.get_by_label("Read a as").select_option("ignored")
    expect(page.locator(".report")).to_have_count(0)
    expect(page.get_by_text("Save this report")).to_be_hidden()

    choose(page, make_frame()[:0], "empty.csv")
    expect(page.get_by_role("alert")).to_contain_text("no rows")
    expect(page.locator("#file-name")).to_have_text("empty.csv")
    expect(page.locator("#columns")).to_be_hidden()
    expect(page.get_by_role("button", name="Get advice")).to_have_count(0)

    choose(page, make_frame(), "third.csv")
    expect(page.get_by_label("Role of a")).to_be_visible()
    expect(page.get_by_label("Read a as")).to_have_value("numeric")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_new_options_get_controls_and_one_for_reading_renews_the_preview(page, monkeypatch):
    class Wider(AdviceForm):
        tab_name: str = ""
        repeats: int | None = None
        style: Literal["plain", "bold"] | None = None

    def preview(route):
        warned = b"Totals" in route.request.post_data_buffer
        columns = [{"name": name, "role": "numeric", "examples": [], "reason": ""} for name in "ay"]
        reply = {"rows": 9, "target": "y", "columns": columns}
        route.fulfill(json=reply | ({"sheet": "Totals", "warnings": [{"message": MARKUP}]} if warned else {}))

    monkeypatch.setattr("advisor.service.page_routes.AdviceForm", Wider)
    monkeypatch.setattr("advisor.service.page_form.TableForm", type("Table", (), {"model_fields": ["tab_name"]}))
    page.route("**/v1/preview", preview)
    page.reload()
    choose(page, make_frame())
    expect(page.get_by_label("Repeats")).to_have_attribute("type", "number")
    expect(page.locator("[name=style] option")).to_have_text(["Automatic", "Plain", "Bold"])
    page.get_by_label("Read a as").select_option("ignored")
    page.get_by_text("How to read the file").click()
    page.get_by_label("Tab name").fill("Totals")
    page.keyboard.press("Enter")
    expect(page.get_by_role("list", name="Warnings")).to_have_text(MARKUP)
    expect(page.locator("#file-facts")).to_contain_text("Totals")
    expect(page.get_by_label("Read a as")).to_have_value("ignored")
    choose(page, make_frame())
    expect(page.get_by_label("Tab name")).to_have_value("")


def test_metrics_and_algorithms_follow_the_task_of_the_target(page):
    choose(page, make_frame())
    page.get_by_label("Metric").select_option("f1")
    expect(page.get_by_role("checkbox", name="ridge")).to_be_hidden()
    page.locator("#target").select_option("a")
    page.get_by_label("mlp").uncheck()
    advise(page)
    expect(page.locator(".facts")).to_contain_text("regression on a scored by RMSE")
    expect(page.locator("#file-facts")).to_contain_text("regression")
    expect(page.get_by_role("checkbox", name="ridge")).to_be_visible()
    expect(page.get_by_role("checkbox", name="naive_bayes")).to_be_hidden()
    expect(page.locator(".lane > .name")).to_have_count(7)


def test_preview_shows_the_sheet_the_warnings_and_the_group_that_was_found(page):
    people, workbook = make_frame(40), io.BytesIO()
    visits = people.assign(customer_id=[f"C{number:04}" for number in range(40)]).loc[np.repeat(people.index, 5)]
    visits["c"] = np.random.default_rng(0).normal(size=len(visits))
    with pd.ExcelWriter(workbook) as writer:
        visits.to_excel(writer, sheet_name="Visits", index=False)
        people.to_excel(writer, sheet_name="People", index=False)
    page.set_input_files("#file", {"name": "shop.xlsx", "mimeType": "text/csv", "buffer": workbook.getvalue()})
    expect(page.locator("#file-facts")).to_contain_text("Sheet “Visits”, 200 rows")
    expect(page.locator("#file-facts")).to_contain_text("grouped by “customer_id”")
    expect(page.locator("#preview-warnings")).to_contain_text("customer_id")
    page.get_by_text("How to read the file").click()
    page.get_by_label("Sheet").fill("People")
    page.keyboard.press("Enter")
    expect(page.locator("#file-facts")).to_have_text("Sheet “People”, 40 rows, 5 columns, classification")
