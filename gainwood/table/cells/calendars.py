"""The names of months and eras. Those of other languages than English are CLDR's, loaded when a column needs them."""

from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cache

from gainwood.table.cells.text import fold_spelling

_ENGLISH = "january february march april may june july august september october november december"
MONTHS = {name[:length]: n for n, name in enumerate(_ENGLISH.split(), 1) for length in (3, 4, 9)}
# Each era's first year. Babel has only the Gregorian calendar's eras.
ERAS = {"明治": 1868, "大正": 1912, "昭和": 1926, "平成": 1989, "令和": 2019, "民國": 1912, "民国": 1912}
# Languages whose months have names, and whose years are Gregorian.
_LANGUAGES = (
    "af ar az be bg bn bs ca cs cy da de de_AT el en es et eu fi fil fr ga gl he hi hr hu hy id is it ka kk lt lv mk "
    "ms nb nl pl pt ro ru sk sl sq sr sr_Latn sv sw ta tr uk ur uz"
)


@cache
def _months_by_name() -> dict[str, dict[str, int]]:
    """For each folded name, long or short, its month in each language that has it."""
    from babel.dates import get_month_names

    months: dict[str, dict[str, int]] = defaultdict(dict)
    for language in _LANGUAGES.split():
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for month, name in get_month_names(width, context, language).items():
                    months[fold_spelling(name.split()[-1] if language == "ca" else name)][language] = month
    return dict(months)


def months_named(name: str, languages: Collection[str]) -> set[int]:
    """The months that a name may mean: in a column's own languages, or else in English, or else in any."""
    if name in MONTHS and not languages:
        return {MONTHS[name]}
    meanings = _months_by_name().get(fold_spelling(name), {})
    own = {month for language, month in meanings.items() if language in languages}
    return own or ({MONTHS[name]} if name in MONTHS else set(meanings.values()))


def languages_of(names: Collection[str]) -> tuple[str, ...]:
    """The languages that have the most of these names of months; none if English will do."""
    if all(name in MONTHS for name in names):
        return ()
    counts = Counter(language for name in names for language in _months_by_name().get(fold_spelling(name), {}))
    most = max(counts.values(), default=0)
    return tuple(sorted(language for language, count in counts.items() if count == most))
