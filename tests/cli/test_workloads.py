"""Each kind of fault, on every generation and kind of workload."""

import json

from support import Case, json_lines

# Label, topology, hosts, and another generation's kind of topology; from GKE's documentation.
SLICES = [
    ("tpu-v3-slice", "4x4", 4, "2x2x4"),
    ("tpu-v4-podslice", "2x2x4", 4, "4x4"),
    ("tpu-v5-lite-podslice", "4x8", 8, "2x4x4"),
    ("tpu-v5p-slice", "4x4x4", 16, "8x8"),
    ("tpu-v6e-slice", "16x16", 64, "16x16x1"),
    ("tpu7x", "2x2x2", 2, "2x4"),
]


def pod(label, topology, chips=4, **container):
    selector = {"cloud.google.com/gke-tpu-accelerator": label, "cloud.google.com/gke-tpu-topology": topology}
    containers = [{"resources": {"limits": {"google.com/tpu": chips}}} | container]
    return {"spec": {"subdomain": "s", "nodeSelector": selector, "containers": containers}}


def job(template, count):
    return {"spec": {"parallelism": count, "completions": count, "completionMode": "Indexed", "template": template}}


def ray(template, count):
    return {"workerGroupSpecs": [{"replicas": 3, "numOfHosts": count, "template": template}]}


def group(template, count, **more):
    return {
        "kind": "LeaderWorkerSet",
        "spec": {"leaderWorkerTemplate": {"size": count, "workerTemplate": template} | more},
    }


COUNTED = {
    "Job": lambda t, n: {"kind": "Job"} | job(t, n),
    "CronJob": lambda t, n: {"kind": "CronJob", "spec": {"jobTemplate": job(t, n)}},
    "JobSet": lambda t, n: {"kind": "JobSet", "spec": {"replicatedJobs": [{"replicas": 3, "template": job(t, n)}]}},
    "List": lambda t, n: {"kind": "List", "items": [{"kind": "Job"} | job(t, n)]},
    "StatefulSet": lambda t, n: {"kind": "StatefulSet", "spec": {"replicas": n, "template": t}},
    "LeaderWorkerSet": group,
    "idle leader": lambda t, n: group(t, n + 1, leaderTemplate={"spec": {"containers": [{}]}}),
    "subgroups": lambda t, n: group(t, 2 * n, subGroupPolicy={"subGroupSize": n}),
    "RayCluster": lambda t, n: {"kind": "RayCluster", "spec": ray(t, n)},
    "RayJob": lambda t, n: {"kind": "RayJob", "spec": {"rayClusterSpec": ray(t, n)}},
    "RayService": lambda t, n: {"kind": "RayService", "spec": {"rayClusterConfig": ray(t, n)}},
}
UNCOUNTED = {
    "Pod": lambda t, _: {"kind": "Pod"} | t,
    "Deployment": lambda t, _: {"kind": "Deployment", "spec": {"template": t}},
    "values": lambda t, _: {"runner": {"template": t}},
}
GOOD = """\
kind: Job
spec:
  parallelism: 4
  completions: 4
  completionMode: Indexed
  template:
    spec:
      subdomain: s
      nodeSelector:
        cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
        cloud.google.com/gke-tpu-topology: 4x4
      containers:
      - resources: {limits: {google.com/tpu: "4"}}
"""


