"""The learner of scorecards. Its three sizes are the base alone, the factors, and the factors with exceptions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import islice
from typing import ClassVar

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.fitting.dataset import Dataset, Subset
from gainwood.fitting.formulas.teacher import MOST_ROWS_TO_TEACH, taught_target
from gainwood.fitting.learner import Learned, Learner, Report
from gainwood.fitting.losses import Logistic, Loss
from gainwood.fitting.options import Plan
from gainwood.fitting.sample import Sample
from gainwood.fitting.scorecard.draft import Draft
from gainwood.fitting.scorecard.estimates import links_to_try, loss_of_amounts
from gainwood.fitting.scorecard.exceptions import ExceptionSearch
from gainwood.fitting.scorecard.factors import FactorSearch
from gainwood.fitting.scorecard.freeze import freeze
from gainwood.fitting.scorecard.regression import Regression
from gainwood.fitting.scorecard.whereabouts import Whereabouts, whereabouts_of
from gainwood.fitting.splits import Split
from gainwood.fitting.validation.folds import Fold
from gainwood.fitting.validation.held_out import Tested
from gainwood.fitting.validation.yardsticks import Yardstick
from gainwood.limits import Limits
from gainwood.model.families import Classes, Criterion, Family
from gainwood.model.histograms import cluster_size
from gainwood.model.links import LINKS
from gainwood.model.point_scale import PointScale

_BASE, _FACTORS, _EXCEPTIONS = range(3)
_ROWS_FOR_A_CARD = 12_000  # and some more for each category, each of which may need an effect of its own
_ROWS_FOR_A_CATEGORY = 20
_MOST_ROWS = 60_000
_TRUST_IN_THE_TEACHER = 0.85
_CASES_IN_A_TAUGHT_ROW = 4.5  # a taught target has far less noise than a true one
# Of the held-out error. A taught card is longer, and a mean whose effects add can fall below zero.
_MARGIN_FOR_A_SECOND_CHOICE = 0.002
_MARGIN_FOR_EXCEPTIONS = 0.02  # likewise. Under the wrong link, they stand in for what the right one does unasked
_MOST_CASES_IN_A_CLUSTER = 4  # that count as only one
_MOST_COPIES_THAT_COUNT = 2  # for each that a typical case has
_ROWS_OF_OVERALL_ERROR = 10


@dataclass(frozen=True)
class CardTrial:
    """One fold's card of each size, tried on its test rows."""

    test: Subset
    drafts: list[Draft]
    tested: list[Tested]
    losses: Floats  # for each size, its summed loss and squared loss

    def losses_at(self, sizes: Floats) -> Floats:
        return self.losses.take(sizes.astype(int), axis=0)

    def tested_at(self, size: float) -> Tested:
        return self.tested[int(size)]


