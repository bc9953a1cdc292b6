"""Joins the cluster that the environment describes, and prints what an all-gather gives."""

import json
import os
import sys

import jax
import numpy as np
from jax.experimental import multihost_utils

# Under mpirun JAX would take MPI's ranks, not ours.
jax.distributed.initialize(
    cluster_detection_method="gketpu" if "OMPI_COMM_WORLD_RANK" in os.environ else None,
    initialization_timeout=int(sys.argv[1]),
)
own = [int(os.environ.get(name) or 0) for name in ("MEGASCALE_SLICE_ID", "TPU_WORKER_ID")]
gathered = multihost_utils.process_allgather(np.array(own)).tolist()
os.write(1, f"\nRESULT {json.dumps([own, jax.process_index(), gathered])}\n".encode())
