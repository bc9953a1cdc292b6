"""Finds the smallest slice of a generation on which a training step fits. It needs no TPU, only `jax[tpu]`.

python3 will_it_fit.py v5e --width 8192 --layers 24
"""

import argparse
import importlib
import re
import sys
from typing import Any

import tputopo

GIB = 2**30


def compile_step(pod: tputopo.Slice, width: int, layers: int, batch: int) -> Any:
    """One step of gradient descent on a stack of dense layers, with weights and batch sharded over all devices."""
    mesh = tputopo.make_mesh(pod, {"fsdp": -1}).to_jax(compile_only=True)
    jax = importlib.import_module("jax")

    def sharded(*shape: int) -> Any:
        across = jax.sharding.PartitionSpec(*[None] * (len(shape) - 2), "fsdp", None)
        return jax.ShapeDtypeStruct(shape, "float32", sharding=jax.sharding.NamedSharding(mesh, across))

    def loss(weights: Any, rows: Any) -> Any:
        return jax.lax.scan(lambda x, layer: (jax.nn.relu(x @ layer), None), rows, weights)[0].mean()

    def step(weights: Any, rows: Any) -> Any:
        return weights - 0.01 * jax.grad(loss)(weights, rows)

    weights = sharded(layers, width, width)
    return jax.jit(step, out_shardings=weights.sharding).lower(weights, sharded(batch, width)).compile()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("generation", nargs="?", default="v5e")
    parser.add_argument("--width", type=int, default=8192)
    parser.add_argument("--layers", type=int, default=96)
    parser.add_argument("--batch", type=int, default=1024)
    given = parser.parse_args()
    for pod in tputopo.named_slices(given.generation):
        if given.width % pod.devices or given.batch % pod.devices:
            continue
        try:
            memory = compile_step(pod, given.width, given.layers, given.batch).memory_analysis()
        except RuntimeError as error:
            if "RESOURCE_EXHAUSTED" not in str(error):
                raise
            reason = re.search(r"Used [\d.]+\w of [\d.]+\w", str(error))
            print(f"{pod:>14} is too small{': ' + reason[0].lower() if reason else ''}")
            continue
        used = memory.argument_size_in_bytes + memory.output_size_in_bytes + memory.temp_size_in_bytes
        print(f"{pod:>14} fits: {used / GIB:.1f} of {pod.hbm_gib_per_chip / pod.devices_per_chip:g} GiB on each device")
        return 0
    print(f"no {given.generation} slice fits")
    return 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except tputopo.Error as refusal:
        sys.exit(str(refusal))
