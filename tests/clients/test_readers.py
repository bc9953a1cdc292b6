"""Our reading of scripts and of Terraform, beside what bash and OpenTofu make of them."""

import json
import shlex

from support import CLEAN, DATA
from tofu_case import TERRAFORM, TofuCase

CREATE = "gcloud compute tpus tpu-vm create t"
# Each gives a name that does not exist, which the finding then quotes.
SCRIPTS = [
    f"{CREATE} --accelerator-type=v4-12",
    f"{CREATE} \\\n  --zone z \\\n  --accelerator-type \\\n'v4'-\"1\"\\2",
    f"G=v5p N=20\nexport T=$G-${{N}}\n{CREATE} --accelerator-type $T",
    f'F="--zone z   --accelerator-type v4-12"; {CREATE} $F',
    f'F=(--zone "a b"\n # why\n); F+=(--accelerator-type v6e-12); {CREATE} "${{F[@]}}"',
    f"{CREATE} --accelerator-type v4-8 --accelerator-type v4-24",
    f'N=; {CREATE} --accelerator-type "${{T:-v4-${{N:-20}}}}"',
    f': "${{T:=v4-28}}"; {CREATE} --accelerator-type $T',
    f"T=v4-1; T+=2; T=v4-8 true; {CREATE} --accelerator-type $T 2>&1 | cat",
    f"T=v4-12; sh -c \"{CREATE} --accelerator-type '$T'\"",
    f"T=v4-36\nbash <<EOF\n{CREATE} --accelerator-type=$T\nEOF",
    f"cat >/dev/null <<-'EOF'\n\t{CREATE} --accelerator-type=v4-8\n\tEOF\n{CREATE} --accelerator-type=$'v4-44' # v4-8",
    f"readonly T=v3-12\nfunction go {{\n  local U=$T\n  {CREATE} --accelerator-type=$U\n}}\ngo",
]
REFERENCES = """variable "chips" { default = 4 }
locals {
  pool = { shape = "4x8", nodes = 4 }
  type = "ct5lp-hightpu-${var.chips}t"
}
resource "google_container_node_pool" "p" {
  cluster    = "c"
  node_count = local.pool.nodes
  node_config { machine_type = local.type }
  placement_policy {
    type         = "COMPACT"
    tpu_topology = local.pool.shape
  }
}
"""


def messages(report):
    return [finding["message"].removeprefix("by default ") for finding in report["findings"]]


class Readers(TofuCase):
    def check(self, name, text):
        return json.loads(self.tputopo("check", self.write(name, text), "--format", "json").stdout)

    def test_bash_passes_the_arguments_that_we_read(self):
        self.write("gcloud", '#!/bin/sh\nprintf "%s\\0" "$@" > passed\n').chmod(0o755)
        for script in SCRIPTS:
            with self.subTest(script):
                self.succeed("bash", self.write("run.sh", script), env={"PATH": f"{self.dir}:{CLEAN['PATH']}"})
                flat = shlex.join(["gcloud", *(self.dir / "passed").read_text().split("\0")[:-1]])
                expected = messages(self.check("flat.sh", flat))
                self.assertIn("there is no", expected[0])
                self.assertEqual(messages(self.check("run.sh", script)), expected)

    def test_the_pools_that_we_write_are_planned(self):
        awkward = 'a-${b}-%{c} $${d} "\\\b\n'
        for arguments, variables, pools, nodes in [
            ("tpu7x-128 --num-slices 2 --flex-start", ["-var=cluster=lab", "-var=zone=us-central1-ai1a"], 2, 0),
            ("tpu7x-32 --reservation held --cluster lab --zone us-central1-c", [], 1, 4),
            ("v5e-16 --spot --cluster lab --zone us-central1-a", [], 1, 4),
            ("v6e-8 --num-slices 3 --cluster lab --zone us-central1-b", [], 1, 3),
        ]:
            self.write(
                "main.tf",
                self.ok("config", "node-pool", *arguments.split(), "--project", awkward, "--format", "terraform"),
            )
            self.succeed(TERRAFORM / "bin/tofu", "fmt", "-check", "-diff", "main.tf", env={"CHECKPOINT_DISABLE": "1"})
            plan = self.plan(*variables)
            self.ok("check", "--strict", self.write("plan.json", plan))
            resources = json.loads(plan)["planned_values"]["root_module"]["resources"]
            keys = ("project", "location", "initial_node_count")
            self.assertEqual(
                [[one["values"][key] for key in keys] for one in resources if one["type"].endswith("node_pool")],
                [[awkward, "us-central1", nodes]] * pools,
            )

    def test_a_plan_has_the_findings_of_its_source(self):
        sources = [path.read_text() for path in sorted(DATA.glob("cases/kinds/*.tf"))]
        for source in [*sources, REFERENCES, REFERENCES.replace("nodes = 4", "nodes = 8")]:
            with self.subTest(source):
                own = self.check("main.tf", source)
                planned = self.check("plan.json", self.plan())
                self.assertEqual(messages(planned), messages(own))
                self.assertNotEqual(planned["verdict"], "unknown")
