"""The Python package beside what a launcher would do without it, and a mesh beside JAX's. One run gives each ratio."""

import importlib
import json
import statistics
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from types import SimpleNamespace

import tputopo

TABLE = {found.name: found for found in tputopo.named_slices()}
HOSTS = [f"10.0.{n // 250}.{n % 250 + 1}" for n in range(512)]


def seconds(work: Callable[[], object], number: int) -> float:
    return min(timeit.repeat(work, number=number, repeat=7)) / number


def look_up(name: str) -> tputopo.Slice:
    return TABLE[name]


def blocks_by_join() -> list[dict[str, str]]:
    return [
        {
            "TPU_PROCESS_BOUNDS": "8,16,16",
            "TPU_CHIPS_PER_PROCESS_BOUNDS": "1,1,1",
            "TPU_PROCESS_ADDRESSES": ",".join(f"{host}:{8476 + rank}" for host in HOSTS for rank in range(4)),
            "TPU_VISIBLE_CHIPS": str(task % 4),
            "TPU_PROCESS_PORT": str(8476 + task % 4),
            "CLOUD_TPU_TASK_ID": str(task),
        }
        for task in range(2048)
    ]


def blocks_by_plan() -> list[dict[str, str]]:
    return [dict(block) for block in tputopo.make_plan("v4-4096", profile="pjrt", hosts=HOSTS).blocks()]


def import_seconds(module: str) -> float:
    script = f"import time; start = time.perf_counter(); import {module}; print(time.perf_counter() - start)"
    return statistics.median(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(21))


def mesh_ratio(mesh_bench: str) -> float:
    """JAX's time over that of the C++ benchmark of the same mesh."""
    devices = [
        SimpleNamespace(platform="tpu", device_kind="TPU v5", **vars(device)) for device in tputopo.devices("v5p-12288")
    ]
    create = importlib.import_module("jax.experimental.mesh_utils").create_device_mesh
    theirs = seconds(lambda: create((4, 192, 8), devices, allow_split_physical_axes=True), 20)
    with tempfile.NamedTemporaryFile() as report:
        subprocess.run(
            [mesh_bench, "--benchmark_filter=mesh_ids", f"--benchmark_out={report.name}"],
            capture_output=True,
            check=True,
        )
        ours = json.load(report)
    return theirs / (float(ours["benchmarks"][0]["real_time"]) * 1e-9)


def main(mesh_bench: str) -> None:
    names, parse = list(TABLE), tputopo.parse
    ours, theirs = seconds(lambda: [parse(n) for n in names], 500), seconds(lambda: [look_up(n) for n in names], 500)
    print(f"parse over a look-up in a dict: {ours / theirs:.2f}")
    print(f"join over the blocks of v4-4096 as dicts: {seconds(blocks_by_join, 1) / seconds(blocks_by_plan, 3):.0f}")
    print(f"import over `import json`: {import_seconds('tputopo') / import_seconds('json'):.2f}")
    print(f"JAX's create_device_mesh over all ids of a split v5p-12288 mesh: {mesh_ratio(mesh_bench):.0f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
