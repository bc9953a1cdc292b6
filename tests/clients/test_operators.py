"""Our workloads, in the code of their operators and beside the JobSet of pathwaysutils."""

import json
import os
from pathlib import Path

import fence  # noqa: F401
import yaml
from support import AWKWARD_VALUES, DATA, Case, json_lines, run
from targets import workloads

OPERATORS = os.environ["TPUTOPO_OPERATORS"]
# The package's own __init__ would import JAX.
PATHWAYS = """import importlib.util, json, runpy, sys
spec = importlib.util.find_spec("pathwaysutils")
sys.modules["pathwaysutils"] = importlib.util.module_from_spec(spec)
folder = spec.submodule_search_locations[0]
jobset = runpy.run_path(folder + "/experimental/gke/jobset.py")["PathwaysJobSet"]
made = jobset("tpu-job", "default", "gs://b/tmp", sys.argv[1], sys.argv[2], num_slices=2, max_restarts=3)
print(json.dumps([made.to_dict(), made.add_user_workload("i", ["python3", "train.py"]).to_dict()]))"""


def outline(jobset):
    """All but the order of lists, the pull policy, and ways to write the same thing."""
    spec = jobset["spec"]
    found = {key: value for key, value in spec.items() if key != "replicatedJobs"}
    for job in spec["replicatedJobs"]:
        counts = job["template"]["spec"]
        pod = counts["template"]["spec"]
        found[job["name"]] = [job["replicas"], counts["parallelism"], counts["completions"], pod["restartPolicy"]]
        found[job["name"]] += [pod.get("volumes"), pod.get("nodeSelector", {}).get("cloud.google.com/gke-tpu-topology")]
        for kind in ("initContainers", "containers"):
            for one in pod.get(kind, []):
                found[job["name"], kind, one["name"]] = [
                    *(one.get(key) for key in ("image", "command", "restartPolicy", "volumeMounts", "readinessProbe")),
                    one.get("resources", {}).get("limits"),
                    sorted(one.get("args", [])),
                    sorted(port["containerPort"] for port in one.get("ports", [])),
                    sorted(one["env"], key=lambda variable: variable["name"]),
                ]
    return found


class Operators(Case):
    def test_they_take_every_workload(self):
        awkward = ["v6e-16", "--image", "a: b", "--set", "A=$B 'c'\n", "--", *AWKWARD_VALUES]
        further = [
            ["jobset", "--max-restarts", "3", *awkward],
            ["lws", "--name", "n" * 50, "--port", "8000", "--leader-command", "\n".join(AWKWARD_VALUES), *awkward],
            ["pathways", "--name", "n" * 22, "--bucket", "gs://a: b", *awkward],
            ["raycluster", "v6e-16", "--name", "n" * 41],
        ]
        for arguments in [*workloads(), *further]:
            self.succeed(OPERATORS, stdin=self.ok("config", *arguments))

    def test_they_can_refuse(self):
        for text, words in [
            (self.ok("config", "lws", "v6e-16").replace("size:", "sise:"), "unknown field"),
            (self.ok("config", "lws", "v6e-16").replace("size: 4", "size: 0"), "size must be"),
            (self.ok("config", "jobset", "v6e-16").replace("tpu-job", "n" * 60), "too long"),
            (
                self.ok("config", "lws", "v6e-8", "--port", "1", "--", "a").replace('index: "0"', 'index: "1"'),
                "leaders",
            ),
            ((DATA / "cases/kuberay-hosts.yaml").read_text(), "headGroupSpec"),
        ]:
            self.assertIn(words, run(OPERATORS, stdin=text).stderr)

    def test_exec_auto_under_what_leader_worker_set_injects(self):
        from_gke = {"TPU_ACCELERATOR_TYPE": "v6e-16", "TPU_TOPOLOGY": "4x4", "TPU_SKIP_MDS_QUERY": "true"}
        from_gke |= {"TPU_HOST_BOUNDS": "2,2,1", "TPU_CHIPS_PER_HOST_BOUNDS": "2,2,1"}
        server = ["--name", "s", "--port", "8000", "--leader-command", "serve", "--", "work"]
        pods = json_lines(self.succeed(OPERATORS, stdin=self.ok("config", "lws", "v6e-16", *server)))
        self.assertEqual(len(pods), 4)
        for worker, injected in enumerate(pods):
            env = from_gke | {variable["name"]: variable["value"] for variable in injected}
            self.assertEqual(env["TPU_PROCESS_ADDRESSES"].count(":8471"), 4)
            dump = self.ok("exec", "auto", "--", "env", env=env)
            self.assertIn(f"TPU_WORKER_ID={worker}\n", dump)
            self.assertIn("TPU_WORKER_HOSTNAMES=s-0.s,s-0-1.s,s-0-2.s,s-0-3.s\n", dump)
            self.write(f"dumps/{worker}.env", dump)
        self.assertIn("4 consistent", self.ok("check", "--strict", "--together", "dumps"))

    def test_our_pathways_jobset_is_that_of_pathwaysutils(self):
        python = Path(os.environ["TPUTOPO_PATHWAYS"]) / "bin/python"
        for machine, shape in [
            ("ct4p-hightpu-4t", "2x2x4"),
            ("ct5lp-hightpu-4t", "4x8"),
            ("ct5p-hightpu-4t", "4x4x8"),
            ("ct6e-standard-4t", "2x4"),
            ("ct6e-standard-8t", "2x4"),
            ("tpu7x-standard-4t", "4x4x4"),
        ]:
            options = [machine, "--topology", shape, "--bucket", "gs://b/tmp", "--num-slices", 2, "--max-restarts", 3]
            theirs = json.loads(self.succeed(python, "-c", PATHWAYS, machine, shape))
            for expected, program in zip(theirs, [[], ["--image", "i", "--", "python3", "train.py"]]):
                ours = yaml.safe_load(self.ok("config", "pathways", *options, *program))
                self.assertEqual(outline(ours), outline(expected))
