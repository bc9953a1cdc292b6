"""Hosts that are folders, for the tests of launch scripts. Stand-ins take the place of ssh, scp and JAX."""

import os
import signal
import subprocess
from pathlib import Path

from support import CLEAN, Case, run, wait_until

# As sshd would, it hands all after the address to a shell in the host's home. 10.N.S.W is worker W of slice S.
SSH = """while [ $# -gt 0 ]; do case $1 in *@10.*) ADDRESS=${1#*@}; shift; break ;; esac; shift; done
[ "$1" != -- ] || shift
mkdir -p "$TRIAL/hosts/$ADDRESS" && cd "$TRIAL/hosts/$ADDRESS" || exit 255
export ADDRESS HOME="$PWD" PYTHONPATH="$TRIAL/site"
[ ! -e "$TRIAL/sshrc" ] || . "$TRIAL/sshrc"
exec bash -c "$*"
"""
SCP = """while [ $# -gt 2 ]; do shift; done
address=${2#*@}
cp "$1" "$TRIAL/hosts/${address%:*}"
"""
STAND_INS = {
    "ssh": SSH,
    "scp": SCP,
    "uname": 'echo "vm-w-${ADDRESS##*.}"',
    # The script's own pauses are short.
    "sleep": '[ "$1" != 30 ] || echo >>"$TRIAL/paused"; exec /bin/sleep 0.05',
}
JAX = """import os, types
def process_index(): return int(os.environ["ADDRESS"].split(".")[-1])
def device_count(): return int(os.environ["DEVICES"])
def local_devices(): return [types.SimpleNamespace(platform=os.environ.get("PLATFORM", "tpu"))]
"""
REMINDER = "until you delete what this made:\n"
SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
# It catches TERM, as JAX does, if it is told to.
ENDLESS = '[ "${1-}" != stubborn ] || trap "" TERM; echo $$ >>"$TRIAL/pids"; while :; do /bin/sleep 0.1; done'


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


class HostsCase(Case):
    def setUp(self):
        super().setUp()
        for name, body in STAND_INS.items():
            self.stand_in(name, body)
        self.write("site/jax.py", JAX)
        self.env = {"TRIAL": str(self.dir), "HOME": str(self.dir), "ZONE": "z", "DEVICES": "8"}
        self.env["PATH"] = f"{self.dir}/bin:{CLEAN['PATH']}"
        self.addCleanup(self.end_jobs)

    def stand_in(self, name, body):
        self.write(f"bin/{name}", f"#!/bin/sh\n{body}\n").chmod(0o755)

    def launch(self, script, status=0, arguments=()):
        result = run("sh", self.write("script", script), *arguments, env=self.env, cwd=self.dir)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def start(self, script, shell="sh"):
        path = self.write("started", script)
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        # A test runner in the background ignores INT, and a shell cannot trap what it finds ignored.
        command = ["env", "--default-signal", shell, path]
        process = subprocess.Popen(
            command, env=CLEAN | self.env, cwd=self.dir, text=True, start_new_session=True, **streams
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def interrupt(self, process, number):
        """Sends a signal as a terminal would, or TERM as `kill` would, and gives the commands that stop the billing."""
        (os.kill if number == signal.SIGTERM else os.killpg)(process.pid, number)
        _, errors = process.communicate(timeout=120)
        self.assertEqual(process.returncode, 128 + number, errors)
        return errors.split(REMINDER)[1]

    def lines(self, name):
        path = self.dir / name
        return path.read_text().splitlines() if path.exists() else []

    def on_hosts(self, name):
        """The text of a file in each home that has it."""
        return [path.read_text() for path in sorted(self.dir.glob(f"hosts/*/{name}"))]

    def await_jobs(self, count):
        wait_until(lambda: len(self.running_jobs()) == count, seconds=240)

    def running_jobs(self):
        return [int(pid) for pid in self.lines("pids") if is_alive(pid)]

    def end_jobs(self):
        for pid in self.running_jobs():
            os.kill(pid, signal.SIGKILL)
