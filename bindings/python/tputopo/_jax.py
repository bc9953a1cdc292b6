"""JAX's devices, held to a slice. JAX is imported only when it is called for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ._core import Slice
from ._slices import devices
from ._values import error_of


def by_slice_and_id(given: Sequence[Any], slice: Slice, num_slices: int) -> list[list[Any]]:
    """The devices of each slice, each at the id that tputopo gives its place. It refuses those of another job."""
    if len(given) != num_slices * slice.devices:
        raise error_of("device_count", f"this mesh has {num_slices * slice.devices} devices, but JAX has {len(given)}")
    # Multislice ids do not restart in each slice, but they keep their order.
    ordered = sorted(given, key=lambda device: (getattr(device, "slice_index", 0), device.id))
    groups = [ordered[start : start + slice.devices] for start in range(0, len(ordered), slice.devices)]
    # CPUs stand in for a slice in tests, and have no place in one.
    if any(getattr(device, "platform", "tpu") != "tpu" for device in given):
        return groups
    indexes = [{getattr(device, "slice_index", 0) for device in group} for group in groups]
    if len(set().union(*indexes)) != num_slices or any(len(own) != 1 for own in indexes):
        found = sorted(set().union(*indexes))
        raise error_of(
            "slice_count",
            f"this mesh has {num_slices} of {slice}, with {slice.devices} devices each, but the slice_index of these "
            f"devices, {found}, groups them otherwise; name the slice that each is, and give dcn= for the rest",
        )
    return [_by_place(group, slice) if hasattr(group[0], "coords") else group for group in groups]


def _by_place(group: list[Any], slice: Slice) -> list[Any]:
    found = {((*device.coords, 0)[:3], getattr(device, "core_on_chip", 0)): device for device in group}
    try:
        return [found[own.coords, own.core_on_chip] for own in sorted(devices(slice), key=lambda own: own.id)]
    except KeyError as missing:
        shape = "x".join(str(max(axis) - min(axis) + 1) for axis in zip(*(coords for coords, _ in found)))
        raise error_of(
            "topology_mismatch",
            f"this mesh is for {slice} ({slice.topology}), but no device has the coords and core {missing.args[0]}: "
            f"they span {shape}; make the mesh for the slice that they belong to",
        ) from None
