"""How each database says the few things that the SQL is made of. A method takes SQL and gives SQL."""

import math
import re
import string
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import ClassVar, Literal, TypeAlias

from gainwood.errors import InvalidInput, quote
from gainwood.exports.sql import patterns
from gainwood.exports.sql.characters import DIGITS, FULL_WIDTH, as_class
from gainwood.table.cells.text import Label, label_text

DialectName: TypeAlias = Literal["postgresql", "sqlite", "duckdb", "mysql", "spark", "bigquery", "snowflake"]
Layers: TypeAlias = Sequence[Mapping[str, str]]  # values by name. Each layer may use those before it

_EXACT_DIGITS = 15
_BACKSLASHED = str.maketrans({"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r"})
_LONGEST_POSTGRES_NAME = 63  # bytes
_ISO_MOMENT = (
    "[0-9]{4}-[0-9]{2}-[0-9]{2}"
    "([ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?( ?(Z|[-+][0-9]{2}(:?[0-9]{2})?))?)?"
)


class Dialect:
    """What PostgreSQL, SQLite and DuckDB all take. Each database's own class says where it differs."""

    title: ClassVar[str] = "SQL with no dialect"
    name_quote: ClassVar[str] = '"'
    double_type: ClassVar[str] = "DOUBLE PRECISION"
    text_type: ClassVar[str] = "TEXT"
    has_booleans: ClassVar[bool] = False  # if not, they may be held as 0 and 1, or as text
    takes_offsets: ClassVar[bool] = False  # whether a moment's text may end in +00:00
    names_values: ClassVar[bool] = True  # whether an expression can work a value out once, and use it again
    normalizes: ClassVar[bool] = False  # whether `in_plain_forms` is all of NFKC
    translates: ClassVar[bool] = False  # whether it has TRANSLATE

    # Names and constants

    def identifier(self, name: str) -> str:
        mark = self.name_quote
        return mark + name.replace(mark, mark * 2) + mark

    def name_key(self, name: str) -> str:
        """What two names share if the database can't tell them apart."""
        return _as_postgres_cuts(name).lower()

    def text(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def literal(self, value: Label) -> str:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, float) and math.isinf(value):
            return self.infinity("-" if value < 0 else "")
        text = label_text(value).upper()
        # DuckDB reads a plain literal as a DECIMAL, and rounds a long one wrongly on its way to a float.
        return f"{text}E0" if "." in text and "E" not in text and len(text) > _EXACT_DIGITS else text

    def listed(self, values: Iterable[Label]) -> str:
        return f"({', '.join(map(self.literal, values))})"

    def infinity(self, sign: str) -> str:
        return self.double(f"'{sign}inf'")

    # Arithmetic and control

    def double(self, expression: str) -> str:
        return f"CAST({expression} AS {self.double_type})"

    def clipped(self, number: str, low: str, high: str) -> str:
        return f"CASE WHEN {number} < {low} THEN {low} WHEN {number} > {high} THEN {high} ELSE {number} END"

    def reference(self, layer: int, name: str) -> str:
        """How a value that `with_values` names is used."""
        return name

    def with_values(self, layers: Layers, body: str) -> str:
        """The body, given some named values. MATERIALIZED has each worked out only once."""
        steps = []
        for at, layer in enumerate(layers):
            values = ",\n  ".join(f"{value} AS {name}" for name, value in layer.items())
            select = f"SELECT *,\n  {values}\nFROM gw_step{at - 1}" if at else f"SELECT\n  {values}\n"
            steps.append(f"gw_step{at} AS MATERIALIZED ({select})")
        return "(WITH " + ",\n".join(steps) + f"\nSELECT {body}\nFROM gw_step{len(layers) - 1})"

    def error(self, message: str, cell: str) -> str:
        """A number that can't be worked out, and whose error tells of the cell. SQLite fails only at ABS."""
        return f"ABS(CAST({self.joined(self.text(message), cell)} AS INT8) - 9223372036854775807 - 1)"

    def checked(self, names: Iterable[str], table: str | None, body: str) -> str:
        """The body, or an error where these columns' names would be taken for texts.

        SQLite does that to a name that it can't find. The other four databases stop at TEXT or INT8.
        """
        qualifier = "" if table is None else f"{self.identifier(table)}."
        texts = {name: self.as_text(qualifier + self.identifier(name)) for name in names}
        errors = [
            f"\n  WHEN {text} = {self.text(name)} THEN {self.error('Set dialect, or add the column ', text)}"
            for name, text in texts.items()
        ]
        return f"CASE WHEN 0 = CASE{''.join(errors)}\n  ELSE 0 END THEN\n{body}\nEND" if errors else body

    # Texts

    def as_text(self, expression: str) -> str:
        return f"CAST({expression} AS {self.text_type})"

    def cell_text(self, column: str) -> str:
        """A cell of any type as text, free of the column's collation, and in NFC if the database has that."""
        return self.as_text(column)

    def exact(self, text: str) -> str:
        """A text that equals another only if every character does."""
        return text

    def joined(self, *texts: str) -> str:
        return f"({' || '.join(texts)})"

    def trimmed(self, text: str, characters: str, side: Literal["", "R"] = "") -> str:
        """Without these characters at either end, or only at the right."""
        return f"{side}TRIM({text}, {self.text(characters)})"

    def has_only(self, text: str, characters: Iterable[str]) -> str:
        """Whether the text has no other characters. Here they must be listed, so only ASCII passes."""
        return f"{self.trimmed(text, ''.join(sorted(filter(str.isascii, characters))))} = ''"

    def in_plain_forms(self, text: str) -> str:
        """The text in NFKC, or as near as the database gets."""
        return text

    def lowered(self, text: str, letters: Mapping[str, str]) -> str:
        """With ASCII in lower case and, if the dialect `translates`, these other letters replaced."""
        if not self.translates:
            return f"LOWER({text})"
        old, new = string.ascii_uppercase + "".join(letters), string.ascii_lowercase + "".join(letters.values())
        return f"TRANSLATE({text}, {self.text(old)}, {self.text(new)})"

    def is_boolean(self, column: str) -> str | None:
        """Whether the column's type is boolean, if the database can tell."""
        return None

    def part(self, text: str, pattern: str) -> str:
        """The text of an RE2 pattern's group, which is NULL or empty where there is no match."""
        raise patterns.UnsupportedPattern

    # Numbers and moments in text

    def is_number(self, text: str) -> str:
        """Whether it is a number as a database prints one, such as -12.5 or 1e-05."""
        unsigned = f"LOWER(SUBSTR({text}, CASE WHEN {text} LIKE '-%' THEN 2 ELSE 1 END))"
        exponent = f"LTRIM(RTRIM({unsigned}, '{DIGITS}'), '{DIGITS}.')"
        ends = f"LTRIM({unsigned}, '{DIGITS}') <> {unsigned} AND RTRIM({text}, '{DIGITS}') <> {text}"
        return f"{exponent} IN ('', 'e', 'e-', 'e+') AND {ends} AND {text} NOT LIKE '%.%.%'"

    def number_in(self, column: str, text: str) -> str:
        """The number of a cell whose text `is_number`. Only SQLite prints TRUE as 1, and it drops a double's digits."""
        is_whole_cell = f"{self.as_text('TRUE')} = '1' AND {self.as_text(column)} = {text}"
        return f"CASE WHEN {is_whole_cell} THEN {self.double(column)} ELSE {self.double(text)} END"

    def figures_and_wording(self, text: str, named: Callable[[str], str]) -> tuple[str, str] | None:
        """The first run of digits, points and commas, and the text with # in its place; `None` if it can't tell."""
        return None

    def are_figures(self, figures: str, decimal: str, thousands: str) -> str:
        """Whether they are digits, perhaps with a fraction, and perhaps grouped by a mark for thousands."""
        raise NotImplementedError

    def iso_seconds(self, text: str) -> str:
        """The seconds since 1970 of a moment in ISO 8601, which is in UTC unless it says, or else NULL or an error.

        Databases share no function for dates, so here the days are counted, in years that start in March.
        """
        filled_out = self.joined(text, f"SUBSTR('yyyy-mm-dd 00:00:00', LENGTH({text}) + 1)")
        moment = f"CASE WHEN LENGTH({text}) IN (10, 16) THEN {filled_out} ELSE {text} END"
        fields = [f"SUBSTR({moment}, 1, 4)", *(f"SUBSTR({moment}, {start}, 2)" for start in (6, 9, 12, 15, 18))]
        year, month, day, hour, minute, second = (f"CAST({field} AS INT8)" for field in fields)

        def over(number: str, divisor: int) -> str:
            return f"({number} - {number} % {divisor}) / {divisor}"

        years = f"({year} - CASE WHEN {month} < 3 THEN 1 ELSE 0 END)"
        leap_days = f"{over(years, 4)} - {over(years, 100)} + {over(years, 400)}"
        days = f"365 * {years} + {leap_days} + {over(f'(153 * (({month} + 9) % 12) + 2)', 5)} + {day} - 719469"
        february = f"CASE WHEN {year} % 4 = 0 AND ({year} % 100 > 0 OR {year} % 400 = 0) THEN 29 ELSE 28 END"
        last_day = f"CASE WHEN {month} = 2 THEN {february} WHEN {month} IN (4, 6, 9, 11) THEN 30 ELSE 31 END"
        fits = f"REPLACE({moment}, 'T', ' ') LIKE '____-__-__ __:__:__'"
        fits += f" AND {self.has_only(self.joined(*fields), DIGITS)}"
        is_real = f"{year} > 0 AND {month} BETWEEN 1 AND 12 AND {day} BETWEEN 1 AND {last_day}"
        is_real += f" AND {hour} < 24 AND {minute} < 60 AND {second} < 60"
        seconds = f"({days}) * 86400 + {hour} * 3600 + {minute} * 60 + {second}"
        return f"CASE WHEN {fits} THEN CASE WHEN {is_real} THEN {seconds} END END"

    def month(self, days: str) -> str:
        """The month of the year, from 1, of a double that counts whole days since 1970.

        Here it is worked out by Neri and Schneider's steps, in years that start in March.
        """

        def whole(number: str) -> str:
            return f"CAST(FLOOR({number}) AS INT8)"

        day_of_century = whole(f"(4 * CAST({days} AS INT8) + 2877875) % 146097 / 4")
        day_of_year = whole(f"(4 * {day_of_century} + 3) % 1461 / 4")
        return f"({whole(f'(5 * {day_of_year} + 308) / 153')} % 12 + 1)"

    # Prepared columns

    def number(self, column: str) -> str:
        """A column of numbers, with NULL for NaN, which is otherwise the largest number and equals itself."""
        return f"NULLIF({self.double(column)}, 'NaN')"

    def date(self, column: str) -> str:
        """A column of dates, as it is compared with a `moment`."""
        raise InvalidInput(
            "not_expressible", f"Each database reads the dates in {column[:60]} its own way. Set dialect."
        )

    def moment(self, moment: datetime) -> str:
        """A moment in UTC. As text, this form sorts rightly whether or not a column holds times of day."""
        text = moment.isoformat(" ", "milliseconds" if moment.microsecond else "seconds")
        # An untyped literal takes the column's type, so the offset counts only where the column has a zone.
        return self.text(f"{text}+00:00" if self.takes_offsets else text)

    def seconds(self, date: str) -> str:
        """A `date` as seconds since 1970, along which a scorecard's curve runs."""
        raise NotImplementedError


