"""Graphviz source, drawn."""

import threading
from typing import Literal, TypeAlias

from gainwood.errors import Unavailable

ImageFormat: TypeAlias = Literal["svg", "png", "pdf"]

# In inches. Past these a bitmap takes gigabytes, and PDF viewers refuse the page.
_LARGEST = {"png": "160,60", "pdf": "199,199"}
_graphviz_lock = threading.Lock()


def render(dot: str, image_format: ImageFormat) -> bytes:
    """The picture's bytes. Graphviz draws only one at a time."""
    # Imported late: it needs system libraries, and a server without them can still do all else.
    try:
        import pygraphviz
    except ImportError as error:
        detail = f"Pictures can't be drawn here ({error}). Install the libraries in the Dockerfile, or use /dot."
        raise Unavailable("pictures_unavailable", detail) from error
    with _graphviz_lock:
        graph = pygraphviz.AGraph(string=dot)
        if image_format in _LARGEST:
            graph.graph_attr["size"] = _LARGEST[image_format]
        picture: bytes = graph.draw(format=image_format, prog="dot")
        graph.close()
    return picture
