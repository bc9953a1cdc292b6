"""Which lines of logs name a culprit, and which do not. tests/clients stages each fault in the real JAX."""

import gzip
import json
import random
import re
import shutil

from log_forms import EXPORTS, Line, every_form
from support import DATA, Case, json_lines

HANGS = DATA / "cases/hangs"
WAITED = (HANGS / "refused-connection/w0.log").read_text()
RAISED = (HANGS / "dated-names/w3-2026-12-31-train.log").read_text()
TRACEBACK = 'Traceback (most recent call last):\n  File "train.py", line 1\n    step(timeout=5)\n'
LOST_TASK_2 = "UNAVAILABLE: Task /job:jax_worker/replica:0/task:2 heartbeat timeout.\n"
STEPS = "starting\nstep 1\nstep 2\n"


class LogCase(Case):
    def findings(self, files, *arguments):
        shutil.rmtree(self.dir / "logs", ignore_errors=True)
        for name, text in files.items():
            self.write(f"logs/{name}", text)
        result = self.tputopo("check", "--together", "logs", *(arguments or ["--accelerator=v6e-16"]), "--format=json")
        self.assertLess(result.returncode, 2, result.stderr)
        return [found | {"file": one["file"]} for one in json_lines(result.stdout) for found in one["findings"]]

    def named(self, logs, *arguments):
        """The severity, the code and the workers of each finding that names some."""
        files = logs if isinstance(logs, dict) else {f"w{n}.log": text for n, text in enumerate(logs)}
        return [
            (found["severity"], found["code"], *map(int, re.findall(r"worker (\d+)", found["message"])))
            for found in self.findings(files, *arguments)
            if found["code"] in ("worker-failed", "missing-process")
        ]


