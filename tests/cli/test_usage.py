"""Help, mistakes, and the names that programs rely on."""

import csv
import io
import re
import xml.etree.ElementTree as ET

from support import DATA, Case

# Only the Cloud TPU API offers a twist, so the other targets refuse it and do not list it.
UNTWISTED = "--topology --chips-per-host --dialect"
SLICE = f"{UNTWISTED} --twisted"
JOB = f"""{SLICE} --profile --set --unset --num-slices --processes-per-host --chips-per-job --job-bounds --service-hosts
    --base-port --mesh-service-port --service-port --master-port --megascale-port --metrics-port
    --jax-coordinator-port --no-metadata"""
PLACE = (
    "--hosts --hosts-file --host-pattern --worker --slice-id --local-rank --coordinator --chips --subslice --worker-map"
)
MESH = "--allow-split --contiguous --order"
CAPACITY = "--spot --flex-start --reservation"
LAUNCH = "--workdir --setup --delete-after"
WORKLOAD = f"{UNTWISTED} {CAPACITY} --name --image --placement-policy --num-slices --set --queue"
# Released flags and keys. Only add to these.
FLAGS = {
    "describe": f"{SLICE} --format",
    "list": "--min-chips --min-devices --min-hbm-gib --smallest --shapes --format",
    "devices": f"{SLICE} --format",
    "draw": f"{SLICE} {MESH} --format --subslice --worker-map --mesh --axis",
    "mesh": f"{SLICE} {MESH} --dcn --num-slices --batch --format",
    "hosts": f"{SLICE} --hosts --hosts-file --host-pattern --slice-id --num-slices --coordinator",
    "env": f"{JOB} {PLACE} --all --out-dir --format",
    "exec": f"{JOB} {PLACE} --prefix-output --prefix-worker --grace --jobs-file",
    "config accelerate": f"{SLICE} --tpu-use-cluster --name --zone --vm --set",
    "config lightning": f"{SLICE} --format",
    "config gcloud": f"{SLICE} {LAUNCH} --name --zone --project --runtime-version --set --spot --reserved --queued "
    "--num-slices",
    "config gce": f"{UNTWISTED} {CAPACITY} {LAUNCH} --name --zone --project --runtime-version --set",
    "config node-pool": f"{UNTWISTED} {CAPACITY} --name --cluster --zone --project --format --num-slices "
    "--placement-policy",
    "config jobset": f"{WORKLOAD} --max-restarts",
    "config lws": f"{WORKLOAD} --leader-command --port",
    "config raycluster": WORKLOAD,
    "config pathways": f"{WORKLOAD} --max-restarts --bucket --pathways-tag",
    "config slurm": f"{JOB} --name",
    "check": f"""{SLICE} --accelerator --machine-type --host-count --num-slices --devices --world-size --together
        --exclude --verbose --diff --fix
        --strict --ignore --format""",
    "doctor": f"{SLICE} --root --ignore --format",
    "retarget": "--from --to --write --exclude",
    "completion": "",
}
V4_32 = {
    "name": "v4-32",
    "generation": "v4",
    "topology": "2x2x4",
    "chips": 16,
    "cores": 32,
    "devices": 16,
    "hosts": 4,
    "chips_per_host": 4,
    "cores_per_chip": 2,
    "devices_per_chip": 1,
    "devices_per_host": 4,
    "chip_bounds": [2, 2, 4],
    "host_bounds": [1, 1, 4],
    "chips_per_host_bounds": [2, 2, 1],
    "wrap": [False, False, False],
    "twisted": False,
    "hbm_gib_per_chip": 32,
    "gke_accelerator": "tpu-v4-podslice",
    "machine_type": "ct4p-hightpu-4t",
    "runtime_version": "tpu-ubuntu2204-base",
    "pathways_name": "tpuv4:2x2x4",
    "compiler_name": "v4:2x2x4",
    "device_kind": "TPU v4",
    "bf16_tflops_per_chip": 275,
    "hbm_gb_per_s_per_chip": 1200,
    "host_vcpus": 240,
    "host_memory_gb": 407,
    "caveat": None,
    "spelling": "v4-32",
    "on_sale": True,
    "can_twist": False,
    "needs_workload_policy": False,
    "chip_config_name": "megacore",
}


