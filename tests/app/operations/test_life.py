"""A tree's life on a server: retraining it, promoting it and rolling it back."""

import json
import shutil
from datetime import UTC, datetime

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from pydantic_core import to_jsonable_python

import gainwood
from app.registry import database as database_module
from tests.storage.test_document import FORMAT_1
from tests.support.api import assert_problem

FLATS = {"size": [20, 30, 70, 80], "zone": [1, 2, 1, 2], "dear": ["no", "no", "yes", "yes"], "rent": [1, 2.5, 7, 8]}


@pytest.mark.parametrize(
    "options",
    [
        {"categorical": ["zone"], "ignore": ["rent"], "name": "Flats", "max_depth": 2},
        {"positive": ["yes"], "features": ["size"], "class_weight": {"true": 3}, "increasing": ["size"]},
        {"leaf_model": "linear", "missing_by_column": {"zone": ["2"]}, "prune": "none"},
    ],
)
def test_options_retrain_a_tree_the_same_way_even_after_a_move(api, options):
    first = api.fit(data=FLATS, target="dear", **options)
    copy = api.post("/trees/import", **api.get(f"/trees/{first['id']}/export"))
    stored = api.get(f"/trees/{copy['id']}")
    assert stored["options"] == {"target": "dear"} | options
    again = api.fit(data=FLATS, **stored["options"])
    assert (again["features"], again["parameters"]) == (first["features"], first["parameters"])


def test_a_fits_warnings_stay_with_the_tree(api, tmp_path):
    fitted = api.fit(data=FLATS, target="size")
    assert fitted["warnings"] and api.get(f"/trees/{fitted['id']}")["warnings"] == fitted["warnings"]
    (tmp_path / "tree.json").write_text(api.text(f"/trees/{fitted['id']}/export"))
    assert to_jsonable_python(gainwood.load(tmp_path / "tree.json").warnings) == fitted["warnings"]


def test_trees_are_found_by_a_part_of_their_name(api_with):
    api = api_with()
    for name in ("Rents 100%", "Große rents", "rents_2", "Loans\0", None):
        api.fit(data=FLATS, target="dear", name=name)

    def found(text, **more):
        return [tree["name"] for tree in api.get("/trees", name=text, **more)["trees"]]

    assert found("RENTS") == ["rents_2", "Große rents", "Rents 100%"]
    assert (found("%"), found("s_"), found("grosse"), found("\0")) == (
        ["Rents 100%"],
        ["rents_2"],
        ["Große rents"],
        ["Loans\0"],
    )
    assert found("rents", cursor=api.get("/trees", name="rents", limit=2)["next_cursor"]) == ["Rents 100%"]


@pytest.mark.parametrize(
    "options, codes",
    [
        ({"features": ["size"]}, []),
        ({"features": ["size", "zone"], "target": "rent"}, ["other_target", "other_classes"]),
        ({"features": ["size"], "positive": ["no"]}, ["other_classes"]),
        ({"features": ["rent"]}, ["new_column"]),
        ({"features": ["size"], "categorical": ["size"]}, ["other_type"]),
    ],
)
def test_an_alias_guards_its_callers(api, options, codes):
    old = api.fit(data=FLATS, target="dear", ignore=["rent"])["id"]
    new = api.fit(data=FLATS, **{"target": "dear"} | options)["id"]
    path = f"/aliases/guard-{new[-6:]}"
    assert api.http.put(path, json={"tree_id": old, "require_compatible": True}).json()["warnings"] == []
    if codes:
        refused = api.http.put(path, json={"tree_id": new, "require_compatible": True})
        assert_problem(refused, 409, "incompatible_tree", "require_compatible")
        assert api.get(path)["tree_id"] == old
    assert [warning["code"] for warning in api.http.put(path, json={"tree_id": new}).json()["warnings"]] == codes
    assert [move["tree_id"] for move in api.get(f"{path}/history")["history"]] == [new, old]


