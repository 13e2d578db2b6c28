"""What a user does on the page."""

PHONE = {"width": 360, "height": 740}


def choose(page, frame, name="table.csv"):
    page.set_input_files("#file", {"name": name, "mimeType": "text/csv", "buffer": frame.to_csv(index=False).encode()})


def advise(page):
    page.get_by_text("More options").click()
    page.get_by_label("Effort").select_option("quick")
    page.get_by_role("button", name="Get advice").click()


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
