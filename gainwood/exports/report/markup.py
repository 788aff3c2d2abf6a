"""Building a report's HTML. All text goes through here, and is escaped."""

from collections.abc import Iterable
from html import escape


def element(tag: str, text: str, kind: str = "") -> str:
    return holding(tag, [escape(text)], kind)


def holding(tag: str, children: Iterable[str], kind: str = "") -> str:
    """An element round others. `kind` is its class."""
    opening = f'{tag} class="{kind}"' if kind else tag
    return f"<{opening}>{''.join(children)}</{tag}>"


def listing(items: Iterable[str]) -> str:
    return holding("ul", (element("li", item) for item in items))


def table(rows: Iterable[Iterable[str]], headings: Iterable[str] = (), kind: str = "") -> str:
    lines = [holding("tr", (element("th", heading) for heading in headings))] if headings else []
    lines += (holding("tr", (element("td", cell) for cell in row)) for row in rows)
    return holding("table", lines, kind)
