"""A pass is earned: no TPU value of a consistent file can be spoiled in silence."""

import os
import re
from pathlib import Path

from support import DATA, Case, json_lines, table

CORPUS = os.environ.get("TPUTOPO_CONFIG_CORPUS")
SIGN = r"""["']? *[:= ] *["']?(?:\$\{\w+:-)?"""
LISTED = r"""["']?(?:\n +|, )value: ["']?"""
# What stands before a value, the value, and one that is wrong for every slice.
SPOILS = [
    (rf"(?:accelerator[-_]?type|tpu[-_]type){SIGN}", r"(?:v\d\w*|tpu7x)-\d+", "v4-12"),
    (rf"topology{SIGN}", r"\d+x\d+(?:x\d+)?", "3x5x7"),
    (rf"machine[-_]?type{SIGN}", r"(?:ct\d\w+|tpu7x)-\w+-\dt", "ct6e-standard-3t"),
    (rf"gke-tpu-accelerator{SIGN}", r"tpu[\w-]+", "tpu-v6e-podslice"),
    (rf"google\.com/tpu{SIGN}", r"\d+", "37"),
    (rf"TPU_\w+_BOUNDS(?:{LISTED}|{SIGN})", r"\d+,\d+,\d+", "3,5"),
    (
        rf"(?:TPU_WORKER_ID|CLOUD_TPU_TASK_ID|MEGASCALE_SLICE_ID|MEGASCALE_NUM_SLICES|JAX_PROCESS_ID)(?:{LISTED}|{SIGN})",
        r"\d+",
        "-7",
    ),
    (rf"(?:TPU_WORKER_HOSTNAMES|TPU_PROCESS_ADDRESSES)(?:{LISTED}|{SIGN})", r"\w[\w.:,-]+", "a,,b"),
]
# On a slice of one host, any number of these is fine.
COUNTS = (rf"(?:\bparallelism|completions|numOfHosts|--num-nodes|\bnode_count){SIGN}", r"(?:[2-9]|\d\d+)", "37")


NO_TPU_VALUES = {
    "flag-of-the-program.sh:2": "a flag of the user's own program",
    "050-saxml-model-server-1x1.yaml:46": "the same",
    "torch-tpu-under-gke.env:8": "torch_tpu overwrites it",
    "ignore-continued.sh:6": "a comment drops the finding",
}


def spoiled(text, has_only_pods):
    for before, value, wrong in [*SPOILS, *([COUNTS] if has_only_pods else [])]:
        for match in re.finditer(rf"{before}({value})(?![\w-])", text, re.IGNORECASE):
            line = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
            if not re.search(r"#|\becho\b|//", line):
                yield text.count("\n", 0, match.start(1)) + 1, text[: match.start(1)] + wrong + text[match.end(1) :]


class Verdicts(Case):
    def silent_spoils(self, paths):
        counts, silent = {"found": 0, "unknown": 0}, set()
        for path in paths:
            if b'"snapshot_version"' in path.read_bytes():
                continue  # The doctor wrote it, and repeats the slice in keys that record what it concluded.
            clean = self.tputopo("check", self.write(path.name, path.read_bytes()), "--format", "json").stdout
            report = json_lines(clean)[0] if clean else {}
            if report.get("verdict") != "consistent" or any(one["severity"] != "note" for one in report["findings"]):
                continue
            for line, text in spoiled(path.read_text(), all("hosts" in one["compared"] for one in report["slices"])):
                after = json_lines(self.tputopo("check", self.write(path.name, text), "--format", "json").stdout)[0]
                if any(one["severity"] != "note" for one in after["findings"]):
                    counts["found"] += 1
                elif (
                    after["verdict"] == "unknown" or after["findings"] or any(one["unknown"] for one in after["slices"])
                ):
                    counts["unknown"] += 1
                else:
                    silent.add(f"{path.name}:{line}")
        print(counts, "silent:", len(silent))
        self.assertGreater(counts["found"], 100)
        return silent - set(NO_TPU_VALUES)

    def test_the_cases(self):
        paths = [path for path in sorted(DATA.glob("cases/**/*")) if path.is_file() and path.suffix != ".tsv"]
        self.assertEqual(self.silent_spoils(path for path in paths if "edits" not in path.parts), set())

    def test_the_corpus(self):
        if not CORPUS:
            self.skipTest("TPUTOPO_CONFIG_CORPUS names no folder of public configs")
        paths = [Path(CORPUS) / row["file"] for row in table(Path(CORPUS) / "INDEX.tsv")]
        self.assertEqual(self.silent_spoils(paths), set())
