"""The forms of number and date that the SQL reads. This is a whitelist: a cell of any other form stops the query.

A form gives branches, each a test of the cell's text and its value. What a spelling means is never decided here. It
is put to the reader that predictions use, and kept only if the SQL's value is the same.
"""

import math
import re
import string
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import product
from typing import TypeAlias

from gainwood.exports.cells import missing_numbers, missing_texts
from gainwood.exports.sql.characters import DIGITS
from gainwood.exports.sql.reading import Reading, first_of
from gainwood.table.cells.quantities import power_of_ten
from gainwood.table.cells.text import narrow
from gainwood.table.cells.wordings import take_apart, wording_of
from gainwood.table.schema import ColumnSchema
from gainwood.table.types.measured import own_wording, ratio_in

Branches: TypeAlias = Iterator[tuple[str, str]]

_MAGNITUDES = ("k", "K", "m", "M", "million", "bn", "L", "Lac", "Lakh", "Cr", "Crore", "千", "万", "億", "만", "억")
_GAPS = ("..", "...", ":")  # as statistical offices write them
_DAY_AND_MONTH = ("dd/mm/yyyy", "d/m/yyyy", "d/mm/yyyy", "dd/m/yyyy", "dd.mm.yyyy", "dd-mm-yyyy")
_OTHER_DATES = (
    {"________T______": "{1,4}-{5,2}-{7,2} {10,2}:{12,2}:{14,2}"}
    | {
        like.format(quarter): f"{{{start},4}}-{3 * int(quarter) - 2:02}-01"
        for like, start in (("____-Q{}", 1), ("____Q{}", 1), ("Q{} ____", 4), ("____年第{}四半期", 1))
        for quarter in "1234"
    }
    | {"____-__": "{1,7}-01"}
)


def number_of(reading: Reading) -> str:
    """The cell as a double, or NULL where it is missing. A date is seconds since 1970."""
    forms = (_dates,) if reading.schema.type == "date" else (_clocks, _numbers, _amounts)
    branches = [branch for form in (_listed, _words, *forms) for branch in form(reading)]
    number = first_of(branches, reading.error)
    if not (missing := missing_numbers(reading.tree, reading.schema)):
        return number
    number = reading.steps.named(number)
    is_missing = f"{number} IN {reading.dialect.listed(missing)}"
    if recoded := dict(reading.schema.recoding):  # what a text stands for is never missing
        is_missing += f" AND NOT ({reading.is_among(reading.text, recoded)})"
    return first_of([(is_missing, "NULL")], number)


def _listed(reading: Reading) -> Branches:
    """Texts that the fit was told of, and those that mean missing."""
    text, dialect = reading.text, reading.dialect
    recoded = dict(reading.schema.recoding)
    told = [*missing_texts(reading.tree, reading.schema), *recoded]
    dashes = [reading.schema.full_unit.around(dash) for dash in ("-", "--")]  # as in `-- sqft`
    meanings = reading.meanings([*told, *_GAPS, *dashes, *reading.schema.words])
    # A database may print the number 3 as 3.0.
    wholes = [each for each in recoded if each in meanings and each.removeprefix("-").isdigit()]
    twins = {f"{each}{zeros}": meanings[each] for each in wholes for zeros in (".0", ".00")}
    by_value = defaultdict(list, {"NULL": [""]})
    for each, value in (twins | meanings).items():
        by_value["NULL" if math.isnan(value) else dialect.double(dialect.literal(value))].append(each)
    yield f"{text} IS NULL", "NULL"
    for value_sql, texts in by_value.items():
        yield reading.is_among(text, texts), value_sql
    if infinities := [each for each in ("inf", "-inf") if each in told]:
        yield reading.is_among(f"REPLACE(LOWER({text}), 'infinity', 'inf')", infinities), "NULL"
    yield reading.is_among(f"LOWER({text})", reading.markers), "NULL"


def _words(reading: Reading) -> Branches:
    """`on request`, in a column that had such strays in training."""
    if reading.meanings(["any other words"]):
        is_word = reading.dialect.has_only(reading.text, f"{string.ascii_letters} ")
        yield f"{is_word} AND LOWER({reading.text}) NOT IN ('inf', 'infinity')", "NULL"


