"""The parts of a cell that say where it is: the names in an address, the start of a postcode, or two coordinates."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from gainwood.table.cells.text import matches
from gainwood.table.parts.patterns import Part, extract

_SAMPLE = 2_000  # distinct cells
_MOSTLY = 0.9
_SHARE_WITH_A_SEPARATOR = 0.5
_SHARE_WITH_A_STREET = 0.15
_STREET = (
    r"(?i).*(?:\b(?:road|rd|street|st|avenue|ave|drive|lane|rue|calle|carrer|avenida|via|viale|rua|ul|jalan|mah)\b"
    r"|stra(?:ß|ss)e|straat|gatan|улица|ул\.|đường).*"
)
_DEGREES = r"-?[0-9]{1,3}\.[0-9]{2,}"
_HOUSE_NUMBER = r"(?:[0-9][^ ,]* +)?"
_POSTCODE = r",.*\b([0-9]{2,3})[0-9]{2}\b"  # after a comma, so it is no house number
_AREA = "area of"
# Chinese and Japanese addresses run from large to small with no separator, and each name ends in its kind.
_ENDINGS = {"province": "都道府県省", "city": "市郡", "district": "区县"}


def _sample(texts: pa.Array) -> pa.Array:
    return texts.sort()[:: len(texts) // _SAMPLE + 1]


def _share(texts: pa.Array, pattern: str) -> float:
    return float(matches(texts, pattern).mean()) if len(texts) else 0.0


def coordinate_parts(column: str, texts: pa.Array) -> list[Part]:
    """The latitude and the longitude, if the distinct texts are like `48.85, 2.35` or `POINT (2.35 48.85)`."""
    sample = _sample(texts)
    if _share(sample, rf"(?i)(?:point ?)?[(\[]? ?{_DEGREES}[,; ]+{_DEGREES} ?[)\]]?") < _MOSTLY:
        return []
    patterns = [rf"({_DEGREES})[,; ]", rf"[0-9][,; ]+({_DEGREES})"]
    if _share(sample, "(?i)point.*") >= _MOSTLY:
        patterns.reverse()
    return [
        Part(f"{column}: {name}", column, each) for name, each in zip(("latitude", "longitude"), patterns, strict=True)
    ]


def look_like_addresses(texts: pa.Array) -> bool:
    """Whether most of the distinct texts have several pieces, and many name a kind of street."""
    sample = _sample(texts)
    return _share(sample, ".*,.*") >= _SHARE_WITH_A_SEPARATOR and _share(sample, _STREET) >= _SHARE_WITH_A_STREET


def name_parts(column: str, texts: pa.Array) -> list[Part]:
    """The wider and narrower names in a column that is known to say where. Some may turn out to be of no use."""
    return [Part(f"{column}: {label}", column, pattern) for label, pattern in _name_patterns(_sample(texts))]


def is_start_of_a_code(name: str) -> bool:
    """Whether a part of this name holds a postcode's first characters."""
    return f": {_AREA} " in name


def _name_patterns(sample: pa.Array) -> Iterator[tuple[str, str]]:
    """Each with its label."""
    separator = next(
        (mark for mark in ",/" if _share(sample, rf".*\pL.*{mark}.*\pL.*") >= _SHARE_WITH_A_SEPARATOR), None
    )
    if _share(sample, r"[A-Z]{0,2}[0-9][0-9A-Z -]{2,9}") >= _MOSTLY:
        yield from ((f"{_AREA} {length} characters", f"^(.{{{length}}}).") for length in (2, 3, 4))
    elif separator:
        yield from _between(separator, sample)
        if _share(sample, f".*{_POSTCODE}.*") >= _MOSTLY:
            yield f"{_AREA} the postcode", _POSTCODE
    elif _share(sample, r"\p{Hangul}+ \p{Hangul}.*") >= _MOSTLY:
        yield from ((label, f"^([^ ]+{' [^ ]+' * at})") for at, label in enumerate(_ENDINGS))
    elif _share(sample, r"\p{Han}[^ ]*") >= _MOSTLY:
        yield from ((label, f"^([^0-9]+?[{endings}])") for label, endings in _ENDINGS.items())
        yield "name", "^([^0-9]+)"
    elif _share(sample, ".*[0-9].*") >= _SHARE_WITH_A_SEPARATOR:
        yield "street", f"^{_HOUSE_NUMBER}([^0-9]+)"


def _between(mark: str, sample: pa.Array) -> Iterator[tuple[str, str]]:
    """The names between separators, counted from the end that has fewer. House numbers are passed over."""
    name = f"[^{mark}]*[^{mark} 0-9-][^{mark}]*"
    numbers = f"(?:{mark}[ 0-9-]*)*"
    from_the_end = [
        f"(?:^|{mark}) *{_HOUSE_NUMBER}({name}){f'{numbers}{mark}{name}' * at}{numbers}$" for at in range(4)
    ]
    from_the_start = [f"^{f'{name}{numbers}{mark}' * at} *{_HOUSE_NUMBER}({name})" for at in range(4)]
    ways = {"end": from_the_end, "start": from_the_start}
    side = min(ways, key=lambda side: pc.count_distinct(extract(sample, ways[side][0])).as_py())
    return ((f"place {at} from the {side}", pattern) for at, pattern in enumerate(ways[side], start=1))