@dataclass(eq=False)
class ScorecardLearner(Learner[CardTrial]):
    """Its plan's `estimate` is settled."""

    criterion: Criterion
    growth_plan: Plan  # `plan`, with its depth and its leaves held to the limits
    whereabouts: Whereabouts
    is_taught: bool

    baseline_size = _BASE
    can_race = True
    enough_rows: ClassVar[int | None] = None  # by default, as many as a search needs

    @property
    def full_size(self) -> float:
        return _EXCEPTIONS

    @property
    def metric(self) -> str:
        return self._yardstick.name

    @cached_property
    def _yardstick(self) -> Yardstick:
        return Yardstick(self.data, self.plan.estimate)

    @property
    def _is_for_the_mean(self) -> bool:
        return self.plan.estimate == "mean"

    @property
    def most_deals(self) -> int:
        return 1

    @property
    def cells_per_fold(self) -> int:
        return _ROWS_FOR_A_CARD * len(self.data.columns)  # each is worth a thread, and copies only a sample

    @property
    def loss_unit(self) -> float:
        return 1.0

    def loss_weights(self, subset: Subset) -> Floats:
        return np.asarray(subset.weights / self.data.weights.max())

    def lowest_error(self, trials: list[CardTrial]) -> float:
        """With a margin against the card that is harder to read."""
        is_second_choice = self.is_taught or (self._is_for_the_mean and self.family.link.name == "identity")
        margin = _MARGIN_FOR_A_SECOND_CHOICE * is_second_choice
        if not self.family.classes:
            with_exceptions = np.mean([bool(trial.drafts[_EXCEPTIONS].splits) for trial in trials])
            margin += _MARGIN_FOR_EXCEPTIONS * float(with_exceptions)
        return super().lowest_error(trials) * (1 + margin)

    def trial(self, fold: Fold, report: Report) -> CardTrial:
        data = self.data
        sample = _sample(data, self.plan, fold.training(), self.enough_rows)
        drafts = [self._with_whole_place(draft, sample, fold.training()) for draft in self.drafts(sample, report)]
        test = fold.test()
        cells_of = cache(partial(data.values, rows=test.rows))
        weights = self.loss_weights(test)
        tested = []
        losses = []
        for draft in drafts:
            answers = draft.answer(self.family, cells_of, len(test.rows))
            tested.append(Tested(test, answers, self._spreads(draft, sample)[answers.leaves]))
            row_losses = self._yardstick.losses(answers, test.rows)
            losses.append([weights @ row_losses, weights @ row_losses**2])
        report(1.0)
        return CardTrial(test, drafts, tested, np.array(losses))

    def sizes(self, trials: list[CardTrial], report: Report) -> tuple[Ints, Floats]:
        most_splits = max(len(trial.drafts[_EXCEPTIONS].splits) for trial in trials)
        leaves = [1, 1, 1 + most_splits] if most_splits else [1, 1]
        return np.array(leaves), np.arange(len(leaves), dtype=float)

    def fit(self, size: float, trials: list[CardTrial], report: Report) -> Learned:
        sample = _sample(self.data, self.plan, self.data.subset(), self.enough_rows)
        draft = next(islice(self.drafts(sample, report), int(size), None))
        draft = self._with_whole_place(draft, sample, self.data.subset())
        if not self.family.classes:
            draft = self._with_totals(draft)
        in_folds = [trial.drafts[int(size)] for trial in trials]
        nodes, formulas, card = freeze(draft, self.data, self.family, self.criterion, in_folds)
        plan = self.plan if self.family.classes else self.plan.model_copy(update={"link": self.family.link.name})
        return Learned(nodes, plan, formulas, card, has_converged=draft.has_converged)

    def _with_totals(self, draft: Draft) -> Draft:
        """The draft with its estimate, made to add up over all rows if it is the mean, or else told how far it does."""
        data = self.data
        rows = np.flatnonzero(~data.are_slips)
        cells_of = cache(partial(data.values, rows=rows))
        truth = data.target[rows]
        weights = data.weights[rows] / data.weights.max()
        if self._is_for_the_mean:
            draft = draft.adding_up(self.family, cells_of, truth, weights)
            return replace(draft, card=replace(draft.card, estimate="mean"))
        answered = float(weights @ draft.answer(self.family, cells_of, len(rows)).values)
        multiplier = round(float(weights @ truth) / answered, 2) if answered > 0 and truth.min() >= 0 else None
        return replace(draft, card=replace(draft.card, estimate="median", total_multiplier=multiplier))

    def _with_whole_place(self, draft: Draft, sample: Sample, subset: Subset) -> Draft:
        """The draft with zones from all of these rows, if it has a place and only a sample of them shaped it."""
        if draft.card.place is None or sample.share == 1:
            return draft
        whole = _sample(self.data, self.plan, subset, len(subset.rows))
        field = self.whereabouts.field(whole.cells.__getitem__)
        loss = _true_loss(self.data, self.family, self.plan, whole)
        return draft.with_place_from(self.family, loss, field, whole.cells.__getitem__) if field else draft

    def drafts(self, sample: Sample, report: Report) -> Iterator[Draft]:
        """The card of each size, smallest first."""
        regression = Regression(self.loss(sample))
        yield self.draft(sample, regression, [])

        if field := self.whereabouts.field(sample.cells.__getitem__):
            regression = Regression(regression.loss, field)
        factors = FactorSearch(sample, regression, self.plan, self.whereabouts.barred)
        factors.improve()
        report(0.3)
        regression.loss = regression.loss.suited_to(regression.effects)
        regression.refit()
        factors.improve()
        report(0.5)
        additive = self.draft(sample, regression, [])
        yield additive

        fewest = {
            name: sample.rows_standing_for(getattr(self.plan, name))
            for name in ("min_samples_leaf", "min_samples_split")
        }
        exceptions = ExceptionSearch(sample, regression, factors, self.growth_plan.model_copy(update=fewest))
        while len(exceptions.adjustments) < self.plan.max_exceptions and exceptions.add_best():
            report(0.5 + 0.4 * len(exceptions.adjustments) / self.plan.max_exceptions)
        if exceptions.splits:
            factors.improve()
            exceptions.restate()
            exceptions.drop_idle()
        yield self.draft(sample, regression, exceptions.splits) if exceptions.adjustments else additive

    def loss(self, sample: Sample) -> Loss:
        if not self.is_taught:
            return _true_loss(self.data, self.family, self.plan, sample)
        taught = taught_target(sample, _TRUST_IN_THE_TEACHER)
        return Logistic.of(self.family.link, taught, sample.weights * _CASES_IN_A_TAUGHT_ROW)

    def draft(self, sample: Sample, regression: Regression, splits: list[tuple[int, Split]]) -> Draft:
        regression.refit()
        return self.balanced(Draft.of(sample, self.family, regression, splits), sample, regression.loss)

    def balanced(self, draft: Draft, sample: Sample, loss: Loss) -> Draft:
        """The draft, made to add up over the sample if it is for the mean."""
        if self._is_for_the_mean:
            return draft.adding_up(self.family, sample.cells.__getitem__, loss.target, sample.weights)
        return draft

    def _spreads(self, draft: Draft, sample: Sample) -> Floats:
        """Each node's typical error on the training rows that end there, drawn towards that of all rows."""
        answers = draft.answer(self.family, sample.cells.__getitem__, len(sample.target))
        nodes = 2 * len(draft.splits) + 1
        squares = np.bincount(answers.leaves, sample.weights * (sample.target - answers.last_values) ** 2, nodes)
        weights = np.bincount(answers.leaves, sample.weights, nodes)
        overall = squares.sum() / weights.sum()
        return np.asarray(np.sqrt((squares + _ROWS_OF_OVERALL_ERROR * overall) / (weights + _ROWS_OF_OVERALL_ERROR)))


