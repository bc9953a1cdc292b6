"""Reads a case from each line, and prints the ids of JAX's own mesh on mock devices, or its error."""

import json
import sys
from types import SimpleNamespace

from jax.experimental import mesh_utils


def mock_devices(case, slice_index=0):
    return [
        SimpleNamespace(platform="tpu", device_kind=case["kind"], slice_index=slice_index, **device)
        for device in case["devices"]
    ]


def mesh_of(case):
    split = {"allow_split_physical_axes": case["split"]}
    if not case["dcn"]:
        return mesh_utils.create_device_mesh(case["ici"], mock_devices(case), **split)
    devices = [device for index in range(case["slices"]) for device in mock_devices(case, index)]
    return mesh_utils.create_hybrid_device_mesh(case["ici"], case["dcn"], devices, **split)


if __name__ == "__main__":
    for line in sys.stdin:
        try:
            print(json.dumps([[device.slice_index, device.id] for device in mesh_of(json.loads(line)).flat]))
        except NotImplementedError:
            print(json.dumps("needs_split"))
