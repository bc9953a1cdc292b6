"""The catalogue of slices, their devices and their sub-slices."""

from __future__ import annotations

from dataclasses import dataclass

from . import _core
from ._core import Slice
from ._values import Value


@dataclass(frozen=True)
class Device(Value):
    """One entry of jax.devices(). Its process index is not a worker id."""

    id: int
    process_index: int
    coords: tuple[int, int, int]
    core_on_chip: int


@dataclass(frozen=True)
class Tiling(Value):
    """A slice cut into sub-slices. Each runs as `tile`, and `process_indexes` has the hosts of each."""

    parent: Slice
    tile: Slice
    process_indexes: tuple[tuple[int, ...], ...]
    wrap: tuple[bool, bool, bool]


def restore_slice(name: str, topology: str, chips_per_host: int, twisted: bool) -> Slice:
    """Pickles name this function, so it keeps its place."""
    return _core.parse(name, topology=topology, chips_per_host=chips_per_host, twisted=twisted)


def named_slices(generation: str | None = None) -> tuple[Slice, ...]:
    """The default slice of every name, or of one generation's, by size."""
    return tuple(_core.named_slices(generation=generation))


def variants_of(slice: Slice | str) -> tuple[Slice, ...]:
    """Every slice with the same name: the default, then its other shapes, twists and host layouts."""
    return tuple(_core.variants_of(slice=slice))


def smallest_slice(generation: str, *, chips: int = 0, devices: int = 0, hbm_gib: int = 0) -> Slice:
    """The smallest slice of a generation that has at least that much."""
    found: Slice = _core.smallest_slice(**locals())
    return found


def devices(slice: Slice | str) -> tuple[Device, ...]:
    """The listing that jax.devices() should give, host by host."""
    return tuple(Device(*row) for row in _core.devices(slice=slice))


def device_by_id(slice: Slice | str, id: int) -> Device:
    """The device with that id."""
    return Device(*_core.device_by_id(slice=slice, id=id))


def make_tiling(slice: Slice | str, shape: str) -> Tiling:
    """Tiles a slice with a shape that Google sells and that divides it, such as "4x4"."""
    return Tiling(*_core.tiling(slice=slice, shape=shape))