class _Named(Dialect):
    """A database that is known, so that a name is written in the way that it can't mistake."""

    def name_key(self, name: str) -> str:
        return name.lower()

    def checked(self, names: Iterable[str], table: str | None, body: str) -> str:
        return body

    def date(self, column: str) -> str:
        return column


class _Sqlite(_Named):
    title = "SQLite"
    name_quote = "`"  # an unknown name in double quotes is taken as text, but in backticks it is refused

    def infinity(self, sign: str) -> str:
        return f"{sign}9E999"

    def clipped(self, number: str, low: str, high: str) -> str:
        return f"MIN(MAX({number}, {low}), {high})"

    def error(self, message: str, cell: str) -> str:
        """The complaint about a path quotes it."""
        return f"json_extract('{{}}', {self.joined(self.text(message), cell)})"

    def cell_text(self, column: str) -> str:
        """A cast keeps only 15 of a double's digits."""
        return f"CASE typeof({column}) WHEN 'real' THEN quote({column}) ELSE {self.as_text(column)} END"

    def has_only(self, text: str, characters: Iterable[str]) -> str:
        return f"{text} NOT GLOB {self.text(f'*[^{as_class(characters)}]*')}"

    def number_in(self, column: str, text: str) -> str:
        return self.double(f"CASE typeof({column}) WHEN 'real' THEN {column} ELSE {text} END")

    def figures_and_wording(self, text: str, named: Callable[[str], str]) -> tuple[str, str]:
        # Trimming all of the text's other characters leaves what starts at its first digit.
        others = text
        for digit in DIGITS:
            others = f"REPLACE({others}, '{digit}', '')"
        tail = named(f"LTRIM({text}, {others})")
        after = f"LTRIM({tail}, '{DIGITS}.,')"
        before = f"SUBSTR({text}, 1, LENGTH({text}) - LENGTH({tail}))"
        return f"SUBSTR({tail}, 1, LENGTH({tail}) - LENGTH({after}))", self.joined(before, "'#'", after)

    def are_figures(self, figures: str, decimal: str, thousands: str) -> str:
        whole = f"SUBSTR({figures}, 1, INSTR({figures} || '{decimal}', '{decimal}') - 1)"
        is_whole = f"{whole} NOT GLOB '*[^0-9]*'"
        if thousands:
            is_whole += f" OR {whole} = REPLACE(printf('%,d', REPLACE({whole}, '{thousands}', '')), ',', '{thousands}')"
        return f"{figures} GLOB '*[0-9]' AND {figures} NOT GLOB '*{decimal}*[.,]*' AND ({is_whole})"

    def iso_seconds(self, text: str) -> str:
        """Its own functions take 30 February and 24:00."""
        day = f"SUBSTR({text}, 1, 10)"
        is_real = f"date({day}, '+0 days') = {day} AND SUBSTR({text}, 12, 2) <> '24' AND {text} GLOB '[0-9]*'"
        return f"CASE WHEN {is_real} THEN {self.seconds(text)} END"

    def number(self, column: str) -> str:
        """NaN is stored as NULL."""
        return column

    def date(self, column: str) -> str:
        return f"strftime('%Y-%m-%d %H:%M:%f', {column})"

    def moment(self, moment: datetime) -> str:
        return self.text(moment.isoformat(" ", "milliseconds"))

    def seconds(self, date: str) -> str:
        return f"(CAST(strftime('%s', {date}) AS INTEGER) + strftime('%f', {date}) - strftime('%S', {date}))"


