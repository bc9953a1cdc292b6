"""Logical meshes."""

from __future__ import annotations

from . import _core
from ._core import Slice
from ._values import Immutable, Value, error_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any

    Axes = Mapping[str, int] | Sequence[int] | str


class MeshAxis(Value):
    """One axis. `physical` has the factors taken from x, y, z and the core; it is None where JAX has a fixed order.

    The hop and the load are a model of one slice, not a measurement.
    """

    name: str | None
    ici: int
    dcn: int
    physical: tuple[int, int, int, int] | None
    longest_hop: int
    link_load: float
    is_closed_ring: bool


class Mesh(Immutable):
    """The devices of one or more slices on named axes. Get one from make_mesh()."""

    slice: Slice
    num_slices: int
    is_split: bool
    shape: tuple[int, ...]
    _names: tuple[str | None, ...]
    _settings: dict[str, Any]
    _native: Any

    def __init__(self, slice: Slice | str, settings: dict[str, Any]) -> None:
        native = _core.Mesh(slice, settings)
        *facts, axes = native.facts()
        vars(self).update(zip(("slice", "num_slices", "is_split", "_names", "shape"), (*facts, *zip(*axes))))
        vars(self).update(_settings=settings, _native=native)

    @property
    def ids(self) -> tuple[int, ...]:
        """The id of every device, in row-major order. Ids start from 0 in each slice."""
        return tuple(self._native.ids())

    @property
    def slices(self) -> tuple[int, ...]:
        """The slice of every device, in the same order."""
        return tuple(self._native.slices())

    @property
    def axes(self) -> tuple[MeshAxis, ...]:
        """Each axis, with its cost."""
        return tuple(MeshAxis(*row) for row in self._native.axes())

    def shards(self, batch_axes: Iterable[str | int] | str) -> tuple[tuple[int, ...], ...]:
        """The shards of the batch that each process must load, by slice and then process index."""
        return tuple(self._native.shards([batch_axes] if isinstance(batch_axes, str) else list(map(str, batch_axes))))

    def to_json(self) -> str:
        """The line that `tputopo mesh --format json` prints."""
        return str(self._native.to_json())

    def to_jax(self, devices: Iterable[Any] | None = None) -> Any:
        """A jax.sharding.Mesh of `devices`, by default jax.devices(). A bare axis is named by its number."""
        import importlib

        jax, numpy = importlib.import_module("jax"), importlib.import_module("numpy")
        # Multislice ids do not restart in each slice, but they keep their order.
        ordered = sorted(
            jax.devices() if devices is None else devices, key=lambda d: (getattr(d, "slice_index", 0), d.id)
        )
        if len(ordered) != self.num_slices * self.slice.devices:
            counts = f"this mesh has {self.num_slices * self.slice.devices} devices, but JAX has {len(ordered)}"
            raise error_of("device_count", counts)
        placed = [ordered[own_slice * self.slice.devices + id] for own_slice, id in zip(self.slices, self.ids)]
        names = tuple(name or str(index) for index, name in enumerate(self._names))
        return jax.sharding.Mesh(numpy.array(placed).reshape(self.shape), names)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mesh) and (other.slice, other.to_json()) == (self.slice, self.to_json())

    def __hash__(self) -> int:
        return hash((self.slice, self.shape))

    def __reduce__(self) -> tuple[Any, ...]:
        return Mesh, (self.slice, self._settings)

    def __repr__(self) -> str:
        axes = ",".join(f"{name}={size}" if name else str(size) for name, size in zip(self._names, self.shape))
        return f"<Mesh of {self.slice}: {axes}>"


def _pairs(axes: Axes) -> Any:
    if isinstance(axes, str):
        return axes
    return tuple(axes.items()) if hasattr(axes, "items") else tuple((None, size) for size in axes)


def make_mesh(
    slice: Slice | str,
    axes: Axes,
    *,
    dcn: Axes = (),
    num_slices: int | None = None,
    allow_split: bool = False,
    contiguous: bool = False,
    order: str = "jax",
) -> Mesh:
    """The mesh that JAX would build: `axes` is {"data": -1, "tensor": 4} or bare sizes, with the busiest last.

    `dcn` gives the sizes across slices. `order="rings"` keeps JAX's groups, and reorders each into a better ring.
    """
    settings = {"axes": _pairs(axes), "dcn": _pairs(dcn), "num_slices": num_slices, "order": order}
    return Mesh(slice, {**settings, "allow_split": bool(allow_split), "contiguous": bool(contiguous)})
