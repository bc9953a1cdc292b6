"""What a launch script does on its hosts. tests/clients runs the scripts under the real gcloud."""

import json
import signal
import sys

from folder_hosts import ENDLESS, JAX, REMINDER, SIGNALS, HostsCase
from support import AWKWARD_VALUES, run

# One TPU VM of two hosts.
GCLOUD = """for last; do :; done
case "$1 ${4-}" in
  config*) echo me ;;
  *describe) case $last in *labels*) cat "$TRIAL/mark" ;; *) echo READY ;; esac ;;
  *create) echo "${last##*=}" >"$TRIAL/mark" ;;
  *delete) rm "$TRIAL/mark" ;;
  *scp) scp "$5" me@10.0.0.0: && scp "$5" me@10.0.0.1: ;;
  *ssh)
    ssh me@10.0.0.0 "${last#--command=}" &
    ssh me@10.0.0.1 "${last#--command=}"
    second=$?
    wait $! && exit $second ;;
esac"""
RECORD = "import json, os, sys; open('record', 'w').write(json.dumps([sys.argv[1:], os.environ['A']]))"


class Launch(HostsCase):
    def setUp(self):
        super().setUp()
        self.stand_in("gcloud", GCLOUD)

    def script(self, *arguments):
        return self.ok("config", "gcloud", "v4-16", *arguments)

    def copied(self):
        home = self.dir / "hosts/10.0.0.1/tpu-job"
        return sorted(str(path.relative_to(home)) for path in home.rglob("*") if not path.is_dir())

    def test_text_stays_text(self):
        folder, text = '-it\'s "a" $HOME `b`\nc\n', 'it\'s "$B"\n\n'
        self.write(f"{folder}/a 'b'\n$c", "")
        setup = "printf %s \"$A\" >'set up'\n  echo '$HOME' \"it's\" >>'set up' # a comment"
        job = ["--set", f"A={text}", "--", sys.executable, "-c", RECORD, *AWKWARD_VALUES]
        result = self.launch(self.script(f"--workdir={folder}", "--setup", setup, "--zone", "z $x", *job))
        self.assertEqual(self.copied(), ["a 'b'\n$c", "record", "set up"])
        self.assertEqual(self.on_hosts("tpu-job/set up"), [f"{text}$HOME it's\n"] * 2)
        self.assertEqual(list(map(json.loads, self.on_hosts("tpu-job/record"))), [[AWKWARD_VALUES, text]] * 2)
        self.assertIn("delete tpu-job '--zone=z $x'\n", result.stderr)

    def test_what_git_ignores_stays_behind(self):
        for name in ["train.py", "gone.py", ".env", "data/big", "lib/kept.py", "lib/secret"]:
            self.write(f"code/{name}", "")
        self.write("code/.gitignore", ".env\ndata/\n")
        self.write("code/lib/.gitignore", "secret\n")
        kept = [".gitignore", "lib/.gitignore", "lib/kept.py", "train.py"]
        script = self.script("--workdir", "code")
        self.launch(script)
        self.assertEqual(self.copied(), sorted([*kept, "gone.py"]))
        self.succeed("sh", "-ec", "rm -r hosts; cd code; git init -q lib; git init -q; git add *.py; rm gone.py")
        self.launch(script)
        self.assertEqual(self.copied(), kept)
        self.assertEqual(list(self.dir.glob("hosts/*/*.tar.gz")), [])

    def test_a_wrong_folder_costs_nothing(self):
        self.write("ignored/.gitignore", "*\n")
        for folder, words in [("missing", "is no folder"), ("ignored", "git ignores all of it")]:
            errors = self.launch(self.script("--workdir", folder), status=1).stderr
            self.assertIn(words, errors)
            self.assertNotIn(REMINDER, errors)
            self.assertFalse((self.dir / "mark").exists())

    def test_the_smoke_test_can_fail(self):
        for found, words in [({"DEVICES": "4"}, "4 tpu devices, and not 8"), ({"PLATFORM": "cpu"}, "8 cpu devices")]:
            self.env |= {"DEVICES": "8"} | found
            self.assertIn(words, self.launch(self.script("--", "touch", "ran"), status=1).stderr)
        self.assertEqual(self.on_hosts("ran"), [])

    def test_the_smoke_test_installs_over_nothing(self):
        # Like a system's, this pip installs only into a folder that it is given.
        pip = f"""import os, pathlib, sys
open(os.environ["HOME"] + "/installs", "a").write(" ".join(sys.argv[3:-1]).replace(os.environ["HOME"], "~") + ";")
folder = pathlib.Path(sys.argv[sys.argv.index("--target") + 1])
folder.mkdir(parents=True)
(folder / "jax.py").write_text({JAX!r})"""
        self.write("site/pip.py", pip)
        self.stand_in("python3", 'exec /usr/bin/python3 -B "$@"')
        job = self.script("--", "python3", "-c", "import jax")
        self.launch(job)
        self.assertEqual(self.on_hosts("installs"), [])
        (self.dir / "site/jax.py").rename(self.dir / "site/libtpu.py")
        self.assertIn("No module named 'jax'", self.launch(job, status=1).stderr)
        self.assertEqual(self.on_hosts("installs"), ["--target ~/.cache/jax-smoke-test;"] * 2)
        (self.dir / "site/libtpu.py").unlink()
        self.launch(job)
        self.assertRegex(self.on_hosts("installs")[0], r";;--target ~/.local/lib/python[\d.]+/site-packages;$")

    def test_each_line_tells_its_host(self):
        self.write("sshrc", "export TPU_WORKER_ID=${ADDRESS##*.}")
        say = 'printf "one\\nlast"; [ "$ADDRESS" = 10.0.0.0 ] || { echo "$0" >&2; exit 7; }'
        fault = "RuntimeError: Unable to initialize backend 'tpu': ABORTED: The TPU is already in use by process 4."
        result = self.launch(self.script("--", "sh", "-c", say, fault), status=7)
        self.assertCountEqual(
            result.stdout.splitlines()[2:], [f"[vm-w-{n} w{n}] {word}" for n in "01" for word in ("one", "last")]
        )
        self.assertIn("[vm-w-1 w1] tputopo: job failed with status 7\n", result.stderr)
        self.assertIn("worker 1", self.tputopo("check", "--together", "-", stdin=result.stdout + result.stderr).stdout)
        self.ok("env", "v4-16", "--hosts", "a,b", "--worker", "0", "--worker-map", "-", stdin=result.stdout)

    def test_a_failure_ends_the_hosts_that_wait(self):
        self.stand_in("timeout", 'shift; exec /usr/bin/timeout 1 "$@"')
        job = f'[ "$ADDRESS" = 10.0.0.0 ] || {{ until [ -e "$TRIAL/pids" ]; do :; done; exit 3; }}; {ENDLESS}'
        errors = self.launch(self.script("--", "sh", "-c", job, "job", "stubborn"), status=3).stderr
        self.assertIn("[vm-w-0 w0] tputopo: job was stopped", errors)
        self.assertEqual(self.running_jobs(), [])

    def test_a_lost_connection_starts_no_second_copy(self):
        # The first connection of the job is cut, with all that belongs to it, and the job prints meanwhile.
        self.write(
            "sshrc",
            """case $* in *.job\\ *) if mkdir cut 2>/dev/null; then
                 setsid bash -c "$*" & until [ -e runs ]; do :; done; kill -KILL -$!; touch go; exit 255
               fi ;; esac""",
        )
        job = "echo ran >>runs; until [ -e go ]; do :; done; echo more; exit 9"
        result = self.launch(self.script("--", "sh", "-c", job), status=9)
        self.assertEqual(self.on_hosts("runs"), ["ran\n"] * 2)
        self.assertIn("[vm-w-1 w1] more\n", result.stdout)

    def test_a_second_run_leaves_the_first_alone_unless_it_replaces_it(self):
        self.stand_in("flock", '[ "$1 $2" != "-w 5" ] || set -- -n "$3"; exec /usr/bin/flock "$@"')
        first = self.start(self.script("--delete-after", "--setup", ENDLESS))
        self.await_jobs(2)
        self.write("code/new.py", "")
        errors = self.launch(self.script("--delete-after", "--workdir", "code", "--", "true"), status=75).stderr
        self.assertIn("an earlier run is still at work", errors)
        self.assertEqual((len(self.running_jobs()), self.copied()), (2, []))
        self.launch(self.script("--workdir", "code", "--", "true"), arguments=["--replace"])
        self.assertIn("setup was stopped by a later run", first.communicate()[1])
        self.assertEqual((self.running_jobs(), self.copied(), (self.dir / "mark").exists()), ([], ["new.py"], True))

    def test_a_signal_stops_the_job_and_says_how_to_stop_the_billing(self):
        script = self.script("--", "sh", "-c", ENDLESS)
        for shell in ("dash", "bash"):
            for number in SIGNALS:
                with self.subTest(shell=shell, signal=number):
                    process = self.start(script, shell)
                    self.await_jobs(2)
                    deletion = self.interrupt(process, number)
                    self.assertEqual(deletion, "  gcloud compute tpus tpu-vm delete tpu-job --zone=z\n")
                    self.assertEqual(self.running_jobs(), [])

    def test_delete_after(self):
        for arguments, status in [(["--", "true"], 0), (["--", "exit", "255"], 254), (["--setup", "exit 75"], 75)]:
            errors = self.launch(self.script("--delete-after", *arguments), status).stderr
            self.assertNotIn(REMINDER, errors)
            self.assertFalse((self.dir / "mark").exists())
        process = self.start(self.script("--delete-after", "--", "sh", "-c", ENDLESS))
        self.await_jobs(2)
        process.stderr.close()  # As Ctrl-C ends a `tee`.
        process.send_signal(signal.SIGINT)
        self.assertEqual((process.wait(timeout=60), self.running_jobs()), (130, []))
        self.assertFalse((self.dir / "mark").exists())

    def test_delete_after_keeps_a_job_that_cannot_be_reached(self):
        self.write("sshrc", "case $* in *.job\\ *) exit 255 ;; esac")
        errors = self.launch(self.script("--delete-after", "--", "true"), status=255).stderr
        self.assertIn(REMINDER, errors)
        self.assertTrue((self.dir / "mark").exists())

    def test_a_fault_of_the_network_loses_nothing(self):
        def failing(pattern):
            fault = f'case "$*" in {pattern}) mkdir "$TRIAL/once" 2>/dev/null && exit 1 ;; esac\n'
            self.succeed("rm", "-rf", "once")
            self.stand_in("gcloud", fault + GCLOUD)

        for pattern in ["*'value(state)'", "*.job\\ *"]:
            failing(pattern)
            self.launch(self.script("--", "true"))
            self.assertTrue((self.dir / "once").exists())
        # The slice of an earlier run seems absent, until the service refuses to create it again.
        fault = 'case $4 in create) touch "$TRIAL/up"; exit 1 ;; describe) [ -e "$TRIAL/up" ] || exit 1 ;; esac\n'
        self.stand_in("gcloud", fault + GCLOUD)
        self.assertIn(REMINDER, self.launch(self.script("--delete-after"), status=1).stderr)
        self.assertTrue((self.dir / "mark").exists())

    def test_a_name_that_is_taken_meanwhile_is_not_ours_to_delete(self):
        self.stand_in("gcloud", GCLOUD.replace('echo "${last##*=}" >"$TRIAL/mark"', 'echo >"$TRIAL/mark"; exit 1'))
        errors = self.launch(self.script("--delete-after"), status=1).stderr
        self.assertIn("another --name", errors)
        self.assertNotIn("delete", errors)
        self.assertTrue((self.dir / "mark").exists())

    def test_the_mark_follows_the_order_and_not_the_command(self):
        def mark(script):
            return run("sh", "-c", script.split("\n# Each resource")[0] + "echo $mark", env=self.env).stdout

        base = mark(self.script())
        self.assertEqual(mark(self.script("--setup", "a", "--delete-after", "--", "b")), base)
        orders = ["", "--spot", "--reserved", "--queued", "--num-slices 2", "--runtime-version r"]
        marks = [mark(self.script(*order.split())) for order in orders]
        self.write("moved.sh", self.script())
        self.ok("retarget", "--from", "v4-16", "--to", "v4-32", "--write", "moved.sh")
        self.assertEqual((self.dir / "moved.sh").read_text(), self.ok("config", "gcloud", "v4-32"))
        marks.append(mark(self.ok("config", "gcloud", "v4-32")))
        self.stand_in("gcloud", "echo you")
        marks.append(mark(self.script()))
        self.assertEqual(len(set(marks)), len(marks))

    def test_a_command_needs_its_code(self):
        for target, option in [
            ("gcloud", "--workdir"),
            ("gce", "--workdir"),
            ("jobset", "--image"),
            ("lws", "--image"),
        ]:
            words = ["config", target, "v6e-16"]
            self.assertRegex(self.tputopo(*words, "--", "train").stderr, f"warning: .*{option}")
            self.assertNotIn("warning", self.tputopo(*words, option, "given", "--", "train").stderr)
            self.assertNotIn("warning", self.tputopo(*words).stderr)
