"""Turn a raw table into a small decision tree that people can read, check and serve.

The names in `gainwood.public` are this package's own. They and `gainwood.estimators` are public, and every other module
is internal. They are imported when one is first used, so that a command loads only the modules that it needs.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import TYPE_CHECKING, Any

__version__ = "1.2.0"

if TYPE_CHECKING:
    from gainwood.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        public = import_module("gainwood.public")
        globals().update({each: getattr(public, each) for each in (*public.__all__, "__all__")})
        if name not in globals():
            raise AttributeError(f"module 'gainwood' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "__version__"]


class _MovedModules:
    """The last importer to be asked. It finds the modules that earlier releases' pickles name."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name.startswith("gainwood.") else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """The usual kind will do, since it is replaced."""

    def exec_module(self, module: ModuleType) -> None:
        import_module("gainwood.library.pickles").alias_moved_modules()
        if sys.modules[module.__name__] is module:
            raise ModuleNotFoundError(f"No module named {module.__name__!r}", name=module.__name__)


sys.meta_path.append(_MovedModules())
