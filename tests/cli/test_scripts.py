"""Shell, Terraform, Markdown, parallelism and logs under `check`."""

import json

from scripts import CREATE, POOL, TRAIN, ScriptCase

NODE_POOL = """resource "google_container_node_pool" "p" {
  node_count = %s
  node_config { machine_type = "ct5p-hightpu-${local.chips}t" } /* a comment */
  placement_policy {
    tpu_topology = local.shape # another
  }
}
locals {
  chips = 4
  shape = "2x2x2"
  note  = <<-END
    } node_count = 9
  END
}
"""


class Scripts(ScriptCase):
    def test_what_a_shell_knows(self):
        bad, default = "error:invalid-accelerator", "warning:invalid-accelerator"
        self.expect(
            "run.sh",
            [
                (f"{CREATE}=v4-8", "consistent"),
                (f"{CREATE} \\\n  'v4'\"-12\"", bad),
                (f"N=12; export T=v4-$N\n{CREATE} ${{T}}", bad),
                (
                    'A=(--zone z --accelerator-type "v4-12")\ngcloud alpha compute tpus tpu-vm create t "${A[@]}"',
                    bad,
                ),
                (f"if true; then T=v4-12; {CREATE} $T; fi", bad),
                (f"T=v4-12\nmain() {{\n  {CREATE} $T\n}}\nmain", bad),
                (f"cd x && T=v4-12 && {CREATE} $T", bad),
                (f"{CREATE} ${{T:-v4-12}}", default),
                (f': "${{T:=v4-12}}"\n{CREATE} $T', default),
                (f"T=v4-12\ncase $1 in\n -t) T=$2 ;;\nesac\n{CREATE} $T", default),
                (f"T=v4-12; if x; then T=v4-8; fi; {CREATE} $T", "unknown"),
                (f"T=v4-12; [ -f x ] && T=v4-8; {CREATE} $T", "unknown"),
                (f"T=v4-12; T=$(lookup ')'); {CREATE} $T", "unknown"),
                (f"T=v4-12; source config; {CREATE} $T", "unknown"),
                (f"T=v4-12; read -r T; {CREATE} $T", "unknown"),
                (f"T=v4-12; pick() {{ T=v4-8; }}; pick; {CREATE} $T", "consistent"),
                (f"T=v4-12; go() {{ {CREATE} $T; }}; T=v4-8; go", "consistent"),
                (f"go() {{ {CREATE} $1; }}; go v4-8; go v4-12", bad),
                (f"T=v4-12; never_called() {{ {CREATE} $T; }}", default),
                (f"C=\"{CREATE} 'v4-12'\"; eval $C", bad),
                (f"for T in v4-8 v4-16; do {CREATE} $T; done", "unknown"),
                (f"# {CREATE} v4-12\necho {CREATE} v4-12 v4-8", "unknown"),
                (f"{CREATE} v4-XX # like v4-8", "unknown"),
                (f"bash -ec '{CREATE} v4-12'", bad),
                (f'gcloud compute ssh x --zone z\ngcloud compute tpus tpu-vm ssh t --command "{CREATE} v4-12"', bad),
                (f"{CREATE} v5e-16", default),
            ],
        )

    def test_pools(self):
        pod = (
            "cat <<EOF | kubectl apply -f -\nkind: Pod\nspec:\n  nodeSelector:\n"
            "    cloud.google.com/gke-tpu-accelerator: $L\n    cloud.google.com/gke-tpu-topology: 2x2\n"
            "  containers: [{resources: {limits: {google.com/tpu: 4}}}]\nEOF\n"
        )
        self.expect(
            "pool.sh",
            [
                (f"{POOL} --num-nodes 4", "consistent"),
                (f"{POOL} --num-nodes 16", "error:host-count"),
                (f"{POOL} --num-nodes 0 --enable-autoscaling --max-nodes 4", "consistent"),
                (f"{POOL} --enable-autoscaling --max-nodes 8", "warning:node-pool"),
                (f"{POOL} --node-locations a,b", "warning:node-pool"),
                ("gcloud container node-pools create p --machine-type ct6e-standard-8t --num-nodes 3", "consistent"),
                (f"{POOL}\nL=tpu-v6e-slice\n{pod}", "warning:no-matching-pool"),
                (f"L=tpu-v6-slice\n{pod}", "error:gke-label"),
                (f"L=tpu-v6-slice\n{pod.replace('<<EOF', '<<' + repr('EOF'))}", "consistent"),
            ],
        )

    def test_parallelism(self):
        def workload(command, more=""):
            return f'python3 xpk.py workload create --cluster c --tpu-type=v5p-32 {more} --command "{command}"'

        wrong = "error:parallelism"
        self.expect(
            "train.sh",
            [
                (workload(f"{TRAIN} ici_tensor_parallelism=4"), "consistent"),
                (workload(f"{TRAIN} ici_tensor_parallelism=3"), wrong),
                (workload(f"{TRAIN} ici_data_parallelism=-1"), wrong),
                (workload(f"{TRAIN} ici_fsdp_parallelism=8"), wrong),
                (workload("python3 -m MaxText.train own.yml ici_fsdp_parallelism=8"), "warning:parallelism"),
                (workload(f"{TRAIN} ici_fsdp_parallelism=32 $MORE"), "warning:parallelism"),
                (workload(f"{TRAIN} ici_fsdp_parallelism=8 ici_tensor_parallelism=$TP"), "consistent"),
                (workload(f"{TRAIN} dcn_data_parallelism=4", "--num-slices=2"), wrong),
                (workload("vllm serve m -tp 32"), wrong),
                (f"{TRAIN} compile_topology=v5e-256 compile_topology_num_slices=1 ici_fsdp_parallelism=128", wrong),
                (
                    (
                        f"{CREATE} v4-16\n"
                        f"gcloud compute tpus tpu-vm ssh t --worker=all --command='{TRAIN} ici_fsdp_parallelism=16'"
                    ),
                    wrong,
                ),
            ],
        )

    def test_terraform(self):
        variable = 'variable "n" {\n  type = number\n  default = 4\n}\n'
        queued = (
            'resource "google_tpu_v2_queued_resource" "q" {\n tpu {\n node_spec {\n node {\n'
            ' accelerator_type = "v4-12"\n}\n}\n}\n}'
        )
        self.expect(
            "main.tf",
            [
                (NODE_POOL % 2, "consistent"),
                (NODE_POOL % 4, "error:host-count"),
                (NODE_POOL % "var.n" + variable, "warning:host-count"),
                (NODE_POOL % "var.on ? 4 : 0", "consistent"),
                (queued, "error:invalid-accelerator"),
                (
                    (
                        'resource "google_tpu_v2_vm" "t" {\n accelerator_config {\n type = "V4"\n'
                        ' topology = "2x2x3"\n }\n}'
                    ),
                    "error:invalid-topology",
                ),
                (
                    'module "m" {\n pools = [{ machine_type = "ct5lp-hightpu-4t", topology = "2x2x2" }]\n}',
                    "error:invalid-topology",
                ),
            ],
        )
        self.write("variables.tf", variable)
        self.expect("main.tf", [(NODE_POOL % "var.n", "warning:host-count")])
        self.expect("a.tfvars", [('machine_type = "ct6e-standard-8t"\ntpu_topology = "4x4"\n', "error:machine-type")])

    def test_a_terraform_value_leads_to_its_definition(self):
        def places():
            found = json.loads(self.tputopo("check", "main.tf", "--format", "json").stdout)["findings"][0]
            return [(one.get("file"), one["line"], one["column"]) for one in [found, *found["related"]]]

        self.write("main.tf", NODE_POOL % "local.chips")
        self.assertEqual(places(), [(None, 9, 11), ("main.tf", 2, 16), ("main.tf", 10, 11)])
        self.write("main.tf", NODE_POOL % "local.n")
        self.write("locals.tf", "locals {\n  n = local.m\n  m = 3\n}\n")
        self.assertEqual(places(), [(None, 2, 16), ("locals.tf", 3, 7), ("main.tf", 10, 11)])

    def test_positions_lead_into_nested_text(self):
        text = (
            f"# Title\n\n1. Run:\n\n   ```sh\n"
            f'   xpk workload create --tpu-type=v4-8 \\\n     --command "{TRAIN} \\\n     ici_fsdp_parallelism=8"\n'
            f"   ```\n"
        )
        finding = self.report(text.replace("   ```sh", "```\n```\n   ```sh"))["findings"][0]
        self.assertEqual((finding["line"], finding["column"]), (10, 27))

    def test_logs_and_source_code(self):
        self.expect(
            "worker.log",
            [
                ("E0101 open(/dev/vfio/0): Device or resource busy\n", "warning:startup-error"),
                ("umount: /mnt of v4-8: Device or resource busy\n", "unknown"),
                ("RuntimeError: INTERNAL: Mesh build was incomplete: 2 of 4\n", "warning:startup-error"),
            ],
        )
        self.expect("a.py", [("x: int = 1\nif x: y = {'a': 'v4-8'\n}\nTPU_WORKER_ID=-1\n", "unknown")])

    def test_limits(self):
        for words, name, text in [
            ("16 MiB", "a.sh", "A=0123456789\n" + "A=$A$A\n" * 40),
            ("64 levels", "a.sh", "if x; then " * 100),
            ("64 levels", "a.sh", "A=" + "$(" * 100_000),
            ("8 levels", "a.sh", "".join(f"sh <<'E{n}'\n" for n in range(20))),
            ("64 levels", "a.tf", "a = " + "[" * 100_000),
            ("1 million words", "a.sh", "a b c d\n" * 210_000),
            ("1 million attributes", "a.tf", "a=1\n" * 1_000_001),
            ("1000 references", "a.tf", NODE_POOL.replace('"2x2x2"', "local.shape") % 2),
            ("16 MiB", "a.yaml", f"a: &a {'x' * 800_000}\nb: [{'*a, ' * 5000}]"),
            ("10 million", "a.yaml", "- a: 1\n" * 4_000_000),
        ]:
            self.refused(words, "check", self.write(name, text))
