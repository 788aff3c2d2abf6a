"""Noticing columns that give the target away."""

from collections.abc import Callable
from functools import cache

import numpy as np

from gainwood.errors import leaving_out, quote, quote_some
from gainwood.fitting.dataset import Dataset
from gainwood.fitting.validation.folds import most_folds
from gainwood.fitting.validation.held_out import HeldOut
from gainwood.model.families import Criterion
from gainwood.model.tree import Tree
from gainwood.model.words import percent
from gainwood.notices import Notices
from gainwood.table.schema import ColumnSchema
from gainwood.usecases.checks.derived import find_derivations
from gainwood.usecases.checks.probes import PROBE_FOLDS, PROBE_ROWS, Probe, probe, skill, with_only

_NEAR_PERFECT = 0.97
_GIVES_AWAY = 0.95  # the skill of one column alone
_LEAST_FALL = 0.05
_LEAST_GROWTH_OF_ERROR = 4
_MOST_SUSPECTS = 3
_MOST_GIVERS = 8
_LEAST_IMPORTANCE = 0.05

_Prober = Callable[..., Probe]  # takes the features to use, in rising order


def note_leaks(tree: Tree, data: Dataset, held_out: HeldOut, criterion: Criterion, notices: Notices) -> None:
    """Warn of each column that the target can be worked out from, or on which a near-perfect score depends."""
    if len(data.columns) < 2:
        return
    sample = data.thinned(PROBE_ROWS)
    importances = tree.importances()
    by_importance = np.argsort(-importances, kind="stable").tolist()
    causes = {} if data.classes else find_derivations(sample, by_importance)
    if not causes and skill(held_out) >= _NEAR_PERFECT and most_folds(sample) >= PROBE_FOLDS:
        suspects = [at for at in by_importance[:_MOST_SUSPECTS] if importances[at] >= _LEAST_IMPORTANCE]
        explains = f"The tree explains {percent(skill(held_out))} of the target on held-out rows"
        # Both signs ask how the model does without its favourite, so that is tried once.
        probe_with = cache(lambda *features: probe(with_only(sample, features), criterion))
        with_all = probe(sample, criterion).skill
        falls = _givers(sample, probe_with, suspects, with_all) or _missed(sample, probe_with, suspects, with_all)
        causes = {feature: f"{explains}, but {fall}." for feature, fall in falls.items()}
    for cause in dict.fromkeys(causes.values()):
        names = dict.fromkeys(_sent_name(data.schemas[at]) for at in by_importance if causes.get(at) == cause)
        for place, name in enumerate(names):
            # Each column has a warning of its own, for programs, and the cause is told once.
            told = f"Column {quote(name)} has a part in that too." if place else cause
            remedy = f"If {quote(name)} isn't known until the target is, or is worked out from it, list it in ignore."
            notices.add("possible_leak", f"{told} {remedy}", name, leaving_out(name))


def _sent_name(schema: ColumnSchema) -> str:
    """The column to ignore, to be rid of a feature."""
    return schema.part_of or schema.name


def _falls_far(with_all: float, without: float) -> bool:
    return 1 - without >= _LEAST_GROWTH_OF_ERROR * (1 - with_all) and with_all - without >= _LEAST_FALL


def _missed(sample: Dataset, probe_with: _Prober, suspects: list[int], with_all: float) -> dict[int, str]:
    """What is left of the skill without each suspect, if any of them is badly missed.

    Each that is missed at all is then named, since a rent per square metre leaks only beside the size, which is honest.
    """
    features = set(range(len(sample.columns)))
    skills = {suspect: probe_with(*sorted(features - {suspect})).skill for suspect in suspects}
    if not any(_falls_far(with_all, without) for without in skills.values()):
        return {}
    return {
        feature: f"only about {max(without, 0):.0%} without {quote(sample.schemas[feature].name)}"
        for feature, without in sorted(skills.items(), key=lambda entry: entry[1])
        if with_all - without >= _LEAST_FALL
    }


def _givers(sample: Dataset, probe_with: _Prober, suspects: list[int], with_all: float) -> dict[int, str]:
    """Several columns that each give the target away alone, so that no one of them is missed.

    The tree's favourite is set aside for as long as it is such a column. If all are, the target is merely easy.
    """
    rest = list(range(len(sample.columns)))
    givers: list[int] = []
    favourite = suspects[0] if suspects else -1
    without = with_all
    while favourite >= 0 and probe_with(favourite).skill >= _GIVES_AWAY:
        givers.append(favourite)
        rest.remove(favourite)
        if not rest or len(givers) > _MOST_GIVERS:
            return {}
        without, first = probe_with(*rest)
        favourite = rest[first] if first >= 0 else -1
    if len(givers) < 2 or not _falls_far(with_all, without):
        return {}
    names = quote_some([sample.schemas[feature].name for feature in givers], _MOST_GIVERS)
    return dict.fromkeys(givers, f"only about {max(without, 0):.0%} without {names}, each of which gives it away")
