"""A scorecard as one page: its base, its place, charts on one scale, its exceptions, and the way to the answer."""

import math
from collections.abc import Collection, Sequence
from string import ascii_uppercase

from gainwood.exports import card_charts
from gainwood.exports.canvas import Canvas, Font, Place
from gainwood.exports.card_charts import Branch, Chart, Span, Step
from gainwood.exports.card_style import (
    BODY,
    FAINT,
    GREY,
    HEADING,
    INK,
    LABEL,
    NOTE,
    PAGE_WIDTH,
    PANEL,
    RULE,
    TITLE,
    colour_of,
    figure_font,
)
from gainwood.exports.place_picture import draw_place
from gainwood.model.leaves import ScorecardLeaves
from gainwood.model.leaves.card_units import PointUnits

# Lengths are in points.
_COLUMNS = 3
_GUTTER = 20
_SCALE_HEIGHT = 130  # from the factors' lowest effect to their highest
_WIDEST_EXCEPTIONS = 180  # likewise for the exceptions, whose bars lie on their sides
_LEAST_PLOT = 8  # above and below zero, so that a weak factor's chart still looks like one
_LEADERS = 14  # the height of the lines from a curve's points to their figures
_WIDEST_BAR = 26
_INDENT = 20
_WIDEST_CONDITIONS = 340
_KEY_LETTER = 13
_MOST_KEY_LINES = 10  # beneath a chart. A longer key stands beside it
_FIGURE_SIZES = (8.5, 7.5, 7)  # the largest that fits beneath a chart is taken

_MARK = "#FFF0B3"
_LINE = Font(9.5)  # an exception that runs along a number


def card_dot(leaves: ScorecardLeaves, branches: Sequence[Branch], marked: Collection[int], cut: str) -> str:
    """The page as Graphviz source. `cut` says what is left out of `branches`, if anything is."""
    page = _Page(leaves)
    page.heading()
    if place := leaves.card.place:
        page.top = draw_place(page.canvas, page.top, leaves, place)
    charts = card_charts.charts(leaves)
    if charts and place:
        page.rule()
    for row in page.rows(charts):
        page.chart_row(row)
    if not charts and not place:
        page.paragraph("No column made a factor.", BODY)
    if branches or cut:
        page.exceptions(branches, marked, cut)
    page.ending()
    return page.canvas.to_dot("Scorecard", PAGE_WIDTH, page.top)


def _fitting_font(steps: Sequence[Step], slot: float) -> Font | None:
    """A font in which each step's figures fit its slot, in two lines and with no word broken."""

    def fits(step: Step, font: Font) -> bool:
        widest = max(figure_font(0, font.size).width(step.text), *map(font.width, step.label.split(" ")))
        return widest <= slot and len(font.wrapped(step.label, slot, 3)) < 3

    return next((font for font in map(Font, _FIGURE_SIZES) if all(fits(step, font) for step in steps)), None)


def _letter(at: int) -> str:
    return ascii_uppercase[at] if at < len(ascii_uppercase) else str(at + 1)


def _key_indent(steps: Sequence[Step]) -> float:
    """The room for a letter and an effect, before each label of a key."""
    return _KEY_LETTER + max(figure_font(0).width(step.text) for step in steps) + 6


