"""A formula's fields, its words and its SQL are each worked out, and must agree with /predict."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest

import gainwood
from gainwood.exports.summary import TreeSummary
from gainwood.model.formulas import Formulas, Term
from gainwood.storage.document import to_document
from tests.support.tables import as_rows, mixed

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

SIZE = 'size "m2"'
KINDS = {"value": (0, {}), "class": (2, {}), "weighted class": (2, {"class_weight": {"it's 0": 1, "it's 1": 2}})}


def with_formulas(api, record, terms, intercepts, coefficients, limits):
    """Import a tree with these formulas put in its leaves."""
    count = len(record.tree.nodes)
    formulas = Formulas(
        terms=tuple(terms),
        intercepts=np.asarray(intercepts, dtype=float) + 0.0,
        coefficients=np.asarray(coefficients, dtype=float) + 0.0,
        low=np.full(count, float(limits[0])),
        high=np.full(count, float(limits[1])),
        term_means=np.zeros((count, len(terms))),
        errors=np.full(count, 0.25),
        term_gains=np.ones(len(terms)),
    )
    parameters = record.parameters.model_copy(update={"leaf_model": "linear"})
    document = to_document(replace(record, tree=replace(record.tree, formulas=formulas), parameters=parameters))
    return api.http.post("/trees/import", content=document, headers={"content-type": "application/json"}).json()


@pytest.fixture(scope="module", params=KINDS)
def case(api, request):
    """Random formulas with every kind of term, and rows that are missing, unseen and out of range."""
    classes, options = KINDS[request.param]
    data = mixed(0, 150, classes)
    record = gainwood.fit(data, target="y", max_leaf_nodes=5, folds=0, categorical=["zone"], **options).record
    index = {feature.name: at for at, feature in enumerate(record.tree.features)}
    terms = [
        Term(index["rooms"], "value", low=0, high=6, fill=3),
        Term(index[SIZE], "value", low=0.1, high=1.7, fill=2.1),
        Term(index[SIZE], "value", low=1.7, high=4, fill=2.1),
        Term(index["town"], "in", codes=(2, 3, 6)),
        Term(index["lift"], "in", codes=(1,)),
        Term(index["zone"], "in", codes=(0, 2)),
        Term(index["built"], "is_missing"),
    ]
    random = np.random.default_rng(1)
    shape = (len(record.tree.nodes), len(terms))
    coefficients = random.normal(size=shape).round(3) * (random.random(shape) < 0.8)
    tree = with_formulas(api, record, terms, random.normal(size=shape[0]).round(3), coefficients, (-2.5, 3))
    rows = as_rows({name: cells for name, cells in data.items() if name != "y"})
    rows += [row | {"rooms": 1e9, SIZE: -5, "town": "nowhere", "zone": 99} for row in rows[:30]]
    return tree, rows, api.ask(tree, "predict", data=rows)


def term_value(term, cell):
    if term["kind"] == "value":
        return min(max(term["fill"] if cell is None else cell, term["low"]), term["high"])
    return cell in term["values"] if term["kind"] == "in" else cell is None


def answers(predicted):
    return [p["it's 1"] for p in predicted["probabilities"]] if predicted["probabilities"] else predicted["predictions"]


def test_sql_agrees(api, case, run_sql):
    tree, rows, predicted = case
    assert len(set(predicted["predictions"])) > 1
    sql = api.text(f"/trees/{tree['id']}/sql", dialect=run_sql.dialect)
    assert run_sql(sql, rows) == pytest.approx(predicted["predictions"], abs=1e-13)


def test_the_fields_give_the_answer(api, case):
    tree, rows, predicted = case
    nodes = api.nodes(tree)
    assert all((node["formula"] is None) == bool(node["children"]) for node in nodes)
    assert all(r["formula"] == nodes[r["leaf_id"]]["formula"] for r in api.get(f"/trees/{tree['id']}/rules")["rules"])
    for row, leaf, answer in zip(rows, predicted["leaf_ids"], answers(predicted), strict=True):
        formula = nodes[leaf]["formula"]
        values = [term_value(term, row[term["feature"]]) for term in tree["terms"]]
        total = formula["intercept"] + np.dot(formula["coefficients"], values)
        is_logit = formula["link"] == "logit"
        expected = 1 / (1 + math.exp(-total)) if is_logit else np.clip(total, formula["low"], formula["high"])
        assert answer == pytest.approx(expected)


def by_hand(text, row):
    """Work a formula out from its words alone."""
    number = r"(-?[\d.]*\d)"
    equation, _, ranges = text.partition(". Each number is first held within its training range: ")
    held = dict(row)
    for name, low, high in re.findall(rf"(?:^|, )(.+?) {number} to {number}", ranges):
        held[name] = None if row[name] is None else min(max(row[name], float(low)), float(high))
    total = float(re.search(f" = {number}", equation)[1])
    for sign, size, name, words in re.findall(rf" ([-+]) {number} × \((.+?), (.+?)\)", equation):
        value = float(re.search(f"or {number} if missing", words)[1]) if held[name] is None else held[name]
        for side, bend in re.findall(f"at (least|most) {number}", words):
            value = (max if side == "least" else min)(value, float(bend))
        total += float(sign + size) * value
    for sign, size, name, words in re.findall(rf" ([-+]) {number} \(if (\w+) is (?:in {{)?(.+?)}}?\)", equation):
        cell = "missing" if row[name] is None else str(row[name]).lower()
        total += float(sign + size) * (cell in words.lower().replace('"', "").split(", "))
    if limits := re.search(f", held within {number} and {number}", equation):
        total = min(max(total, float(limits[1])), float(limits[2]))
    return 1 / (1 + math.exp(-total)) if text.startswith("the log-odds that y is it's 1 = ") else total


def test_the_words_give_the_answer(api, case):
    tree, rows, predicted = case
    nodes = api.nodes(tree)
    texts = [nodes[leaf]["formula"]["text"] for leaf in predicted["leaf_ids"]]
    assert list(map(by_hand, texts, rows)) == pytest.approx(answers(predicted))


def test_a_page_of_rules_and_a_picture(api):
    data = {"size": [20, 40, 80, 100], "lift": ["no", "yes"] * 2, "rent": [200, 300, 800, 900]}
    record = gainwood.fit(data, target="rent", task="regression", max_depth=1).record
    index = {feature.name: at for at, feature in enumerate(record.tree.features)}
    terms = [
        Term(index["size"], "value", low=20, high=100, fill=60),
        Term(index["size"], "value", low=90, high=100, fill=60),
        Term(index["lift"], "in", codes=(1,)),
    ]
    tree = with_formulas(api, record, terms, [0, 100, 490.5], [[0, 0, 0], [5, 0, 12], [8, -3.25, 0]], (200, 900))
    assert api.text(f"/trees/{tree['id']}/rules", format="text").splitlines() == [
        "If size <= 60, then",
        "  rent = 100",
        "    + 5 × size",
        "    + 12 (if lift is yes)",
        "  (2 training rows, typical error 0.5).",
        "",
        "If size > 60, then",
        "  rent = 490.5",
        "    + 8 × size",
        "    - 3.25 × (size, but at least 90)",
        "  held within 200 and 900",
        "  (2 training rows, typical error 0.5).",
        "",
        "Each number is first held within its training range:",
        "  size 20 to 100",
    ]
    assert api.get(f"/trees/{tree['id']}/rules")["rules"][0]["text"] == (
        "If size <= 60, then rent = 100 + 5 × size + 12 (if lift is yes) (2 training rows, typical error 0.5)."
    )
    picture = api.text(f"/trees/{tree['id']}/image")
    assert all(words in picture for words in ("→ rent = 100", "+ 5 × size", "mean 250, typical error 0.5"))


def test_a_constant_tree_has_no_formulas(api, rooms):
    assert rooms["terms"] == [] and all(node["formula"] is None for node in api.nodes(rooms))
    assert "terms" not in TreeSummary.model_json_schema(mode="serialization")["required"]
