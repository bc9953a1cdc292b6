"""Real processes under `exec`."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from support import CLEAN, TPUTOPO, Case, hosts, wait_until

FOUR = ["exec", "v4-8", "--profile", "pjrt", "--grace", "1"]
# Each rank records itself and a child, and goes on once all four have.
GATHER = """sleep 600 & echo $$ $! > .$TPUTOPO_LOCAL_RANK; mv .$TPUTOPO_LOCAL_RANK $TPUTOPO_LOCAL_RANK.pids
    until [ "$(ls | grep -c pids)" = 4 ]; do sleep 0.01; done; """


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


class Exec(Case):
    def test_an_earlier_jobs_multislice_is_unset_or_named(self):
        stale = {"MEGASCALE_NUM_SLICES": "2", "MEGASCALE_SLICE_ID": "1"}
        for profile in ("pjrt", "torch-tpu"):
            self.assertNotIn("MEGASCALE", self.ok("exec", "v6e-4", "--profile", profile, "--", "env", env=stale))
        kept = self.tputopo("exec", "v6e-4", "--", "env", env=stale)
        self.assertIn("MEGASCALE_NUM_SLICES=2", kept.stdout)
        self.assertIn("warning: this job has one slice, but it inherits MEGASCALE_NUM_SLICES=2", kept.stderr)

    def survivors(self):
        pids = [pid for path in self.dir.glob("*.pids") for pid in path.read_text().split()]
        self.assertGreaterEqual(len(pids), 8)
        return [pid for pid in pids if is_alive(pid)]

    def start(self, script, *options, **streams):
        launcher = subprocess.Popen(
            [TPUTOPO, *FOUR, *options, "--", "sh", "-c", script], cwd=self.dir, env=CLEAN, **streams
        )
        self.addCleanup(launcher.__exit__, None, None, None)
        self.addCleanup(launcher.kill)
        wait_until(lambda: len(list(self.dir.glob("*.pids"))) == 4)
        return launcher

    def test_one_process_becomes_the_command(self):
        script = "echo $$; exec tputopo exec v4-8 -- sh -c 'echo $$ $TPUTOPO_LOCAL_RANK $KEPT ${TPU_PROCESS_PORT-gone}'"
        outer, inner, *rest = self.succeed(
            "sh", "-c", script, env={"KEPT": "kept", "TPU_PROCESS_PORT": "1", "TPUTOPO_LOCAL_RANK": "9"}
        ).split()
        self.assertEqual((inner, rest), (outer, ["0", "kept", "gone"]))
        result = self.tputopo("exec", "v4-8", "--", "sh", "-c", "exit 7", env={"TPU_PROCESS_PORT": "1"})
        self.assertEqual(result.returncode, 7)
        self.assertIn("removed from the inherited environment: TPU_PROCESS_PORT", result.stderr)

    def test_each_rank_gets_its_block_and_its_prefix(self):
        script = 'printf "id "; sleep 0.05; echo $CLOUD_TPU_TASK_ID; printf oops >&2'
        result = self.tputopo(
            "exec",
            "v4-16",
            "--hosts",
            "a,b",
            "--worker",
            "1",
            "--profile",
            "pjrt",
            "--prefix-output",
            "--",
            "sh",
            "-c",
            script,
        )
        self.assertCountEqual(result.stdout.splitlines(), [f"[{rank}] id {4 + rank}" for rank in range(4)])
        self.assertIn("[3] oops\n", result.stderr)
        self.assertEqual(self.ok(*FOUR, "--local-rank", "2", "--", "printenv", "TPU_VISIBLE_CHIPS"), "2\n")
        self.assertEqual(self.ok(*FOUR, "--prefix-output", "--", "cat", stdin="once\n"), "[0] once\n")

    def test_the_first_failure_stops_the_rest_even_if_they_ignore_term(self):
        result = self.tputopo(
            *FOUR, "--", "sh", "-c", f"trap '' TERM; {GATHER} [ $TPUTOPO_LOCAL_RANK = 2 ] && exit 5; wait"
        )
        self.assertEqual((result.returncode, self.survivors()), (5, []))
        self.assertIn("local rank 2", result.stderr)

    def test_split_jobs_outlive_a_failure(self):
        script = "[ $TPUTOPO_LOCAL_RANK = 1 ] && exit 3; sleep 0.3; echo done"
        result = self.tputopo("exec", "v4-8", "--profile", "split", "--", "sh", "-c", script)
        self.assertEqual((result.returncode, result.stdout), (3, "done\n" * 3))

    def test_success_leaves_no_orphan_not_even_a_daemon(self):
        daemon = (
            f'{sys.executable} -c \'import os, time; os.setsid(); open(f"d{{os.getpid()}}", "w"); time.sleep(600)\''
        )
        self.ok(
            *FOUR,
            "--",
            "sh",
            "-c",
            f"{GATHER} {daemon} & until [ -e d$! ]; do sleep 0.01; done; echo $! >> $TPUTOPO_LOCAL_RANK.pids",
        )
        self.assertEqual(self.survivors(), [])

    def test_signals_are_forwarded(self):
        launcher = self.start(
            f"trap 'touch usr$TPUTOPO_LOCAL_RANK' USR1; {GATHER} while :; do sleep 0.01; done",
            stderr=subprocess.DEVNULL,
        )
        launcher.send_signal(signal.SIGUSR1)
        wait_until(lambda: len(list(self.dir.glob("usr*"))) == 4)
        launcher.terminate()
        self.assertEqual((launcher.wait(), self.survivors()), (128 + signal.SIGTERM, []))

    def test_killing_the_launcher_kills_the_ranks(self):
        self.start(f"{GATHER} wait").kill()
        wait_until(lambda: not self.survivors())

    def test_a_flood_that_nobody_reads_does_not_block_a_stop(self):
        launcher = self.start(f"{GATHER} cat /dev/zero", "--prefix-output", stdout=subprocess.PIPE)
        os.read(launcher.stdout.fileno(), 1)
        launcher.terminate()
        self.assertEqual((launcher.wait(), self.survivors()), (128 + signal.SIGTERM, []))

    def test_a_closed_pipe_ends_the_job(self):
        launcher = self.start(f"{GATHER} yes", "--prefix-output", stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        launcher.stdout.close()
        self.assertEqual((launcher.wait(), self.survivors()), (128 + signal.SIGPIPE, []))

    def test_refusals_start_nothing(self):
        self.refused(
            "too long for execve",
            "exec",
            "tpu7x-18432",
            "--profile",
            "pjrt",
            "--hosts",
            hosts(2304),
            "--worker",
            "0",
            "--",
            "touch",
            "ran",
        )
        self.assertFalse((self.dir / "ran").exists())
        self.refused("after --", "exec", "v4-8", "true")
        result = self.tputopo(*FOUR, "--", "no-such-program")
        self.assertEqual((result.returncode, result.stderr.count("cannot run")), (127, 1))

    def test_a_shared_mpi_rank_warns(self):
        self.assertIn("inherit one SLURM_PROCID", self.tputopo(*FOUR, "--", "true", env={"SLURM_PROCID": "0"}).stderr)
        self.assertEqual(self.tputopo("exec", "v4-8", "--", "true", env={"SLURM_PROCID": "0"}).stderr, "")


class Stopping(Case):
    # Each rank takes as long to save as the test says, in a child of a wrapper that the signal ends at once.
    SAVES = """(trap 'touch saving$TPUTOPO_LOCAL_RANK; until [ -e go ]; do sleep 0.01; done
        touch saved$TPUTOPO_LOCAL_RANK; exit' TERM
        touch ready$TPUTOPO_LOCAL_RANK; while :; do sleep 0.01; done) 2>/dev/null & wait"""

    def count(self, pattern):
        return len(list(self.dir.glob(pattern)))

    def preempt(self, *options):
        command = [TPUTOPO, "exec", "v4-8", "--profile", "pjrt", *options, "--", "sh", "-c", self.SAVES]
        job = subprocess.Popen(command, cwd=self.dir, env=CLEAN, stderr=subprocess.PIPE, text=True)
        self.addCleanup(job.__exit__, None, None, None)
        self.addCleanup(job.kill)
        wait_until(lambda: self.count("ready*") == 4)
        job.terminate()
        wait_until(lambda: self.count("saving*") == 4)
        return job

    def test_a_checkpoint_outlasts_the_default_grace(self):
        job = self.preempt("--prefix-output")
        self.assertRaises(subprocess.TimeoutExpired, job.wait, 6)
        self.write("go", "")
        self.assertNotIn("KILL", job.communicate()[1])
        self.assertEqual(self.count("saved*"), 4)

    def test_a_second_signal_kills_and_says_so(self):
        job = self.preempt()
        job.terminate()
        self.assertEqual(job.communicate()[1].count("the signal came again"), 4)

    def test_a_grace_that_was_given_kills_and_says_so(self):
        self.assertEqual(self.preempt("--grace", "1").communicate()[1].count("sending KILL"), 4)

    def test_ctrl_c_does_not_wait_for_a_background_job_that_ignores_it(self):
        command = [TPUTOPO, "exec", "v4-8", "--profile", "pjrt", "--", "sh", "-c", f"{GATHER} wait"]
        job = subprocess.Popen(command, cwd=self.dir, env=CLEAN, stderr=subprocess.DEVNULL)
        self.addCleanup(job.kill)
        wait_until(lambda: self.count("*.pids") == 4)
        job.send_signal(signal.SIGINT)
        self.assertEqual(job.wait(30), -signal.SIGINT)


class Places(Case):
    SHOW = ("--", "sh", "-c", "echo ${TPUTOPO_SLICE_ID-} ${TPUTOPO_WORKER-none} ${TPUTOPO_JOB_INDEX-none}")
    TWO_SLICES = ("exec", "v4-16", "--hosts", "a,b,c,d", "--num-slices", "2", "--slice-id", "1", "--worker", "1")

    def test_variables_and_prefixes(self):
        self.assertEqual(self.ok(*self.TWO_SLICES, "--prefix-worker", *self.SHOW), "[s1.w1.0] 1 1 none\n")
        split = ["--profile", "split", "--local-rank", "2"]
        pod = {"TPU_ACCELERATOR_TYPE": "v4-64", "TPU_WORKER_HOSTNAMES": hosts(8), "TPU_WORKER_ID": "5"}
        for job in (["v4-64", "--worker", "5"], ["v4-64", "--worker", "auto"], ["auto"]):
            self.assertEqual(self.ok("exec", *job, *split, "--prefix-worker", *self.SHOW, env=pod), "[w5.2] 0 5 22\n")
        for job in (["v4-64"], ["v4-64", "--worker", "auto"]):
            self.assertEqual(self.ok("exec", *job, *split, *self.SHOW, env={"TPUTOPO_WORKER": "9"}), "0 none none\n")
        self.refused("which worker", "exec", "v4-64", *split, "--prefix-worker", "--", "true")

    def test_a_failure_names_its_worker_and_host(self):
        result = self.tputopo(
            *self.TWO_SLICES, "--profile", "pjrt", "--", "sh", "-c", "exit $((TPUTOPO_LOCAL_RANK == 3))"
        )
        self.assertIn("local rank 3 of worker 1 of slice 1 (d) failed", result.stderr)

    def test_check_reads_both_prefixes(self):
        for slices in ([], ["--num-slices", "2"]):
            job = [
                "exec",
                "v4-16",
                "--hosts",
                hosts(4 if slices else 2),
                *slices,
                "--profile",
                "pjrt",
                "--prefix-worker",
            ]
            logs = [
                self.ok(*job, "--slice-id", s, "--worker", w, "--", "env")
                for s in range(2 if slices else 1)
                for w in range(2)
            ]
            self.assertEqual(self.report("".join(logs), "--together")["verdict"], "consistent")
            self.assertEqual(self.codes("".join(logs[1:]), "--together"), {"missing-process"})


class Edges(Case):
    SPLIT = (TPUTOPO, "exec", "v4-8", "--profile", "split")

    def test_closed_standard_streams(self):
        for closed in ("<&-", ">&-", "2>&-", "<&- >&- 2>&-"):
            for prefix in ([], ["--prefix-output"]):
                job = [
                    *self.SPLIT,
                    *prefix,
                    "--",
                    "sh",
                    "-c",
                    "echo a; echo b >&2; cat; echo $TPU_VISIBLE_CHIPS >> ran",
                ]
                self.succeed("sh", "-c", f'"$@" {closed}', "sh", *job)
                self.assertEqual(sorted((self.dir / "ran").read_text().split()), list("0123"), closed)
                (self.dir / "ran").unlink()

    def test_it_dies_of_ctrl_c(self):
        job = subprocess.Popen([*self.SPLIT, "--", "sh", "-c", "touch started; exec sleep 60"], cwd=self.dir, env=CLEAN)
        wait_until((self.dir / "started").exists)
        job.send_signal(signal.SIGINT)
        self.assertEqual(job.wait(30), -signal.SIGINT)

    def test_a_rank_that_reads_the_terminal_is_reported(self):
        terminal, side = os.openpty()
        self.addCleanup(os.close, terminal)
        self.addCleanup(os.close, side)
        command = ["setsid", "--wait", "--ctty", *self.SPLIT, "--", "sh", "-c", "read answer </dev/tty"]
        result = subprocess.run(command, stdin=side, capture_output=True, text=True, env=CLEAN, timeout=30)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("tried to use the terminal", result.stderr)

    def test_a_progress_bar_is_not_held_back(self):
        bar = r"printf '\r10%%'; until [ -e seen ]; do sleep 0.01; done; printf '\r100%%\r\nend\n'"
        command = [*self.SPLIT, "--local-rank", "1", "--prefix-output", "--", "sh", "-c", bar]
        with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=self.dir, env=CLEAN) as job:
            self.assertEqual(job.stdout.read(8), b"\r[1] 10%")
            self.write("seen", "")
            self.assertEqual(job.stdout.read(), b"\r[1] 100%\r\n[1] end\n")

    def test_two_runs_into_one_folder_do_not_mix(self):
        job = [
            TPUTOPO,
            "env",
            "v4-4096",
            "--profile",
            "pjrt",
            "--host-pattern",
            "h{worker}",
            "--out-dir",
            "out",
            "--set",
        ]
        runs = [
            subprocess.Popen([*job, f"RUN={n}"], cwd=self.dir, env=CLEAN, stderr=subprocess.DEVNULL) for n in range(3)
        ]
        self.assertEqual([one.wait() for one in runs], [0, 0, 0])
        self.assertEqual(len({path.read_text().split("RUN=")[1] for path in (self.dir / "out").iterdir()}), 1)
