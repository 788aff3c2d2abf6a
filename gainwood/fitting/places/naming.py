"""Names for zones, by which someone who knows the area would recognise them."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.fitting.places.zones import FEWEST_ROWS_WITH_A_NAME
from gainwood.model.zoning import NO_ZONE, CellsOf, Zoning
from gainwood.table.cells.text import label_text
from gainwood.table.schema import ColumnSchema

_COMPASS = ("east", "north-east", "north", "north-west", "west", "south-west", "south", "south-east")
_LEAST_SHARE_IN_ONE_NAME = 0.6  # of a zone's rows, on average, for a level to name the zones


def zone_names(zoning: Zoning, levels: tuple[int, ...], schemas: list[ColumnSchema], cells_of: CellsOf) -> list[str]:
    """A different name for each zone. `levels` are all the features with names, of which the zoning may use none."""
    names = list(_of_centres(zoning, levels, schemas, cells_of)) if zoning.centre_count else []
    for level, parent, code in zoning.named.tolist():
        name = _category(schemas[zoning.levels[level]], code)
        names.append(name if parent == NO_ZONE else _inside(name, names[parent]))
    return _numbered(names)


def _category(schema: ColumnSchema, code: int) -> str:
    """The start of a code is shown as one, such as 981…"""
    text = " ".join(label_text(schema.categories[code]).split())
    return f"{text}…" if (schema.pattern or "").startswith("^(.{") else text


def _inside(name: str, wider: str) -> str:
    """A name, and then as much of its parent's as it doesn't say already."""
    unsaid = (piece for piece in wider.split(", ") if piece.removesuffix("…") not in name)
    return ", ".join([name, *unsaid])


def _of_centres(
    zoning: Zoning, levels: tuple[int, ...], schemas: list[ColumnSchema], cells_of: CellsOf
) -> Iterator[str]:
    """The narrowest name that most of a centre's rows have, and which side of that it is on; else its coordinates."""
    centres = zoning.by_centres(zoning.points(cells_of))
    names: dict[int, str] = {}
    for feature in levels:
        codes, share = _commonest(centres, cells_of(feature))
        if share >= _LEAST_SHARE_IN_ONE_NAME or not names:
            names |= {centre: _category(schemas[feature], code) for centre, code in codes.items()}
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
            yield f"{names[centre]} {_COMPASS[round(np.arctan2(north, east) / (np.pi / 4)) % len(_COMPASS)]}"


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
