"""The doctor on every host of a job that hangs: who is the odd one out?"""

import json
import os
import re
import signal
import subprocess
import sys
import time

from fake_host import AGENT_PORT
from support import hosts
from test_doctor import DoctorCase, faults, said

COORDINATOR_PORT = 8482
TRAIN = ["python3", "-u", "/app/train.py"]
HOLD = """
import ctypes, os, signal, sys, threading, time
node = open(os.environ["NODE"])
signal.signal(signal.SIGTERM, signal.SIG_IGN)
if "--fork" in sys.argv and os.fork() == 0:
    time.sleep(600)
print(flush=True)
if "--end-main-thread" in sys.argv:
    threading.Thread(target=time.sleep, args=[600]).start()
    ctypes.CDLL(None).pthread_exit(0)
time.sleep(600)
"""


def runs(**process):
    return lambda host: host.start(4711, "python3", *host.nodes.values(), **{"command": TRAIN, "age": 600} | process)


def waits(host):
    host.listen(AGENT_PORT, connected_to=COORDINATOR_PORT)
    host.start(4711, "python3", "socket:[1]", command=TRAIN, age=100)


def coordinates(host):
    host.listen(AGENT_PORT, COORDINATOR_PORT, connected_to=COORDINATOR_PORT)
    host.start(4711, "python3", "socket:[1]", f"socket:[{COORDINATOR_PORT}]", command=TRAIN, age=100)


def idle(host):
    pass


class HungHosts(DoctorCase):
    def snapshots(self, *states):
        name = {2: "v6e-8", 4: "v6e-16"}[len(states)]
        job = {"TPU_ACCELERATOR_TYPE": name, "TPU_WORKER_HOSTNAMES": hosts(len(states))}
        job |= {"TPU_CHIPS_PER_HOST_BOUNDS": "2,2,1"}
        lines = []
        for worker, state in enumerate(states):
            state(host := self.host(name=f"vm-w-{worker}"))
            lines.append(self.line(host, env=job | {"TPU_WORKER_ID": str(worker)}))
        return "".join(lines)

    def named(self, *states):
        findings = self.report(self.snapshots(*states), "--together")["findings"]
        return [
            (found["severity"], found["code"], int(re.match(r"worker (\d)", found["message"])[1]))
            for found in findings
            if found["severity"] != "note"
        ]

    def test_hosts_that_run_one_job_are_healthy(self):
        self.assertEqual(self.named(runs(), runs(age=640), runs(age=400), runs()), [])
        self.assertEqual(self.named(coordinates, waits, waits, waits), [])

    def test_the_odd_one_out_at_each_position(self):
        for odd, expected in [
            (idle, ("error", "idle-host")),
            (runs(state="T"), ("error", "worker-failed")),
            (runs(state="Z"), ("error", "chip-busy")),
            (runs(age=86400), ("error", "chip-busy")),
            (runs(age=900, command=["python3", "-m", "ipykernel"]), ("error", "chip-busy")),
            (runs(command=["python3", "head.py"]), ("warning", "chip-busy")),
            (runs(environment={"TPU_WORKER_HOSTNAMES": "a,b,c,d"}), ("error", "workers-disagree")),
        ]:
            for position in range(4):
                states = [runs(environment={"TPU_WORKER_HOSTNAMES": hosts(4)})] * 4
                states[position] = odd
                self.assertEqual(self.named(*states), [(*expected, position)])

    def test_a_job_that_waits_in_initialize(self):
        self.assertEqual(self.named(coordinates, waits, idle, waits), [("error", "idle-host", 2)])
        self.assertEqual(self.named(coordinates, runs(age=86400), waits, waits), [("error", "chip-busy", 1)])
        self.assertEqual(self.named(coordinates, idle), [("error", "idle-host", 1)])
        (host := self.host()).listen(AGENT_PORT, COORDINATOR_PORT)
        host.start(4711, "python3", f"socket:[{COORDINATOR_PORT}]")
        self.assertEqual(faults(self.doctor(host, host.slice)), set())

    def test_what_earlier_jobs_left_is_no_job_that_a_free_host_should_join(self):
        held = [("error", "chip-busy", worker) for worker in range(3)]
        scripts = [runs(command=["python3", f"{age}.py"], age=age) for age in (90000, 40000, 300)]
        self.assertEqual(self.named(*scripts, idle), held)
        self.assertEqual(self.named(*[runs(state="T", age=90000)] * 3, idle), held)
        self.assertEqual(self.named(*[runs(age=7200)] * 3, waits), held)

    def test_of_two_hosts_the_busy_one_may_have_what_a_job_left(self):
        self.assertEqual(self.named(runs(), idle), [("warning", "idle-host", 1)])
        self.assertEqual(self.named(runs(), runs(age=86400)), [("error", "chip-busy", 1)])

    def test_a_host_whose_processes_are_out_of_sight_is_only_doubted(self):
        def hidden(host):
            host.link("proc/self/ns/pid", "pid:[4026532999]")

        self.assertEqual(self.named(runs(), hidden, runs(), runs()), [("warning", "idle-host", 1)])

    def test_the_last_answer_of_a_host_counts(self):
        before, after = self.snapshots(runs(), idle, runs(), runs()), self.snapshots(*[runs()] * 4)
        self.assertEqual(faults(self.report(before + after, "--together")), set())
        self.ok("check", "--together", "--strict", self.write("1.jsonl", before), self.write("2.jsonl", after))

    def test_the_number_of_slices(self):
        report = self.report(self.snapshots(idle, idle), "--together", "--num-slices", "2")
        self.assertIn("MEGASCALE_NUM_SLICES is not set on 2 of 2 hosts", said(report, "multislice"))
        self.assertEqual(faults(self.report(self.snapshots(idle, idle), "--together", "--num-slices", "1")), set())


