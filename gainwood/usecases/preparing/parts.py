"""Which columns are searched for parts, and which of the parts that are found can be learned from."""

from collections.abc import Iterable

from gainwood.limits import Limits
from gainwood.table.parts.finding import FEWEST_TEXTS_FOR_WORDS, find_parts
from gainwood.table.parts.patterns import Part, extract, pattern_among_numbers
from gainwood.table.table import Table

_MOST_FOUND = 200  # so that a table of many text columns stays quick to fit


def add_found_parts(table: Table, columns: Iterable[str], limits: Limits) -> list[str]:
    """Add the parts of those of these columns that hold text. Returns the names of the ones that can be features."""
    named = {(part.column, part.pattern) for part in table.parts.values()}
    found: list[Part] = []
    for name in sorted(columns):
        if len(found) < _MOST_FOUND and holds_text(table, name):
            found += find_parts(name, table.in_usual_spellings(name))
    found = [part for part in found if part.name not in table.names and (part.column, part.pattern) not in named]
    limits.check_table(table.rows, len(table.names) + len(found))
    table.add_parts(found)
    return [part.name for part in found if _is_usable(table, part.name, limits)]


def sentences(table: Table, found: Iterable[str]) -> set[str]:
    """The columns whose many texts mostly join a quantity to other facts, as `2 bed flat in Ely` does.

    A learner would gladly take such a text for all that it says, and a reader would rather have each fact on its own.
    """
    parts = (table.as_feature(name) for name in found)
    usual = (part for part in parts if part.schema.type == "numeric" and part.missing_count < table.rows / 2)
    columns = {table.parts[part.name].column for part in usual}
    return {name for name in columns if len(table.searchable(name).texts) >= FEWEST_TEXTS_FOR_WORDS}


def add_shared_words(table: Table, columns: Iterable[str]) -> list[str]:
    """Add a flag for each word that many cells of these columns of numbers share, and return the flags' names."""
    flags = [
        _flag_for(table, name, word)
        for name in sorted(columns)
        if name not in table.parts
        for word in table.as_feature(name).schema.words
    ]
    flags = [flag for flag in flags if flag.name not in table.names]
    table.add_parts(flags)
    return [flag.name for flag in flags]


def _flag_for(table: Table, name: str, word: str) -> Part:
    """A word that only ever follows one number is named with it: `1B` says more than `B`."""
    pattern = pattern_among_numbers(word)
    texts = table.searchable(name).texts
    with_word = texts.filter(extract(texts, pattern).is_valid())
    return Part(f"{name} has {with_word[0].as_py() if len(with_word) == 1 else word}", name, pattern)


def holds_text(table: Table, name: str) -> bool:
    """Whether a column was sent, and is read as texts with no order."""
    if name in table.parts or table.error_in_feature(name):
        return False
    schema = table.as_feature(name).schema
    return not schema.has_order and any(isinstance(label, str) for label in schema.categories[:1])


def _is_usable(table: Table, name: str, limits: Limits) -> bool:
    """Nobody asked for this part, so a doubt about it is no error."""
    return not table.error_in_feature(name) and len(table.as_feature(name).schema.categories) <= limits.max_categories
