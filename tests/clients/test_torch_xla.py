"""The real torch_xla against our blocks, on CPUs."""

import json
import os
import re
import shlex
from pathlib import Path

import fence  # noqa: F401
from support import DATA, ROOT, TPUTOPO, Case, hosts, json_lines, run

PREFIX = Path(os.environ["TPUTOPO_TORCH_XLA"])
WORKER = [PREFIX / "bin/python", "-B", Path(__file__).with_name("torch_xla_worker.py")]
LIBRARIES = {"LD_LIBRARY_PATH": str(PREFIX / "lib")}
# On CPUs each process is a world of its own, so one rank with the devices of the whole job stands for it.
ONE_RANK = ["--local-rank", "1", "--set", "PJRT_DEVICE=CPU", "--set", "CPU_NUM_DEVICES=16"]
DERIVED = """CLOUD_TPU_TASK_ID TPU_CHIPS_PER_PROCESS_BOUNDS TPU_PROCESS_BOUNDS TPU_PROCESS_ADDRESSES TPU_PROCESS_PORT
    TPU_VISIBLE_CHIPS"""
LOOPBACK = "127.0.0.1,127.0.0.2,127.0.0.3,127.0.0.4"


class TorchXla(Case):
    def test_it_derives_our_pjrt_blocks_from_our_host_blocks(self):
        cases, expected = [], []
        for row in self.objects("list", "--shapes"):
            # torch_xla does not know tpu7.
            if row["chips"] > 256 or row["generation"] == "tpu7":
                continue
            job = [
                row["name"],
                "--topology",
                row["topology"],
                "--chips-per-host",
                row["chips_per_host"],
                "--hosts",
                hosts(row["hosts"]),
                "--all",
            ]
            of_host = self.objects("env", *job)
            blocks = self.objects("env", *job, "--profile", "pjrt")
            for block in (blocks[0], blocks[len(blocks) // 2], blocks[-1]):
                cases.append([of_host[block["worker"]]["env"], block["local_rank"], len(blocks) // row["hosts"]])
                expected.append({name: block["env"][name] for name in DERIVED.split()})
        lines = "".join(json.dumps(case) + "\n" for case in cases)
        derived = json_lines(self.succeed(*WORKER, "derive", stdin=lines, env=LIBRARIES | {"PJRT_DEVICE": "CPU"}))
        for case, ours, theirs in zip(cases, expected, derived, strict=True):
            self.assertEqual(ours, theirs, case)
        self.assertGreater(len(cases), 150)

    def test_it_keeps_the_block_of_a_part(self):
        parts = ["v6e-8 --chips 4,5,6,7", "v5p-32 --chips 2,3", "tpu7x-8 --chips 2,3 --processes-per-host 2"]
        blocks = [block for part in parts for block in self.objects("env", *part.split(), "--profile", "pjrt", "--all")]
        cases = [[block["env"], block["local_rank"], int(block["env"]["LOCAL_WORLD_SIZE"])] for block in blocks]
        lines = "".join(json.dumps(case) + "\n" for case in cases)
        changed = json_lines(self.succeed(*WORKER, "derive", stdin=lines, env=LIBRARIES | {"PJRT_DEVICE": "CPU"}))
        self.assertEqual(changed, [{}] * len(cases))
        on_cpus = ["--set", "PJRT_DEVICE=CPU", "--set", "CPU_NUM_DEVICES=4", "--local-rank", "1"]
        job = ["exec", *parts[0].split(), "--profile", "pjrt", *on_cpus, "--", *WORKER, "by-hand"]
        world = json.loads(self.ok(*job, env=LIBRARIES).splitlines()[-1])
        self.assertEqual(world, {"world": 4, "reduces": True, "workers": 1})

    def world(self, job, recipe, env=None):
        result = run(TPUTOPO, "exec", *job, *ONE_RANK, "--", *WORKER, recipe, env=LIBRARIES | (env or {}), cwd=self.dir)
        self.assertEqual(result.returncode, 0, result.stderr[-3000:])
        return json.loads(result.stdout.splitlines()[-1])

    def test_the_world_under_each_recipe(self):
        self.write("hosts.txt", LOOPBACK)
        self.write("map.txt", "".join(f"worker={n} process_index={3 - n}\n" for n in range(4)))
        gke = dict(line.split("=") for line in (DATA / "captures/v6e-16.gke.env.txt").read_text().split())
        gke["TPU_WORKER_HOSTNAMES"] = LOOPBACK
        page = (ROOT / "docs/recipes.md").read_text()
        recipes = re.findall(r"^tputopo exec (.*--profile pjrt.*) -- python3", page, re.MULTILINE)
        self.assertGreaterEqual(len(recipes), 3)
        for recipe in recipes:
            env = gke if recipe.startswith("auto") else {"SLURM_NODEID": "1"}
            self.assertEqual(
                self.world(shlex.split(recipe), "xla", env), {"world": 16, "reduces": True, "workers": 4}, recipe
            )

    def test_a_program_that_never_starts_a_process_group(self):
        job = ["v4-32", "--hosts", LOOPBACK, "--worker", "0", "--profile", "pjrt", "--no-metadata"]
        self.assertEqual(self.world(job, "nothing"), {"world": 1, "reduces": False, "workers": 4})
        self.assertEqual(self.world(job, "by-hand"), {"world": 16, "reduces": True, "workers": 4})
        self.assertIn("initialize_multiprocess", self.tputopo("env", *job, "--local-rank", "0").stderr)

    def test_a_subslice_counts_its_own_workers(self):
        worker_map = DATA / "captures/v6e-16.worker-map.txt"
        job = [
            "v6e-16",
            "--hosts",
            LOOPBACK,
            "--worker",
            "0",
            "--profile",
            "pjrt",
            "--subslice",
            "2x4",
            "--worker-map",
            worker_map,
        ]
        self.assertEqual(self.world(job, "xla")["workers"], 2)

    def test_what_cannot_work_on_tpu7x_has_a_note(self):
        job = ["tpu7x-8", "--profile", "pjrt", "--no-metadata"]
        result = run(TPUTOPO, "exec", *job, *ONE_RANK, "--", *WORKER, "xla", env=LIBRARIES)
        self.assertIn("should be length 3", result.stderr)
        self.assertIn("torch_xla raises ValueError", result.stderr)
