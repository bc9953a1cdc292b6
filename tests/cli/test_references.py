"""What only a second file, block or resource shows."""

from support import Case, json_lines

POOL = "gcloud container node-pools create {} --cluster=lab --machine-type={}\n"
V6E_4X4 = "ct6e-standard-4t --tpu-topology=4x4 --num-nodes=4"
V6E_4X8 = "ct6e-standard-4t --tpu-topology=4x8 --num-nodes=8"
CREATE = "gcloud compute tpus tpu-vm create t --accelerator-type={}\n"
SHAPE = "cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice, cloud.google.com/gke-tpu-topology: 4x4"
TERRAFORM = """resource "google_container_node_pool" "p" {
  node_count = var.nodes
  node_config { machine_type = "tpu7x-standard-4t" }
  placement_policy { policy_name = google_compute_resource_policy.shape[0].name }
}
"""
POLICY = (
    'resource "google_compute_resource_policy" "shape" {\n  workload_policy { accelerator_topology = "2x2x4" }\n}\n'
)


def jobset(selectors=SHAPE, labels="", pods=4, more=""):
    return f"""kind: JobSet
metadata: {{name: fit, labels: {{{labels}}}}}
spec:
  replicatedJobs:
  - name: slice
    template:
      spec:
        parallelism: {pods}
        completions: {pods}
        template:
          spec:
            nodeSelector: {{{selectors}}}
            containers: [{{image: i, resources: {{limits: {{google.com/tpu: 4}}}}}}]
{more}"""


