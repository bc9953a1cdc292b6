"""Real JAX, on CPUs, forms clusters from our blocks alone."""

import json
import subprocess
from pathlib import Path

from fence import NEWEST
from metadata_mock import MetadataMock
from support import CLEAN, TPUTOPO, Case

WORKER = [NEWEST, Path(__file__).with_name("jax_worker.py")]
ON_CPU = {"JAX_PLATFORMS": "cpu", "JAX_FORCE_TPU_INIT": "1", "GCE_METADATA_IP": "127.0.0.1:9"}
HOSTS = ["--hosts", "127.0.0.1,127.0.0.2,127.0.0.3,127.0.0.4"]
POD = ["v4-32", "--num-slices", "1", *HOSTS]
TWO_SLICES = ["v5p-16", "--num-slices", "2", *HOSTS]


def results(output):
    return [json.loads(line.removeprefix("RESULT ")) for line in output.splitlines() if line.startswith("RESULT ")]


def expected(slices, hosts):
    everyone = [[s, w] for s in range(slices) for w in range(hosts)]
    return [[own, index, everyone] for index, own in enumerate(everyone)]


class Jax(Case):
    def cluster(self, blocks, timeout=120, launcher=()):
        workers = [
            subprocess.Popen(
                [*launcher, *WORKER, str(timeout)],
                env=CLEAN | ON_CPU | block["env"],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            for block in blocks
        ]
        for worker in workers:
            self.addCleanup(worker.kill)
        return "".join(worker.communicate(timeout=300)[0] for worker in workers)

    def test_four_hosts(self):
        output = self.cluster(self.objects("env", *POD, "--all"))
        self.assertEqual(results(output), expected(1, 4), output)

    def test_with_no_metadata(self):
        output = self.cluster(self.objects("env", "v4-32", *HOSTS, "--no-metadata", "--all"))
        self.assertEqual(results(output), expected(1, 4), output)

    def test_a_file_of_addresses_is_read_by_auto_and_not_inherited(self):
        path = self.write("addresses", "127.0.0.1:8471,127.0.0.2:8471\n")
        pod = {"TPU_ACCELERATOR_TYPE": "v4-16", "TPU_PROCESS_ADDRESSES_PATH": str(path), "TPU_WORKER_HOSTNAMES": "x,y"}
        workers = [{"env": pod | {"TPU_WORKER_ID": worker}} for worker in "01"]
        output = self.cluster(workers, launcher=[TPUTOPO, "exec", "auto", "--no-metadata", "--"])
        self.assertEqual(results(output), expected(1, 2), output)

    def test_two_slices_of_two_hosts(self):
        output = self.cluster(self.objects("env", *TWO_SLICES, "--all"))
        self.assertEqual(results(output), expected(2, 2), output)

    def test_a_wrong_block_forms_no_cluster(self):
        blocks = self.objects("env", *POD, "--all")
        output = self.cluster([*blocks[:3], blocks[2]], timeout=8)
        self.assertEqual(results(output), [])
        self.assertRegex(output, "DEADLINE_EXCEEDED|ABORTED|ALREADY_EXISTS")

    def test_from_exec_auto(self):
        pod = {
            "accelerator-type": "v4-16",
            "worker-network-endpoints": "a:0:127.0.0.1,b:1:127.0.0.2",
            "tpu-env": "TOPOLOGY: '2x2x2'",
        }
        mocks = [MetadataMock(self, pod | {"agent-worker-number": str(worker)}) for worker in range(2)]
        output = self.cluster([{"env": mock.env} for mock in mocks], launcher=[TPUTOPO, "exec", "auto", "--"])
        self.assertEqual(results(output), expected(1, 2), output)

    def test_two_subslices_are_two_clusters(self):
        self.write("map", "".join(f"worker={w} process_index={p}\n" for w, p in enumerate([2, 0, 1, 3])))
        pod = {"accelerator-type": "v4-32", "worker-network-endpoints": HOSTS[1], "tpu-env": "TOPOLOGY: '2x2x4'"}
        mocks = [MetadataMock(self, pod | {"agent-worker-number": str(worker)}) for worker in range(4)]
        # These hosts share one machine, and JAX listens on every address of it.
        own_port = ["sh", "-c", 'JAX_COORDINATOR_PORT=$((9000 + TPUTOPO_SUBSLICE)) exec "$@"', "sh"]
        launcher = [TPUTOPO, "exec", "auto", "--subslice", "2x2x2", "--worker-map", self.dir / "map", "--", *own_port]
        output = self.cluster([{"env": mock.env} for mock in mocks], launcher=launcher)
        first, second = expected(1, 2)
        self.assertEqual(results(output), [first, first, second, second], output)

    def test_two_jobs_of_two_processes_side_by_side(self):
        job = ["v6e-8", "--processes-per-host", "2", "--no-metadata", "--all", "--chips"]
        output = self.cluster([block for chips in ("0,1,2,3", "4,5,6,7") for block in self.objects("env", *job, chips)])
        self.assertEqual(results(output), expected(1, 2) * 2, output)

    def test_eight_jobs_each_have_a_coordinator(self):
        jobs = self.objects("env", "v6e-8", "--profile", "split", "--no-metadata", "--all")
        output = self.cluster(jobs)
        self.assertEqual(results(output), expected(1, 1) * 8, output)

    def test_under_mpirun(self):
        mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-np", "4"]
        output = self.succeed(
            *mpirun,
            TPUTOPO,
            "exec",
            *TWO_SLICES,
            "--worker",
            "auto",
            "--",
            *WORKER,
            "120",
            env=ON_CPU | {"HOME": str(self.dir)},
        )
        self.assertEqual(sorted(results(output)), expected(2, 2), output)

    def test_a_machine_finds_itself_by_name_and_by_address(self):
        def own_worker(setup, hosts):
            script = f"{setup}; tputopo env v4-16 --hosts {hosts} --worker auto --format json"
            return json.loads(self.succeed("unshare", "--net", "--uts", "sh", "-ec", script))["worker"]

        self.assertEqual(own_worker("hostname job-1", "job-10.job,job-1.job"), 1)
        self.assertEqual(own_worker("ip address add 192.0.2.7/32 dev lo", "192.0.2.6,192.0.2.7"), 1)