class Workloads(Case):
    def test_matrix(self):
        expected = {}
        for label, topology, count, foreign in SLICES:
            for kind, make in (COUNTED | UNCOUNTED).items():
                cases = {
                    "none": make(pod(label, topology), count),
                    "chips-per-host": make(pod(label, topology, 8), count),
                    "gke-label": make(pod("ct5p-hightpu-4t", topology), count),
                    "invalid-topology": make(pod(label, foreign), count),
                    "same-worker-id": make(pod(label, topology, env=[{"name": "TPU_WORKER_ID", "value": "0"}]), count),
                    "invalid-host": make(
                        pod(label, topology, env=[{"name": "TPU_WORKER_HOSTNAMES", "value": "a:1"}]), count
                    ),
                }
                if kind in COUNTED:
                    cases["host-count"] = make(pod(label, topology), count + 1)
                if kind == "JobSet" and "v3" in label:
                    for manifest in cases.values():
                        manifest["spec"]["replicatedJobs"][-1]["replicas"] = 1  # v3 has no multislice.
                if kind == "Pod":
                    del cases["same-worker-id"]  # It may be a dump of one pod of the slice.
                for code, manifest in cases.items():
                    expected[self.write(f"{label} {kind} {code}", json.dumps(manifest)).name] = code
        reports = json_lines(self.tputopo("check", "--format", "json", *expected).stdout)
        self.assertEqual(len(reports), len(expected))
        for report in reports:
            errors = [found["code"] for found in report["findings"] if found["severity"] == "error"]
            outcome = errors if report["verdict"] != "consistent" else ["none"]
            self.assertEqual(outcome, [expected[report["file"]]], report["file"])

    def test_yaml_features(self):
        shared = GOOD.replace("\nspec:", "\nspec: &job")
        for text, codes in [
            (f"{GOOD}---\n---\n{GOOD.replace('parallelism: 4', 'parallelism: 2')}", {"host-count"}),
            (f"{shared}x: {{kind: Job, spec: *job}}", set()),
            ("- " + shared.replace("\n", "\n  ") + "\n- {kind: Job, spec: {<<: *job, parallelism: 2}}", {"host-count"}),
            (
                "- " + shared.replace("\n", "\n  ") + "\n- {kind: Job, spec: {<<: [{completions: 2}, *job]}}",
                {"completions"},
            ),
            (GOOD + "  parallelism: 2\n", {"host-count"}),
            (GOOD.replace("4x4", "4X4"), {"invalid-topology"}),
            (GOOD.replace("4x4", "${T}").replace('"4"', "16"), {"chips-per-host"}),
            (GOOD + "      initContainers: [{args: [--instance_type=tpuv6e:4x8]}]\n", {"topology-mismatch"}),
            (GOOD + "      - env: [{name: TPU_WORKER_ID, value: '0'}]\n", set()),
            ("kind: Job\nspec:\n" + GOOD[GOOD.index("  template") :], set()),
            ("kind: Secret\ndata: {TPU_WORKER_ID: MA==}", set()),
            (self.ok("config", "jobset", "v4-16", "--num-slices", "2", "--set", "MEGASCALE_SLICE_ID=0"), {"slice-id"}),
            (GOOD.replace("kind: Job", "apiVersion: batch/v1\nkind: job"), {"invalid-value"}),
            (GOOD.replace("parallelism: 4", 'parallelism: "4"'), {"wrong-type"}),
            (GOOD + "        env: [{name: TPU_WORKER_ID, valueFrom: {fieldRef: {}}}]\n", set()),
            (json.dumps({"note": "😀"} | COUNTED["Job"](pod("tpu7x", "2x2x2"), 3), indent="\t"), {"host-count"}),
        ]:
            self.assertEqual(self.codes(text), codes, text)
        self.assertEqual(self.codes(GOOD + "  parallelism: 4\n", severity="warning"), {"duplicate-key"})

    def test_a_placeholder_hides_one_value(self):
        for placeholder in ["${N}", "{{ n }}", '"{{ n }}"', "<N>", "$(vars.n)", "var.n", "NUM_HOSTS"]:
            text = GOOD.replace("parallelism: 4", f"parallelism: {placeholder}")
            self.assertEqual(self.report(text)["verdict"], "consistent", placeholder)
            self.assertEqual(self.codes(text.replace('"4"', "8")), {"chips-per-host"})
            shapeless = GOOD.replace("4x4", placeholder)
            self.assertEqual(self.report(shapeless)["verdict"], "unknown")
            self.assertEqual(self.codes(shapeless, "--accelerator", "v6e-32"), {"host-count"})
        self.assertEqual(self.codes("{% if x %}\n" + GOOD, severity="note"), {"incomplete"})

    def test_names_that_jobset_refuses(self):
        manifest = self.ok("config", "jobset", "v6e-16", "--name", "train")
        # The longest pod is NAME-slice-0-3-abcde.
        for name, expected in [("a" * 47, set()), ("a" * 48, {"invalid-value"}), ("1job", {"invalid-value"})]:
            self.assertEqual(
                self.codes(manifest.replace('name: "train"', "name: train").replace("name: train", f"name: {name}")),
                expected,
            )

    def test_look_alikes(self):
        annotated = pod("tpu-v6e-slice", "8x8") | {
            "metadata": {"annotations": {"cloud.google.com/gke-tpu-slice-topology": "4x4"}}
        }
        for manifest in [
            COUNTED["Job"](pod("tpu-v6e-slice", "1x1", 1), 5),
            COUNTED["Job"](annotated, 4),
            COUNTED["Job"](pod("tpu-v5-lite-device", "2x4", 8), 1),
        ]:
            self.assertEqual(self.judgement(manifest), ("consistent", []))
        self.assertEqual(self.report(GOOD.replace("tpu-v6e-slice", "tpu8i"))["verdict"], "unknown")

    def test_a_patch_whose_chips_are_in_its_base(self):
        def patch(count, *settings, **more):
            command = ["python3", "-m", "MaxText.train", "base.yml", *settings]
            spec = pod("tpu-v4-podslice", "2x2x2")["spec"] | {"containers": [{"name": "c", "command": command}]}
            return {"spec": {"parallelism": count, "template": {"spec": spec | more}}}

        def jobset(*jobs):
            return {"kind": "JobSet", "spec": {"replicatedJobs": [{"template": one} for one in jobs]}}

        # A v4 2x2x2 has 2 hosts and 8 devices.
        for wrap in (lambda one: {"kind": "Job"} | one, jobset):
            verdict, findings = self.judgement(wrap(patch(2, "ici_fsdp_parallelism=8")))
            self.assertEqual((verdict, [found["code"] for found in findings]), ("unknown", ["incomplete"]))
            self.assertEqual(self.codes(wrap(patch(1))), set())
            self.assertEqual(self.codes(wrap(patch(1)), severity="warning"), {"host-count"})
            self.assertEqual(self.codes(wrap(patch(2, "ici_fsdp_parallelism=16"))), {"parallelism"})
            self.assertEqual(self.codes(wrap(patch(1, restartPolicy="Never")), severity="warning"), set())
        # The base has the number of slices.
        self.assertEqual(self.codes(jobset(patch(2, "dcn_data_parallelism=2")), severity="warning"), set())
        beside_workers = jobset(patch(1), job(pod("tpu-v4-podslice", "2x2x2"), 2))
        self.assertEqual(self.judgement(beside_workers), ("consistent", []))

    def test_selectors_outside_a_pod(self):
        for label, topology, _, alien in SLICES:
            for shape, codes in [(topology, set()), (alien, {"invalid-topology"})]:
                selector = pod(label, shape)["spec"]["nodeSelector"]
                values = {"server": {"nodeSelector": selector, "resources": {"limits": {"google.com/tpu": 1}}}}
                self.assertEqual(self.codes(values), set())
                self.assertEqual(self.codes(values, severity="warning"), codes)

    def test_other_configs(self):
        node = """available_node_types:
            t: {resources: {TPU: %d}, node_config: {acceleratorConfig: {type: V4, topology: 2x2x2}}}"""
        described = "acceleratorType: v4-16\nstate: %s\nnetworkEndpoints: [{ipAddress: 10.0.0.1}]"
        for text, codes in [
            ("kind: ComputeClass\nspec: {priorities: [{tpu: {type: tpu-v6e-slice, count: 4, topology: 2x4}}]}", set()),
            (
                "kind: ComputeClass\nspec: {priorities: [{tpu: {type: tpu-v6e-slice, count: 16, topology: 4x4}}]}",
                {"chips-per-host"},
            ),
            ("kind: PathwaysJob\nspec: {workers: [{type: ct4p-hightpu-4t, topology: 2x2x2, numSlices: 2}]}", set()),
            ("kind: PathwaysJob\nspec: {workers: [{type: ct6e-standard-8t, topology: 4x4}]}", {"machine-type"}),
            (node % 4, set()),
            (node % 8, {"ray-resources"}),
            ("resources: {accelerators: [tpu-v6e-8, 'tpu-v5-lite-podslice:4', 'A100:8']}", set()),
            ("resources: {any_of: [{accelerators: {tpu-v4-12: 1}}]}", {"invalid-accelerator"}),
            ("resources: {gpu: v5litepod-3}", {"invalid-accelerator"}),
            ("# TPU_0(process=0,(0,0,0,0))\nresources: {accelerators: {tpu-v5p-slice: 4}}", set()),
            ("resources: {accelerators: {tpu-v5-lite-podslice: 16}}", {"chips-per-host"}),
            (described % "CREATING", set()),
            (described % "READY", {"host-count"}),
        ]:
            self.assertEqual(self.codes(text), codes, text)
            self.assertNotEqual(self.report(text)["verdict"], "unknown", text)
        accelerate = "distributed_type: XLA\nnum_processes: 32\nnum_machines: 4\n"
        self.assertEqual(self.report(accelerate)["verdict"], "unknown")
        self.assertEqual(self.codes(accelerate, "--accelerator", "v3-32", severity="warning"), {"accelerate-advice"})
