"""Reads the arguments of a topology from each line, and prints the devices that libtpu lists for it."""

import json
import os
import sys

from jax.experimental import topologies

assert os.environ["TPU_SKIP_MDS_QUERY"]
for line in sys.stdin:
    name, settings = json.loads(line)
    devices = topologies.get_topology_desc(name, "tpu", **settings).devices
    print(json.dumps([[d.id, d.process_index, list(d.coords), d.core_on_chip] for d in devices]))
