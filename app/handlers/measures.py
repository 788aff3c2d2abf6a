"""Requests that measure a table and store nothing."""

from app.handlers.call import Call, TreeWanted
from gainwood.usecases.inequality import GiniOptions, inequality
from gainwood.usecases.inspect import InspectOptions, inspect
from gainwood.usecases.measures import MeasuresOptions, measure
from gainwood.usecases.scan import scan
from gainwood.usecases.scan.options import ScanOptions


def measure_information(call: Call) -> bytes:
    return call.reply(measure(*call.open(MeasuresOptions)))


def measure_inequality(call: Call) -> bytes:
    return call.reply(inequality(*call.open(GiniOptions)))


def inspect_table(call: Call) -> bytes:
    return call.reply(inspect(*call.open(InspectOptions)))


def scan_cuts(call: Call) -> bytes | TreeWanted:
    source, options, context = call.open(ScanOptions)
    if options.tree_id is not None and call.tree is None:
        return TreeWanted(options.tree_id)
    return call.reply(scan(call.record if call.tree else None, source, options, context))