def _key_columns(steps: Sequence[Step], width: float) -> int:
    """How many fit side by side, with no label broken."""
    widest = _key_indent(steps) + max(LABEL.width(step.label) for step in steps)
    return max(int(width // (widest + _KEY_LETTER)), 1) if len(steps) > _MOST_KEY_LINES / 2 else 1


def _indent(branch: Branch) -> float:
    return min((branch.depth - 1) * _INDENT, _WIDEST_CONDITIONS / 2) + 4


def _condition(branch: Branch) -> str:
    return f"{'If' if branch.depth == 1 else 'and'} {branch.condition}"


class _Page:
    """Filled downwards. `top` is where the next part starts."""

    def __init__(self, leaves: ScorecardLeaves) -> None:
        self.leaves = leaves
        self.canvas = Canvas()
        self.top = 0.0
        self.scale = card_charts.scale(leaves)
        low, high = card_charts.reach(card_charts.branches(leaves))
        effect_per_length = max((self.scale.high - self.scale.low) / _SCALE_HEIGHT, (high - low) / _WIDEST_EXCEPTIONS)
        self.length_per_effect = 1 / (effect_per_length or 1)
        self.axis_width = max(FAINT.width(tick.text) for tick in self.scale.ticks) + 6
        self.chart_width = (PAGE_WIDTH - self.axis_width - (_COLUMNS - 1) * _GUTTER) / _COLUMNS

    def paragraph(self, text: str, font: Font) -> None:
        self.top = self.canvas.text(font.wrapped(text, PAGE_WIDTH, 4), (0, self.top), PAGE_WIDTH, font) + 3

    def rule(self) -> None:
        self.canvas.line([(0, self.top + 4), (PAGE_WIDTH, self.top + 4)], RULE, 1)
        self.top += 14

    def heading(self) -> None:
        start, stop, instruction = self.leaves.heading.rpartition(". ")
        self.paragraph(start if stop else instruction, TITLE)
        if stop:
            self.paragraph(instruction, BODY)
        self.rule()

    def rows(self, charts: Sequence[Chart]) -> list[list[Chart]]:
        """The charts in rows, by their strongest. One with a long key gets its own, or it would leave a hole."""
        rows: list[list[Chart]] = []
        filling: list[Chart] = []
        for chart in charts:
            if self._has_long_key(chart.steps):
                rows.append([chart])
            elif 0 < len(filling) < _COLUMNS:
                filling.append(chart)
            else:
                filling = [chart]
                rows.append(filling)
        return rows

    def _has_long_key(self, steps: Sequence[Step]) -> bool:
        width = self.chart_width - _key_indent(steps)
        lines = sum(len(LABEL.wrapped(step.label, width, _MOST_KEY_LINES)) for step in steps)
        return lines > _MOST_KEY_LINES * _key_columns(steps, self.chart_width)

    def chart_row(self, charts: Sequence[Chart]) -> None:
        """Charts side by side on one zero line. The row shows only the stretch of the scale that they need."""
        lefts = [self.axis_width + at * (self.chart_width + _GUTTER) for at in range(len(charts))]
        top = max(map(self._title, charts, lefts)) + 3
        heights = [step.effect * self.length_per_effect for chart in charts for step in chart.steps]
        zero = top + 5 + max(*heights, _LEAST_PLOT)
        bottom = zero + 5 - min(*heights, -_LEAST_PLOT)
        for left in lefts:
            self.canvas.box(left, top, left + self.chart_width, bottom, PANEL)
        # Large exceptions may have shrunk the scale.
        for tick in card_charts.legible(self.scale.ticks, FAINT.line_height / self.length_per_effect):
            if top <= (y := zero - tick.effect * self.length_per_effect) <= bottom:
                corner = (0, y - FAINT.line_height / 2)
                self.canvas.text([tick.text], corner, self.axis_width - 4, FAINT, "right")
                for left in lefts:
                    self.canvas.line([(left, y), (left + self.chart_width, y)], RULE if tick.effect else GREY)
        self.top = 12 + max(self._steps(each.steps, at, zero, bottom) for each, at in zip(charts, lefts, strict=True))

    def _title(self, chart: Chart, left: float) -> float:
        caution = card_charts.stability_text(chart)
        if caution:
            self.canvas.text([caution], (left, self.top + 3), self.chart_width, FAINT, "right")
        width = self.chart_width - FAINT.width(caution)
        return self.canvas.text(HEADING.wrapped(chart.title, width, 3), (left, self.top), width, HEADING)

    def _steps(self, steps: Sequence[Step], left: float, zero: float, bottom: float) -> float:
        """Draw a curve and bars, with an equal slot below for each step's figures. Return where those end.

        A curve's points lie at their true distances, and may crowd, so a line leads from each to its slot.
        """
        slot = self.chart_width / len(steps)
        last_point = sum(step.along is not None for step in steps) - 1
        curve: list[Place] = []
        for at, step in enumerate(steps):
            middle = left + (at + 0.5) * slot
            y = zero - step.effect * self.length_per_effect
            if step.along is None:
                half = min(_WIDEST_BAR, 0.7 * slot) / 2
                ends = (y, zero) if abs(y - zero) > 1.5 else (y - 0.75, y + 0.75)
                self.canvas.box(middle - half, ends[0], middle + half, ends[1], colour_of(step.effect))
            else:
                x = left + (0.5 + step.along * last_point) * slot
                self.canvas.line([(x, y), (x, bottom), (middle, bottom + _LEADERS - 2)], "#B4BAC2", 0.5)
                curve.append((x, y))
        if curve:
            right = left + (last_point + 1) * slot
            self.canvas.line([(left, curve[0][1]), *curve, (right, curve[-1][1])], INK, 1.4)
        for place, step in zip(curve, steps, strict=False):
            self.canvas.dot(place, 2.6, colour_of(step.effect))
        top = bottom + (_LEADERS if curve else 3)
        if font := _fitting_font(steps, slot):
            return max(self._figures(step, (left + at * slot, top), slot, font) for at, step in enumerate(steps))
        for at in range(len(steps)):
            below = self.canvas.text([_letter(at)], (left + at * slot, top), slot, FAINT, "centre")
        if not self._has_long_key(steps):
            return self._key(steps, (left, below + 2), self.chart_width)
        beside = left + self.chart_width + _GUTTER
        return max(below, self._key(steps, (beside, self.top + 2), PAGE_WIDTH - beside))

    def _figures(self, step: Step, corner: Place, slot: float, font: Font) -> float:
        below = self.canvas.text([step.text], corner, slot, figure_font(step.effect, font.size), "centre")
        return self.canvas.text(font.wrapped(step.label, slot, 2), (corner[0], below), slot, font, "centre")

    def _key(self, steps: Sequence[Step], corner: Place, width: float) -> float:
        """What each letter beneath a chart stands for."""
        left, y = corner
        indent = _key_indent(steps)
        columns = _key_columns(steps, width)
        width /= columns
        bottom = y
        for at, step in enumerate(steps):
            if at and not at % math.ceil(len(steps) / columns):
                left, y = left + width, corner[1]
            self.canvas.text([_letter(at)], (left, y + 1), _KEY_LETTER, FAINT)
            self.canvas.text([step.text], (left, y), indent - 6, figure_font(step.effect), "right")
            lines = LABEL.wrapped(step.label, width - indent, _MOST_KEY_LINES)
            y = self.canvas.text(lines, (left + indent, y), width - indent, LABEL) + 1
            bottom = max(bottom, y)
        return bottom

    def exceptions(self, branches: Sequence[Branch], marked: Collection[int], cut: str) -> None:
        """The tree as an outline, with a bar for each effect on the charts' scale."""
        self.rule()
        self.paragraph("Then each exception that holds", HEADING)
        self.top += 3
        start = self.top
        low, high = card_charts.reach(branches)
        widest = max((_indent(each) + 10 + BODY.width(_condition(each)) for each in branches), default=0)
        conditions_end = min(widest, _WIDEST_CONDITIONS)
        zero = conditions_end + 10 - low * self.length_per_effect
        text_left = zero + high * self.length_per_effect + 10
        forks: dict[int, Place] = {}
        for branch in branches:
            left = _indent(branch)
            middle = self.top + 3 + BODY.line_height / 2
            self._branch(branch, conditions_end, zero, text_left, branch.node in marked)
            if fork := forks.get(branch.parent):
                self.canvas.line([fork, (fork[0], middle), (left, middle)], GREY)
                forks[branch.parent] = (fork[0], middle)
            self.canvas.dot((left, middle), 2.2, GREY)
            forks[branch.node] = (left, middle)
        self.canvas.line([(zero, start), (zero, self.top)], GREY)
        self.top += 6
        if cut:
            self.paragraph(cut, NOTE)

    def _branch(self, branch: Branch, conditions_end: float, zero: float, text_left: float, is_marked: bool) -> None:
        """A condition, and beside it a row for each of its exceptions."""
        left = _indent(branch) + 8
        width = conditions_end - left
        condition = BODY.wrapped(_condition(branch), width, 8)
        top = self.top + 3
        bottom = self.canvas.text(condition, (left, top), width, BODY, name=f"node-{branch.node}")
        row_tops = [top]
        for span in branch.spans:
            font = figure_font(span.start, BODY.size) if span.start == span.end else _LINE
            lines = font.wrapped(span.text, PAGE_WIDTH - text_left, 8)
            row_tops.append(self.canvas.text(lines, (text_left, row_tops[-1]), PAGE_WIDTH - text_left, font) + 2)
        bottom = max(bottom, row_tops[-1] - 2)
        if is_marked or branch.spans:
            self.canvas.box(left - 3, top - 2, PAGE_WIDTH, bottom + 2, _MARK if is_marked else PANEL)
        for span, row_top in zip(branch.spans, row_tops, strict=False):
            self._bar(span, zero, row_top + 1, row_top + BODY.line_height - 1)
        self.top = bottom + 2

    def _bar(self, span: Span, zero: float, top: float, bottom: float) -> None:
        """A bar on its side, as long as the span's start at its top, and its end at its bottom. So a line is a ramp."""
        start, end = (zero + effect * self.length_per_effect for effect in (span.start, span.end))
        if span.start * span.end < 0:
            crossing = (zero, top + (bottom - top) * span.start / (span.start - span.end))
            self.canvas.area([(zero, top), (start, top), crossing], colour_of(span.start))
            self.canvas.area([(zero, bottom), (end, bottom), crossing], colour_of(span.end))
        else:
            self.canvas.area(
                [(zero, top), (start, top), (end, bottom), (zero, bottom)], colour_of(span.start + span.end)
            )

    def ending(self) -> None:
        """How a total becomes the answer, and how to read the charts."""
        leaves = self.leaves
        family = leaves.family
        self.rule()
        if isinstance(units := leaves.words.units, PointUnits):
            outcome = family.says(family.classes[-1])
            self.paragraph(f"From the total to the chance that {outcome}", HEADING)
            self._chances(units.chances())
            self.paragraph(" ".join(units.rules()), BODY)
        for note in leaves.amount_notes():
            self.paragraph(note, BODY)
        card = leaves.card
        subject = "Apart from the place, all" if card.place else "All"
        notes = [f"{subject} charts and bars are on one scale."] if card.factors or card.exceptions else []
        if card.has_curves:
            notes.append(leaves.words.units.between_points())
        if card.place:
            notes.append("The scorecard's CSV has every zone and category.")
        elif not leaves.words.names_all(card.factors):
            notes.append("The scorecard's CSV names every category.")
        if notes:
            self.paragraph(" ".join(notes), NOTE)

    def _chances(self, chances: Sequence[tuple[int, float]]) -> None:
        """A ruler with points above and chances below."""
        left = 44
        slot = (PAGE_WIDTH - left) / len(chances)
        ruler = self.canvas.text(["Points"], (0, self.top), left, NOTE) + 4
        self.canvas.line([(left + slot / 2, ruler), (PAGE_WIDTH - slot / 2, ruler)], GREY, 1)
        for at, (points, chance) in enumerate(chances):
            x = left + at * slot
            self.canvas.text([str(points)], (x, self.top), slot, figure_font(points), "centre")
            self.canvas.line([(x + slot / 2, ruler - 3), (x + slot / 2, ruler + 3)], GREY)
            self.canvas.text([f"{chance:.1%}"], (x, ruler + 5), slot, LABEL, "centre")
        self.top = self.canvas.text(["Chance"], (0, ruler + 5), left, NOTE) + 6
