"""A drawing whose every part is placed by us, as Graphviz source.

Graphviz's own layouts can't draw a curve to scale. Its `nop2` layout moves nothing, and `dot` reads that choice from
the source. Shapes are its background, in xdot's notation, and each line of text is a node, so it stays text.
Lengths are in points, from the top left.
"""

import re
import unicodedata
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal, TypeAlias

from gainwood.exports.boxes import escaped

Place: TypeAlias = tuple[float, float]
Align: TypeAlias = Literal["left", "centre", "right"]

_LINE_ENDS = {"left": r"\l", "centre": "", "right": r"\r"}
_POINTS_PER_INCH = 72
_LEADING = 1.3
_NODE_EMS = 2  # a line hangs from the top of a node taller than any script, so that all scripts share a baseline
_BOLD_WIDENING = 1.13
# Widths in ems, near those of DejaVu Sans. It is the widest font that is likely to stand in for Helvetica.
_EMS = {
    **dict.fromkeys(" .,:;'|!()/-fijlrtIJ", 0.36),
    **dict.fromkeys("mwMW%@…—", 0.98),
    **dict.fromkeys("+<=>×^", 0.84),
}


@dataclass(frozen=True)
class Font:
    size: float
    colour: str = "#222222"
    is_bold: bool = False

    @property
    def line_height(self) -> float:
        return self.size * _LEADING

    def width(self, text: str) -> float:
        """An estimate, since the font is chosen only where the picture is drawn."""
        return sum(map(_ems, text)) * self.size * (_BOLD_WIDENING if self.is_bold else 1)

    def cut(self, text: str, width: float) -> str:
        """The text on one line, which ends in … if it has no room for all."""
        if self.width(text) <= width:
            return text
        return text[: bisect(list(accumulate(map(self.width, text))), width - self.width("…"))] + "…"

    def wrapped(self, text: str, width: float, most_lines: int) -> list[str]:
        """The text in lines, broken at spaces, or within a word too long for a line. The middle of too many is cut."""
        lines = [""]
        room = width
        for word in re.split("(?= )", text):
            for piece in [word] if self.width(word.lstrip(" ")) <= width else word:
                if lines[-1] and self.width(piece) > room:
                    lines.append("")
                    room = width
                kept = piece if lines[-1] else piece.lstrip(" ")
                lines[-1] += kept
                room -= self.width(kept)
        if len(lines) <= most_lines:
            return lines
        *first, cut = lines[: most_lines - 1]
        return [*first, cut[:-2] + "…", lines[-1]]


def _ems(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    return _EMS.get(character, 0.72 if character.isupper() else 0.63)


class Canvas:
    def __init__(self) -> None:
        self._shapes: list[str] = []
        self._texts: list[str] = []

    def line(self, places: Sequence[Place], colour: str, thickness: float = 0.6) -> None:
        pen = f"S {_counted(f'setlinewidth({thickness})')} c {_counted(colour)}"
        self._shapes.append(f"{pen} L {_path(places)}")

    def area(self, corners: Sequence[Place], colour: str) -> None:
        self._shapes.append(f"{_fill(colour)} P {_path(corners)}")

    def box(self, left: float, top: float, right: float, bottom: float, colour: str) -> None:
        self.area([(left, top), (right, top), (right, bottom), (left, bottom)], colour)

    def dot(self, centre: Place, radius: float, colour: str) -> None:
        self._shapes.append(f"{_fill(colour)} E {centre[0]:.1f} {-centre[1]:.1f} {radius} {radius}")

    def text(
        self, lines: Sequence[str], corner: Place, width: float, font: Font, align: Align = "left", name: str = ""
    ) -> float:
        """Write lines from a top left corner, and return where they end. `name` is the first one's id in an SVG."""
        left, top = corner
        face = "Helvetica-Bold" if font.is_bold else "Helvetica"
        height = _NODE_EMS * font.size
        for at, line in enumerate(lines):
            place = f"{left + width / 2:.1f},{-top - at * font.line_height - height / 2:.1f}"
            named = f'id="{name}", ' if name and not at else ""
            self._texts.append(
                f'  t{len(self._texts)} [{named}label="{escaped(line)}{_LINE_ENDS[align]}", pos="{place}", '
                f"width={width / _POINTS_PER_INCH:.3f}, height={height / _POINTS_PER_INCH:.3f}, "
                f'fontname="{face}", fontsize={font.size}, fontcolor="{font.colour}"];'
            )
        return top + len(lines) * font.line_height

    def to_dot(self, name: str, width: float, height: float) -> str:
        background = " \\\n".join(self._shapes)  # a shape on each line, in one continued string
        lines = [
            f"digraph {name} {{",
            f'  graph [layout=nop2, notranslate=true, overlap=true, pad=0.3, bb="0,{-height:.1f},{width},0"];',
            "  node [shape=none, margin=0, labelloc=t];",
            *self._texts,
            f'  graph [_background="{background}"];',
        ]
        return "\n".join([*lines, "}\n"])


def _counted(text: str) -> str:
    return f"{len(text)} -{text}"


def _fill(colour: str) -> str:
    return f"S {_counted('setlinewidth(0.1)')} c {_counted(colour)} C {_counted(colour)}"


def _path(places: Sequence[Place]) -> str:
    return f"{len(places)} " + " ".join(f"{x:.1f} {-y:.1f}" for x, y in places)
