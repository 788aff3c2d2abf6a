"""Someone using the page, who finds things by their labels."""

from pathlib import Path

from playwright.sync_api import expect


class Visitor:
    def __init__(self, page, origin, address):
        self.page, self.faults = page, []
        page.on("pageerror", lambda error: self.faults.append(error.message))
        page.on("dialog", lambda dialog: self.faults.append(dialog.message))
        page.on("console", lambda entry: "Content Security" in entry.text and self.faults.append(entry.text))
        page.on("request", lambda request: origin in request.url or self.faults.append(request.url))
        page.goto(origin + address)

    def at(self, selector):
        return self.page.locator(selector)

    def field(self, label):
        return self.page.get_by_label(label).locator("visible=true").first

    def press(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).first.click()

    def sees(self, selector, *texts):
        for text in texts:
            expect(self.at(selector)).to_contain_text(text)

    def upload(self, content, name="table.csv", label="Choose a file"):
        content = content.encode() if isinstance(content, str) else content
        self.page.get_by_label(label).set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})

    def fit(self, target=None):
        self.sees("#reading-result", "read as")
        if target:
            self.field("Column to predict").select_option(target)
        self.press("Fit")
        expect(self.at("#node-0")).to_be_visible()
        return {"id": self.page.url.rpartition("/")[2]}

    def download(self, button):
        with self.page.expect_download() as started:
            self.press(button)
        return Path(started.value.path()).read_bytes()

    def ids_of(self, selector):
        return self.at(selector).evaluate_all("found => found.map(element => element.id)")

    def curl(self, within):
        self.at(f"{within} .curl summary").click()
        self.at(f"{within} .curl button").click()
        return self.page.evaluate("navigator.clipboard.readText()")
