"""Cloud TPU slices, and the exact environment of every worker.

>>> import tputopo
>>> tputopo.parse("v5e-16").hosts
4
>>> tputopo.make_plan("v4-16", hosts=["a", "b"]).block(worker=1)["TPU_WORKER_ID"]
'1'

Wherever a function takes a slice, it takes its name too. Bad input raises `Error`.
"""

from . import _core

# Importing typing or dataclasses costs several times all that a look-up needs, so the rest loads on first use.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._api import *  # noqa: F403
else:
    Error, Slice, parse = _core.Error, _core.Slice, _core.parse

    def __getattr__(name: str) -> object:
        # The import system asks for a private module here before it loads that.
        if name.startswith("_") and name not in ("__all__", "__version__"):
            raise AttributeError(name)
        from . import _api

        public = {key: getattr(_api, key) for key in [*_api.__all__, "__all__"]}
        if name not in public:
            raise AttributeError(f"module 'tputopo' has no attribute {name!r}")
        globals().update(public)
        return public[name]

    def __dir__() -> list[str]:
        return [*__getattr__("__all__")]


del TYPE_CHECKING
