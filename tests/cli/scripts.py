"""What the tests of scripts, Terraform and Markdown share."""

import json

from support import Case

CREATE = "gcloud compute tpus tpu-vm create t --accelerator-type"
POOL = "gcloud container node-pools create p --machine-type ct6e-standard-4t --tpu-topology 4x4"
TRAIN = "python3 -m MaxText.train base.yml"


class ScriptCase(Case):
    def outcome(self, name, text):
        """ "error:CODE" or "warning:CODE" for each finding, or else the verdict."""
        self.write(name, text)
        result = self.tputopo("check", name, "--format", "json")
        report = json.loads(result.stdout)
        found = [f"{f['severity']}:{f['code']}" for f in report["findings"] if f["severity"] != "note"]
        self.assertTrue(found or report["verdict"] == "consistent" or report["findings"], f"no note for {text}")
        return " ".join(found) or report["verdict"]

    def expect(self, name, cases):
        for text, expected in cases:
            with self.subTest(text):
                self.assertEqual(self.outcome(name, text), expected)
