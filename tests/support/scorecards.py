"""What the tests of scorecards share: tables that a known card made, and a card worked out by hand."""

from datetime import date, timedelta
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

import gainwood
from tests.support.formulas import document
from tests.support.tables import as_rows

LINKS = ["identity", "log", "logit"]
TOWNS = {"Ash": 0.0, "Birch": 0.0, "Cedar": 0.0, "Elm": 0.3, "Fir": 0.3, "Oak": -0.25}


def fit(table, **options):
    return gainwood.fit(table, "y", **{"leaf_model": "scorecard"} | options)


def flats(link, seed=0, rows=900):
    """A bent number, a date, tiers, a flag, missing cells and noise, with one interaction of each kind."""
    random = np.random.default_rng(seed)
    size = random.integers(20, 121, rows)
    town = random.choice(list(TOWNS), rows)
    lift = random.random(rows) < 0.4
    days = random.integers(0, 1000, rows)
    is_sizeless, is_townless = random.random((2, rows)) < 0.06
    total = np.where(is_sizeless, 0.1, np.interp(size, [20, 60, 120], [-0.5, 0, 0.25]))
    total += np.where(is_townless, 0.15, [TOWNS[name] for name in town]) + 0.15 * lift + days / 2500
    total += 0.5 * (lift & np.isin(town, ["Elm", "Fir"]) & ~is_townless)
    total += np.where(~lift & (town == "Oak") & ~is_townless & ~is_sizeless, (size - 70) / 100, 0)
    noisy = total + random.normal(0, 0.05, rows)
    targets = {
        "identity": (1000 + 400 * noisy).round(1),
        "log": (1000 * np.exp(noisy)).round(1),
        "logit": np.where(random.random(rows) < expit(5 * (total - 0.3)), "yes", "no"),
    }
    return {
        "size": np.where(is_sizeless, None, size).tolist(),
        "town": np.where(is_townless, None, town).tolist(),
        "lift": np.where(lift, "lift", "stairs").tolist(),
        "listed": [(date(2021, 1, 1) + timedelta(int(day))).isoformat() for day in days],
        "noise": random.normal(size=rows).round(2).tolist(),
        "y": targets[link].tolist(),
    }


@cache
def card_of_flats(link):
    return fit(flats(link), folds=2, **{} if link == "logit" else {"link": link})


def new_flats(rows=120):
    """Rows that no card has seen, some of them unknown, missing or far out of range."""
    table = flats("identity", seed=9, rows=rows)
    del table["y"]
    table["town"][:4] = ["Atlantis"] * 4
    table["size"][3:6] = [1, 5000, 60.5]
    table["listed"][5:8] = ["1990-01-01", "2090-01-01", None]
    table["lift"][8] = None
    return table


def answers(tree, table):
    """Each row's amount, or its probability of the last class."""
    predicted = tree.predict(table)
    return predicted.probabilities[:, -1] if tree.summary.classes else predicted.predictions


def factors(tree):
    return {factor.feature: factor for factor in tree.scorecard().factors}


def learned(tree):
    """All that a fit found out, without the tree's id and date."""
    stored = document(tree)
    return {part: stored[part] for part in ("nodes", "formulas", "scorecard", "training", "validation")}


def as_number(cell):
    return pd.Timestamp(cell).timestamp() if isinstance(cell, str) else cell


def along(points, cell):
    return np.interp(as_number(cell), [as_number(each.value) for each in points], [each.effect for each in points])


def effect_of(factor, cell):
    if cell is None:
        return factor.missing
    if factor.points:
        return along(factor.points, cell)
    if factor.steps:
        return next(
            each.effect for each in factor.steps if each.up_to is None or as_number(cell) <= as_number(each.up_to)
        )
    return next((tier.effect for tier in factor.tiers if cell in tier.values), factor.other)


def totals_by_hand(tree, table):
    """Each row's total, from the card's fields and the nodes that the row passes through."""
    card = tree.scorecard()
    nodes = tree.nodes()
    totals = []
    for row, node in zip(as_rows(table), tree.predict(table).leaf_ids.tolist(), strict=True):
        total = card.base + sum(effect_of(factor, row[factor.feature]) for factor in card.factors)
        while node is not None:
            for exception in (each for each in card.exceptions if each.node_id == node):
                cell = row.get(exception.feature)
                total += exception.effect + (0 if cell is None else along(exception.points, cell))
            node = nodes[node].parent
        totals.append(total)
    return np.array(totals)


def answers_by_hand(tree, table):
    card = tree.scorecard()
    totals = totals_by_hand(tree, table)
    if card.link == "logit":
        return expit(totals)
    return np.clip(np.exp(totals) if card.link == "log" else totals, card.low, card.high)