class Evidence(LogCase):
    def test_a_traceback_counts_only_if_it_ends_the_log(self):
        for ending, counts in [
            ("ValueError: x\n", True),
            ("ValueError: x\nSee https://docs.jax.dev for more\nFor simplicity, JAX has removed frames\n", True),
            ("ValueError: x\nwandb: Run summary:\nwandb: Synced 5 files\n", True),
            ("ValueError: x\nstep 3\n", False),
            ("ValueError: x\nepoch 1\nepoch 2\n", False),
            ("ValueError: x\n2026-12-31 08:00:00,000 INFO the upload went through\n", False),
            ("TimeoutError: the barrier timed out\n", False),
            ("RuntimeError: Connection closed by peer\n", False),
        ]:
            expected = [("warning", "worker-failed", 1)] * counts
            self.assertEqual(self.named([STEPS, STEPS + TRACEBACK + ending, STEPS, STEPS]), expected, ending)

    def test_a_victim_in_unknown_words_is_not_called_the_culprit(self):
        victim = STEPS + TRACEBACK + "RuntimeError: the ring is broken\n"
        crashed = STEPS + "Fatal Python error: Segmentation fault\n"
        self.assertEqual(self.named([victim, victim, crashed, victim]), [("warning", "worker-failed", 2)])
        self.assertEqual(self.named([victim, victim, STEPS, victim]), [])

    def test_a_log_that_looks_like_variables_is_still_a_workers(self):
        for line in ["WARNING: All log messages before absl::InitializeLog() are written to STDERR", "TPU_WORKER_ID=1"]:
            found = self.named([WAITED, line + "\n", WAITED, WAITED])
            self.assertEqual([one for one in found if one[1] == "worker-failed"], [("warning", "worker-failed", 1)])

    def test_a_slice_is_named_only_if_the_logs_give_it(self):
        for name, worker in [("slice-{}/worker-{}.log", "worker 2 of slice 1"), ("tpu{}x-w-{}.log", "worker 2")]:
            logs = {name.format(s, w): STEPS for s in range(2) for w in range(4)}
            logs[name.format(1, 2)] += "Fatal Python error: Segmentation fault\n"
            (found,) = [
                one
                for one in self.findings(logs, "--accelerator=v6e-16", "--num-slices=2")
                if one["severity"] != "note"
            ]
            self.assertEqual((found["code"], found["file"]), ("worker-failed", "logs/" + name.format(1, 2)))
            self.assertRegex(found["message"], f"^{worker} (may have )?failed first")

    def test_hosts_that_may_be_numbered_from_one(self):
        self.assertEqual(self.named({f"host{n}.log": WAITED for n in (1, 2, 3)}), [("warning", "missing-process", 0)])
        self.assertEqual(self.named({f"w{n}.log": WAITED for n in (1, 2, 3)}), [("error", "missing-process", 0)])
        logs = {f"host{n}.log": STEPS + LOST_TASK_2 * (n != 3) for n in (1, 2, 3, 4)}
        self.assertEqual(self.named(logs), [("error", "worker-failed", 3)])
        self.assertEqual(self.named(logs, "--verbose"), [("warning", "missing-process", 0)], "with no size given")

    def test_a_task_number_that_the_logs_contradict(self):
        victim = STEPS + LOST_TASK_2
        self.assertEqual(self.named([victim, STEPS, victim, victim]), [("warning", "worker-failed", 1)])
        self.assertEqual(self.named([victim] * 4), [("error", "worker-failed", 2)], "it was frozen, and woke")

    def test_new_pods_are_a_new_run(self):
        def run(hour, ending, text_of):
            prefix = "[pod/job-0-{}-{}/main] 2026-12-30T{}:00:00Z "
            lines = [(w, line) for w in range(4) for line in text_of(w).splitlines()]
            return "".join(f"{prefix.format(w, ending, hour)}{line}\n" for w, line in lines)

        failed = run(10, "x7k2p", lambda worker: STEPS + LOST_TASK_2 * (worker != 2))
        self.assertEqual(self.named({"all.log": failed}), [("error", "worker-failed", 2)])
        self.assertEqual(self.named({"all.log": failed + run(11, "b8wtn", lambda _: "resuming\nstep 3\n")}), [])

    def test_the_status_that_a_launch_script_prints(self):
        steps = "".join(f"[tpu-job-{name} w{n}] step 1\n" for n, name in enumerate(["b7", "c2", "x9", "z4"]))
        stopped = "".join(f"[tpu-job-{host}] tputopo: job was stopped\n" for host in ["b7 w0", "c2 w1", "z4 w3"])
        for status, expected in [(137, [("error", "worker-failed", 2)]), (134, []), (254, [])]:
            log = f"{steps}[tpu-job-x9 w2] tputopo: job failed with status {status}\n{stopped}"
            self.assertEqual(self.named({"run.log": log}), expected, status)
            self.assertEqual(self.named({"run.log": log + steps}), [], "a later run went well")

    def test_a_missing_log_is_an_error_only_if_all_others_waited_at_the_start(self):
        three = {f"w{n}.log": WAITED for n in (0, 1, 3)}
        self.assertEqual(self.named(three), [("error", "missing-process", 2)])
        self.assertEqual(self.named(three | {"w1.log": STEPS}), [("warning", "missing-process", 2)])
        self.assertEqual(self.named([WAITED, WAITED]), [("warning", "missing-process", 2, 3)])

    def test_a_task_is_a_process_where_a_host_has_several(self):
        text = "".join(f"[w{n // 4}.{n % 4}] starting\n" for n in range(16))
        text += "[w0.0] UNAVAILABLE: Task 9 heartbeat timeout.\n"
        self.assertEqual(self.named({"all.log": text}), [("error", "worker-failed", 2)])

    def test_a_task_that_no_log_accounts_for_keeps_its_number(self):
        (found,) = self.findings({"all.log": "UNAVAILABLE: Task 9 heartbeat timeout.\n"})
        self.assertRegex(found["message"], "^task 9 failed first")

    def test_a_sidecar_that_goes_on_does_not_clear_its_pod(self):
        lines = [f"[pod/j-0-{n}-x7k2p/main] {line}" for n in range(4) for line in [WAITED, RAISED][n == 1].splitlines()]
        lines += [f"[pod/j-0-1-x7k2p/fuse] 2026-12-31 08:07:0{n},000 INFO garbage collected" for n in range(3)]
        self.assertEqual(self.named({"all.log": "\n".join(lines)}), [("error", "worker-failed", 1)])

    def test_a_fall_back_to_the_cpu_outlasts_the_steps_after_it(self):
        on_cpu = (HANGS / "one-device.log").read_text().splitlines()[0] + "\n" + STEPS
        slow = "UserWarning: TPU backend initialization is taking more than 60.0 seconds.\n"
        self.assertEqual(self.named([slow, slow, on_cpu, slow]), [("error", "worker-failed", 2)])

    def test_an_unprefixed_log_belongs_to_the_worker_that_exec_names(self):
        files = {}
        for worker, name in enumerate("abcd"):
            text, status = (RAISED, 1) if worker == 3 else (WAITED, 134)
            job = ["exec", "v6e-16", "--hosts", "a,b,c,d", "--worker", worker, "--prefix-worker"]
            files[f"{name}.log"] = text + self.tputopo(*job, "--", "sh", "-c", f"exit {status}").stderr
        self.assertEqual(self.named(files), [("error", "worker-failed", 3)])


