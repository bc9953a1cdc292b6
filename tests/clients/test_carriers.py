"""What `check` works out for a workload, beside the real kustomize and JobSet's own controller."""

import json
import os
import random
import re
import shutil
from pathlib import Path

import fence  # noqa: F401
import yaml
from support import Case, json_lines

KUBECTL = Path(os.environ["TPUTOPO_KUBERNETES"]) / "bin" / "kubectl"
OPERATORS = os.environ["TPUTOPO_OPERATORS"]
SHAPE = "cloud.google.com/gke-tpu-topology"
NUMBERS = [
    "replicatedjob-replicas",
    "global-replicas",
    "group-replicas",
    "job-index",
    "job-global-index",
    "job-group-index",
]


def job_spec(env=(), has_chips=True):
    main = {"name": "main", "image": "i", "env": list(env), "resources": {"limits": {"google.com/tpu": 4}}}
    selectors = {"cloud.google.com/gke-tpu-accelerator": "tpu-v6e-slice", SHAPE: "4x4"}
    pod = (
        {"nodeSelector": selectors, "containers": [main]}
        if has_chips
        else {"containers": [{"name": "c", "image": "i"}]}
    )
    counts = {"parallelism": 4, "completions": 4, "completionMode": "Indexed"}
    return counts | {"template": {"spec": pod | {"restartPolicy": "Never", "subdomain": "s"}}}


def jobset(jobs):
    start = {"apiVersion": "jobset.x-k8s.io/v1alpha2", "kind": "JobSet", "metadata": {"name": "train"}}
    return start | {"spec": {"replicatedJobs": jobs}}


def outline(reports):
    faults = {
        (one["code"], one["message"]) for report in reports for one in report["findings"] if one["severity"] != "note"
    }
    return faults, {(one["name"], one["topology"]) for report in reports for one in report["slices"] if one["name"]}


class Carriers(Case):
    def test_the_numbers_of_a_jobset_are_those_of_its_controller(self):
        generator = random.Random(34)
        for _ in range(60):
            key = f"jobset.sigs.k8s.io/{generator.choice(NUMBERS)}"
            place = generator.choice(["labels", "annotations"])
            # One process cannot have that id, and so a finding tells the value of the last pod.
            field = {"fieldRef": {"fieldPath": f"metadata.{place}['{key}']"}}
            env = [{"name": "JAX_NUM_PROCESSES", "value": "0"}, {"name": "JAX_PROCESS_ID", "valueFrom": field}]
            count = generator.randint(1, 4)
            chosen = generator.randrange(count)
            jobs = [
                {"name": f"j{n}", "replicas": generator.randint(1, 5), "template": {"spec": job_spec(env, n == chosen)}}
                | generator.choice([{}, {"groupName": "other"}])
                for n in range(count)
            ]
            pods = json_lines(self.succeed(OPERATORS, "pods", stdin=json.dumps(jobset(jobs))))
            own = [pod[place] for pod in pods if pod[place]["jobset.sigs.k8s.io/replicatedjob-name"] == f"j{chosen}"]
            last = max(own, key=lambda values: int(values["jobset.sigs.k8s.io/job-index"]))
            said = re.search(r"JAX_PROCESS_ID is '(\d+)'", str(self.report(jobset(jobs))["findings"]))
            self.assertEqual(said[1], last[key], (key, jobs))

    def patch_of(self, generator, base, is_jobset):
        """A strategic merge or a list of operations, with some of a slice's values."""
        shape, pods, chips = (
            generator.choice(["4x8", "8x8", "2x2"]),
            generator.choice([1, 8, 16]),
            generator.choice([4, 8]),
        )
        if generator.random() < 0.4:
            job = "/spec/replicatedJobs/0/template/spec" if is_jobset else "/spec"
            pod = f"{job}/template/spec"
            operations = [
                {"op": "replace", "path": f"{pod}/nodeSelector/{SHAPE.replace('/', '~1')}", "value": shape},
                {"op": "replace", "path": f"{job}/parallelism", "value": pods},
                {"op": "add", "path": f"{job}/completions", "value": pods},
                {"op": "add", "path": f"{pod}/containers/0/env/-", "value": {"name": "TPU_WORKER_ID", "value": "0"}},
                {"op": "remove", "path": f"{pod}/subdomain"},
            ]
            return generator.sample(operations, generator.randint(1, 4))

        def some(mapping):
            return dict(generator.sample(sorted(mapping.items()), generator.randint(1, len(mapping))))

        command = ["sh", "-c", 'echo "a\\b"\nTPU_WORKER_HOSTNAMES=a,b python3 train.py']
        main = {
            "resources": {"limits": {"google.com/tpu": chips}},
            "env": [{"name": "A", "value": "b"}],
            "command": command,
        }
        pod = some({"nodeSelector": {SHAPE: shape}, "containers": [{"name": "main"} | some(main)], "subdomain": None})
        spec = some({"parallelism": pods, "completions": pods, "template": {"spec": pod}})
        if is_jobset:  # Its list is replaced, so people write all of it.
            whole = job_spec() | {"parallelism": pods}
            whole["template"]["spec"]["nodeSelector"][SHAPE] = shape
            spec = {"replicatedJobs": [{"name": "slice", "template": {"spec": whole}}]}
        return base | {"spec": spec}

    def test_a_patch_has_the_findings_of_what_kustomize_builds(self):
        generator = random.Random(34)
        faulty = 0
        for _ in range(150):
            shutil.rmtree(self.dir)
            is_jobset = generator.random() < 0.3
            base = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "train"}, "spec": job_spec()}
            base = jobset([{"name": "slice", "template": {"spec": job_spec()}}]) if is_jobset else base
            patch = generator.choice([yaml.safe_dump, json.dumps])(self.patch_of(generator, base, is_jobset))
            entry = generator.choice([{"path": "patch.yaml"}, {"patch": patch}]) | {"target": {"kind": base["kind"]}}
            self.write("base/job.yaml", yaml.safe_dump(base))
            self.write("base/kustomization.yaml", "resources: [job.yaml]\n")
            self.write("prod/kustomization.yaml", yaml.safe_dump({"resources": ["../base"], "patches": [entry]}))
            if "path" in entry:
                self.write("prod/patch.yaml", patch)
            expected = outline([self.report(self.succeed(KUBECTL, "kustomize", "prod"))])
            reports = json_lines(self.tputopo("check", ".", "--format", "json").stdout)
            self.assertEqual(outline([one for one in reports if one["file"].startswith("prod/")]), expected, entry)
            faulty += bool(expected[0])
        self.assertGreater(faulty, 75)
