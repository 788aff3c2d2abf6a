"""A column of categories in SQL.

Its value is a key: the cell's text, folded as a prediction folds it. So `KYOTO` finds `Kyoto` with no list of either,
and a new category has a key that no test names. A cell that the SQL can't be sure to fold rightly stops the query.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from gainwood.exports.cells import missing_texts
from gainwood.exports.sql.characters import DIGITS, plain_characters
from gainwood.exports.sql.reading import Reading, first_of
from gainwood.table.cells.text import WORD_BREAKS, fold_letters, number_label
from gainwood.table.schema import ColumnSchema

_UNSEEN = " "  # no folded text starts with a space
_BOOLEANS_AS_NUMBERS = {"1": "true", "1.0": "true", "0": "false", "0.0": "false"}
_WORDS_OF_BOOLEANS = {"true": ("yes", "y", "t"), "false": ("no", "n", "f")}

_MOST_REPLACED = 100  # letters, each of which takes a call


def keys_of(schema: ColumnSchema) -> list[str]:
    """Each category's key. Those that fold alike keep their spelling, after a space."""
    folded = {text: schema.fold(text) for text in schema.codes}
    return [f" {text}" if schema.loose_codes[fold] is None else fold for text, fold in folded.items()]


def key_of(reading: Reading) -> str:
    """The cell's key, or NULL where it is missing."""
    dialect, text, named = reading.dialect, reading.text, reading.steps.named
    markers = reading.markers
    schema = reading.schema
    fold = fold_letters if schema.merges_spellings else str.casefold
    alphabet = set("".join([*schema.loose_codes, *markers]))
    # The letters whose case or accent could hide a known category.
    hiding = {each: folded for each, folded in _folds(fold).items() if set(folded) <= alphabet}
    lowerable = {each: folded for each, folded in hiding.items() if dialect.translates and len(folded) == 1}
    in_training = {
        each for text in schema.other_spellings for each in text if not each.isascii() and fold(each) != each
    }
    replaced = sorted(in_training - lowerable.keys())[:_MOST_REPLACED]
    foldable = (plain_characters() - hiding.keys() - {"。"}) | {*lowerable, *replaced}
    plain = text if schema.pattern else dialect.in_plain_forms(text)  # a part was found in plain forms
    plain = _with_replacements(reading, plain, [(each, fold(each)) for each in replaced])
    lowered = named(dialect.lowered(plain, lowerable))
    key = dialect.trimmed(lowered, ".", "R")
    if schema.merges_spellings:
        key = _with_replacements(reading, key, WORD_BREAKS)

    error = dialect.as_text(reading.error)
    doubts = [f"NOT ({dialect.has_only(lowered if dialect.translates else plain, foldable)})"]
    doubts += [f"{lowered} LIKE '{odd_end}'" for odd_end in ("%..", " %", "% ")]
    doubts += _doubts(reading, lowered)
    branches = [(f"{text} IS NULL", "NULL"), *_listed(reading), *_booleans(reading, error)]
    if markers:
        branches.append((reading.is_among(lowered, markers), "NULL"))
    branches.append((" OR ".join(doubts), error))
    return dialect.exact(first_of(branches, key))


@cache
def _folds(fold: Callable[[str], str]) -> dict[str, str]:
    """What each plain character beyond ASCII is folded to, if that changes it."""
    return {each: fold(each) for each in sorted(plain_characters()) if not each.isascii() and fold(each) != each}


def _with_replacements(reading: Reading, text: str, pairs: Iterable[tuple[str, str]]) -> str:
    for old, new in pairs:
        text = f"REPLACE({text}, {reading.dialect.text(old)}, {reading.dialect.text(new)})"
    return text


def _has_numbers(schema: ColumnSchema) -> bool:
    return any(number_label(text) is not None for text in schema.codes)


def _doubts(reading: Reading, lowered: str) -> Iterator[str]:
    """Tests for unlisted cells that a prediction reads by more than their spelling."""
    schema, dialect = reading.schema, reading.dialect
    if schema.markers_are_missing:  # it has more signs for a gap
        yield "1 = 1"
    elif schema.band_starts:  # a number or a new band
        yield f"NOT ({dialect.has_only(lowered, plain_characters() - set(DIGITS))})"
    elif _has_numbers(schema):  # a known number in another spelling, such as 03 or 3.000
        is_numeric = dialect.has_only(f"REPLACE({lowered}, '-', '')", f"{DIGITS}.e+")
        is_odd = " OR ".join(f"{lowered} LIKE '{form}'" for form in ("0_%", "-0%", "%._%0", "%_e%"))
        yield f"({is_numeric} AND ({is_odd} OR {lowered} <> {reading.text}))"


def _listed(reading: Reading) -> Iterator[tuple[str, str]]:
    """Texts that are known by their exact spelling, since folding wouldn't give their keys."""
    schema, dialect = reading.schema, reading.dialect
    keys = keys_of(schema)
    is_in_doubt = schema.markers_are_missing or bool(schema.band_starts) or _has_numbers(schema)
    told = ["", *missing_texts(reading.tree, schema), *dict(schema.recoding)]
    texts = told + [
        text
        for text, key in zip(schema.codes, keys, strict=True)
        if is_in_doubt or not (text.isascii() and text.isprintable()) or text.endswith(".") or key.startswith(" ")
    ]
    if any(key.lower() in (" true", " false") for key in keys):
        texts += ["TRUE", "True", "FALSE", "False"]
    # A database may print the number 3 as 3.0.
    twins = {f"{text}{zeros}": text for text in texts if text.lstrip("-").isdigit() for zeros in (".0", ".00")}
    meant = {twin: text if text in told and twin not in schema.codes else twin for twin, text in twins.items()}
    if not dialect.has_booleans and any(isinstance(label, bool) for label in schema.categories):
        meant |= _BOOLEANS_AS_NUMBERS
    meant |= {text: text for text in texts}
    codes = reading.meanings(dict.fromkeys(meant.values()))
    by_key = defaultdict(list)
    for text, meaning in meant.items():
        code = codes[meaning]
        key = None if math.isnan(code) else keys[int(code)] if code < len(keys) else _UNSEEN
        by_key["NULL" if key is None else reading.text if key == text else dialect.text(key)].append(text)
    for result, spellings in by_key.items():
        yield reading.is_among(reading.text, spellings), result


def _booleans(reading: Reading, error: str) -> Iterator[tuple[str, str]]:
    """A database that loads `yes` and `no` may make booleans of them."""
    schema, dialect = reading.schema, reading.dialect
    is_boolean = dialect.is_boolean(reading.cell)
    for boolean, words in _WORDS_OF_BOOLEANS.items():
        known = [word for word in words if word in schema.loose_codes]
        if not known or boolean in schema.loose_codes:
            continue
        if is_boolean and len(known) == 1 and schema.loose_codes[known[0]] is not None:
            yield f"{reading.text} = '{boolean}' AND {is_boolean}", f"'{known[0]}'"
        else:
            yield f"{reading.text} = '{boolean}'", error
