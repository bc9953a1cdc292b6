"""Joins a JAX cluster through block.apply(), and shards an array over a mesh."""

import json
import sys

import tputopo

tputopo.make_plan("v4-16", hosts=["127.0.0.1", "127.0.0.2"], num_slices=1).block(int(sys.argv[1])).apply()

import jax  # noqa: E402
import numpy as np  # noqa: E402

jax.distributed.initialize(initialization_timeout=120)
mesh = tputopo.make_mesh("v4-16", {"data": 2, "model": 4}).to_jax()
sharding = jax.sharding.NamedSharding(mesh, jax.sharding.PartitionSpec("data", "model"))
whole = np.arange(8).reshape(2, 4)
array = jax.make_array_from_callback(whole.shape, sharding, lambda index: whole[index])
rows = sorted({shard.index[0].start for shard in array.addressable_shards})
print(json.dumps({"total": int(jax.jit(lambda x: x.sum())(array)), "rows": rows}))
