"""The names that results can have, for type checkers. A test holds them to the module's own lists."""

from typing import Literal

Generation = Literal["v2", "v3", "v4", "v5e", "v5p", "v6e", "tpu7x", "tpu7"]
Profile = Literal["host", "pjrt", "xrt", "xrt-node", "torch-tpu", "split"]
Format = Literal["sh", "fish", "dotenv", "docker", "k8s", "json"]
Dialect = Literal["xpk", "maxtext", "axlearn", "ray", "pathways", "gcluster", "skypilot-kubernetes"]
