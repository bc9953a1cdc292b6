"""Starts one worker's processes, each with its own environment.

python3 launcher.py v4-16 10.0.0.2,10.0.0.3 1 python3 train.py
"""

import os
import subprocess
import sys

import tputopo


def main(name: str, hosts: str, worker: str, *command: str) -> int:
    try:
        plan = tputopo.make_plan(name, profile="pjrt", hosts=hosts)
        blocks = plan.blocks_of_worker(int(worker))
    except tputopo.Error as error:
        print(error, file=sys.stderr)
        return 2
    for note in plan.notes:
        print(f"note: {note}", file=sys.stderr)
    children = [subprocess.Popen(command, env=block.merged_over(os.environ)) for block in blocks]
    # The other ranks would wait for a failed one for ever, so the first failure stops them.
    status = 0
    for _ in children:
        status = abs(os.waitstatus_to_exitcode(os.wait()[1]))
        if status:
            break
    for child in children:
        child.terminate()
    for child in children:
        child.wait()
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