class _WithPatterns(_Named):
    """A database with regular expressions. Those written here are in the POSIX syntax that all of them share."""

    has_booleans = True
    names_values = False
    translates = True

    def clipped(self, number: str, low: str, high: str) -> str:
        return f"LEAST(GREATEST({number}, {low}), {high})"

    def matches(self, text: str, pattern: str) -> str:
        """Whether the pattern matches all of the text."""
        return f"{text} RLIKE {self.text(f'^({pattern})$')}"

    def first_match(self, text: str, pattern: str) -> str:
        return f"REGEXP_SUBSTR({text}, {self.text(pattern)})"

    def has_only(self, text: str, characters: Iterable[str]) -> str:
        return self.matches(text, f"[{as_class(characters)}]*")

    def in_plain_forms(self, text: str) -> str:
        old = f"{FULL_WIDTH}\xa0\u3000²³"
        narrowed = f"TRANSLATE({text}, {self.text(old)}, {self.text(unicodedata.normalize('NFKC', old))})"
        return f"REPLACE({narrowed}, '㎡', 'm2')"

    def is_number(self, text: str) -> str:
        return self.matches(text, "[-+]?([0-9]+([.][0-9]*)?|[.][0-9]+)([eE][-+]?[0-9]{1,2})?")

    def number_in(self, column: str, text: str) -> str:
        return self.double(text)

    def figures_and_wording(self, text: str, named: Callable[[str], str]) -> tuple[str, str]:
        figures = named(self.first_match(text, "[0-9][0-9.,]*"))
        start = self.position(figures, text)
        before, after = f"SUBSTR({text}, 1, {start} - 1)", f"SUBSTR({text}, {start} + LENGTH({figures}))"
        return figures, self.joined(before, "'#'", after)

    def position(self, piece: str, text: str) -> str:
        return f"POSITION({piece} IN {text})"

    def are_figures(self, figures: str, decimal: str, thousands: str) -> str:
        wholes = ["[0-9]+"]
        if thousands:
            wholes.append(f"[1-9][0-9]{{0,2}}([{thousands}][0-9]{{3}})+")
        if thousands == ",":
            wholes.append("[1-9][0-9]?(,[0-9]{2})+,[0-9]{3}")  # 12,34,567
        return self.matches(figures, f"({'|'.join(wholes)})([{decimal}][0-9]+)?")

    def iso_seconds(self, text: str) -> str:
        return f"CASE WHEN {self.matches(text, _ISO_MOMENT)} THEN {self._seconds_of_iso(text)} END"

    def _seconds_of_iso(self, text: str) -> str:
        return self.seconds(self.date(text))

    def month(self, days: str) -> str:
        return f"EXTRACT(MONTH FROM CAST('1970-01-01' AS DATE) + CAST({days} AS INTEGER))"

    def _seconds_by_zone(self, text: str, with_zone: str, without_zone: str) -> str:
        """For a database that takes a moment with no zone to be in the connection's, or else drops the zone."""
        zoned, plain = (self.seconds(f"CAST({text} AS {kind})") for kind in (with_zone, without_zone))
        return f"CASE WHEN {self.matches(text, '.{16}.*[-+Z].*')} THEN {zoned} ELSE {plain} END"


