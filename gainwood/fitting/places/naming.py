"""Names for zones, by which someone who knows the area would recognise them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.fitting.places.zones import FEWEST_ROWS_WITH_A_NAME
from gainwood.model.place import COMPASS
from gainwood.model.zoning import NO_ZONE, CellsOf, Zoning
from gainwood.table.cells.text import label_text
from gainwood.table.parts.addresses import is_start_of_a_code
from gainwood.table.schema import ColumnSchema

_LEAST_SHARE_IN_ONE_NAME = 0.6  # of a zone's rows, on average, for a level to name the zones
_WHOLE_NAMES_AT_THE_START = re.compile(r".*[,/都道府県省市] ?|")
_WHOLE_NAMES_AT_THE_END = re.compile(r" ?[,/].*|$")


def zone_names(zoning: Zoning, levels: tuple[int, ...], schemas: list[ColumnSchema], cells_of: CellsOf) -> list[str]:
    """A different name for each zone. `levels` are all the features with names, of which the zoning may use none."""
    texts = {feature: _names_of_categories(schemas[feature]) for feature in levels}
    names = list(_of_centres(zoning, texts, cells_of)) if zoning.centre_count else []
    paths: dict[int, list[tuple[ColumnSchema, str]]] = {NO_ZONE: []}  # of names, narrowest first
    for zone, (level, parent, code) in enumerate(zoning.named.tolist(), start=len(names)):
        feature = zoning.levels[level]
        paths[zone] = [(schemas[feature], texts[feature][code]), *paths[parent]]
        names.append(_in_full(paths[zone]))
        if parent != NO_ZONE and names[parent] == names[zone]:
            names[parent] = f"elsewhere in {names[zone]}"
    return _numbered(names)


def _names_of_categories(schema: ColumnSchema) -> list[str]:
    """Each without the city that all of them name. The start of a code is shown as one, such as 981…"""
    texts = [" ".join(label_text(category).split()) for category in schema.categories]
    if is_start_of_a_code(schema.name):
        return [f"{text}…" for text in texts]
    start = _WHOLE_NAMES_AT_THE_START.match(_shared_start(texts))
    end = _WHOLE_NAMES_AT_THE_END.search(_shared_start([text[::-1] for text in texts])[::-1])
    assert start and end  # both patterns match an empty text
    return [text.removeprefix(start[0]).removesuffix(end[0]) or text for text in texts]


def _shared_start(texts: list[str]) -> str:
    pairs = zip(min(texts, default=""), max(texts, default=""), strict=False)
    return "".join(letter for letter, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _in_full(path: list[tuple[ColumnSchema, str]]) -> str:
    """A name, and then each wider one that it doesn't say already."""
    said: dict[str, str] = {}  # by feature
    for schema, text in path:
        if schema.part_of not in said and not any(text.removesuffix("…") in each for each in said.values()):
            said[schema.name] = text
    return ", ".join(said.values())


def _of_centres(zoning: Zoning, texts: dict[int, list[str]], cells_of: CellsOf) -> Iterator[str]:
    """The narrowest name that most of a centre's rows have, and which side of that it is on; else its coordinates."""
    centres = zoning.by_centres(zoning.points(cells_of))
    names: dict[int, str] = {}
    for feature in texts:
        codes, share = _commonest(centres, cells_of(feature))
        if share >= _LEAST_SHARE_IN_ONE_NAME or not names:
            names |= {centre: texts[feature][code] for centre, code in codes.items()}
    sharing = defaultdict(list)
    for centre, name in names.items():
        sharing[name].append(centre)
    middles = {name: zoning.centres[:, members].mean(axis=1) for name, members in sharing.items()}
    for centre, point in enumerate(zoning.centres.T):
        if centre not in names:
            yield f"near {point[0]:.3f}, {point[1]:.3f}"
        elif len(sharing[names[centre]]) == 1:
            yield names[centre]
        else:
            north, east = (point - middles[names[centre]]) * [1, zoning.stretch]
            yield f"{names[centre]} {COMPASS[round(np.arctan2(north, east) / (np.pi / 4)) % len(COMPASS)]}"


def _commonest(centres: Ints, cells: Floats) -> tuple[dict[int, int], float]:
    """The commonest name at each centre, unless only one row has it, and the share of the rows that have those."""
    is_known = (centres != NO_ZONE) & ~np.isnan(cells)
    codes = cells[is_known].astype(np.int64)
    width = codes.max(initial=0) + 1
    pairs, rows = np.unique(centres[is_known] * width + codes, return_counts=True)
    is_shared = np.bincount(codes)[pairs % width] >= FEWEST_ROWS_WITH_A_NAME
    commonest = {int(pairs[at] // width): at for at in np.argsort(rows, kind="stable") if is_shared[at]}
    share = rows[list(commonest.values())].sum() / len(cells)
    return {centre: int(pairs[at] % width) for centre, at in commonest.items()}, float(share)


def _numbered(names: list[str]) -> list[str]:
    """Names that are the same get a number, as in Richmond north (2)."""
    taken = set(names)
    seen: Counter[str] = Counter()
    numbered = []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return numbered
