"""Cooperating processes on a part of a host, and jobs side by side."""

import itertools
import json
import math
import os
import random

from fake_host import FakeHost
from support import DATA, Case, hosts, json_lines

HOST_TYPES = ["v2-8", "v3-32", "v4-8", "v5e-1", "v5e-4", "v5e-8", "v5e-16", "v5p-16", "v6e-4", "v6e-8", "tpu7x-8"]
HOST_TYPES += ["tpu7x-16", "ct6e-standard-4t:2x4"]
PORTS = ["TPU_PROCESS_PORT", "MASTER_PORT", "JAX_COORDINATOR_PORT"]
GKE_V6E_8 = {"TPU_ACCELERATOR_TYPE": "v6e-8", "TPU_WORKER_HOSTNAMES": "localhost", "TPU_WORKER_ID": "0"}


def numbers(text):
    return [int(number) for number in text.split(",")]


def bounds_of(env):
    """Those of the processes, and of each."""
    if "TORCH_TPU_TOPOLOGY" in env:
        return numbers(env["TORCH_TPU_TOPOLOGY"]), [1, 1, 1]
    kind = "PROCESS" if "TPU_PROCESS_BOUNDS" in env else "HOST"
    return numbers(env[f"TPU_{kind}_BOUNDS"]), numbers(env[f"TPU_CHIPS_PER_{kind}_BOUNDS"])


def ports_of(blocks):
    """Each port that a job listens on, as often as it does."""
    first = blocks[0]["env"]
    listed = first.get("TORCH_TPU_SLICEBUILDER_ADDRESSES") or first["TPU_PROCESS_ADDRESSES"]
    ports = [int(address.split(":")[1]) for address in listed.split(",")] + numbers(first["TPU_RUNTIME_METRICS_PORTS"])
    return ports + [int(first[name]) for name in PORTS[1:] if name in first]


