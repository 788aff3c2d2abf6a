"""The colours and fonts of a scorecard's page."""

import numpy as np

from gainwood.exports.canvas import Font

PAGE_WIDTH = 780  # in points

_RAISES, _LOWERS = "#D55E00", "#0072B2"  # colour-blind readers can tell them apart
_SHADES = ("#1B5E9E", "#5FA2CE", "#B9DAEA", "#FAF3DD", "#F9C57F", "#E8803A", "#B03A12")  # from lowest to highest
INK, GREY, RULE, PANEL = "#222222", "#666666", "#D5D9DE", "#F5F6F8"
TITLE = Font(17, is_bold=True)
HEADING = Font(10.5, is_bold=True)
BODY = Font(10)
NOTE = Font(9, GREY)
LABEL = Font(8.5)
FAINT = Font(7.5, GREY)


def colour_of(effect: float) -> str:
    return _RAISES if effect > 0 else _LOWERS if effect < 0 else GREY


def figure_font(effect: float, size: float = LABEL.size) -> Font:
    return Font(size, colour_of(effect), is_bold=True)


def shade_of(depth: float) -> str:
    """A colour of the map's scale, which runs from -1 to 1, and is flat beyond."""
    stops = np.linspace(-1, 1, len(_SHADES))
    channels = zip(*(bytes.fromhex(shade[1:]) for shade in _SHADES), strict=True)
    return "#" + "".join(f"{round(float(np.interp(depth, stops, channel))):02x}" for channel in channels)
