"""The page by keyboard, on a narrow screen, with a key, and with text that looks like markup."""

from playwright.sync_api import expect

from tests.app.web.tables import as_csv, listing
from tests.support.api import ROOMS


def tab_to(user, selector):
    for _ in range(60):
        if user.at(f"{selector}:focus").count():
            return
        user.page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {selector}")


def test_by_keyboard_alone(visit):
    user = visit()
    for control in ("#samples button:first-of-type", "#table-view .primary", "[data-node='0']"):
        expect(user.at(control)).to_be_visible()
        user.waits()
        tab_to(user, control)
        user.page.keyboard.press("Enter")
    for key in ("ArrowRight", "ArrowDown", "Enter"):
        user.page.keyboard.press(key)
    user.sees("#node", "5 rows where", "size <= 27.5", "autolock is 0")
    expect(user.branch(2)).to_be_focused()


def test_a_narrow_screen_never_scrolls_sideways_or_shrinks_text(visit):
    def width():
        user.waits()
        return user.page.evaluate("document.documentElement.scrollWidth")

    user = visit(width=380)
    user.upload(as_csv(listing()))
    user.unfold("station", "#parts")
    widths = {width()}
    for button in ("Fit", "Fit a decision tree instead"):
        user.fit(button=button)
        for tab in ("Try a case", "How good is it?", "Put it to work", "The model"):
            user.go(tab)
            widths.add(width())
    assert user.branch(1).locator(".way > span").bounding_box()["height"] > 14
    user.go("Stored trees")
    widths.add(width())
    for view, button in (("Scan", "Scan"), ("Inequality", "Draw")):
        user.go(view)
        user.press(button)
        expect(user.at("figure polyline:visible").first).to_be_visible()
        widths.add(width())
    assert widths == {380}


def test_a_key_is_confirmed_and_wipes_nothing(visit, serve):
    def use_key(key):
        user.field("API key").fill(key)
        user.press("Use this key")

    user = visit(serve(api_keys="writer-key", read_keys="reader-key"))
    user.sees("#samples [role=alert]", "needs an API key")
    user.upload(ROOMS)
    user.sees("#reading [role=alert]", "needs an API key")
    use_key("wrong-key")
    user.sees("#key", "doesn't know that API key")
    use_key("reader-key")
    user.sees("#key", "takes this key")
    user.press("Fit")
    user.sees("#fit-status [role=alert]", "A read key may not")
    user.go("Scan")
    user.press("Scan")
    user.sees("#scan-result", "size under 30")
    use_key("writer-key")
    user.sees("#key", "takes this key")
    user.sees("#scan-result", "size under 30", "export GAINWOOD_KEY")
    user.go("Table")
    user.fit()
    curl = user.curl("#node")
    assert "$GAINWOOD_KEY" in curl and "writer-key" not in curl


def test_users_text_stays_text(visit):
    markup = "<img src=x onerror=alert(1)>"
    user = visit()
    table = ROOMS.replace("size", markup).replace("floor", "__proto__").replace("True", "<b>yes</b>")
    user.upload(table.replace("true", "<b>yes</b>"), f"{markup}.csv")
    user.sees("#columns", markup, "__proto__", "<b>yes</b>")
    user.fit()
    user.sees("#node .bars >> nth=1", markup)
    user.go("Try a case")
    user.sees("#prediction", markup, "<b>yes</b>")
    user.go("Scan")
    user.press("Scan")
    user.sees("#scan-result", f"Cuts of {markup}")
    user.go("Stored trees")
    user.sees("#stored", markup)
    expect(user.at("main img, main b")).to_have_count(0)


def test_a_chart_gives_its_values_to_the_keyboard(visit):
    user = visit()
    user.upload("income\n1\n1\n2\n4\n")
    user.go("Inequality")
    user.press("Draw")
    user.sees("figcaption:visible", "On the straight line")
    tab_to(user, "#inequality-result figure > svg")
    for key, text in (("End", "the poorest 100% hold 100%"), ("ArrowLeft", "the poorest 75% hold 50%")):
        user.page.keyboard.press(key)
        user.sees("figcaption:visible", text)