class Parts(Case):
    def accepted(self, blocks):
        lines = "".join(json.dumps(block) + "\n" for block in blocks)
        self.assertIn(" 0 errors, 0 warnings", self.ok("check", "--together", "-", stdin=lines), lines)

    def test_the_rows_of_public_launchers(self):
        for row in json_lines((DATA / "blocks/parts.jsonl").read_text()):
            (block,) = self.objects("env", *row["arguments"].split())
            self.assertEqual({name: block["env"].get(name) for name in row["env"]}, row["env"], row["arguments"])

    def test_any_jobs_share_a_host(self):
        generator = random.Random(32)
        for name in HOST_TYPES:
            (facts,) = self.objects("describe", name)
            chips, per_chip = facts["chips_per_host"], 2 if name.startswith("tpu7x") else 1
            kinds = {}
            for size in (size for size in (1, 2, 4, 8) if size <= chips):
                counts = [count for count in (1, 2, 4, 8) if count <= size]
                kinds[size] = [(profile, count) for profile in ("host", "pjrt") for count in counts]
                kinds[size] += [("pjrt", size * per_chip)] * (per_chip > 1)
                kinds[size] += [("torch-tpu", size * per_chip)] * (name[:2] not in ("v2", "v3", "v4"))
                kinds[size] += [("split", 1)] * (size < chips)
            for size, (profile, count) in [(one, kind) for one in kinds for kind in kinds[one]]:
                # The first job is of this kind, and its neighbours of any.
                jobs = [(profile, count), *(generator.choice(kinds[size]) for _ in range(chips // size - 1))]
                order = generator.sample(range(chips), chips)
                with self.subTest(name=name, jobs=jobs, order=order):
                    self.check_side_by_side(name, jobs, order, size, per_chip)

    def check_side_by_side(self, name, jobs, order, size, per_chip):
        blocks, ports = [], []
        for turn, (profile, count) in enumerate(jobs):
            own = order[turn * size : (turn + 1) * size]
            options = ["--profile", profile, "--chips", ",".join(map(str, own)), "--processes-per-host", count]
            job = [block for block in self.objects("env", name, *options, "--all") if block["worker"] == 0]
            grid, each = bounds_of(job[0]["env"])
            self.assertEqual((math.prod(grid), math.prod(grid[:3]) * math.prod(each)), (count, size))
            visible = [number for block in job for number in numbers(block["env"]["TPU_VISIBLE_CHIPS"])]
            self.assertEqual(visible, own if count <= size else [per_chip * chip + i for chip in own for i in (0, 1)])
            self.assertIn("MEGASCALE_NUM_SLICES", job[0]["unset"])
            blocks += job
            ports += ports_of(job)
        self.assertEqual(len(set(ports)), len(ports))
        self.accepted(blocks)

    def test_any_count_of_processes_on_a_whole_slice(self):
        for name, profile in itertools.product(HOST_TYPES, ["host", "pjrt"]):
            (facts,) = self.objects("describe", name)
            for count in (count for count in (2, 4, 8) if count <= facts["chips_per_host"]):
                options = ["--hosts", hosts(facts["hosts"]), "--profile", profile, "--processes-per-host", count]
                blocks = self.objects("env", name, *options, "--all")
                grid, each = bounds_of(blocks[-1]["env"])
                self.assertEqual([a * b for a, b in zip(grid, each)], facts["chip_bounds"], options)
                self.accepted(blocks)
                if profile == "host":
                    (found,) = self.objects("describe", "auto", env=blocks[-1]["env"])
                    self.assertEqual(found, facts, options)

    def test_each_host_of_a_pod_runs_a_part_alone(self):
        for options in ["--chips 2,3 --processes-per-host 2", "--chips 0,1,2,3 --profile pjrt", "--profile split"]:
            self.accepted(self.objects("env", "v4-32", *options.split(), "--all"))
        pod = {"TPU_ACCELERATOR_TYPE": "v4-16", "TPU_WORKER_HOSTNAMES": "a,b", "TPU_WORKER_ID": "1"}
        pod |= {"MEGASCALE_NUM_SLICES": "2", "MEGASCALE_SLICE_ID": "1", "MEGASCALE_COORDINATOR_ADDRESS": "c"}
        dump = self.ok("exec", "auto", "--chips", "2,3", "--profile", "pjrt", "--local-rank", 1, "--", "env", env=pod)
        own = ["TPU_WORKER_HOSTNAMES=localhost", "TPU_WORKER_ID=0", "TPUTOPO_PROCESS_ID=1", "TPUTOPO_PROCESS_COUNT=2"]
        self.assertLessEqual(set(own), set(dump.splitlines()))
        self.assertNotIn("MEGASCALE", dump)

    def test_what_a_part_cannot_be(self):
        for words, options in [
            ("can have 1, 2, 4 or 8, not 3", "--chips 0,1,2"),
            ("can have 1, 2 or 4", "--chips 0,1,2,3 --processes-per-host 3"),
            ("has 4 processes on each host here, not 2", "--profile torch-tpu --chips 0,1,2,3 --processes-per-host 2"),
            ("no multislice", "--chips 0,1 --num-slices 1"),
            ("listed twice", "--profile pjrt --chips 1,1"),
            ("make them agree", "--chips 0,1 --job-bounds 2,2,1"),
            ("list whole jobs", "--profile split --chips 0,1,2 --chips-per-job 2"),
            ("need the split profile", "--chips-per-job 2"),
        ]:
            self.refused(words, "env", "v6e-8", *options.split(), "--all")

    def test_jax_gets_a_port_that_no_process_has(self):
        for options in ["--profile pjrt", "--profile split", "--profile split --base-port 8482"]:
            blocks = [block["env"] for block in self.objects("env", "v6e-8", *options.split(), "--all")]
            taken = [{env[name] for env in blocks} for name in ("TPU_PROCESS_PORT", "JAX_COORDINATOR_PORT")]
            self.assertEqual((taken[0] & taken[1], len(taken[1])), (set(), 8 if "split" in options else 1))

    def test_a_large_host_is_cut_in_pci_order(self):
        sysfs = {"TPUTOPO_SYSFS": str(FakeHost(self.dir / "host", "v6e-8").root / "sys")}
        show = ["--prefix-output", "--", "printenv", "TPU_VISIBLE_CHIPS"]
        for options, expected in [
            ("--profile split --chips-per-job 4", ["3,2,4,7", "5,6,1,0"]),
            ("--profile split --chips-per-job 2", ["3,2", "4,7", "5,6", "1,0"]),
            ("--processes-per-host 2", ["3,2,4,7", "5,6,1,0"]),
            ("--profile pjrt", list("01234567")),
            ("--profile split --chips 0,1,2,3 --chips-per-job 2", ["0,1", "2,3"]),
        ]:
            started = sorted(self.ok("exec", "v6e-8", *options.split(), *show, env=sysfs).splitlines())
            written = self.objects("env", "auto", *options.split(), "--all", env=sysfs | GKE_V6E_8)
            self.assertEqual([line[4:] for line in started], expected)
            self.assertEqual([block["env"]["TPU_VISIBLE_CHIPS"] for block in written], expected)
        result = self.tputopo("exec", "v6e-8", "--processes-per-host", 2, *show, env={"TPUTOPO_SYSFS": "absent"})
        self.assertIn("[1] 4,5,6,7", result.stdout)
        self.assertIn("sysfs does not show", result.stderr)

    def test_the_ids_that_exec_adds(self):
        def ids(options):
            say = "echo $TPUTOPO_PROCESS_ID/$TPUTOPO_PROCESS_COUNT/${TPUTOPO_JOB_INDEX-}"
            return sorted(self.ok("exec", *options.split(), "--", "sh", "-c", say).split())

        self.write("map", "".join(f"worker={w} process_index={p}\n" for w, p in enumerate([2, 0, 1, 3])))
        two = "--hosts a,b,c,d --processes-per-host 2"
        self.assertEqual(ids(f"v4-16 {two} --num-slices 2 --slice-id 1 --worker 1"), ["6/8/", "7/8/"])
        self.assertEqual(ids(f"v4-32 {two} --subslice 2x2x2 --worker-map map --worker 2"), ["2/4/", "3/4/"])
        self.assertEqual(ids("v4-32 --profile split --chips 3,2 --worker 1"), ["0/1/6"])
        self.assertEqual(ids("v4-32 --profile split --chips 3,0 --chips-per-job 1 --worker 1"), ["0/1/4", "0/1/7"])

    def test_the_ranks_of_torch_tpu_follow_a_worker_map(self):
        self.write("map", "".join(f"worker={w} process_index={p}\n" for w, p in enumerate([2, 0, 1, 3])))
        job = ["v6e-16", "--hosts", "a,b,c,d", "--profile", "torch-tpu", "--worker-map", "map", "--all"]
        blocks = self.objects("env", *job)
        firsts = [(block["host"], block["env"]["RANK"], block["env"]["MASTER_ADDR"]) for block in blocks[::4]]
        self.assertEqual(firsts, [("a", "8", "b"), ("b", "0", "b"), ("c", "4", "b"), ("d", "12", "b")])
        listed = blocks[0]["env"]["TORCH_TPU_SLICEBUILDER_ADDRESSES"].split(",")
        self.assertEqual(listed[::4], ["b:8070", "c:8070", "a:8070", "d:8070"])
        self.accepted(blocks)

    def test_a_map_of_an_earlier_slice(self):
        job = ["env", "v4-16", "--worker", "0", "--worker-map", "map", "--host-pattern"]
        for named in ["t1v-n-old-w-{}", "smoke-slice-0-{}", ""]:
            self.write("map", "".join(f"worker={w} process_index={w} host={named.format(w)} 8\n" for w in (0, 1)))
            self.ok(*job, "t1v-n-old-w-{worker}.internal")
            if named.startswith("t1v"):
                self.refused("make the map again", *job, "t1v-n-new-w-{worker}")
            else:
                self.ok(*job, "t1v-n-new-w-{worker}")
        probe = self.tputopo("env", "v4-32", "--hosts", "a,b,c,d", "--subslice", "2x2x2").stderr
        self.write("jax.py", "process_index = device_count = local_devices = int")
        line = self.succeed("sh", "-c", probe.split(" -- ")[1].splitlines()[0])
        self.assertIn(f" process_index=0 host={os.uname()[1].split('.')[0]} ", line)

    def test_check_catches_what_split_does_to_the_ranks_of_torch_tpu(self):
        for name, chips, topology in [("tpu7x-8", "3", "1,1,1,2"), ("v5p-8", "2,3", "1,2,1")]:
            (job,) = self.objects("env", name, "--profile", "split", "--chips", chips)
            rank = {"TORCH_TPU_TOPOLOGY": topology, "TORCH_TPU_SLICEBUILDER_ADDRESSES": "localhost:1,localhost:2"}
            rank |= {"RANK": "1", "LOCAL_RANK": "1", "WORLD_SIZE": "2"}
            dump = "".join(f"{key}={value}\n" for key, value in (job["env"] | rank).items())
            self.assertEqual(self.codes(dump, severity="warning"), {"visible-chips"})

    def test_a_device_and_its_chip_are_one(self):
        jobs = ["--profile torch-tpu --chips 1", "--chips 1"]
        lines = "".join(self.ok("env", "tpu7x-8", *job.split(), "--all", "--format", "json") for job in jobs)
        self.assertEqual(self.codes(lines, "--together", severity="warning"), {"visible-chips"})

    def test_the_lookup_table_takes_the_chips_of_a_pod(self):
        text = self.ok("list", "--format", "lookup")
        table = json.loads(text)
        for chips, count in [(4, 2), (8, 1)]:
            key = f"tpu-v6e-slice:2x4:{chips}"
            self.assertEqual(table["slices"][table["names"][key]]["hosts"], count)
            self.assertEqual(self.objects("describe", key)[0]["hosts"], count)
        self.assertLess(max(map(len, text.splitlines())), 2000)
        self.refused("4 chips, not 8", "describe", "tpu-v6e-slice:4x4:8")
        self.refused("on a host, not 8", "describe", "tpu-v6e-slice:2x4:4", "--chips-per-host", 8)