class References(Case):
    def found(self, files, *paths):
        """Each warning and error as FILE:LINE:COLUMN SEVERITY CODE, once these files are written."""
        for name, text in files.items():
            self.write(name, text)
        self.reports = json_lines(self.tputopo("check", *(paths or ["."]), "--format", "json").stdout)
        self.assertTrue(self.reports)
        return [
            f"{report['file']}:{one['line']}:{one['column']} {one['severity']} {one['code']}"
            for report in self.reports
            for one in report["findings"]
            if one["severity"] != "note"
        ]

    def related(self):
        return [f"{to['file']}:{to['line']}" for r in self.reports for one in r["findings"] for to in one["related"]]

    def test_only_a_name_joins_two_folders(self):
        self.assertEqual(self.found({"a/pool.sh": POOL.format("big", V6E_4X8), "b/job.yaml": jobset()}), [])
        named = jobset(SHAPE + ", cloud.google.com/gke-nodepool: big")
        self.assertEqual(self.found({"b/job.yaml": named}), ["b/job.yaml:12:116 warning no-matching-pool"])
        self.assertEqual(self.related(), ["a/pool.sh:1"])
        # The nearest pool of that name is meant, and one whose name is a variable may be it.
        for name in ("big", "$POOL"):
            self.assertEqual(self.found({"b/pool.sh": POOL.format(name, V6E_4X4)}), [])

    def test_a_workload_that_names_no_pool_needs_one_of_its_folder(self):
        for machine in (V6E_4X8, "ct6e-standard-4t", "ct5lp-hightpu-4t --tpu-topology=4x4"):
            found = self.found({"pool.sh": POOL.format("p", machine), "job.yaml": jobset()})
            self.assertEqual(found, ["job.yaml:12:116 warning no-matching-pool"], machine)
        self.assertEqual(self.found({"other.sh": POOL.format("q", V6E_4X4)}), [])

    def test_a_pod_with_no_shape_gets_its_pools(self):
        files = {"pool.sh": POOL.format("p", V6E_4X8), "job.yaml": jobset("cloud.google.com/gke-nodepool: p")}
        self.assertIn("job.yaml:8:22 warning host-count", self.found(files))

    def test_a_queue_leads_to_its_flavors(self):
        chips = "resources: [{name: google.com/tpu, nominalQuota: 16}]"
        files = {
            "job.yaml": jobset(labels="kueue.x-k8s.io/queue-name: q"),
            "k/local.yaml": "apiVersion: kueue.x-k8s.io/v1beta1\nkind: LocalQueue\nmetadata: {name: q}\n"
"spec: {clusterQueue: c}\n",
            "k/queue.yaml": "kind: ClusterQueue\nmetadata: {name: c}\n"
f"spec: {{resourceGroups: [{{flavors: [{{name: f, {chips}}}]}}]}}\n",
            "k/flavor.yaml": f"kind: ResourceFlavor\nmetadata: {{name: f}}\nspec: {{nodeLabels: {{{SHAPE}}}}}\n",
        }  # fmt: skip
        self.assertEqual(self.found(files), [])
        self.assertEqual(
            self.found({"k/flavor.yaml": files["k/flavor.yaml"].replace("4x4", "4x8")}),
            ["job.yaml:12:116 warning no-matching-pool", "k/queue.yaml:3:95 warning quota"],
        )

    def test_a_workload_against_its_cluster(self):
        create = "xpk cluster create --cluster=lab --tpu-type=v5p-16 --num-slices=2\n"
        submit = "gcluster job submit --cluster lab --compute-type ct5p-hightpu-4t --topology {} --num-slices {}\n"
        self.assertEqual(self.found({"up.sh": create, "run/go.sh": submit.format("2x2x2", 2)}), [])
        for wrong in (submit.format("2x2x4", 1), submit.format("2x2x2", 3)):
            self.assertEqual(self.found({"run/go.sh": wrong}), ["run/go.sh:1:77 warning no-matching-pool"])

    def test_a_policy_in_another_script(self):
        policy = "gcloud compute resource-policies create workload-policy s --accelerator-topology=2x2x4\n"
        pool = POOL.format("p", "tpu7x-standard-4t --placement-policy=s --num-nodes=2")
        self.assertEqual(self.found({"a.sh": policy, "b.sh": pool}), ["b.sh:1:118 warning host-count"])
        self.assertEqual(self.related(), ["a.sh:1"])
        self.assertEqual(self.found({"c.sh": policy.replace("2x2x4", "2x2x2")}), [])

    def test_the_ways_to_source_a_file(self):
        self.write("lib/set.sh", "SLICE=v4-12\n")
        for source in [
            ". lib/set.sh",
            'source "$(dirname "$0")/../lib/set.sh"',
            'source "${BASH_SOURCE%/*}/../lib/set.sh"',
            'TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd); . "$TOP/lib/set.sh"',
            'cd "$(dirname "$0")"; . ../lib/set.sh',
        ]:
            found = self.found({"bin/up.sh": f"{source}\n{CREATE.format('$SLICE')}"})
            self.assertIn("bin/up.sh:2:56 error invalid-accelerator", found, source)
            self.assertEqual(self.related(), ["lib/set.sh:1"])
        for source in ("cd elsewhere; . lib/set.sh", '. "$(dirname "$OTHER")/../lib/set.sh"'):
            self.assertNotIn("up.sh", str(self.found({"bin/up.sh": f"{source}\n{CREATE.format('$SLICE')}"})), source)

    def test_no_path_leads_out_of_the_named_folder(self):
        self.write("outside.sh", "SLICE=v4-12\n")
        self.write("in/link.sh", "").unlink()
        (self.dir / "in/link.sh").symlink_to("../outside.sh")
        for path in ("../outside.sh", "link.sh", self.dir / "outside.sh", "up.sh"):
            found = self.found({"in/up.sh": f". {path}\n{CREATE.format('$SLICE')}"}, "in")
            self.assertNotIn("up.sh", str(found), path)

    def test_a_sourced_files_functions_and_faults(self):
        files = {"lib.sh": f"up() {{\n  {CREATE.format('$1')}}}\n", "run.sh": "# For a TPU.\n. ./lib.sh\nup v4-12\n"}
        self.assertEqual(self.found(files), ["run.sh:3:4 error invalid-accelerator"])
        files = {"lib.sh": CREATE.format("v4-12"), "run.sh": "# For a TPU.\n. ./lib.sh\n"}
        self.assertEqual(self.found(files), ["lib.sh:1:56 error invalid-accelerator"])
        self.assertEqual(self.found(files, "run.sh"), ["run.sh:2:1 error invalid-accelerator"])

    def test_terraform_loads_its_folder_in_order(self):
        wrong = ["main.tf:2:16 error host-count"]
        for name, text, expected in [
            ("variables.tf", 'variable "nodes" { default = 4 }\n', []),
            ("other.tfvars", "nodes = 2\n", []),
            ("terraform.tfvars", "nodes = 2\n", wrong),
            ("a.auto.tfvars.json", '{"nodes": 4}', []),
            ("b.auto.tfvars", "nodes = 8\n", wrong),
            ("x_override.tf.json", '{"resource": {"google_container_node_pool": {"p": {"node_count": 4}}}}', []),
        ]:
            files = {".gitignore": "*.tfvars\n", "main.tf": TERRAFORM, "policy.tf": POLICY, name: text}
            self.assertEqual(self.found(files), expected, name)
            self.assertEqual(self.found(files, "main.tf"), expected, name)

    def test_terraform_in_json(self):
        text = (
            '{"locals": {"n": "v4-12"},\n"resource": {"google_tpu_v2_vm": {"t": {"accelerator_type": "${local.n}"}}}}'
        )
        self.assertEqual(self.found({"main.tf.json": text}), ["main.tf.json:1:18 error invalid-accelerator"])

    def test_a_makefile(self):
        recipe = "up:\n\t@" + CREATE.format("$(SLICE)")
        for variables, expected in [
            ("SLICE = v4-12\n", ["Makefile:1:9 error invalid-accelerator"]),
            ("A := v4-12\nSLICE := ${A}\nA := v4-8\n", ["Makefile:1:6 error invalid-accelerator"]),
            ("SLICE ?= v4-12\n", ["Makefile:1:10 warning invalid-accelerator"]),
            ("SLICE = $(A)\nA = v4-12\nA = v4-8 # Small.\n", []),
            ("SLICE = v4-12\nifdef BIG\nSLICE = v4-64\nendif\n", []),
            ("SLICE = v4-12\nup: SLICE = v4-8\n", []),
        ]:
            self.assertEqual(self.found({"Makefile": variables + recipe}), expected, variables)

    def test_a_workflow_and_a_notebook(self):
        step = "    - run: " + CREATE
        workflow = "on: push\nenv: {SLICE: v4-12}\njobs:\n  a:\n    steps:\n"
        for value in ("$SLICE", "${{ env.SLICE }}"):
            found = self.found({".github/workflows/a.yml": workflow + step.format(value)})
            self.assertEqual(found, [".github/workflows/a.yml:2:14 error invalid-accelerator"], value)
        cell = '{"cells": [{"cell_type": "code", "source": [\n"x = 1\\n",\n"!%s"]}]}'
        for value, expected in [("v4-12", ["a.ipynb:3:58 error invalid-accelerator"]), ("v4-{size}", [])]:
            self.assertEqual(self.found({"a.ipynb": cell % CREATE.format(value).strip()}, "a.ipynb"), expected)

    def test_a_pathways_head_against_its_workers(self):
        head = """  - name: head
    template: {spec: {template: {spec: {containers: [
      {args: [--instance_type=tpuv6e:4x4, --instance_count=%s]},
      {command: [python, -m, MaxText.train, base.yml, ici_fsdp_parallelism=%s]}]}}}}
"""
        for count, fsdp, expected in [
            (1, 16, []),
            (2, 16, ["a.yaml:16:60 error slice-count"]),
            (1, 32, ["a.yaml:17:76 error parallelism"]),
        ]:
            self.assertEqual(self.found({"a.yaml": jobset(more=head % (count, fsdp))}), expected)

    def test_a_pod_that_claims_its_chips(self):
        claim = "containers: [{image: i, command: [torchrun, --nproc-per-node=8], resources: {claims: [{name: c}]}}]"
        pod = jobset(pods=2).rsplit("containers:", 1)[0] + claim + "\n            resourceClaims: [{name: c}]\n"
        self.assertEqual(self.found({"a.yaml": pod}), ["a.yaml:8:22 error host-count", "a.yaml:13:74 error world-size"])

    def test_the_machine_types_of_compute_engines_catalogue(self):
        for machine in ("ct6e-standard-1t-tpu", "ct6e-standard-8t-tpu", "ct5p-hightpu-2t-tpu", "ct5p-hightpu-4t-tpu"):
            create = f"gcloud compute instances create a --machine-type={machine}\n"
            self.assertEqual(self.found({"a.sh": create + POOL.format("p", machine)}), [], machine)

    def test_where_the_injected_list_passes_its_limit(self):
        # Google's wiki: with two processes a host, twice the JobSet's name plus the job's may be 50 at 4,096 chips.
        shape = "cloud.google.com/gke-tpu-accelerator: tpu7x, cloud.google.com/gke-tpu-topology: 16x16x16"
        half = "{image: i, resources: {limits: {google.com/tpu: 2}}}"
        text = jobset(shape, pods=1024).rsplit("containers:", 1)[0] + f"containers: [{half}, {half}]\n"
        for job, expected in [("j" * 10, []), ("j" * 11, ["a.yaml:2:18 warning address-size"])]:
            self.assertEqual(self.found({"a.yaml": text.replace("fit", "n" * 20).replace("slice", job)}), expected)
