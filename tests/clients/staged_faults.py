"""Runs faulty_worker.py as a job, and records what each worker prints and how it ends."""

import subprocess
import threading
import time
from pathlib import Path

from fence import NEWEST
from log_forms import Ending, Line
from support import CLEAN

FAULTS = [
    "raises",
    "leaves early",
    "is killed",
    "is frozen",
    "never starts",
    "raises before initialize",
    "sleeps before a collective",
    "sleeps before a barrier",
    "is started again",
    "gets TERM",
]
ENVIRONMENT = CLEAN | {"JAX_PLATFORMS": "cpu"}


def stage(port, workers, fault, culprit):
    """The lines and endings of all workers. A job that hangs is watched for a while, and leaves no endings."""
    events, processes, is_over = [], [], threading.Event()

    def run(worker):
        script = Path(__file__).with_name("faulty_worker.py")
        command = [NEWEST, script, *map(str, [port, workers, worker, fault, culprit])]
        for _ in range(2 if (worker, fault) == (culprit, "is started again") else 1):
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            with subprocess.Popen(command, env=ENVIRONMENT, text=True, **pipes) as process:
                processes.append(process)
                for text in process.stdout:
                    if not is_over.is_set():
                        events.append(Line(time.time(), worker, text.rstrip("\n")))
            if is_over.is_set():
                return
        events.append(
            Ending(time.time(), worker, 128 - process.returncode if process.returncode < 0 else process.returncode)
        )

    started = [worker for worker in range(workers) if (worker, fault) != (culprit, "never starts")]
    threads = [threading.Thread(target=run, args=[worker]) for worker in started]
    for thread in threads:
        thread.start()
    longest_silence = 6 if fault == "sleeps before a collective" else 25
    begin = time.time()
    while time.time() < begin + 180:
        running = {worker for worker, thread in zip(started, threads, strict=True) if thread.is_alive()}
        has_stepped = any(isinstance(event, Line) and "step 2" in event.text for event in events)
        if running <= ({culprit} if fault == "is frozen" else set()):
            break
        if has_stepped and time.time() > events[-1].time + longest_silence:
            break
        time.sleep(0.2)
    is_over.set()
    for process in processes:
        process.kill()
    for thread in threads:
        thread.join()
    return events
