"""Choosing blocks, formats, and --out-dir."""

import json
import os
import random
import resource
import signal
import subprocess

from support import AWKWARD_VALUES, CLEAN, TPUTOPO, Case, hosts, wait_until

POD = ["v4-16", "--hosts", "a,b"]


class Blocks(Case):
    def test_all_is_ordered_and_warns_against_sourcing(self):
        blocks = self.objects("env", "v5p-16", "--profile", "pjrt", "--num-slices", "2", "--hosts", hosts(4), "--all")
        expected = [(s, w, r) for s in range(2) for w in range(2) for r in range(4)]
        self.assertEqual([(block["slice"], block["worker"], block["local_rank"]) for block in blocks], expected)
        self.assertEqual({block["env"]["MEGASCALE_COORDINATOR_ADDRESS"] for block in blocks}, {"10.0.0.1:8080"})
        ports = [
            block["env"][name]
            for block in blocks[:4]
            for name in ("TPU_PROCESS_PORT", "MEGASCALE_PORT", "MEGASCALE_DEBUG_PORT")
        ]
        self.assertEqual(len(set(ports)), 12)
        self.assertIn("last worker", self.ok("env", *POD, "--all").splitlines()[0])

    def test_a_process_must_be_named_unless_only_one_is_possible(self):
        self.refused("--worker 0 to 1", "env", *POD)
        self.refused("--local-rank 0 to 3", "env", "v4-8", "--profile", "pjrt")
        self.refused("--slice-id 0 to 1", "env", "v4-8", "--hosts", "a,b", "--num-slices", "2")
        self.refused("0 to 1", "env", *POD, "--worker", "2")
        self.refused("exclude", "env", *POD, "--worker", "1", "--all")
        self.refused("needs 4 hosts", "env", "v4-32", "--all")
        split = self.objects("env", "v3-32", "--profile", "split", "--local-rank", "3")
        self.assertEqual(split[0]["env"]["TPU_VISIBLE_CHIPS"], "3")

    def test_each_port_option_moves_its_port(self):
        for arguments, name, value in [
            ("v4-8 --profile xrt --hosts a --base-port 1", "TPU_MESH_CONTROLLER_PORT", "1"),
            ("v4-8 --profile xrt --hosts a --mesh-service-port 1", "XRT_MESH_SERVICE_ADDRESS", "a:1"),
            (
                "v2-8 --profile xrt-node --hosts a --service-hosts t --service-port 1",
                "XRT_TPU_CONFIG",
                "c_tpu_worker;0;t:1",
            ),
            ("v6e-1 --profile torch-tpu --master-port 1", "MASTER_PORT", "1"),
            ("v6e-1 --num-slices 1 --megascale-port 1", "MEGASCALE_COORDINATOR_ADDRESS", "localhost:1"),
            ("v6e-4 --metrics-port 1", "TPU_RUNTIME_METRICS_PORTS", "1,2,3,4"),
            ("v6e-1 --jax-coordinator-port 1", "JAX_COORDINATOR_PORT", "1"),
            ("v6e-8 --profile split --job-bounds 1,4,1 --local-rank 1", "TPU_CHIPS_PER_PROCESS_BOUNDS", "1,4,1"),
        ]:
            self.assertEqual(self.objects("env", *arguments.split())[0]["env"][name], value)

    def test_notes_go_to_standard_error(self):
        result = self.tputopo("env", "v4-8", "--set", "TPU_WORKER_ID=3", "--format", "json")
        self.assertEqual(json.loads(result.stdout)["env"]["TPU_WORKER_ID"], "3")
        self.assertIn("note: TPU_WORKER_ID", result.stderr)
        self.assertEqual(self.tputopo("env", "v4-8").stderr, "")

    def test_sh_and_json_carry_any_text(self):
        chance = random.Random(1)
        values = AWKWARD_VALUES + ["".join(chance.choices("'\"\\$`\n\r\t #{}()é\x01a", k=8)) for _ in range(200)]
        expected = {f"V{index}": value for index, value in enumerate(values)}
        sets = [f"--set={name}={value}" for name, value in expected.items()]
        self.assertLessEqual(expected.items(), self.objects("env", "v4-8", *sets)[0]["env"].items())
        self.write("block.sh", self.ok("env", "v4-8", *sets))
        dump = self.succeed("sh", "-ec", ". ./block.sh; env -0", env={"TPU_VISIBLE_CHIPS": "stale"})
        sourced = dict(record.split("=", 1) for record in dump.split("\0") if record)
        self.assertLessEqual(expected.items(), sourced.items())
        self.assertNotIn("TPU_VISIBLE_CHIPS", sourced)

    def test_what_a_format_cannot_carry_is_refused(self):
        self.refused("line break", "env", *POD, "--all", "--format", "docker", "--set", "A=1\n2")
        self.refused("expand", "env", "v4-8", "--format", "k8s", "--set", "A=$(B)")
        self.refused("disagree", "env", "v4-8", "--format", "dotenv", "--set", "A=${B}")
        self.refused("UTF-8", "env", "v4-8", "--format", "json", "--set", b"A=\xff")
        self.refused(
            "64 KiB", "env", "v5p-12288", "--hosts", hosts(1536), "--profile", "pjrt", "--all", "--format", "docker"
        )
        self.refused("NAME=VALUE", "env", "v4-8", "--set", "A")

    def test_a_full_disk_and_a_closed_pipe(self):
        with open("/dev/full", "wb") as full:
            self.refused("No space left", "env", "v4-8", stdout=full)
        reader, writer = os.pipe()
        os.close(reader)
        self.assertEqual(self.tputopo("list", stdout=writer).returncode, -signal.SIGPIPE)
        os.close(writer)


