"""The report stands alone, and says what the summary does."""

import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import gainwood

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

MARKUP = '<script src="//x">&amp;'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("leaf_model", ["constant", "linear", "auto"])
def test_it_has_the_model_its_scores_and_its_warnings_as_text(api, tmp_path, leaf_model):
    flats = pd.read_csv("examples/flats.csv").rename(columns={"size": MARKUP}).assign(id=range(600))
    summary = api.fit(flats.to_csv(index=False), target="rent", name=MARKUP, leaf_model=leaf_model)
    path = f"/trees/{summary['id']}"
    html = api.text(f"{path}/report")
    page = Page(html)
    assert "script" not in page.tags and all(source.startswith("data:image/svg+xml") for source in page.sources)
    assert MARKUP in page.text and summary["verdict"] in page.text
    assert leaf_model == "auto" or api.text(f"{path}/text").strip() in page.text
    assert summary["warnings"][0]["message"] in page.text
    assert f"within {summary['validation']['median_percent_error']:.1f}%" in page.text
    (tmp_path / "tree.json").write_text(api.text(f"{path}/export"))
    assert gainwood.load(tmp_path / "tree.json").report() == html


def test_it_holds_every_category_and_every_zone():
    sales = pd.read_csv("examples/sales.csv")
    agent = np.arange(len(sales)) % 60
    price = sales.price.str[1:].astype(float) * np.where(agent % 2, 1.3, 1)
    table = sales.assign(agent=[f"{chr(65 + at // 26)}{chr(97 + at % 26)}lby & Co" for at in agent], price=price)
    tree = gainwood.fit(table, "price", leaf_model="scorecard", place=["latitude", "longitude"], folds=0, link="log")
    card, text = tree.scorecard(), Page(tree.report()).text
    assert all(name in text for name in {*table.agent}) and all(zone.name in text for zone in card.place.zones)
    assert all(line.text in text for factor in card.factors for line in factor.lines)
    assert not re.search(r"\de\+\d", text) and "leaf_model" not in text.split("Appendix")[0]