class _PostgreSql(_WithPatterns):
    title = "PostgreSQL"
    takes_offsets = True
    names_values = True
    normalizes = True

    def name_key(self, name: str) -> str:
        return _as_postgres_cuts(name)

    def infinity(self, sign: str) -> str:
        return self.double(f"'{sign}Infinity'")

    def error(self, message: str, cell: str) -> str:
        return self.double(self.joined(self.text(message), cell))

    def cell_text(self, column: str) -> str:
        return f'NORMALIZE({self.as_text(column)}, NFC) COLLATE "C"'

    def trimmed(self, text: str, characters: str, side: Literal["", "R"] = "") -> str:
        return f"{side}TRIM({text}, {self._escaped(characters)})"

    def _escaped(self, text: str) -> str:
        """A text whose line ends and tabs survive an editor."""
        return "E'" + text.translate(_BACKSLASHED).replace("\t", r"\t") + "'"

    def matches(self, text: str, pattern: str) -> str:
        return f"{text} ~ {self._escaped(f'^({pattern})$')}"

    def first_match(self, text: str, pattern: str) -> str:
        return f"SUBSTRING({text} FROM {self._escaped(pattern)})"

    def in_plain_forms(self, text: str) -> str:
        return f"NORMALIZE({text}, NFKC)"

    def is_boolean(self, column: str) -> str:
        return f"{self.as_text(f'pg_typeof({column})')} = 'boolean'"

    def part(self, text: str, pattern: str) -> str:
        return self.first_match(text, patterns.with_one_match(pattern))

    def _seconds_of_iso(self, text: str) -> str:
        return self._seconds_by_zone(text, "TIMESTAMPTZ", "TIMESTAMP")

    def seconds(self, date: str) -> str:
        return self.double(f"EXTRACT(EPOCH FROM {date})")