class RealProcesses(DoctorCase):
    def hold(self, host, *command, **variables):
        host.use_real("proc")
        environment = {"NODE": str(host.root / "dev/vfio/0"), "PYTHONPATH": str(self.dir), **variables}
        process = subprocess.Popen(
            [sys.executable, *command, "--token=secret", "secret"],
            env=environment,
            cwd=self.dir,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self.addCleanup(process.communicate)
        self.addCleanup(subprocess.run, ["sh", "-c", f"kill -9 -{process.pid} 2>&-"], check=False)
        process.stdout.readline()
        return process

    def holder(self, host):
        report = self.doctor(host, host.slice)
        self.assertNotIn("secret", json.dumps(report) + self.tputopo("doctor", "--root", host.root).stdout)
        return report, report["host"]["chips"][0]["functions"][0]["holders"][0]

    def test_each_is_known_by_its_script_and_never_by_an_argument(self):
        self.write("secret/train.py", HOLD)
        self.write("serve.py", HOLD)
        for command, script in [
            (["secret/train.py"], "train.py"),
            (["-u", "-X", "secret", "-W", "ignore", "secret/train.py"], "train.py"),
            (["-um", "serve"], "serve"),
            (["-uc", HOLD + "# secret"], None),
        ]:
            process = self.hold(host := self.host(), *command, HF_TOKEN="secret", TPU_WORKER_ID="0")
            report, holder = self.holder(host)
            self.assertEqual((holder["pid"], holder["script"], holder["parent"]), (process.pid, script, os.getpid()))
            self.assertIn(holder["age_seconds"], range(600))
            self.assertEqual(report["host"]["job_variables"], {"TPU_WORKER_ID": "0"})

    def test_a_stopped_one_among_four_and_one_that_runs_something_else(self):
        lines = []
        for worker, script in enumerate(["train.py", "train.py", "old.py", "train.py"]):
            process = self.hold(host := self.host(name="unused"), self.write(script, HOLD))
            if worker == 1:
                process.send_signal(signal.SIGSTOP)
                os.waitpid(process.pid, os.WUNTRACED)
            job = {"TPU_ACCELERATOR_TYPE": "v6e-16", "TPU_WORKER_HOSTNAMES": hosts(4), "TPU_WORKER_ID": str(worker)}
            lines.append(self.line(host, env=job))
        report = self.report("".join(lines), "--together")
        self.assertRegex(said(report, "worker-failed"), r"^worker 1 .* is stopped.*kill -CONT")
        self.assertRegex(said(report, "chip-busy"), r"^worker 2 .*old\.py.*other hosts has run train\.py")

    def test_the_advice_frees_the_chip_of_a_job_that_catches_term_and_has_forked(self):
        self.hold(host := self.host(), self.write("train.py", HOLD), "--fork")
        (found,) = [one for one in self.holder(host)[0]["findings"] if one["code"] == "chip-busy"]
        subprocess.run(["sh", "-c", re.search("`(.*)`", found["fix"])[1]], check=True)
        self.eventually(lambda: said(json.loads(self.line(host, host.slice)), "chip-busy") == "")

    def test_a_process_whose_main_thread_has_ended(self):
        process = self.hold(host := self.host(), self.write("train.py", HOLD), "--end-main-thread")
        self.eventually(lambda: "defunct" in said(json.loads(self.line(host, host.slice)), "chip-busy"))
        self.assertEqual(self.holder(host)[1]["pid"], process.pid)

    def eventually(self, holds):
        deadline = time.monotonic() + 60
        while not holds():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)


class Leftovers(DoctorCase):
    def test_exec_says_when_it_ends_what_a_job_left(self):
        for command, says in [("sleep 600 &", True), ("setsid sleep 600 &", True), ("true", False)]:
            result = self.tputopo("exec", "v6e-4", "--no-metadata", "--prefix-output", "--", "sh", "-c", command)
            self.assertEqual((result.returncode, "left a process running" in result.stderr), (0, says), result.stderr)
