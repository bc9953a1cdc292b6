"""Trees in which `--fix` or `retarget` could do harm, each with the outcomes that are allowed."""

import re
import tempfile
from pathlib import Path

from support import DATA, Case, table

CASES = DATA / "cases" / "edits"


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {re.sub(r"(^|/)dot-", r"\1.", str(path.relative_to(folder))): path.read_bytes() for path in files}


class EditCases(Case):
    def test_each_tree_has_an_allowed_outcome(self):
        for row in table(CASES / "expected.tsv"):
            with self.subTest(f"{row['case']}: {row['why']}"):
                case = CASES / row["case"]
                for name, content in tree(case / "before").items():
                    self.write(f"{case.name}/{name}", content)
                result = self.tputopo(*row["command"].split(), cwd=self.dir / case.name)
                said = result.stdout + result.stderr
                allowed = [
                    (tree(case / name), int(status))
                    for name, statuses in (outcome.split(":") for outcome in row["outcomes"].split())
                    for status in statuses.split(",")
                ]
                self.assertTrue((tree(self.dir / case.name), result.returncode) in allowed, said)
                self.assertRegex(said, row["says"] or "^")
                self.assertFalse(row["never"] and re.search(row["never"], said), said)


CREATE = "gcloud compute tpus tpu-vm create t --accelerator-type=v5litepod-16 --version=v2-alpha-tpuv5-lite\n"
MOVED = "gcloud compute tpus tpu-vm create t --accelerator-type=v6e-32 --version=v2-alpha-tpuv6e\n"
POOL = "gcloud container node-pools create p --machine-type={} --tpu-topology={} --num-nodes={}\n"
DEFAULTS = "M=${M:-ct5lp-hightpu-4t}\nT=${T:-4x4}\nN=${N:-4}\n" + POOL.format("$M", "$T", "$N")
MODULE = (CASES / "default-that-prod-inherits/before/main.tf").read_text()
JOB = (CASES / "job-moves-and-pool-cannot/before/job.yaml").read_text()
SELECTORS = (CASES / "stale-hosts-in-helm-values/before/values.yaml").read_text()
RAY = (CASES / "ray-hosts-in-replicas/before/ray.yaml").read_text()
PATCH = "apiVersion: batch/v1\nkind: Job\nmetadata: {name: train}\nspec:\n  parallelism: 16\n  completions: 16\n"
PATCH += "  template: {spec: {nodeSelector: {cloud.google.com/gke-tpu-topology: 8x8}}}\n"
MOVE = ["retarget", "--from=v5e-16", "--to=v6e-32", "--write"]