class _DuckDb(_PostgreSql):
    title = "DuckDB"
    normalizes = False

    def name_key(self, name: str) -> str:
        return name.lower()

    def reference(self, layer: int, name: str) -> str:
        return f"gw_step{layer}.{name}"

    def with_values(self, layers: Layers, body: str) -> str:
        """By lists of one. A subquery would become a join, which loses the rows' order."""
        for at, layer in reversed(list(enumerate(layers))):
            values = ",\n  ".join(f"{name}: {value}" for name, value in layer.items())
            body = f"[{body}\nFOR gw_step{at} IN [{{\n  {values}\n}}]][1]"
        return body

    def error(self, message: str, cell: str) -> str:
        return f"error({self.joined(self.text(message), cell)})"

    def matches(self, text: str, pattern: str) -> str:
        return f"regexp_full_match({text}, {self._escaped(pattern)})"

    def first_match(self, text: str, pattern: str) -> str:
        return f"regexp_extract({text}, {self.text(pattern)})"

    def in_plain_forms(self, text: str) -> str:
        return _WithPatterns.in_plain_forms(self, text)

    def cell_text(self, column: str) -> str:
        return f'nfc_normalize({self.as_text(column)} COLLATE "C")'

    def part(self, text: str, pattern: str) -> str:
        return f"regexp_extract({text}, {self.text(pattern)}, 1)"