def _sample(data: Dataset, plan: Plan, subset: Subset, enough_rows: int | None = None) -> Sample:
    """Enough of these rows. Cases that belong together count for less, or the card would learn each cluster."""
    if plan.estimate == "mean":
        subset = subset.among(~data.are_slips[subset.rows])
    in_a_place = data.place.covered if data.place else ()
    categories = max((len(each.categories) for each in data.schemas if each.name not in in_a_place), default=0)
    enough_rows = enough_rows or min(_ROWS_FOR_A_CARD + _ROWS_FOR_A_CATEGORY * categories, _MOST_ROWS)
    sample = Sample.drawn_from(data, subset, enough_rows)
    shares = _shares_that_count(data)
    cases = data.frequency if shares is None else shares * data.counts
    # A place gives each found building its own effect. Without one, the factors would bend to fit each.
    clusters = data.found_cluster if data.cluster is None and data.place is None else data.cluster
    together = min(cluster_size(clusters, cases) * data.bundle, _MOST_CASES_IN_A_CLUSTER)
    weights = sample.weights if shares is None else sample.weights * shares[sample.rows]
    return replace(sample, weights=weights / together)


def _shares_that_count(data: Dataset) -> Floats | None:
    """Of each row's weight, where rows are copies. An advert that was saved 70 times would otherwise set its street."""
    if data.cluster is None or not data.are_clusters_copies:
        return None
    copies = np.bincount(data.cluster, data.counts)
    return np.asarray(np.minimum(_MOST_COPIES_THAT_COUNT * np.median(copies) / copies, 1)[data.cluster])


def _true_loss(data: Dataset, family: Family, plan: Plan, sample: Sample) -> Loss:
    """That of the sample's own targets."""
    if family.classes:
        return Logistic.of(family.link, sample.target, sample.weights)
    return loss_of_amounts(data, plan.estimate, family.link, sample)


def scorecard_learners(
    data: Dataset, family: Family, criterion: Criterion, plan: Plan, limits: Limits
) -> list[ScorecardLearner]:
    """For an amount, one for each link that may serve. For two classes, one with a teacher and one without."""
    if isinstance(family, Classes):
        family = replace(family, scale=PointScale(**dict(plan.scale)) if plan.scale else None)
    families = [family] if family.classes else [replace(family, link=LINKS[name]) for name in links_to_try(data, plan)]
    whereabouts = Whereabouts()
    if data.place:
        sample = _sample(data, plan, data.subset())
        likeliest = max(families, key=lambda each: each.link.name == "log")  # a place usually multiplies
        whereabouts = whereabouts_of(data, sample, _true_loss(data, likeliest, plan, sample), plan)
    learner = partial(
        ScorecardLearner, data, plan=plan, criterion=criterion, growth_plan=plan.within(limits), whereabouts=whereabouts
    )
    learners = [learner(each, is_taught=False) for each in families]
    may_be_taught = family.classes and plan.folds and plan.prune != "none" and data.cases <= MOST_ROWS_TO_TEACH
    return [*learners, learner(family, is_taught=True)] if may_be_taught else learners
