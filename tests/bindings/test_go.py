"""The table for programs that only read data, and the Go example that embeds it."""

import json
import os
import shutil

from support import CLEAN, DATA, ROOT, Case, table


class Table(Case):
    def test_the_usual_spellings_are_in_it(self):
        lookup = json.loads(self.ok("list", "--format", "lookup"))
        self.assertEqual(lookup["slices"], self.objects("list", "--shapes"))
        for row in table(DATA / "cases" / "names.tsv"):
            index = lookup["names"].get(row["input"].lower())
            if row["result"] == "refused":
                self.assertIsNone(index, row)
            elif "/" not in row["input"] and "_untwisted" not in row["input"]:
                found = lookup["slices"][index]
                self.assertIn(f"{found['name']} {found['chips']} chip", row["result"])
                self.assertIn(f" {found['hosts']} host", row["result"])

    def test_go_embeds_it(self):
        shutil.copytree(ROOT / "examples/go", self.dir, dirs_exist_ok=True)
        env = {
            "PATH": f"{os.environ['TPUTOPO_GO']}/bin:{CLEAN['PATH']}",
            "HOME": str(self.dir),
            "CGO_ENABLED": "0",
            "GOTOOLCHAIN": "local",
            "GOPROXY": "off",
        }
        self.succeed("go", "generate", env=env)
        self.succeed("go", "vet", ".", env=env)
        output = self.succeed("go", "run", ".", "tpu7x-4x4x4", "TPU-V5E-16", "ct6e-standard-4t:2x4", env=env)
        expected = [
            "tpu7x-128: 4x4x4, 16 hosts of 4 chips",
            "v5litepod-16: 4x4, 4 hosts of 4 chips",
            "v6e-8: 2x4, 2 hosts of 4 chips",
        ]
        self.assertEqual(output.splitlines(), expected)