class OutDir(Case):
    def files(self):
        return {path.name: path.read_text() for path in (self.dir / "out").iterdir()}

    def test_a_file_for_each_process_and_nothing_deleted(self):
        self.assertEqual(self.ok("env", *POD, "--out-dir", "out"), "")
        expected = {f"slice0-worker{worker}-rank0.sh": self.ok("env", *POD, "--worker", worker) for worker in range(2)}
        self.assertEqual(self.files(), expected)
        (self.dir / "out" / "slice0-worker0-rank0.sh").chmod(0o600)
        self.assertNotIn("warning", self.tputopo("env", *POD, "--out-dir", "out").stderr)
        self.assertEqual(self.files(), expected)
        self.assertEqual((self.dir / "out" / "slice0-worker0-rank0.sh").stat().st_mode & 0o777, 0o600)
        self.assertIn("slice0-worker1-rank0.sh", self.tputopo("env", "v4-8", "--out-dir", "out").stderr)
        self.assertEqual(self.files().keys(), expected.keys())

    def test_bad_input_creates_nothing(self):
        self.refused("line break", "env", *POD, "--out-dir", "out", "--format", "docker", "--set", "A=\n")
        self.assertFalse((self.dir / "out").exists())

    def test_unwritable_and_symlinked_outputs(self):
        victim = self.write("victim", "precious")
        self.refused("not a directory", "env", *POD, "--out-dir", "victim")
        self.refused("cannot write", "env", *POD, "--out-dir", "/proc/self")
        (self.dir / "out").mkdir()
        (self.dir / "out" / "slice0-worker1-rank0.sh").symlink_to(victim)
        self.refused("symbolic link", "env", *POD, "--out-dir", "out")
        self.assertEqual(self.files(), {"slice0-worker1-rank0.sh": "precious"})

    def test_a_failed_write_leaves_the_old_files(self):
        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        self.ok("env", *POD, "--out-dir", "out")
        before = self.files()
        self.refused("cannot write", "env", "v4-16", "--hosts", "c,d", "--out-dir", "out", preexec_fn=limit_file_size)
        self.assertEqual(self.files(), before)

    def test_a_kill_tears_no_file(self):
        out = self.dir / "out"
        job = ["v5p-12288", "--hosts", hosts(1536), "--profile", "pjrt", "--format", "json", "--out-dir", out]
        with subprocess.Popen([TPUTOPO, "env", *job], env=CLEAN, stderr=subprocess.DEVNULL) as writer:
            wait_until(lambda: out.exists() and any(out.iterdir()))
            writer.kill()
        for name, text in self.files().items():
            block = json.loads(text)
            self.assertEqual(name, f"slice0-worker{block['worker']}-rank{block['local_rank']}.json")