class _MySql(_WithPatterns):
    """MariaDB follows it."""

    title = "MySQL"
    name_quote = "`"
    double_type = "DOUBLE"
    text_type = "CHAR"
    has_booleans = False
    translates = False

    def text(self, text: str) -> str:
        """A backslash is an escape or not by the server's mode, so a text that has one is given as bytes."""
        return f"CONVERT(X'{text.encode().hex()}' USING utf8mb4)" if "\\" in text else super().text(text)

    def infinity(self, sign: str) -> str:
        """No column can hold it."""
        return "NULL"

    def error(self, message: str, cell: str) -> str:
        """The complaint about an overflow quotes the expression."""
        return f"EXP(LENGTH({self.joined(self.text(message), cell)}) + 1000)"

    def cell_text(self, column: str) -> str:
        return f"CONVERT({column} USING utf8mb4) COLLATE utf8mb4_bin"

    def exact(self, text: str) -> str:
        """The usual collations take e for É, and pass over spaces at the end."""
        return f"CAST(CONVERT({text} USING utf8mb4) AS BINARY)"

    def joined(self, *texts: str) -> str:
        return f"CONCAT({', '.join(texts)})"

    def trimmed(self, text: str, characters: str, side: Literal["", "R"] = "") -> str:
        ends = f"[{characters}]+$" if side else f"^[{characters}]+|[{characters}]+$"
        return f"REGEXP_REPLACE({text}, {self.text(ends)}, '')"

    def in_plain_forms(self, text: str) -> str:
        return text

    def part(self, text: str, pattern: str) -> str:
        """The whole text is replaced by the group, which MySQL and MariaDB refer to differently."""
        whole = self.text(f"^(?s:.*?){patterns.for_backtracking(pattern)}(?s:.*)|(?s:.+)")
        backslashed = self.text(r"\1")
        return f"REGEXP_REPLACE({text}, {whole}, IF(VERSION() LIKE '%MariaDB%', {backslashed}, '$1'))"

    def _seconds_of_iso(self, text: str) -> str:
        """A cast would drop an offset, so one is not read."""
        return f"CASE WHEN NOT {self.matches(text, '.{16}.*[-+].*')} THEN {self.seconds(self.date(text))} END"

    def month(self, days: str) -> str:
        return f"MONTH(FROM_DAYS({days} + TO_DAYS('1970-01-01')))"

    def number(self, column: str) -> str:
        return self.double(column)

    def date(self, column: str) -> str:
        return f"CAST({column} AS DATETIME(6))"

    def seconds(self, date: str) -> str:
        return f"(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', {date}) / 1E6)"


class _Spark(_WithPatterns):
    """Spark replaces ${name} by a variable before it parses, even within quotes."""

    title = "Spark"
    name_quote = "`"
    double_type = "DOUBLE"
    text_type = "STRING"

    def identifier(self, name: str) -> str:
        if "${" in name:
            raise InvalidInput("not_expressible", f"Spark takes a part of {quote(name)} for a variable. Rename it.")
        return super().identifier(name)

    def text(self, text: str) -> str:
        return "'" + text.translate(_BACKSLASHED).replace("${", r"\u0024{") + "'"

    def error(self, message: str, cell: str) -> str:
        return f"raise_error({self.joined(self.text(message), cell)})"

    def trimmed(self, text: str, characters: str, side: Literal["", "R"] = "") -> str:
        return f"TRIM({'TRAILING' if side else 'BOTH'} {self.text(characters)} FROM {text})"

    def first_match(self, text: str, pattern: str) -> str:
        return f"regexp_extract({text}, {self.text(pattern)}, 0)"

    def part(self, text: str, pattern: str) -> str:
        return f"regexp_extract({text}, {self.text(patterns.for_backtracking(pattern))}, 1)"

    def _seconds_of_iso(self, text: str) -> str:
        """It prints and reads moments in the session's zone without saying so, so any other than UTC is refused."""
        return (
            f"CASE WHEN current_timezone() IN ('UTC', 'Etc/UTC', 'GMT', 'Z') THEN {self.seconds(self.date(text))} END"
        )

    def number(self, column: str) -> str:
        return f"NANVL({self.double(column)}, NULL)"

    def date(self, column: str) -> str:
        return f"CAST({column} AS TIMESTAMP)"

    def seconds(self, date: str) -> str:
        return self.double(date)


