"""Columns' names: repeated ones, and those that a browser respells."""

import json

import pytest

from tests.support.api import assert_problem, warnings_of

INSPECT = "/tables/inspect"
ANSWERS = "".join(f"{20 + n},{n % 3},{'Yes' if n % 3 else 'No'}\n" for n in range(12))
INSTRUCTIONS = "Please read all of these instructions before"


@pytest.mark.parametrize(
    "labels, names",
    [
        ('Your age?,"How many\npets?",Again?\n', ["Q2 (Your age?)", "Q2 (How many pets?)"]),
        ("Which?,Which?,Again?\n(years),(pets),\n", ["Q2 ((years))", "Q2 ((pets))"]),
        (",How many pets?,Again?\n", ["Q2", "Q2 (How many pets?)"]),
        (f"{INSTRUCTIONS} you start,Pets?,Again?\n", [f"Q2 ({INSTRUCTIONS[:40]})", "Q2 (Pets?)"]),
        (f"{INSTRUCTIONS} A,{INSTRUCTIONS} B,Again?\n", [f"Q2 ({INSTRUCTIONS} A)", f"Q2 ({INSTRUCTIONS} B)"]),
    ],
)
@pytest.mark.parametrize("is_stated", [False, True])
def test_labels_tell_a_repeated_name_apart(api, labels, names, is_stated):
    options = {"first_data_row": 2 + labels.count("\n")} if is_stated else {}
    reply = api.post(INSPECT, "Q2,Q2,Q3\n" + labels + ANSWERS, **options)
    assert reply["preview"][0] == {names[0]: 20, names[1]: 0, "Q3": "No"}
    assert ("columns_renamed", "Q2") in warnings_of(reply)


def test_a_tree_follows_the_labels_when_columns_swap(api):
    tree = api.fit("Q2,Q2,Q3\nAge?,Pets?,Again?\n" + ANSWERS, target="Q3")
    assert api.ask(tree, "predict", "Q2,Q2\nPets?,Age?\n0,30\n2,30\n")["predictions"] == ["No", "Yes"]


@pytest.mark.parametrize("labels, first_data_row", [("", 2), ("Which?,Which?,Again?\n", 3)])
def test_another_repeated_name_is_refused_with_a_remedy_that_works(api, labels, first_data_row):
    text = "Q2,Q2,Q3\n" + labels + ANSWERS
    remedy = f"header_row to 0 and first_data_row to {first_data_row}"
    assert_problem(api.send(INSPECT, text), 422, "repeated_column", '"Q2"', remedy)
    preview = api.preview(text, header_row=0, first_data_row=first_data_row)
    assert len(preview) == 12 and preview[0] == {"column_1": 20, "column_2": 0, "column_3": "No"}


BROKEN_NAMES = ["y", "size", "grade", "one", "all", "home", "day", "event"]


def with_broken_names(line_break):
    header = ",".join(f'"{name}{line_break}(2024)"' for name in BROKEN_NAMES)
    rows = (f"{'ab'[n % 8 > 3]},{n % 8},{'pq'[n % 2]},1,2,{n // 3},{n},{n % 2}" for n in range(96))
    return "\n".join([header, *rows])


def spelled(value, line_break):
    """An option as a form's field, with each short name in full."""
    if isinstance(value, dict):
        return json.dumps({spelled(name, line_break): cells for name, cells in value.items()})
    return f"{value}{line_break}(2024)" if value in BROKEN_NAMES else value


@pytest.mark.parametrize("in_file, sent", [("\n", "\r\n"), ("\r\n", "\n"), ("\r", "\r\n")])
@pytest.mark.parametrize(
    "route, options",
    [
        (INSPECT, {"numeric": "one", "categorical": "home", "missing_by_column": {"size": ["7"]}}),
        ("/trees", {"target": "y", "features": "size", "weight": "all", "cluster": "home", "decreasing": "size"}),
        ("/trees", {"target": "y", "ignore": "size", "time": "day", "frequency": "all", "increasing": "home"}),
        ("/trees", {"target": "event", "out_of": "all", "ordered": {"grade": ["q", "p"]}}),
        ("/scan", {"target": "y", "features": "size", "cluster": "home", "increasing": "size"}),
        ("/measures", {"x": "grade", "y": "y", "weight": "all"}),
        ("/inequality/gini", {"value": "size", "group": "grade", "weight": "all", "cluster": "home"}),
        ("/inequality/gini", {"value": "size", "frequency": "all"}),
        ("/trees/{id}/explain", {"desired": "b", "locked": "size"}),
        ("/trees/{id}/evaluate", {"weight": "all"}),
        ("/trees/{id}/drift", {"frequency": "all"}),
        ("/scan", {"tree_id": "{id}", "target": "y", "features": "size", "ignore": "day"}),
    ],
)
def test_every_option_names_a_column_with_any_line_break(api, route, options, in_file, sent):
    table = with_broken_names(in_file)
    tree_id = api.fit(table, target=spelled("y", in_file))["id"]

    def answer(line_break):
        fields = {name: spelled(value, line_break).replace("{id}", tree_id) for name, value in options.items()}
        reply = api.post(route.format(id=tree_id), table, **fields)
        return {key: value for key, value in reply.items() if key not in ("id", "created_at", "options")}

    assert answer(sent) == answer(in_file)


def test_a_line_break_from_a_browser_leaves_the_case_to_choose(api):
    table = '"Net\npay","net\npay"\n1,5\n3,7\n'
    assert api.post("/inequality/gini", table, value="net\r\npay")["mean"] == 6
    assert_problem(api.send("/inequality/gini", table, value="NET\r\npay"), 422, "ambiguous_column")


def test_two_spellings_of_a_column_both_add_missing_values(api):
    preview = api.preview(data={"age": [1, 98, 99]}, missing_by_column={"age": ["98"], "Age": ["99"]})
    assert [row["age"] for row in preview] == [1, None, None]
