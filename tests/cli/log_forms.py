"""What the workers of a job printed, in each form in which people have it."""

import csv
import io
import json
from datetime import UTC, datetime
from typing import NamedTuple


class Line(NamedTuple):
    time: float
    worker: int
    text: str


class Ending(NamedTuple):
    time: float
    worker: int
    status: int


def stamp(line):
    return datetime.fromtimestamp(line.time, UTC).strftime("%Y-%m-%dT%H:%M:%S.%f000Z")


def pod(line):
    return f"train-slice-0-{line.worker}-x7k{'bcdfghjklm'[line.worker % 10]}p"


def lws_pod(line):
    return "llama-3-0" + (f"-{line.worker}" if line.worker else "")


def entry(line):
    """As `gcloud logging read` gives it."""
    labels = {"container_name": "main", "namespace_name": "default", "pod_name": pod(line)}
    resource = {"labels": labels, "type": "k8s_container"}
    return {"insertId": "a1", "resource": resource, "textPayload": line.text, "timestamp": stamp(line)}


def as_yaml(lines):
    def mapping(value, indent):
        return "".join(
            f"{indent}{key}:\n{mapping(inner, indent + '  ')}"
            if isinstance(inner, dict)
            else f"{indent}{key}: {json.dumps(inner)}\n"
            for key, inner in value.items()
        )

    return "".join("---\n" + mapping(entry(line), "") for line in lines)


def as_csv(lines, delimiter=","):
    text = io.StringIO()
    rows = [["timestamp", "pod_name", "text_payload"], *([stamp(line), pod(line), line.text] for line in lines)]
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


EXPORTS = {
    "logs.json": lambda lines: json.dumps([entry(line) for line in lines], indent=2),
    "logs.jsonl": lambda lines: "".join(json.dumps(entry(line)) + "\n" for line in lines),
    "logs.yaml": as_yaml,
    "logs.csv": as_csv,
    "semicolons.csv": lambda lines: as_csv(lines, ";"),
    "values.txt": lambda lines: "".join(f"{stamp(line)}\t{pod(line)}\t{line.text}\n" for line in lines),
}
PREFIXES = {
    "exec": lambda line: f"[w{line.worker}.0] ",
    "srun": lambda line: f"{line.worker}: ",
    "kubectl": lambda line: f"[pod/{pod(line)}/main] {stamp(line)} ",
    "lws": lambda line: f"[pod/{lws_pod(line)}/main] ",
    "stern": lambda line: f"{pod(line)} main ",
    "stern-colours": lambda line: f"\x1b[96m{pod(line)}\x1b[0m \x1b[36mmain\x1b[0m ",
    "stern-lws": lambda line: f"{lws_pod(line)} main ",
    "colours": lambda line: f"\x1b[3{line.worker % 8}m[worker {line.worker}]\x1b[0m ",
    "time-first": lambda line: f"{stamp(line)} [host {line.worker}] ",
}
FILE_NAMES = {
    "folders": lambda line: f"worker-{line.worker}/train.log",
    "hosts": lambda line: f"host{line.worker}.log",
    "ranks": lambda line: f"rank_{line.worker}.log",
    "dated": lambda line: f"w{line.worker}-2026-12-31-train.log",
    "pods": lambda line: f"{pod(line)}.txt",
}


def files_of(lines, name_of, text_of):
    files = {}
    for line in lines:
        files.setdefault(name_of(line), []).append(text_of(line) + "\n")
    return {name: "".join(texts) for name, texts in files.items()}


def interleaved(events, generator):
    """Each worker's keep their order."""
    queues = {}
    for event in reversed(events):
        queues.setdefault(event.worker, []).append(event)
    return [queues[event.worker].pop() for event in generator.sample(events, len(events))]


def gcloud_ssh(events):
    """It gives the lines no prefix, and tells the statuses."""
    workers = sorted({event.worker for event in events})
    text = "".join(f"SSH: Attempting to connect to worker {worker}...\n" for worker in workers)
    for event in events:
        if isinstance(event, Line):
            text += event.text + "\n"
        elif event.status != 0:
            text += f"##### Command execution on worker {event.worker} failed with exit status {event.status}."
            text += " Continuing.\n"
    return text


def launch_script(events):
    """The script of `config gce` labels each line, and tells the statuses."""
    text = ""
    for event in events:
        label = f"[tpu-job-x7k{'bcdf'[event.worker % 4]} w{event.worker}]"
        if isinstance(event, Line):
            text += f"{label} {event.text}\n"
        elif event.status != 0:
            text += f"{label} tputopo: job failed with status {event.status}\n"
    return text


def every_form(events, generator):
    """The name and the files of each. The workers' clocks are up to 2 seconds apart."""
    skews = {event.worker: generator.uniform(-1, 1) for event in events}
    lines = [line._replace(time=line.time + skews[line.worker]) for line in events if isinstance(line, Line)]
    lines.sort(key=lambda line: line.time)
    for name, write in EXPORTS.items():
        yield name, {name: write(lines)}
        yield f"{name}, newest first", {name: write(lines[::-1])}
        yield f"{name}, shuffled", {name: write(interleaved(lines, generator))}
    for name, prefix in PREFIXES.items():
        yield name, {"all.log": "".join(f"{prefix(line)}{line.text}\n" for line in interleaved(lines, generator))}
    for name, name_of in FILE_NAMES.items():
        yield name, files_of(lines, name_of, lambda line: line.text)
    yield "newest first", files_of(lines[::-1], FILE_NAMES["hosts"], lambda line: f"{stamp(line)}\t{line.text}")
    yield (
        "kubelet",
        files_of(
            lines,
            lambda line: f"default_{pod(line)}_5f0c0e1a/main/0.log",
            lambda line: f"{stamp(line)} stderr F {line.text}",
        ),
    )
    yield "gcloud", {"all.log": gcloud_ssh(events)}
    yield "launch script", {"all.log": launch_script(events)}
