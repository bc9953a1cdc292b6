"""A spread of the arguments of `tputopo config`, for the tests that read what it writes."""

import itertools

ON_GKE = ["v3-32", "v4-8", "v5e-1", "v5e-16", "v5p-512 --topology 4x4x16", "v6e-8", "v6e-8 --chips-per-host 4"]
ON_GKE += ["tpu7x-8", "tpu7x-128"]
CAPACITY = ["", "--spot", "--flex-start", "--reservation held"]
WORKLOADS = ["jobset", "lws", "raycluster", "pathways --bucket gs://b/tmp"]


def shared_options():
    """Slices with the options that a pool and a workload both take. Each slice meets each capacity."""
    for turn, (name, capacity) in enumerate(itertools.product(ON_GKE, CAPACITY)):
        several = "--num-slices 2" if turn % 3 == 0 and not name.startswith("v3") else ""
        policy = "--placement-policy shape" if name == "tpu7x-128" and turn % 2 else ""
        yield f"{name} {capacity} {several} {policy}".split()


def workloads():
    extras = itertools.cycle(["", "--queue q", "--image i --set A=1 -- python3 train.py"])
    for options, target in itertools.product(shared_options(), WORKLOADS):
        extra = next(extras).split(" -- ")[0] if target == "raycluster" else next(extras)
        if not (target.startswith("pathways") and options[0].startswith("v3")):
            yield [*target.split(), *options, *extra.split()]
    for name in ("v6e-8", "v6e-32"):
        yield ["lws", name, "--image", "i", "--port", "8000", "--leader-command", "serve $A", "--", "work"]


def orders():
    for options, form in itertools.product(shared_options(), ["gcloud", "terraform"]):
        yield ["node-pool", *options, "--format", form]
    for name, capacity in itertools.product(["v5p-8", "v5p-64", "v6e-1", "v6e-256", "tpu7x-8", "tpu7x-32"], CAPACITY):
        yield ["gce", name, *capacity.split(), "--", "python3", "train.py"]
    for name, more in itertools.product(["v2-8", "v4-512 --topology 4x4x16", "v6e-16"], ["--spot", "--queued"]):
        yield ["gcloud", *name.split(), more]


def file_name(arguments):
    return "pool.tf" if "terraform" in arguments else "order.sh" if arguments[0][0] in "gn" else "job.yaml"
