"""The page by keyboard, on a narrow screen, with a key, and with text that looks like markup."""

from playwright.sync_api import expect

from tests.support.api import ROOMS


def tab_to(user, selector):
    for _ in range(60):
        if user.at(f"{selector}:focus").count():
            return
        user.page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {selector}")


def test_by_keyboard_alone(visit):
    user = visit()
    for control in ("#samples button:first-of-type", "#fit-form .primary", "#node-0"):
        expect(user.at(control)).to_be_visible()
        tab_to(user, control)
        user.page.keyboard.press("Enter")
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        user.page.keyboard.press(key)
    user.sees("#node", "6 rows where", "size > 27.5")


def test_a_narrow_screen_never_scrolls_sideways(visit):
    user = visit(width=360)
    user.press("Wine cultivars")
    user.sees("#reading-result", "178 rows")
    widths = [user.page.evaluate("document.documentElement.scrollWidth")]
    user.fit()
    for view, button, result in (("Scan", "Scan", "#scan-result"), ("Inequality", "Draw", "#inequality-result")):
        user.press(view, "link")
        user.press(button)
        expect(user.at(f"{result} figure").first).to_be_visible()
        widths.append(user.page.evaluate("document.documentElement.scrollWidth"))
    user.press("Tree", "link")
    user.sees("#node", "Cuts of")
    assert {*widths, user.page.evaluate("document.documentElement.scrollWidth")} == {360}


def test_with_a_key(visit, serve):
    user = visit(serve(api_keys="writer-key", read_keys="reader-key"))
    user.sees("#samples-result [role=alert]", "needs an API key")
    user.upload(ROOMS)
    user.sees("#reading-result [role=alert]", "needs an API key")
    user.field("API key").fill("reader-key")
    user.press("Use this key")
    user.press("Fit")
    user.sees("#fit-result [role=alert]", "A read key may not")
    user.press("Key")
    user.field("API key").fill("writer-key")
    user.press("Use this key")
    user.fit()
    curl = user.curl("#tree-heading")
    assert "$GAINWOOD_KEY" in curl and "writer-key" not in curl


def test_users_text_stays_text(visit):
    markup = "<img src=x onerror=alert(1)>"
    user = visit()
    user.upload(
        ROOMS.replace("size", markup).replace("True", "<b>yes</b>").replace("true", "<b>yes</b>"), f"{markup}.csv"
    )
    user.sees("#preview", markup, "<b>yes</b>")
    user.fit()
    user.sees("#node", f"Cuts of {markup}")
    user.press("Try a case")
    user.press("Predict")
    user.sees("#prediction", markup, "<b>yes</b>")
    user.press("Stored trees", "link")
    user.sees("#stored-result", markup)
    expect(user.at("main img, main b")).to_have_count(0)
