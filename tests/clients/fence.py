"""What the tests against real programs share. They run only through tests/clients/run."""

import os
import socket
from pathlib import Path

if [name for _, name in socket.if_nameindex()] != ["lo"]:
    raise RuntimeError("JAX would look for a metadata server: run these tests through tests/clients/run")

CLIENTS = Path(os.environ["TPUTOPO_CLIENTS"]) / "bin"
NEWEST = Path(os.environ["TPUTOPO_NEWEST"]) / "bin" / "python"
OLDEST = Path(os.environ["TPUTOPO_OLDEST"]) / "bin" / "python"