def _numbers(reading: Reading) -> Branches:
    """`-12.5` and `1e-05`."""
    dialect, text = reading.dialect, reading.text
    if reading.schema.decimal == ",":
        # Whether a bare 1.250 is a thousand depends on the file that brings it.
        unsigned = dialect.trimmed(text, "+-")
        yield f"{_may_group(unsigned)} AND {dialect.is_number(text)}", reading.error
    yield dialect.is_number(text), dialect.number_in(reading.cell, text)


def _amounts(reading: Reading) -> Branches:
    """Figures in a wording, which has # in their place: `1,250`, `41 m2`, `£1.2m`."""
    schema, dialect = reading.schema, reading.dialect
    is_worded = bool(schema.unit or schema.unit_prefix)
    if not is_worded and not schema.decimal and not schema.wordings:
        return
    decimal, thousands = (",", ".") if schema.decimal == "," else (".", ",")
    if (found := dialect.figures_and_wording(reading.text, reading.steps.named)) is None:
        if is_worded or decimal == ",":
            raise reading.refusal("units and marks")
        return
    figures, wording = map(reading.steps.named, found)
    digits = f"REPLACE({figures}, '{thousands}', '')"
    digits = digits if decimal == "." else f"REPLACE({digits}, ',', '.')"

    ratios = {each: ratio for each in _wordings(schema) if (ratio := _ratio(schema, each))}

    def scales_of(wordings: Iterable[str], sample: str) -> dict[str, Fraction]:
        """The ratios of those wordings that the SQL would read as a prediction does. `sample` has a decimal point."""
        typed = sample.translate(str.maketrans(".,", decimal + thousands))
        cells = {each.replace("#", typed): each for each in wordings}
        read = {cells[cell]: value for cell, value in reading.meanings(cells).items()}
        return {each: ratios[each] for each in read if read[each] == _scaled(sample.replace(",", ""), ratios[each])}

    scales = ratios
    for sample in ("12", "7", "1234.5", "1.25"):
        scales = scales_of(scales, sample)
    grouped, fractional = scales_of(scales, "1,253"), scales_of(scales, "1.253")
    pointed = fractional if decimal == "." else grouped
    if in_doubt := [each for each, scale in scales.items() if pointed.get(each) != scale]:
        yield f"{_may_group(figures)} AND {reading.is_among(wording, in_doubt)}", reading.error
    by_form = defaultdict(list)
    for each, scale in scales.items():
        by_form[scale, grouped.get(each) == scale].append(each)
    for (ratio, may_group), wordings in by_form.items():
        are_figures = dialect.are_figures(figures, decimal, thousands if may_group else "")
        if (power := power_of_ten(abs(ratio))) is None:
            above, below = (dialect.double(dialect.literal(float(term))) for term in ratio.as_integer_ratio())
            value = f"{dialect.double(digits)} * {above} / {below}"
        else:  # as text, so that it is rounded once
            value = "-" * (ratio < 0) + dialect.double(dialect.joined(digits, f"'E{power}'") if power else digits)
        yield f"{reading.is_among(wording, wordings)} AND {are_figures}", value


def _may_group(figures: str) -> str:
    """Whether a point has three digits after it and up to three before, as in 1.250."""
    fits = " OR ".join(_fits(figures, picture) for picture in ("d.ddd", "dd.ddd", "ddd.ddd"))
    return f"({fits}) AND {figures} NOT LIKE '0%'"