def test_history_outlives_a_tree_but_not_its_alias(api):
    first, second = (api.fit(data=FLATS, target="dear")["id"] for _ in range(2))
    before = datetime.now(UTC)
    for tree_id in (first, second, second, first):
        api.http.put("/aliases/moved", json={"tree_id": tree_id}).raise_for_status()
    api.http.delete(f"/trees/{second}").raise_for_status()
    history = api.get("/aliases/moved/history")["history"]
    assert [move["tree_id"] for move in history] == [first, second, first]
    assert before <= datetime.fromisoformat(history[2]["set_at"]) <= datetime.fromisoformat(history[0]["set_at"])
    api.http.delete("/aliases/moved").raise_for_status()
    assert_problem(api.http.get("/aliases/moved/history"), 404, "alias_not_found")


def first_database(url):
    """The released SQLite file's rows, in the first schema, with a name on one tree."""
    source = sa.create_engine(f"sqlite:///{FORMAT_1 / 'gainwood.sqlite'}")
    engine = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with source.connect() as released, engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", database_module.__file__.replace("database.py", "migrations"))
        command.upgrade(config, "0001")
        for row in released.execute(sa.text("SELECT * FROM trees")).mappings():
            summary = json.loads(row["summary"])
            named = json.dumps(summary | {"name": f"Old {summary['task']}"})
            connection.execute(
                sa.text("INSERT INTO trees VALUES (:id, :summary, :document)"), {**row, "summary": named}
            )
        for row in released.execute(sa.text("SELECT * FROM aliases")).mappings():
            connection.execute(sa.text("INSERT INTO aliases VALUES (:name, :tree_id)"), dict(row))
    source.dispose()
    engine.dispose()
    return url


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_the_first_schema_gains_names_and_history(api_with, tmp_path, request, kind):
    url = f"sqlite:///{tmp_path}/old.db" if kind == "sqlite" else request.getfixturevalue("postgres").new_database()
    api = api_with(database_url=first_database(url))
    (old,) = api.get("/trees", name="old regr")["trees"]
    assert api.get("/aliases/values/history")["history"] == [{"tree_id": old["id"], "set_at": None}]
    assert api.http.put("/aliases/values", json={"tree_id": "classes"}).json()["warnings"]
    assert len(api.get("/aliases/values/history")["history"]) == 2


def test_a_tree_stored_without_options_gets_some_that_keep_its_columns(api_with, tmp_path):
    api = api_with(database_url=f"sqlite:///{shutil.copy(FORMAT_1 / 'gainwood.sqlite', tmp_path)}")
    old = api.get("/trees/classes")
    rows = json.loads((FORMAT_1 / "classes.answers.json").read_text())["rows"]
    again = api.fit(data=[row | {"leak": 1} for row in rows], **old["options"])
    assert old["warnings"] == []
    assert {(one["name"], one["type"]) for one in again["features"]} == {
        (one["name"], one["type"]) for one in old["features"]
    }


def test_a_column_that_only_the_new_tree_tests_is_named_but_stops_no_move(api):
    rows = {"size": [1, 2, 3, 4], "floor": [1, 2, 1, 2]}
    api.alias("newly-tested", api.fit(data=rows | {"y": [0, 0, 1, 1]}, target="y"))
    new = api.fit(data=rows | {"y": [0, 1, 0, 1]}, target="y")
    reply = api.http.put("/aliases/newly-tested", json={"tree_id": new["id"], "require_compatible": True}).json()
    assert [(warning["code"], warning["column"]) for warning in reply["warnings"]] == [("newly_needed", "floor")]


def test_a_new_part_of_a_column_that_callers_send_is_no_new_column(api):
    rows = {"walk": ["1 min a", "9 min b", "2 min b", "8 min a"], "y": [0, 1, 0, 1]}
    api.alias("with-parts", api.fit(data=rows, target="y"))
    new = api.fit(
        data=rows, target="y", parts={"minutes": {"column": "walk", "pattern": r"(\d+)"}}, features=["minutes"]
    )
    assert api.alias("with-parts", new)["warnings"] == []
