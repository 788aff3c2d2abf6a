"""The kinds of target. A family owns all that differs between them: link, scores and wording."""

from gainwood.model.families.amounts import Amounts
from gainwood.model.families.base import Criterion, Family, Scored, Task
from gainwood.model.families.classes import Classes

__all__ = ["Amounts", "Classes", "Criterion", "Family", "Scored", "Task"]
