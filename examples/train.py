"""Fits a line with JAX, on every device of a slice. docs/tutorial.md runs it.

Start it on all hosts at once. Each makes its own share of the data, and all learn the same two numbers.
"""

# Parts of JAX have no annotations.
# mypy: allow-untyped-calls
import argparse
import os
import signal

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

STEPS = 100
ROWS_PER_HOST = 1024


def loss(line: jax.Array, x: jax.Array, y: jax.Array) -> jax.Array:
    return ((line[0] * x + line[1] - y) ** 2).mean()


@jax.jit
def improve(line: jax.Array, x: jax.Array, y: jax.Array) -> jax.Array:
    gradient: jax.Array = jax.grad(loss)(line, x, y)
    return line - 0.1 * gradient


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--crash", type=int, metavar="PROCESS", help="kill this process halfway, as an exercise")
    crash = parser.parse_args().crash

    jax.distributed.initialize()  # This waits for every host.
    process = jax.process_index()
    print(f"process {process} has {jax.local_device_count()} of the {jax.device_count()} devices")

    by_rows = NamedSharding(Mesh(np.array(jax.devices()), ("data",)), PartitionSpec("data"))
    own_rows = np.random.default_rng(process).standard_normal(ROWS_PER_HOST, dtype=np.float32)
    x = jax.make_array_from_process_local_data(by_rows, own_rows)
    y = 3 * x + 1

    line = jax.numpy.zeros(2)
    for step in range(STEPS):
        line = jax.block_until_ready(improve(line, x, y))
        if process == crash and step == STEPS // 2:
            os.kill(os.getpid(), signal.SIGKILL)  # As Linux does when a host runs out of memory.
    if process == 0:
        slope, offset = np.asarray(line)
        print(f"after {STEPS} steps: y = {slope:.2f} x + {offset:.2f}")


if __name__ == "__main__":
    main()
