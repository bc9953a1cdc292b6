"""The scripts of `config`, run against stand-ins for gcloud and Slurm."""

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

    def test_gcloud_passes_text_through_two_shells(self):
        script = self.ok(
            "config",
            "gcloud",
            "v4-512",
            "--topology",
            "4x4x16",
            "--zone",
            "z $x",
            "--project",
            "p",
            "--runtime-version",
            "r",
            "--set",
            "A=it's $B",
            "--",
            *SHOW,
            *AWKWARD_VALUES,
        )
        gcloud = """for last; do :; done
            case $last in *pip*) ;; --command=*) sh -c "${last#--command=}" ;; *) echo "$@" > created ;; esac"""
        arguments, env = json.loads(self.run_script(script, {"gcloud": gcloud}))
        self.assertEqual((arguments, env["A"]), (AWKWARD_VALUES, "it's $B"))
        created = "compute tpus tpu-vm create tpu-job --zone=z $x --project=p --type=v4 --topology=4x4x16 --version=r\n"
        self.assertEqual((self.dir / "created").read_text(), created)
        self.assertEqual(script.count("--worker=all"), 2)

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
        slurm = {"scontrol": "printf 'n%s\\n' 0 1 2 3", "srun": 'shift; SLURM_NODEID=3 exec "$@"'}
        arguments, env = json.loads(self.run_script(script, slurm, {"SLURM_JOB_NODELIST": "n[0-3]"}))
        self.assertEqual(arguments, AWKWARD_VALUES)
        self.assertEqual(
            [env[name] for name in ("TPU_WORKER_HOSTNAMES", "TPU_WORKER_ID", "MEGASCALE_SLICE_ID", "A")],
            ["n2,n3", "1", "1", "$B"],
        )

    def test_what_a_platform_cannot_do(self):
        self.refused("no v2 nodes", "config", "jobset", "v2-8")
        self.refused("twisted", "config", "jobset", "v4-256", "--twisted")
        self.refused("multislice", "config", "jobset", "v3-32", "--num-slices", "2")
        self.refused("63", "config", "jobset", "v4-32", "--name", "n" * 60)
        self.refused("lower-case", "config", "slurm", "v4-32", "--name", "a\nrm x")
        self.refused("one host", "config", "gcloud", "v6e-8", "--chips-per-host", "4")
        self.refused("xrt profile", "config", "slurm", "v6e-16", "--profile", "xrt")
