"""Public config files, and mutants of them. They belong to their authors: see tests/data/README.md."""

import os
import re
import unittest
from pathlib import Path

import pins
from support import Case, table

CORPUS = os.environ.get("TPUTOPO_CONFIG_CORPUS")
TOPOLOGY = r"(gke-tpu-(?:slice-)?topology: \"?)(\d+(?:x\d+)+)"
POD_COUNT = r"^([ -]*(?:parallelism|completions|numOfHosts|size): )(\d+)"
CHIPS = r"^( *google\.com/tpu: \"?)(\d+)"


def chips_of(topology):
    x, y, *z = map(int, topology.split("x"))
    return x * y * (z[0] if z else 1)


def mutants(text):
    """Each changes one quantity, wherever the file states it, so that the three no longer agree."""

    def change(pattern, new):
        return re.sub(pattern, lambda match: f"{match[1]}{new(match[2])}", text, flags=re.MULTILINE)

    # A file from before numOfHosts counts its workers in replicas.
    count = POD_COUNT if re.search(POD_COUNT, text, re.MULTILINE) else r"^( *replicas: )(\d+)"
    yield "one more pod", change(count, lambda n: int(n) + 1)
    yield "one pod fewer", change(count, lambda n: int(n) - 1)
    yield "twice the pods", change(count, lambda n: int(n) * 2)
    yield "half the chips", change(CHIPS, lambda n: int(n) // 2)
    yield "four times the chips", change(CHIPS, lambda n: int(n) * 4)
    larger = {2: ["8x16", "16x16"], 3: ["8x8x8", "8x8x16"]}
    yield (
        "another topology",
        change(TOPOLOGY, lambda old: next(new for new in larger[old.count("x") + 1] if new != old)),
    )


@unittest.skipUnless(CORPUS, "TPUTOPO_CONFIG_CORPUS names no folder of public configs")
class Corpus(Case):
    def files(self):
        return [(row, (Path(CORPUS) / row["file"]).read_text()) for row in table(Path(CORPUS) / "INDEX.tsv")]

    def test_each_file_gets_its_label(self):
        for row, text in self.files():
            # The labels are of pods and nodes. A Kueue flavor's labels and quota get a verdict too.
            expected = (
                "consistent" if "kind: ResourceFlavor" in text and row["verdict"] == "unknown" else row["verdict"]
            )
            self.assertEqual(self.report(text)["verdict"], expected, row["file"])

    def test_each_file_and_mutant_has_its_pinned_codes_places_and_edits(self):
        lines = []
        for row, text in self.files():
            changed = {name.replace(" ", "-"): mutant for name, mutant in mutants(text) if mutant != text}
            for name, content in ({"as-is": text} | changed).items():
                path = self.write(f"{name}/{row['file']}", content).relative_to(self.dir)
                lines += pins.places_and_edits(self.tputopo("check", path, "--format", "json").stdout)
        pins.assert_pinned(self, "corpus", lines)

    def test_every_mutant_is_caught(self):
        missed, total = [], 0
        for row, text in self.files():
            shapes = [chips_of(match[1]) for match in re.findall(TOPOLOGY, text)]
            one_host = re.search(r"google\.com/tpu: \"?8", text)
            if row["verdict"] != "consistent" or max(shapes, default=0) <= 4 or one_host:
                continue
            for name, mutant in mutants(text):
                total += 1
                report = self.report(mutant)
                # Hosts in a JobSet's replicas is a warning by design: there is no proof that it fails.
                if report["verdict"] != "inconsistent" and "hosts-in-replicas" not in str(report):
                    missed.append((row["file"], name))
        print(f"caught {total - len(missed)} of {total} mutants")
        self.assertGreater(total, 100)
        self.assertEqual(missed, [])
