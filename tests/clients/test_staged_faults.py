"""Each fault of real JAX on CPUs, at each position of two workers and of four, with its logs in every form."""

import collections
import random
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

from log_forms import every_form
from staged_faults import FAULTS, stage
from support import Case, json_lines

SLICES = {2: "v5p-16", 4: "v6e-16"}
# The logs of the first show nothing, and the job of the second ends well.
UNSEEN = {"sleeps before a collective", "gets TERM"}
# These say "host1" or "node1". With no 0 among them, they may as well count from 1 and lack the last.
MAY_COUNT_FROM_ONE = {"time-first", "hosts", "newest first"}


class StagedFaults(Case):
    def named(self, files, workers):
        """The workers that errors name, and those that warnings do."""
        shutil.rmtree(self.dir / "logs", ignore_errors=True)
        for name, text in files.items():
            self.write(f"logs/{name}", text)
        result = self.tputopo("check", "--together", "logs", "--accelerator", SLICES[workers], "--format", "json")
        self.assertLess(result.returncode, 2, result.stderr)
        named = collections.defaultdict(set)
        for report in json_lines(result.stdout):
            for found in report["findings"]:
                if found["code"] in ("worker-failed", "missing-process"):
                    named[found["severity"]] |= set(map(int, re.findall(r"worker (\d+)", found["message"])))
        return named["error"], named["warning"]

    def judge(self, workers, fault, culprit, events, counts):
        generator = random.Random(35)
        for form, files in every_form(events, generator):
            with self.subTest(f"worker {culprit} of {workers} {fault}: {form}"):
                errors, warnings = self.named(files, workers)
                self.assertLessEqual(errors | warnings, {culprit}, files)
                counts["by an error" if errors else "by a warning" if warnings else "not named"] += 1
                if (fault, culprit) == ("never starts", 0) and form in MAY_COUNT_FROM_ONE:
                    self.assertEqual((errors, warnings), (set(), {0}), files)
                # gcloud's lines have no names, so it takes a status or the coordinator's word.
                elif fault not in UNSEEN and form != "gcloud":
                    self.assertEqual(errors, {culprit}, files)
        # People look while the job still hangs.
        for size in generator.sample(range(1, len(events)), min(6, len(events) - 1)):
            for form, files in every_form(events[:size], generator):
                if form in ("exec", "gcloud"):
                    with self.subTest(f"worker {culprit} of {workers} {fault}: {form}, cut short"):
                        self.assertLessEqual(self.named(files, workers)[0], {culprit}, files)

    def test_no_finding_names_a_wrong_worker(self):
        jobs = [(workers, fault, culprit) for workers in SLICES for fault in FAULTS for culprit in range(workers)]
        with ThreadPoolExecutor(3) as pool:
            runs = list(pool.map(lambda numbered: stage(9000 + numbered[0], *numbered[1]), enumerate(jobs)))
        counts = collections.Counter()
        for job, events in zip(jobs, runs, strict=True):
            self.judge(*job, events, counts)
        print(f"\nThe culprit, in {len(jobs)} runs: {dict(counts)}", file=sys.stderr)
