"""What the real torch_xla makes of an environment. With no TPU, its devices are CPUs."""

import json
import os
import sys

import torch
import torch.distributed as dist
import torch_xla
import torch_xla.core.xla_model as xm
import torch_xla.distributed.xla_backend
import torch_xla.runtime as xr
from torch_xla._internal import pjrt, tpu


def derive():
    """Reads [variables, local rank, processes] from each line, and prints the variables that spawn would add."""
    for line in sys.stdin:
        variables, rank, processes = json.loads(line)
        os.environ.clear()
        os.environ.update(variables)
        tpu.configure_topology(rank, processes)
        print(json.dumps({name: value for name, value in os.environ.items() if variables.get(name) != value}))


def world(recipe):
    # The steps that read the TPU's variables, which torch_xla leaves out on CPUs.
    tpu.configure_topology(int(os.environ["LOCAL_RANK"]), int(os.environ["LOCAL_WORLD_SIZE"]))
    if recipe == "xla":
        dist.init_process_group("xla", init_method="xla://")
    if recipe == "by-hand":
        pjrt.initialize_multiprocess(int(os.environ["LOCAL_RANK"]), int(os.environ["LOCAL_WORLD_SIZE"]))
    total = xm.all_reduce(xm.REDUCE_SUM, torch.ones(1, device=torch_xla.device()))
    reduces = "all-reduce" in torch_xla._XLAC._get_xla_tensors_hlo([total])
    print(json.dumps({"world": xr.world_size(), "reduces": reduces, "workers": tpu.num_tpu_workers()}), flush=True)


if __name__ == "__main__":
    derive() if sys.argv[1] == "derive" else world(sys.argv[1])