class Usage(Case):
    def test_help_lists_the_released_flags(self):
        for command, flags in FLAGS.items():
            listed = re.findall(r"^  (--[a-z-]+)", self.ok(*command.split(), "--help"), re.MULTILINE)
            self.assertCountEqual(listed, flags.split(), command)
            self.assertIn(command, self.ok("--help"))
        self.assertRegex(self.ok("--version"), r"^tputopo \d+\.\d+\.\d+\n$")

    def test_an_option_that_is_not_listed_is_refused_with_the_target_that_has_it(self):
        for target in ["gce", "node-pool", "jobset", "lws", "raycluster"]:
            self.refused("use `tputopo config gcloud`", "config", target, "v5p-256", "--twisted")
        self.assertEqual(self.ok("config", "gce", "v6e-8", "--num-slices", "1"), self.ok("config", "gce", "v6e-8"))

    def test_help_explains_auto_and_profiles(self):
        for command in ["describe", "env", "exec", "doctor", "config gce"]:
            self.assertIn("or `auto` for the", self.ok(*command.split(), "--help"))
        self.assertIn("TorchTPU", self.ok("exec", "--help"))

    def test_hosts_gives_no_advice_about_variables(self):
        self.assertEqual(self.tputopo("hosts", "v4-16", "--hosts", "a,b").stderr, "")

    def test_json_keys(self):
        self.assertEqual(self.objects("describe", "v4-32"), [V4_32])
        self.assertEqual(
            list(self.objects("env", "v4-8")[0]), ["slice", "worker", "local_rank", "env", "unset", "host"]
        )
        self.assertEqual(
            self.objects("devices", "v2-8")[3], {"id": 3, "process_index": 0, "coords": [1, 0, 0], "core_on_chip": 1}
        )
        report = self.report("TPU_WORKER_ID=-1")
        self.assertEqual(list(report), ["file", "verdict", "findings", "slices"])
        self.assertEqual(
            list(report["findings"][0]), ["severity", "code", "line", "column", "message", "fix", "related", "edits"]
        )
        self.assertIsNone(self.objects("describe", "v2-8")[0]["machine_type"])

    def test_every_example_in_the_help_runs(self):
        manifest = self.ok("config", "jobset", "v5e-16")  # For retarget.
        for command in FLAGS:
            folder = self.write(f"{command}/job.yaml", manifest).parent
            for example in self.ok(*command.split(), "--help").split("Examples:\n")[1].splitlines():
                self.succeed("sh", "-c", example, cwd=folder)

    def test_completion_offers_commands_and_targets(self):
        script = self.write("complete", self.ok("completion", "bash"))
        for words, expected in [("ret", "retarget"), ("config node", "node-pool")]:
            ask = f"COMP_WORDS=(tputopo {words}); COMP_CWORD={len(words.split())}; _tputopo; echo ${{COMPREPLY[*]}}"
            self.assertEqual(self.succeed("bash", "-c", f". {script}; {ask}"), expected + "\n")

    def test_mistakes(self):
        self.refused("needs a command")
        self.refused("did you mean describe?", "descirbe", "v4-8")
        self.refused("did you mean jobset?", "config", "jobsets", "v4-8")
        self.refused("did you mean --hosts?", "env", "v4-8", "--hsots", "a")
        self.refused("did you mean --profile?", "env", "v4-8", "--prof", "pjrt")
        self.refused("did you mean xrt-node?", "env", "v4-8", "--profile", "xrt_node")
        self.refused("no option '-x'", "list", "-x")
        self.refused("needs a value", "env", "v4-8", "--worker")
        self.refused("takes no value", "env", "v4-8", "--all=1")
        self.refused("twice", "env", "v4-8", "--hosts", "a", "--hosts", "b")
        self.refused("whole number", "env", "v4-8", "--worker", "-1")
        self.refused("too large", "env", "v4-8", "--worker", "9" * 30)
        self.refused("unexpected argument", "describe", "v4-8", "v4-16")
        self.refused("needs a slice", "describe")
        self.refused("v5p-8", "describe", "v5p-4")
        self.refused("not a generation", "list", "gpu")


