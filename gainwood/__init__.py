"""Turn a raw table into a small decision tree that people can read, check and serve.

These names and `gainwood.estimators` are public. Every other module is internal.
"""

from gainwood.errors import GainwoodError
from gainwood.library import fit, inequality, inspect, load, measure, scan
from gainwood.notices import GainwoodWarning

__version__ = "1.0.0"
__all__ = ["GainwoodError", "GainwoodWarning", "fit", "inequality", "inspect", "load", "measure", "scan"]
