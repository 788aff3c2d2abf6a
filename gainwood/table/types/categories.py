"""Columns of categories: finding them in training, and matching later cells to them."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gainwood.errors import counted, quote, quote_some
from gainwood.notices import Notice
from gainwood.table.cells.bands import BandScale
from gainwood.table.cells.quantities import are_statistical_gaps
from gainwood.table.cells.text import (
    BOOLEANS,
    Distinct,
    Label,
    clean,
    fold_letters,
    fold_spelling,
    is_among,
    label_text,
    matches,
    name_in_words,
    narrow,
    number_label,
)
from gainwood.table.options import ReadOptions
from gainwood.table.raw import RawTable
from gainwood.table.schema import Column, ColumnSchema
from gainwood.table.types.faults import MOSTLY

# Names as lower-case words without accents. What is `per zipcode` or `lines of code` is a quantity.
_NAME_OF_CODES = re.compile(
    r"(?!.*\b(?:per|by|of|in|to|from|por|par|pro)\b)(?:.* )?"
    r"(?:code|(?:zip|post|postal|pin|area) ?(?:code|cd)|zip|postal|plz|postleitzahl|cep|fips|psc|postnummer|postnr"
    r"|postinumero|kodu|kodepos|iranyitoszam|почтовый индекс)(?: \d)?"
    r"|(?:codigo|codice|cod|kod|kode|код) .+|code (?:insee|commune|departement|region|iris)"
    r"|.*(?:コード|郵便番号|邮编|[编代]码|[編代]碼|郵遞區號|코드|우편번호)"
)
# One or two letters, or a grade such as Aaa, where case may carry the meaning. Short answers are words.
_SHORT_CODE = re.compile(r"(?!(?:no|si|ja|da|ok|on|да)$)\W*(?:\w\W*\w?|([a-z])\1+\d?)\W*")


def as_categories(raw: RawTable, name: str, options: ReadOptions) -> Column:
    """The column as categories, whatever its cells look like."""
    return of_texts(raw, name, Distinct.of(raw.columns[name], options.missing_values))


def as_texts(raw: RawTable, name: str, options: ReadOptions) -> Column:
    """The column as categories, among which a marker such as NA is one too."""
    return _sorted_texts(name, Distinct.of(raw.columns[name], options.missing_values))


def as_labels(raw: RawTable, name: str, options: ReadOptions) -> Column:
    """A column of quantities, times or months as categories, as typed. What was missing among them stays so."""
    cells = Distinct.of(raw.columns[name], options.missing_values).without_markers()
    column = of_texts(raw, name, cells.without(are_statistical_gaps(cells)))
    column.schema = replace(column.schema, markers_are_missing=True)
    return column


def as_codes(raw: RawTable, name: str, options: ReadOptions) -> Column | None:
    """The column as categories, if it has a name like `zipcode` and holds whole numbers."""
    if not _NAME_OF_CODES.fullmatch(fold_letters(name_in_words(name))):
        return None
    cells = Distinct.of(raw.columns[name], options.missing_values)
    filled = cells.without_markers()
    return of_texts(raw, name, cells) if filled.share(matches(filled.narrowed, r"[0-9]+(\.0+)?")) >= MOSTLY else None


def with_spellings_merged(column: Column) -> Column:
    """A column of names with the spellings of each as one category, under the commonest. Others are left alone."""
    texts = [label for label in column.schema.categories if isinstance(label, str)]
    if all(map(str.isdigit, texts)):
        return column
    schema = replace(column.schema, merges_spellings=True)
    folded = list(map(fold_spelling, texts))
    if len(set(folded)) == len(texts):
        return replace(column, schema=schema)
    groups = defaultdict(list)
    for code, fold in enumerate(folded):
        groups[fold].append(code)
    codes = np.nan_to_num(column.values, nan=-1).astype(np.intp)
    counts = np.bincount(codes + 1, minlength=len(texts) + 1)[1:]
    usual = np.arange(len(texts))  # for each category, the one that it becomes
    for fold, group in groups.items():
        if len(group) > 1 and not _are_short_codes(fold, [texts[code] for code in group]):
            # In a tie, the spelling that took most care wins.
            usual[group] = max(group, key=lambda at: (counts[at], not texts[at].isascii(), texts[at].istitle()))
    kept, new_codes = np.unique(usual, return_inverse=True)
    rarer = np.flatnonzero(usual != np.arange(len(texts)))
    others = tuple(texts[code] for code in rarer)
    schema = replace(schema, categories=tuple(texts[code] for code in kept), other_spellings=others)
    merged = replace(column, schema=schema, values=np.append(new_codes, np.nan)[codes])
    if len(rarer):
        example = f"{quote(texts[rarer[0]])} as {quote(texts[usual[rarer[0]]])}"
        cause = f"Column {quote(column.name)}: {counted(len(rarer), 'spelling')} read as a commoner one, {example}."
        message = f"{cause} To keep every spelling, name the column in categorical."
        merged.notices.append(Notice("similar_categories", message, column.name))
    return merged


def _are_short_codes(folded: str, texts: list[str]) -> bool:
    """Whether texts that fold alike are codes such as `a` and `A`, which differ in more than width."""
    return bool(_SHORT_CODE.fullmatch(folded)) and len({unicodedata.normalize("NFKC", text) for text in texts}) > 1


def of_texts(raw: RawTable, name: str, cells: Distinct) -> Column:
    """The texts as sorted categories. Missing markers count as missing only among booleans, numbers or digits."""
    filled = cells.without_markers()
    if labels := _typed_labels(raw, name, filled):
        categories = sorted(set(labels))
        code_of = {label: code for code, label in enumerate(categories)}
        values = filled.spread(np.array([code_of[label] for label in labels], dtype=float))
        return Column(ColumnSchema(name, "categorical", tuple(categories)), values)
    are_digits = len(filled.texts) and matches(filled.narrowed, "[0-9]+").all()
    return _sorted_texts(name, filled if are_digits else cells)


def _sorted_texts(name: str, cells: Distinct) -> Column:
    schema = ColumnSchema(name, "categorical", tuple(cells.texts.sort().to_pylist()))
    return Column(schema, cells.spread(np.asarray(pc.rank(cells.texts)) - 1.0))


def _typed_labels(raw: RawTable, name: str, cells: Distinct) -> list[Label]:
    """Booleans or numbers if every cell is one, else nothing."""
    if is_among(cells.lowered, BOOLEANS).all():
        return [BOOLEANS[text] for text in cells.lowered.to_pylist()]
    kind = raw.columns[name].type
    sent_as_text = raw.has_own_types and not (pa.types.is_integer(kind) or pa.types.is_floating(kind))
    if sent_as_text or not matches(cells.narrowed, "[-+.e0-9]+").all():
        return []
    numbers: list[Label] = [n for text in cells.narrowed.to_pylist() if (n := number_label(text)) is not None]
    return numbers if len(numbers) == len(cells.texts) else []


def exact_code(schema: ColumnSchema, text: str) -> int | None:
    """The code of a known category, given that 3, "3" and 3.0 are one, as are TRUE and true."""
    if (code := schema.codes.get(text)) is not None:
        return code
    twin = BOOLEANS.get(text.lower(), number_label(narrow(text)))
    return None if twin is None else schema.codes.get(label_text(twin))


def known_code(schema: ColumnSchema, text: str) -> int | None:
    """The code of a category that an option names, by the rules for a cell."""
    if (code := exact_code(schema, clean(text))) is not None:
        return code
    return schema.loose_codes.get(schema.fold(text))


def conform_categories(cells: Distinct, schema: ColumnSchema) -> Column:
    """Code each cell as the category that it is, or else the only one that it resembles, or else a new one."""
    if all(not isinstance(label, str) or label.isdigit() for label in schema.categories):
        cells = cells.without_markers()
    texts: list[str] = cells.texts.to_pylist()
    codes = {text: exact_code(schema, text) for text in texts}
    unknown = [text for text in texts if codes[text] is None]
    respelled: list[str] = []
    ranked: list[str] = []
    unseen: list[str] = []
    bands = BandScale.of(list(schema.codes), schema.band_starts) if unknown and schema.band_starts else None
    for text in unknown:
        if (code := schema.loose_codes.get(schema.fold(text), _unpadded_code(schema, text))) is not None:
            codes[text] = code
            respelled.append(text)
        elif bands and (place := bands.place_of(text)):
            codes[text] = place.rank
            if not place.is_within:
                ranked.append(text)
        else:
            codes[text] = len(schema.categories) + len(unseen)
            unseen.append(text)
    values = cells.spread(np.array([codes[text] for text in texts], dtype=float))
    column = Column(replace(schema, categories=(*schema.categories, *_typed_like(schema, unseen))), values)
    name = quote(schema.name)
    if respelled:
        message = f"Column {name}: {quote_some(respelled)} was read as the known category that it resembles."
        column.notices.append(Notice("category_respelled", message, schema.name))
    if ranked:
        message = f"Column {name}: {quote_some(ranked)} is in no band that the tree saw, and counts as the nearest."
        column.notices.append(Notice("new_band", message, schema.name))
    if unseen:
        message = f"Column {name} has categories that the tree never saw: {quote_some(unseen)}."
        column.notices.append(Notice("unseen_category", message, schema.name))
    return column


def _unpadded_code(schema: ColumnSchema, text: str) -> int | None:
    """The code of the number 2134 for the text 02134, since a table may have lost the zeros in training."""
    code = schema.codes.get(text.lstrip("0")) if text.isdigit() else None
    return None if code is None or isinstance(schema.categories[code], str) else code


def _typed_like(schema: ColumnSchema, texts: list[str]) -> list[Label]:
    """New labels in the JSON type of the known ones, where they have one."""
    if any(isinstance(label, str) for label in schema.categories):
        return list(texts)
    typed = (BOOLEANS.get(text.lower(), number_label(text)) for text in texts)
    return [text if label is None else label for text, label in zip(texts, typed, strict=True)]
