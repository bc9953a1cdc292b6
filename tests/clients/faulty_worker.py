"""One worker of a JAX job on CPUs, which may have a fault: PORT WORKERS ID FAULT CULPRIT."""

import logging
import os
import signal
import sys
import time

port, workers, me, fault, culprit = sys.argv[1:]
logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
logging.info("starting")
if me == culprit and fault == "raises before initialize":
    open("/data/vocabulary.txt").close()

import jax  # noqa: E402
import numpy as np  # noqa: E402
from jax._src import distributed  # noqa: E402
from jax.experimental import multihost_utils  # noqa: E402

logging.getLogger("jax").setLevel(logging.WARNING)
jax.distributed.initialize(
    f"127.0.0.1:{port}",
    int(workers),
    int(me),
    initialization_timeout=10 if fault in ("never starts", "raises before initialize") else 120,
    heartbeat_timeout_seconds=30 if fault == "is started again" else 8,
    shutdown_timeout_seconds=12,
)
logging.info("%d devices", jax.device_count())
for step in range(6):
    if me == culprit and step == 3:
        if fault == "leaves early":
            break
        if fault == "raises":
            open("/data/shard-00017.npy").close()
        if fault.startswith("sleeps"):
            time.sleep(600)
        signals = {"is frozen": signal.SIGSTOP, "gets TERM": signal.SIGTERM}
        os.kill(os.getpid(), signals.get(fault, signal.SIGKILL))
    if fault == "sleeps before a barrier":
        distributed.global_state.client.wait_at_barrier(f"step{step}", 5000)
    elif fault == "is started again":
        time.sleep(0.1 if step < 3 else 30)
    else:
        multihost_utils.process_allgather(np.ones(2))
    logging.info("step %d", step)
    time.sleep(0.2)