class Runs(LogCase):
    OLD = [(HANGS / f"two-runs/w{n}.log").read_text().split("2026-12-31")[0] for n in range(4)]

    def test_a_worker_that_only_has_the_old_run_did_not_log(self):
        logs = [old + WAITED for old in self.OLD]
        for stale in range(4):
            own = [self.OLD[n] if n == stale else log for n, log in enumerate(logs)]
            self.assertEqual(self.named(own), [("error", "missing-process", stale)])

    def test_runs_with_no_times(self):
        def bare(text):
            return re.sub(r"^(\S+ [\d:,.]+ )", "", text, flags=re.MULTILINE)

        logs = [bare(old + (RAISED if n == 3 else WAITED)) for n, old in enumerate(self.OLD)]
        self.assertEqual(self.named(logs), [("error", "worker-failed", 3)])
        self.assertEqual(self.named([bare(old) + "INFO starting\nINFO step 9\n" for old in self.OLD]), [])

    def test_runs_in_files_of_their_own(self):
        for old, new in [
            ("w{}-2026-12-28.log", "w{}-2026-12-31.log"),
            ("n_j-0-{}-x7k2p_1/c/0.log", "n_j-0-{}-x7k2p_1/c/1.log"),
        ]:
            files = {old.format(n): text for n, text in enumerate(self.OLD)}
            files |= {new.format(n): RAISED if n == 3 else WAITED for n in range(4)}
            self.assertEqual(self.named(files), [("error", "worker-failed", 3)], old)

    def test_a_run_over_new_year(self):
        late = "2027-01-01 00:00:30,000 ERROR Ran out of memory on HBM\n"
        early = "2026-12-31 23:59:30,000 ERROR Ran out of memory on HBM\n"
        waited = "Polled an error from coordination service\n"
        self.assertEqual(self.named([late, early, waited, waited]), [("error", "worker-failed", 1)])


class Forms(LogCase):
    def lines(self, filler=0):
        """Worker 1 of `newest-first` misses a barrier."""
        lines = []
        for worker in range(4):
            texts = [f"step {n}: " + "loss " * 10 for n in range(filler)]
            texts += [line.split("\t")[1] for line in (HANGS / f"newest-first/w{worker}.log").read_text().splitlines()][
                ::-1
            ]
            # Lines that are written at once have one time.
            lines += [Line(1798700000 + n // 3, worker, text) for n, text in enumerate(texts)]
        return lines

    def test_every_form_small_and_large(self):
        for filler in (0, 1500):
            for form, files in every_form(self.lines(filler), random.Random(1)):
                with self.subTest(form=form, filler=filler):
                    self.assertEqual(self.named(files), [("error", "worker-failed", 1)])

    def test_an_export_as_people_save_and_pipe_it(self):
        for name, write in EXPORTS.items():
            text = write(self.lines())
            for saved in (text.encode("utf-16"), b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(), text[:-40]):
                self.assertEqual(self.named({name: saved}), [("error", "worker-failed", 1)], name)
            self.assertIn("worker 1 failed", self.tputopo("check", "--together", "-", stdin=text).stdout, name)

    def test_a_finding_points_at_the_line_of_its_entry(self):
        for name in ("cloud-logging.csv", "stern.log", "cloud-logging.json"):
            text = (HANGS / name).read_text()
            (found,) = self.findings({name: text})
            self.assertRegex(text.splitlines()[found["line"] - 1], "Traceback" if "csv" in name else "INFO")

    def test_entries_of_a_tpu_vm_with_several_lines_each(self):
        entries = [
            {"resource": {"labels": {"worker_id": str(n)}}, "jsonPayload": {"message": RAISED if n == 2 else WAITED}}
            for n in range(4)
        ]
        text = json.dumps([{"insertId": "a", "timestamp": "2026-12-31T08:00:00Z"} | entry for entry in entries])
        self.assertEqual(self.named({"export.json": text}), [("error", "worker-failed", 2)])

    def test_numbers_in_names_that_are_no_workers(self):
        for names in (
            ["4711", "4712", "4720", "4733"],
            [f"10.0.0.{n}" for n in range(2, 6)],
            ["train-311", "train-312", "train-320", "train-333"],
        ):
            files = {f"{name}.log": RAISED if name == names[2] else WAITED for name in names}
            (found,) = self.findings(files)
            self.assertEqual((found["code"], found["file"]), ("worker-failed", f"logs/{names[2]}.log"))
            self.assertRegex(found["message"], "^the worker of this log failed first")

    def test_groups_of_a_leader_worker_set(self):
        pods = ["serve-0", "serve-0-1", "serve-1", "serve-1-1"]
        text = "".join(
            f"[pod/{pod}/c] {line}\n" for pod in pods for line in [WAITED, RAISED][pod == "serve-1"].splitlines()
        )
        (found,) = self.findings({"all.log": text}, "--accelerator=v5p-16")
        self.assertRegex(found["message"], "^worker 0 of slice 1 failed first")

    def test_a_compressed_log_is_named_with_the_remedy(self):
        files = {f"w{n}.log": WAITED for n in range(3)} | {"w3.log.gz": gzip.compress(RAISED.encode())}
        found = {one["code"]: one for one in self.findings(files)}
        self.assertNotIn("missing-process", found)
        self.assertIn("zcat logs/w3.log.gz > logs/w3.log", found["unreadable"]["fix"])
        self.refused("is compressed; unpack it with `zcat", "check", "logs/w3.log.gz")
