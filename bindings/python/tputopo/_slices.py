"""The catalogue of slices, their devices and their sub-slices."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from . import _core
from ._core import Slice
from ._types import Generation
from ._values import Value, wrong_type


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


@dataclass(frozen=True)
class GenerationFacts(Value):
    """What holds for every slice of a generation. `chips_per_host` is that of a slice of several hosts."""

    generation: Generation
    prefix: str
    device_kind: str
    axes: int
    cores_per_chip: int
    devices_per_chip: int
    chips_per_host: int
    hbm_gib_per_chip: int
    hbm_gb_per_s_per_chip: int
    bf16_tflops_per_chip: int
    multislice: bool


def facts_of(generation: Slice | str) -> GenerationFacts:
    """Those of a generation in any spelling: "v5e", "TPU v5 lite", a GKE label, a machine type or a slice."""
    return GenerationFacts(*_core.facts_of(generation=generation))


def parse_generation(text: Slice | str) -> Generation:
    """The generation that any of those spellings names."""
    if not isinstance(text, (Slice, str)):
        raise wrong_type("text", "a str", text)
    return facts_of(text).generation


def restore_slice(name: str, topology: str, chips_per_host: int, twisted: bool) -> Slice:
    """Pickles name this function, so it keeps its place."""
    return _core.parse(name, topology=topology, chips_per_host=chips_per_host, twisted=twisted)


def named_slices(generation: Slice | str | None = None) -> tuple[Slice, ...]:
    """The default slice of every name, or of one generation's, by size. Of a machine type, only the slices on it."""
    return tuple(_core.named_slices(generation=generation))


def variants_of(slice: Slice | str) -> tuple[Slice, ...]:
    """Every slice with the same name: the default, then its other shapes, twists and host layouts."""
    return tuple(_core.variants_of(slice=slice))


def smallest_slice(generation: Slice | str, *, chips: int = 0, devices: int = 0, hbm_gib: int = 0) -> Slice:
    """The smallest slice of a generation, or on a machine type, that has at least that much."""
    found: Slice = _core.smallest_slice(**locals())
    return found


def devices(slice: Slice | str) -> tuple[Device, ...]:
    """The listing that jax.devices() should give, host by host."""
    return tuple(Device(*row) for row in _core.devices(slice=slice))


def device_by_id(slice: Slice | str, id: int) -> Device:
    """The device with that id."""
    return Device(*_core.device_by_id(slice=slice, id=id))


def device_at(slice: Slice | str, coords: Sequence[int], core_on_chip: int = 0) -> Device:
    """The device of the chip at those coordinates. Its process index says which host has it."""
    return Device(*_core.device_at(**locals()))


def subslice_shapes(slice: Slice | str) -> tuple[str, ...]:
    """The shapes that make_tiling() takes, by size."""
    return tuple(_core.subslice_shapes(slice=slice))


def make_tiling(slice: Slice | str, shape: Slice | str | Sequence[int]) -> Tiling:
    """Tiles a slice with a shape that Google sells and that divides it, such as "4x4"."""
    return Tiling(*_core.tiling(slice=slice, shape=shape))
