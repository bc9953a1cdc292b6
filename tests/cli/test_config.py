"""The scripts of `config`, with a stand-in for Slurm."""

import json
import sys

from support import AWKWARD_VALUES, CLEAN, Case

SHOW = [sys.executable, "-c", "import json, os, sys; print(json.dumps([sys.argv[1:], dict(os.environ)]))"]


class Config(Case):
    def run_script(self, script, stand_ins, env=None):
        for name, body in stand_ins.items():
            self.write(name, f"#!/bin/sh\n{body}\n").chmod(0o755)
        return self.succeed(
            "sh", self.write("script", script), env={"PATH": f"{self.dir}:{CLEAN['PATH']}"} | (env or {})
        )

    def test_lightning(self):
        for name, counts in {
            "v3-64": (8, 8, 64),
            "v3-128": (8, 16, 128),
            "v4-128": (4, 16, 64),
            "v6e-8": (8, 1, 8),
        }.items():
            expected = dict(zip(["devices", "num_nodes", "world_size"], counts))
            self.assertEqual(self.objects("config", "lightning", name), [expected])
        self.assertIn("devices: 8\nnum_nodes: 8\nworld_size: 64\n", self.ok("config", "lightning", "v3-64"))

    def test_accelerate(self):
        self.assertIn("num_processes: 8\n", self.ok("config", "accelerate", "v3-32"))
        pod = ["--tpu-use-cluster", "--name", "pod", "--zone", "z"]
        self.assertIn("torch_xla 2.0 or older", self.tputopo("config", "accelerate", "v3-32", *pod).stderr)
        self.refused("xla_dist", "config", "accelerate", "v6e-16", *pod)
        self.refused("--tpu-use-cluster", "config", "accelerate", "v3-32", "--zone", "z")

    def test_slurm_starts_the_right_worker(self):
        script = self.ok(
            "config",
            "slurm",
            "v6e-8",
            "--chips-per-host",
            "4",
            "--num-slices",
            "2",
            "--set",
            "A=$B",
            "--",
            *SHOW,
            *AWKWARD_VALUES,
        )
        self.assertIn("#SBATCH --nodes=4\n", script)
        slurm = {
            "scontrol": "printf 'n%s\\n' 0 1 2 3",
            "sinfo": "echo n3 10.0.0.3",
            "srun": 'shift; SLURM_NODEID=3 exec "$@"',
        }
        arguments, env = json.loads(self.run_script(script, slurm, {"SLURM_JOB_NODELIST": "n[0-3]"}))
        self.assertEqual(arguments, AWKWARD_VALUES)
        self.assertEqual(
            [env[name] for name in ("TPU_WORKER_HOSTNAMES", "TPU_WORKER_ID", "MEGASCALE_SLICE_ID", "A")],
            ["n2,10.0.0.3", "1", "1", "$B"],
        )

    def test_what_a_platform_cannot_do(self):
        self.refused("no v2 nodes", "config", "jobset", "v2-8")
        self.refused("twisted", "config", "jobset", "v4-256", "--twisted")
        self.refused("multislice", "config", "jobset", "v3-32", "--num-slices", "2")
        self.refused("63", "config", "jobset", "v4-32", "--name", "n" * 60)
        self.refused("lower-case", "config", "slurm", "v4-32", "--name", "a\nrm x")
        self.refused("one host", "config", "gcloud", "v6e-8", "--chips-per-host", "4")
        self.refused("xrt profile", "config", "slurm", "v6e-16", "--profile", "xrt")
        self.refused("at most v5p-12288", "config", "gcloud", "v5p-17920")
        self.refused("exclude each other", "config", "gcloud", "v4-8", "--spot", "--reserved")

    def test_multislice_is_one_rule(self):
        for target in ("jobset", "gcloud", "slurm"):
            self.refused("multislice only on v4", "config", target, "v3-32", "--num-slices", "2")
        self.assertIn("error[multislice]", self.tputopo("check", "--accelerator", "v3-32", "--num-slices", "2").stdout)
        for command in (
            ["env", "v3-8", "--hosts", "a,b", "--all", "--num-slices", "2"],
            ["mesh", "v3-8", "8", "--dcn", "2"],
        ):
            result = self.tputopo(*command)
            self.assertEqual((result.returncode, "multislice only on v4" in result.stderr), (0, True))

    def test_placement_policy(self):
        self.assertIn("--placement-policy", self.tputopo("config", "jobset", "tpu7x-128").stderr)
        result = self.tputopo("config", "jobset", "tpu7x-128", "--placement-policy", "p")
        self.assertEqual(('placement-policy-name: "p"' in result.stdout, result.stderr), (True, ""))

    def test_what_config_writes_passes_check(self):
        for name in ("v3-8", "v4-512 --topology 4x4x16", "v5e-16", "v5p-256 --twisted", "v6e-8", "v6e-256"):
            self.write(f"{name}.sh", self.ok("config", "gcloud", *name.split(), "--", "python3", "train.py"))
        self.write("queued.sh", self.ok("config", "gcloud", "v6e-16", "--num-slices", "2", "--spot"))
        self.write("slurm.sh", self.ok("config", "slurm", "v5p-32", "--num-slices", "2", "--", "python3", "train.py"))
        for name in ("v3-32", "v6e-8 --chips-per-host 4", "tpu7x-128 --num-slices 2"):
            self.write(f"{name}.yaml", self.ok("config", "jobset", *name.split()))
        self.assertIn("11 checked: 11 consistent", self.ok("check", "--strict", "."))