def _wordings(schema: ColumnSchema) -> list[str]:
    """Ways in which the column's numbers might be worded. The reader is yet to be asked."""
    prefix, unit = schema.unit_prefix or "", schema.unit or ""
    plain = unicodedata.normalize("NFKC", unit)
    spellings = {"", unit, plain, plain.replace("2", "²"), plain.replace("m2", "㎡"), unit.lower()}
    if len(unit) > 2 and unit.isascii() and unit.isalpha():
        spellings |= {unit.removesuffix("s"), unit.removesuffix("s") + "s"}
    sides = set(product({prefix, ""}, spellings))
    if len(unit) == 1 and unicodedata.category(unit) == "Sc":
        prefix, unit = unit, ""
        sides.add((prefix, ""))
    signed = {(f"-{before}", after) for before, after in sides if after in ("", schema.unit)}
    if (counted := wording_of(schema.full_unit)).currency or counted.power:
        own = max((word for word in _MAGNITUDES if unit.startswith(word)), key=len, default="")
        rest = unit.removeprefix(own)
        sides |= {(prefix, word + rest) for word in ("", *_MAGNITUDES)}
        sides |= {(schema.unit_prefix or "", word + (schema.unit or "")) for word in _MAGNITUDES if not own}
    spaced = product(sides | signed, ("", " "), ("", " "))
    likely = {f"{before}{left}#{right}{after}".strip() for (before, after), left, right in spaced}
    return sorted(likely - {"- #"} | set(schema.wordings))


def _ratio(schema: ColumnSchema, typed: str) -> Fraction | None:
    """What the number in a wording is multiplied by, if the column takes it."""
    _, wording = take_apart(narrow(typed.replace("#", "1")))
    if not wording or len(wording.weights) != 1 or not (ratio := ratio_in(schema, own_wording(schema), wording)):
        return None
    return ratio * Fraction(wording.weights[0]).limit_denominator()


def _scaled(digits: str, ratio: Fraction) -> float:
    """The value that the SQL works out."""
    if power_of_ten(abs(ratio)) is None:
        return float(digits) * float(ratio.numerator) / float(ratio.denominator)
    return float(Fraction(digits) * ratio)


def _clocks(reading: Reading) -> Branches:
    """`9:30` and `09:30:15`, as seconds."""
    if not reading.schema.is_clock:
        return
    dialect, text = reading.dialect, reading.text
    for picture in ("h:mm", "hh:mm", "h:mm:ss", "hh:mm:ss"):
        units = {letter: seconds for letter, seconds in (("h", 3600), ("m", 60), ("s", 1)) if letter in picture}
        fields = {letter: _field(text, picture, letter) for letter in units}
        tests = [_fits(text, picture), dialect.has_only(dialect.joined(*fields.values()), DIGITS)]
        tests += [f"{field} < '60'" for letter, field in fields.items() if letter != "h"]
        yield " AND ".join(tests), " + ".join(f"{dialect.double(fields[each])} * {units[each]}" for each in units)


def _dates(reading: Reading) -> Branches:
    """ISO 8601, and dates in figures with the day and the month in training's order. Each may have a time."""
    dialect, text = reading.dialect, reading.text
    pictures = ["yyyy/mm/dd"]
    if order := reading.schema.date_order:
        pictures += [each if order == "dmy" else each.translate(str.maketrans("dm", "md")) for each in _DAY_AND_MONTH]

    def as_iso(picture: str) -> str:
        month, day = (("'-'" if picture.count(each) == 2 else "'-0'", _field(text, picture, each)) for each in "md")
        return dialect.joined(_field(text, picture, "y"), *month, *day, f"SUBSTR({text}, {len(picture) + 1})")

    def spliced(template: str) -> str:
        """ISO 8601 from a template in which {5,2} is two of the text's characters, from the fifth."""
        pieces = enumerate(re.split("[{}]", template))
        return dialect.joined(
            *(f"SUBSTR({text}, {piece})" if at % 2 else f"'{piece}'" for at, piece in pieces if piece)
        )

    forms = [(_fits(text, f"{each}%"), as_iso(each)) for each in pictures]
    forms += [(f"{text} LIKE {dialect.text(like)}", spliced(template)) for like, template in _OTHER_DATES.items()]
    iso = reading.steps.named(first_of(forms, text))
    seconds = reading.steps.named(dialect.iso_seconds(iso))
    yield f"{seconds} IS NOT NULL", f"{dialect.double(f'ROUND({seconds} * 1000)')} / 1000"


def _fits(text: str, picture: str) -> str:
    """Whether the text has the picture's length and marks, and any character for each of its letters."""
    return f"{text} LIKE '{''.join('_' if each.isalpha() else each for each in picture)}'"


def _field(text: str, picture: str, letter: str) -> str:
    return f"SUBSTR({text}, {picture.index(letter) + 1}, {picture.count(letter)})"