class OtherTrees(Case):
    def outcome(self, files, *command):
        """The files that changed, the exit status, and all that was said."""
        folder = Path(tempfile.mkdtemp(dir=self.dir))
        for name, text in files.items():
            self.write(folder / name, text)
        before = tree(folder)
        result = self.tputopo(*command, cwd=folder)
        changed = {name: text.decode() for name, text in tree(folder).items() if text != before[name]}
        return changed, result.returncode, result.stdout + result.stderr

    def test_a_record_stays_and_is_no_chore(self):
        live = JOB.replace("  name: train\n", "  name: train\n  uid: 1f\n", 1) + "status:\n  active: 4\n"
        described = "acceleratorType: v5litepod-16\nruntimeVersion: v2-alpha-tpuv5-lite\ncreateTime: '2025-01-01'\n"
        records = {"a.sh~": CREATE, "a.orig.sh": CREATE, "nohup.out": CREATE}
        records |= {"job.yaml": live, "tpu.yaml": described, "runs.jsonl": '{"tpu_type": "v5litepod-16"}\n'}
        self.assertEqual(
            self.outcome({"a.sh": CREATE, "backup/a.sh": CREATE} | records, *MOVE, ".")[:2], ({"a.sh": MOVED}, 0)
        )
        self.assertEqual(self.outcome(records, *MOVE, *records)[:2], ({}, 1))

    def test_a_file_of_no_known_kind_is_written_only_if_it_is_named(self):
        for name, text in [("run.yaml", "tpu_type: v5litepod-16\n"), ("history", CREATE)]:
            changed, status, said = self.outcome({name: text}, *MOVE, ".")
            self.assertEqual((changed, status), ({}, 1))
            self.assertIn("name it", said)
            self.assertIn("v6e-32", self.outcome({name: text}, *MOVE, name)[0][name])

    def test_what_is_only_sourced_or_ignored_is_not_written(self):
        files = {"a.sh": ". ./n.sh\n" + POOL.format("ct6e-standard-4t", "4x4", "$N"), "n.sh": "N=16\n"}
        for more, path in [({}, "a.sh"), ({".gitignore": "n.sh\n"}, ".")]:
            changed, status, said = self.outcome(files | more, "check", "--fix", path)
            self.assertEqual((changed, status), ({}, 1))
            self.assertIn("n.sh was only read for a value", said)
        self.assertEqual(self.outcome(files, "check", "--fix", "a.sh", "./n.sh")[:2], ({"n.sh": "N=4\n"}, 0))

    def test_a_link_gives_no_right_to_what_is_outside(self):
        target = self.write("outside/a.sh", CREATE)
        self.write("inside/b.sh", CREATE)
        (self.dir / "inside/a.sh").symlink_to(target)
        result = self.tputopo(*MOVE, "inside")
        self.assertEqual((result.returncode, target.read_text()), (1, CREATE))
        self.assertIn("inside/a.sh is a link", result.stderr)

    def test_an_export_is_a_use(self):
        wrong = POOL.format("ct6e-standard-4t", "4x4", "${N}")
        for files in [{"a.sh": "export N=16\n" + wrong}, {"Makefile": "export N = 16\np:\n\t" + wrong}]:
            self.assertEqual(self.outcome(files, "check", "--fix")[:2], ({}, 1))
        script = "export M=ct5lp-hightpu-4t\n" + POOL.format("$M", "4x4", 4)
        self.assertEqual(self.outcome({"a.sh": script}, *MOVE, ".")[1], 0)
        self.assertEqual(self.outcome({"a.sh": script + "./other-pools.sh\n"}, *MOVE, ".")[:2], ({}, 1))

    def test_no_overlay_loses_what_it_inherits(self):
        call = 'module "prod" {\n  source = "../pool"\n  topology = "8x8"\n  nodes = 16\n}\n'
        for overlay, files in {
            "envs/prod.tfvars": {"main.tf": MODULE, "envs/prod.tfvars": 'machine_type = "ct6e-standard-4t"\n'},
            "prod.tfvars": {"main.tf": MODULE, "prod.tfvars": 'topology = "8x8"\n', ".gitignore": "*.tfvars\n"},
            "prod/main.tf": {"pool/main.tf": MODULE, "prod/main.tf": call},
            "prod.sh": {"pool.sh": DEFAULTS, "prod.sh": "#!/bin/sh\nT=8x8 N=16 ./pool.sh\n"},
            "apply.sh": {
                "infra/main.tf": MODULE,
                "apply.sh": "#!/bin/sh\ncd infra\nterraform apply -var topology=8x8\n",
            },
            "large.sh": {
                "a.sh": POOL.format("ct5lp-hightpu-4t", "${1:-4x4}", "${2:-4}"),
                "large.sh": "./a.sh 8x8 16\n",
            },
            "edit.sh": {"job.yaml": JOB, "edit.sh": "sed s/4x4/8x8/ job.yaml | kubectl apply -f -\n"},
            "Makefile:5": {
                "Makefile": "T ?= 4x4\np:\n\t" + POOL.format("ct5lp-hightpu-4t", "$(T)", 4) + "q:\n\t$(MAKE) p T=8x8\n"
            },
            "values-prod.yaml": {
                "values.yaml": SELECTORS,
                "values-prod.yaml": "nodeSelector:\n  cloud.google.com/gke-tpu-topology: 8x8\n",
            },
            "prod/big.yaml": {
                "base/job.yaml": JOB,
                "base/kustomization.yaml": "resources: [job.yaml]\n",
                "prod/kustomization.yaml": "resources: [../base]\npatches:\n- path: big.yaml\n",
                "prod/big.yaml": PATCH,
            },
        }.items():
            with self.subTest(overlay):
                changed, status, said = self.outcome(files, *MOVE, ".")
                self.assertEqual((changed, status), ({}, 1), said)
                self.assertIn(overlay, said)

    def test_an_overlay_that_inherits_nothing_of_the_slice_stops_nothing(self):
        whole = 'topology = "8x8"\nnodes = 16\nmachine_type = "ct5lp-hightpu-4t"\n'
        for text in (whole, 'project = "p"\n'):
            changed, status, said = self.outcome({"main.tf": MODULE, "prod.tfvars": text}, *MOVE, ".")
            self.assertEqual((list(changed), status), (["main.tf"], 0), said)

    def test_what_still_fits_only_the_old_slice_is_a_chore(self):
        for line, words in [
            ("gcloud compute tpus tpu-vm ssh t --worker=0,1,2,3 --command=ls", "counts the workers"),
            ("for w in $(seq 0 3); do gcloud compute tpus tpu-vm ssh t --worker=$w; done", "counts the workers"),
            ("python3 train.py --num_hosts 4", "num_hosts stays 4"),
            ("NUM_CHIPS=16", "NUM_CHIPS stays 16"),
            ("./setup.sh v2-alpha-tpuv5-lite", "v2-alpha-tpuv5-lite stays"),
        ]:
            changed, status, said = self.outcome({"a.sh": CREATE + line + "\n"}, *MOVE, ".")
            self.assertEqual((list(changed), status), (["a.sh"], 1), line)
            self.assertIn(words, said)

    def test_once_the_old_slice_is_gone_its_words_are_stale_in_any_file(self):
        files = {
            "job.yaml": JOB,
            "watch.sh": "kubectl get nodes -l cloud.google.com/gke-tpu-accelerator=tpu-v5-lite-podslice\n",
        }
        self.assertIn("warning: watch.sh:1:", self.outcome(files, *MOVE, ".")[2])
        other = POOL.format("ct5lp-hightpu-4t", "8x8", 16)
        self.assertEqual(self.outcome(files | {"other/pool.sh": other}, *MOVE, ".")[1], 0)

    def test_a_reminder_is_no_chore(self):
        rest = "# It was a v5e-16.\nZONE=us-west4-a\npython3 train.py --batch_size=4 --num_workers=4\n"
        rest += "gcloud container node-pools create web --machine-type=e2-standard-4 --num-nodes=4\n"
        changed, status, said = self.outcome({"a.sh": CREATE + rest, "README.md": "We use a v5e-16.\n"}, *MOVE, ".")
        self.assertEqual((changed, status), ({"a.sh": MOVED + rest}, 0), said)
        self.assertIn("the zone us-west4-a stays", said)

    def test_a_file_that_cannot_be_read_is_named(self):
        for content in (JOB.replace("  parallelism", "\tparallelism"), JOB.encode("utf-16-le")):
            _, status, said = self.outcome({"a.sh": CREATE, "job.yaml": content}, *MOVE, ".")
            self.assertEqual(status, 1)
            self.assertRegex(said, r"warning: job.yaml:1:1: .*not read")

    def test_a_count_that_something_bears_out_stays(self):
        large = JOB.replace("4x4", "4x8")
        for words, files in [
            ("in replicas", {"a.yaml": RAY.replace("replicas: 4", "replicas: 0\n    maxReplicas: 4")}),
            ("speaks of a v5litepod-16", {"a.yaml": large.replace("name: train", "name: train-v5e-16")}),
            ("speaks of a v5litepod-16", {"v5e-16/a.yaml": large}),
            ("disagree on the slice", {"a.yaml": large, "a.sh": POOL.format("ct5lp-hightpu-4t", "4x4", 4)}),
            (
                "elsewhere is a v5litepod-16",
                {"k8s/a.yaml": large, "infra/a.sh": POOL.format("ct5lp-hightpu-4t", "4x4", 4)},
            ),
            ("speaks of a v5litepod-16", {"a.sh": POOL.format("ct5lp-hightpu-4t", "4x8", 4).replace(" p ", " p-4x4 ")}),
            ("limit agrees", {"a.sh": POOL.format("ct5lp-hightpu-4t", "4x8", "4 --max-nodes=4")}),
        ]:
            changed, status, said = self.outcome(files, "check", "--fix")
            self.assertEqual((changed, status), ({}, 1))
            self.assertIn(words, said)
            self.assertNotIn("--fix can", self.outcome(files, "check", ".")[2])