class _BigQuery(_WithPatterns):
    title = "BigQuery"
    double_type = "FLOAT64"
    text_type = "STRING"
    normalizes = True

    def identifier(self, name: str) -> str:
        if found := re.search(r"[^\w &%=+:'<>#|-]", "".join(c for c in name if unicodedata.category(c)[0] != "M")):
            detail = f"BigQuery allows no {quote(found[0])} in a name, as {quote(name)} has. Rename it, and fit again."
            raise InvalidInput("not_expressible", detail)
        return f"`{name}`"

    def text(self, text: str) -> str:
        return "'" + text.translate(_BACKSLASHED) + "'"

    def error(self, message: str, cell: str) -> str:
        return f"ERROR({self.joined(self.text(message), cell)})"

    def matches(self, text: str, pattern: str) -> str:
        return f"REGEXP_CONTAINS({text}, {self.text(f'^({pattern})$')})"

    def cell_text(self, column: str) -> str:
        return f"NORMALIZE({self.as_text(column)}, NFC)"

    def position(self, piece: str, text: str) -> str:
        return f"STRPOS({text}, {piece})"

    def in_plain_forms(self, text: str) -> str:
        return f"NORMALIZE({text}, NFKC)"

    def part(self, text: str, pattern: str) -> str:
        return f"REGEXP_EXTRACT({text}, {self.text(pattern)})"

    def number_in(self, column: str, text: str) -> str:
        """A double's text is only approximate."""
        return self.double(column)

    def number(self, column: str) -> str:
        """Here NaN equals nothing."""
        return f"IF(IS_NAN({self.double(column)}), NULL, {self.double(column)})"

    def date(self, column: str) -> str:
        return f"CAST({column} AS TIMESTAMP)"

    def seconds(self, date: str) -> str:
        return f"(UNIX_MICROS({date}) / 1E6)"


class _Snowflake(_WithPatterns):
    """Its patterns are POSIX's and have no look-ahead, so it can't be made to find a part as RE2 does."""

    title = "Snowflake"

    def name_key(self, name: str) -> str:
        return name

    def text(self, text: str) -> str:
        return "'" + text.translate(_BACKSLASHED) + "'"

    def error(self, message: str, cell: str) -> str:
        return self.double(self.joined(self.text(message), cell))

    def number_in(self, column: str, text: str) -> str:
        """A double's text is only approximate."""
        return self.double(column)

    def _seconds_of_iso(self, text: str) -> str:
        return self._seconds_by_zone(text, "TIMESTAMP_TZ", "TIMESTAMP_NTZ")

    def date(self, column: str) -> str:
        return f"CAST({column} AS TIMESTAMP_LTZ)"

    def seconds(self, date: str) -> str:
        return f"({self.double(f'DATE_PART(EPOCH_MILLISECOND, {date})')} / 1000)"


def _as_postgres_cuts(name: str) -> str:
    return name.encode()[:_LONGEST_POSTGRES_NAME].decode(errors="ignore")


DIALECTS: dict[DialectName | None, Dialect] = {
    None: Dialect(),
    "postgresql": _PostgreSql(),
    "duckdb": _DuckDb(),
    "sqlite": _Sqlite(),
    "mysql": _MySql(),
    "spark": _Spark(),
    "bigquery": _BigQuery(),
    "snowflake": _Snowflake(),
}
