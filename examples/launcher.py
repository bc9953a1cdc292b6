"""Starts this host's processes from the blocks that `tputopo env` prints.

Usage: launcher.py SLICE HOST,HOST,... WORKER COMMAND...
"""

import json
import os
import subprocess
import sys
from typing import TypedDict


class Block(TypedDict):
    slice: int
    worker: int
    local_rank: int
    env: dict[str, str]
    unset: list[str]


def read_blocks(accelerator: str, hosts: str) -> list[Block]:
    command = ["tputopo", "env", accelerator, "--hosts", hosts, "--profile", "pjrt", "--all", "--format", "json"]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode != 0:
        sys.exit(result.returncode)  # tputopo has said why.
    return [json.loads(line) for line in result.stdout.splitlines()]


def start(block: Block, command: list[str]) -> subprocess.Popen[bytes]:
    inherited = {name: value for name, value in os.environ.items() if name not in block["unset"]}
    return subprocess.Popen(command, env=inherited | block["env"])


def main() -> int:
    if len(sys.argv) < 5:
        sys.exit(__doc__)
    accelerator, hosts, worker, *command = sys.argv[1:]
    own = [block for block in read_blocks(accelerator, hosts) if str(block["worker"]) == worker]
    if not own:
        sys.exit(f"{accelerator} has no worker {worker}")
    children = [start(block, command) for block in own]
    statuses = [child.wait() for child in children]
    return 1 if any(statuses) else 0


if __name__ == "__main__":
    sys.exit(main())
