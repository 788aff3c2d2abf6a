"""A place's effect in an ONNX graph. It takes a row to its zone as `Zoning` does."""

import math
from collections.abc import Mapping

import numpy as np

from gainwood.exports.onnx_graph import Graph
from gainwood.exports.onnx_inputs import Input
from gainwood.model.place import Place
from gainwood.model.zoning import CODES_IN_A_KEY, NO_ZONE, Zoning


def place_effects(graph: Graph, place: Place, inputs: Mapping[int, Input]) -> str:
    """Each row's effect."""
    zoning = place.zoning
    zones = _by_names(graph, zoning, inputs)
    if zoning.coordinates:
        nearest = _by_centres(graph, zoning, *(inputs[feature].values for feature in zoning.coordinates))
        zones = graph.apply("Where", graph.with_number("Less", nearest, zoning.centre_count), nearest, zones)
    return graph.look_up(place.by_zone, zones)


def _by_names(graph: Graph, zoning: Zoning, inputs: Mapping[int, Input]) -> str:
    """Each row's zone. The code of a missing or an unseen name is negative, and makes a key that no zone has."""
    zones = graph.constant(NO_ZONE)
    for feature, (first, known) in zip(zoning.levels, zoning.keys_by_level, strict=True):
        of_parents = graph.with_number("Mul", graph.with_number("Add", zones, 1), CODES_IN_A_KEY)
        inner = graph.apply(
            "LabelEncoder",
            graph.apply("Add", of_parents, inputs[feature].values),
            keys_int64s=known.tolist(),
            values_int64s=[*range(first, first + len(known) - 1), NO_ZONE],
            default_int64=NO_ZONE,
        )
        zones = graph.apply("Max", zones, inner)  # a zone has a higher number than the one that it lies in
    return zones


def _by_centres(graph: Graph, zoning: Zoning, latitudes: str, longitudes: str) -> str:
    """Each row's nearest centre, or the count of centres if none is within reach. The first wins a tie."""
    north, east = graph.apply("Abs", latitudes), graph.apply("Abs", longitudes)
    is_on_the_globe = graph.apply(
        "And", graph.with_number("LessOrEqual", north, 90.0), graph.with_number("LessOrEqual", east, 360.0)
    )
    is_somewhere = graph.apply(
        "And", is_on_the_globe, graph.with_number("Greater", graph.apply("Add", north, east), 0.0)
    )
    points = graph.side_by_side(
        graph.apply("Where", is_somewhere, degrees, graph.constant(nowhere))
        for degrees, nowhere in ((latitudes, math.inf), (longitudes, 0.0))
    )

    def nearest(point: str) -> str:
        north, east = (
            graph.apply("Sub", graph.apply("Gather", point, graph.constant(axis)), graph.constant(centres))
            for axis, centres in enumerate(zoning.centres)
        )
        east = graph.with_number("Mul", east, zoning.stretch)
        squares = graph.apply("Add", graph.apply("Mul", north, north), graph.apply("Mul", east, east))
        with_reach = graph.apply("Concat", squares, graph.constant(np.square([zoning.reach])), axis=0)
        return graph.apply("ArgMin", with_reach, keepdims=0)

    return graph.row_by_row(nearest, points)
