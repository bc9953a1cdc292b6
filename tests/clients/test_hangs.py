"""Real JAX, on CPUs, fails in the ways that a pod does. Its logs must lead to the right worker and no other."""

import re
import subprocess

from fence import NEWEST
from support import CLEAN, TPUTOPO, Case, json_lines
from test_jax import HOSTS, ON_CPU

WORKER = """
import os, sys, time, jax
limits = {"heartbeat_timeout_seconds": 6, "shutdown_timeout_seconds": 15}
jax.distributed.initialize(initialization_timeout=int(sys.argv[1]), **limits)
print("up", flush=True)
exec(sys.argv[2])
time.sleep(120)
"""


class Hangs(Case):
    def culprits(self, workers, wait=120):
        """`workers` has the host list and a line of Python for each that starts."""
        running = []
        with open(self.dir / "all.log", "a") as log:
            for worker, (hosts, then) in workers.items():
                job = [
                    "exec",
                    "v4-32",
                    "--num-slices",
                    "1",
                    "--hosts",
                    hosts,
                    "--worker",
                    str(worker),
                    "--prefix-worker",
                ]
                command = [TPUTOPO, *job, "--", NEWEST, "-c", WORKER, str(wait), then]
                running.append(subprocess.Popen(command, env=CLEAN | ON_CPU, stdout=log, stderr=log))
                self.addCleanup(running[-1].kill)
        for process in running:
            self.assertNotEqual(process.wait(timeout=200), 0)
        result = self.tputopo("check", "--together", "all.log", "--format", "json")
        said = " ".join(found["message"] for found in json_lines(result.stdout)[0]["findings"])
        context = f"{said}\n{(self.dir / 'all.log').read_text()}"
        self.assertEqual(result.returncode, 1, context)
        return {int(worker) for worker in re.findall(r"worker (\d+)", said)}, context

    def assert_blamed(self, culprit, then):
        found, context = self.culprits({worker: (HOSTS[1], then if worker == culprit else "") for worker in range(4)})
        self.assertEqual(found, {culprit}, context)

    def test_one_is_killed(self):
        self.assert_blamed(2, "os.kill(os.getpid(), 9)")

    def test_the_coordinator_is_killed(self):
        self.assert_blamed(0, "time.sleep(1); os.kill(os.getpid(), 9)")

    def test_one_raises(self):
        self.assert_blamed(3, "1 / 0")

    def test_one_never_starts(self):
        found, context = self.culprits(dict.fromkeys([0, 1, 3], (HOSTS[1], "")), wait=8)
        self.assertEqual(found, {2}, context)
        self.assertIn("3 of 4", context)

    def test_one_has_another_list(self):
        # This network has no route to that address, so the worker never finds the coordinator.
        other = HOSTS[1].replace("127.0.0.1", "192.0.2.1")
        found, context = self.culprits(
            {worker: (other if worker == 1 else HOSTS[1], "") for worker in range(4)}, wait=8
        )
        self.assertEqual(found, {1}, context)
