"""`exec --jobs-file`."""

import signal
import subprocess

from folder_hosts import is_alive
from support import CLEAN, TPUTOPO, Case, wait_until

QUEUE = ["exec", "v4-8", "--profile", "split", "--jobs-file", "jobs"]
ONE_SLOT = [*QUEUE, "--chips", "2"]


class Queue(Case):
    def lines(self, name):
        return (self.dir / name).read_text().splitlines() if (self.dir / name).exists() else []

    def test_each_line_is_one_argument_however_the_file_was_saved(self):
        jobs = ['it\'s "$HOME" *', "-n", "a # b", "é"]
        text = "\n".join(["# seeds", jobs[0], "", *jobs[1:], "  # done"])
        show = ["--prefix-output", "--", "sh", "-c", 'printf "%s %s %s" $TPUTOPO_JOB_INDEX $# "$1"; cat', "sh"]
        for saved in [text.encode(), text.replace("\n", "\r\n").encode("utf-8-sig"), text.encode("utf-16")]:
            self.write("jobs", saved)
            output = self.ok(*QUEUE, *show, stdin="no job reads this")
            self.assertEqual(sorted(output.splitlines()), [f"[{n}] {n} 1 {job}" for n, job in enumerate(jobs)])
        self.assertEqual(self.ok(*QUEUE[:-1], "-", "--", "echo", stdin="a\n"), "a\n")

    def test_short_jobs_pass_a_long_one(self):
        note = "echo $TPUTOPO_JOB_INDEX $TPUTOPO_LOCAL_RANK $TPU_VISIBLE_CHIPS >>log"
        self.write("jobs", "\n".join([f"until [ -e done ]; do sleep 0.01; done; {note}", note, note, f"{note}; >done"]))
        self.ok(*QUEUE, "--chips-per-job", "2", "--", "sh", "-c")
        self.assertEqual(self.lines("log"), ["1 1 2,3", "2 1 2,3", "3 1 2,3", "0 0 0,1"])

    def test_a_failure_stops_nothing(self):
        self.write("jobs", "true\n\nexit 255\nkill 0\nexit 3\ntouch last\n")
        result = self.tputopo(*ONE_SLOT, "--", "sh", "-c")
        self.assertEqual((result.returncode, (self.dir / "last").exists()), (255, True))
        self.assertIn("3 of 5 jobs failed: lines 3, 4, 5", result.stderr)

    def test_a_slot_is_free_only_when_all_that_its_job_left_is_gone(self):
        deaf = "setsid sh -c 'trap \"\" TERM; echo $$ >pid; exec sleep 600' & until [ -s pid ]; do :; done"
        self.write("jobs", f"{deaf}\n! kill -0 $(cat pid)\nsleep 600 & echo $! >pid\n! kill -0 $(cat pid)\n")
        for prefix in [[], ["--prefix-output"]]:
            self.write("pid", "")
            result = self.tputopo(*ONE_SLOT, "--grace", "0", *prefix, "--", "sh", "-c")
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertIn("job 2 (line 3) left a process running", result.stderr)
            self.assertIn("KILL to what is left of job 0", result.stderr)

    def test_after_a_signal_no_job_starts(self):
        job = "trap 'echo saved >>log; exit 0' TERM INT; echo $$ >>pids; while :; do sleep 0.01; done\n"
        self.write("jobs", job * 7)
        for number, status, saved in [(signal.SIGTERM, 143, 4), (signal.SIGINT, -2, 4), (signal.SIGKILL, -9, 0)]:
            self.write("pids", "")
            self.write("log", "")
            command = ["env", "--default-signal", TPUTOPO, *QUEUE, "--", "sh", "-c"]
            with subprocess.Popen(command, cwd=self.dir, env=CLEAN, stderr=subprocess.PIPE, text=True) as queue:
                wait_until(lambda: len(self.lines("pids")) == 4)
                queue.send_signal(number)
                errors = queue.communicate(timeout=60)[1]
            wait_until(lambda: not any(map(is_alive, self.lines("pids"))))
            self.assertEqual((queue.returncode, len(self.lines("pids")), len(self.lines("log"))), (status, 4, saved))
            self.assertEqual("3 of 7 jobs are left, from line 5 on" in errors, bool(saved), errors)

    def test_hosts_share_out_the_jobs(self):
        self.write("jobs", "\n".join("abcdefg"))
        job = ["--profile", "split", "--jobs-file", "jobs", "--", "sh", "-c", "echo $TPUTOPO_JOB_INDEX$0"]
        self.assertEqual(sorted(self.ok("exec", "v4-16", "--worker", "1", *job).split()), ["1b", "3d", "5f"])
        pod = {"TPU_ACCELERATOR_TYPE": "v4-16", "TPU_WORKER_HOSTNAMES": "a,b", "TPU_WORKER_ID": "0"}
        pod |= {"MEGASCALE_NUM_SLICES": "2", "MEGASCALE_SLICE_ID": "1", "MEGASCALE_COORDINATOR_ADDRESS": "c"}
        self.assertEqual(sorted(self.ok("exec", "auto", *job, env=pod).split()), ["2c", "6g"])
        self.refused("give --worker N", "exec", "v4-16", *job)

    def test_mistakes(self):
        self.refused("jobs", *QUEUE, "--", "true")
        self.write("jobs", "# nothing\n\n")
        self.refused("has no jobs", *QUEUE, "--", "true")
        self.refused("add --profile split", "exec", "v4-8", "--jobs-file", "jobs", "--", "true")
        self.write("jobs", "a")
        self.assertEqual(self.tputopo(*QUEUE, "--", "no-such-program").returncode, 127)
