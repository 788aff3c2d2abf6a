"""Links, as in a generalised linear model: how the total of a formula becomes an answer."""

from abc import ABC, abstractmethod
from typing import ClassVar, Literal, TypeAlias

import numpy as np
from scipy.special import expit, inv_boxcox, logit

from gainwood.arrays import Floats

LinkName: TypeAlias = Literal["identity", "logit", "log"]

_LARGEST_LOGARITHM = 700  # a little past this, the amount would overflow


class Link(ABC):
    """A rising function g, with g(answer) = total. The answer is an amount, or the last class's probability."""

    name: ClassVar[LinkName]
    subject: ClassVar[str]  # what a total is, in words, with {} for the target
    # For an amount, the function that SQL and ONNX both know as the inverse of g, if one is needed.
    inverse_function: ClassVar[str | None] = None

    @abstractmethod
    def total_of(self, answers: Floats) -> Floats:
        """g. An answer at or past the end of those that are possible has an infinite total."""

    @abstractmethod
    def answer_of(self, totals: Floats) -> Floats:
        """The inverse of g."""

    @abstractmethod
    def slope_at(self, answer: float) -> float:
        """How fast the answer rises with the total, where it has this value."""


class Identity(Link):
    """The total is the amount, so effects add."""

    name = "identity"
    subject = "{}"

    def total_of(self, answers: Floats) -> Floats:
        return answers

    def answer_of(self, totals: Floats) -> Floats:
        return totals

    def slope_at(self, answer: float) -> float:
        return 1.0


class Log(Link):
    """The total is the natural logarithm of the amount, so effects multiply."""

    name = "log"
    subject = "the natural logarithm of {}"
    inverse_function = "Exp"

    def total_of(self, answers: Floats) -> Floats:
        return np.log(answers, out=np.full(answers.shape, -np.inf), where=answers > 0)

    def answer_of(self, totals: Floats) -> Floats:
        # This is exp. numpy's own has another last digit on processors with AVX-512, and a stored model must not.
        return np.asarray(inv_boxcox(np.minimum(totals, _LARGEST_LOGARITHM), 0))

    def slope_at(self, answer: float) -> float:
        return answer


class Logit(Link):
    """The total is the log-odds, log(p / (1 - p))."""

    name = "logit"
    subject = "the log-odds that {}"

    def total_of(self, answers: Floats) -> Floats:
        return np.asarray(logit(answers))

    def answer_of(self, totals: Floats) -> Floats:
        return np.asarray(expit(totals))

    def slope_at(self, answer: float) -> float:
        return answer * (1 - answer)


LINKS: dict[LinkName, Link] = {link.name: link for link in (Identity(), Log(), Logit())}