class Slices(Case):
    def test_list(self):
        rows = self.objects("list")
        self.assertIn(V4_32, rows)
        self.assertEqual(len({row["name"] for row in rows}), len(rows))
        as_csv = list(csv.DictReader(io.StringIO(self.ok("list", "--format", "csv"))))
        self.assertEqual(
            [(row["name"], row["chip_bounds"]) for row in as_csv],
            [(row["name"], ",".join(map(str, row["chip_bounds"]))) for row in rows],
        )

    def test_filters_and_shapes(self):
        def names(*arguments):
            return [row["name"] for row in self.objects("list", *arguments)]

        self.assertEqual(names("v6e", "--min-chips", "100"), ["v6e-128", "v6e-256"])
        self.assertEqual(names("v2", "--min-devices", "256"), ["v2-256", "v2-512"])
        self.assertEqual(names("v5e", "--min-hbm-gib", "2049"), ["v5litepod-256"])
        self.assertEqual(names("v6e", "--shapes").count("v6e-8"), 2)
        self.assertEqual([row["topology"] for row in self.objects("list", "v4-512")], ["4x8x8", "4x8x8", "4x4x16"])

    def test_the_smallest_can_be_ordered(self):
        for chips, expected in [(6144, ["v5p-12288", "tpu7x-12288"]), (7000, ["tpu7x-14080"])]:
            self.assertEqual(
                [row["name"] for row in self.objects("list", "--min-chips", chips, "--smallest")], expected
            )
        self.assertIn("v5p-14080", self.ok("list", "--min-chips", "7000"))

    def test_a_machine_type_in_place_of_a_name_is_held_to_the_shape(self):
        found = self.tputopo("check", "--accelerator", "ct6e-standard-8t", "--topology", "4x4").stdout
        self.assertIn("error[machine-type]", found)
        for name, hosts in [("v6e-4", 2), ("v6e-8", 1)]:
            (row,) = self.objects("describe", name, "--topology", "2x4", "--dialect", "gcluster")
            self.assertEqual(row["hosts"], hosts)

    def test_devices_match_the_captures(self):
        for name in ["v2-8", "v4-32", "v5litepod-16", "v6e-8", "tpu7x-8", "tpu7x-16"]:
            self.assertEqual(self.ok("devices", name), (DATA / "captures" / f"{name}.devices.txt").read_text())
        listing = (DATA / "captures" / "v5litepod-8.gke.devices.txt").read_text()
        self.assertEqual(self.report(listing, "--accelerator", "v5e-8")["findings"], [])
        self.assertEqual(self.tputopo("devices", "tpu7x-8").stderr, "")
        self.assertIn("not established", self.tputopo("devices", "tpu7-8").stderr)

    def test_every_drawing_fits_a_terminal(self):
        rows = self.objects("list", "--shapes")
        for row in [row for index, row in enumerate(rows) if row["chips"] <= 1024 or index % 16 == 0] + self.objects(
            "list", "v5p-12288"
        ):
            name = f"{row['generation']}-{row['topology']}"
            lines = self.ok("draw", name).splitlines()
            self.assertLessEqual(max(map(len, lines)), 80, name)
            self.assertLessEqual(len(lines), 80, name)

    def test_svg_shows_each_chip_and_host(self):
        svg = ET.fromstring(self.ok("draw", "v3-32", "--format", "svg"))
        labels = [text.text for text in svg.findall(".//{*}g/{*}text")]
        self.assertCountEqual(labels, [f"p{host}" for host in range(4)] + [str(device) for device in range(0, 32, 2)])
