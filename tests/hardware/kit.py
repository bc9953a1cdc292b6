"""Runs JAX under each profile and part that this host allows, and writes what it saw beside what we predict."""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

PROBE = """import jax, json, os
devices = [dict(id=d.id, process_index=d.process_index, coords=list(d.coords), core_on_chip=d.core_on_chip)
           for d in jax.devices("tpu")]
total = float(jax.pmap(lambda x: jax.lax.psum(x, "i"), "i")(jax.numpy.ones(jax.local_device_count()))[0])
seen = dict(jax=jax.__version__, devices=devices, local=jax.local_device_count(), total=total)
print("SEEN", json.dumps(seen), flush=True)"""
SECONDS = 300


def tputopo(*arguments):
    """Its lines of JSON."""
    result = subprocess.run(["tputopo", *arguments, "--format", "json"], capture_output=True, text=True, check=False)
    if not result.stdout:
        sys.exit(result.stderr.strip())
    return [json.loads(line) for line in result.stdout.splitlines()]


def trial_of(jobs, processes, devices, local):
    """The options of the jobs that run side by side, their processes on this host, and the devices of each."""
    return {"jobs": jobs, "processes": processes, "devices": devices, "local": local}


def trials_of(facts):
    chips, per_chip = facts["chips_per_host"], facts["devices_per_chip"]
    counts = [count for count in (1, 2, 4, 8) if count <= chips]
    by_device = [chips * per_chip] * facts["generation"].startswith("tpu7")
    for profile in ("host", "pjrt"):
        for count in counts + by_device * (profile == "pjrt"):
            options = f"--profile {profile} --processes-per-host {count}"
            yield trial_of([options], count, facts["devices"], facts["devices_per_host"] // count)
    for size in counts:
        yield trial_of([f"--profile split --chips-per-job {size}"], chips // size, size * per_chip, size * per_chip)


def trials_of_halves(facts, order):
    half = len(order) // 2
    for profile in ("host", "pjrt") if half > 1 else ():
        lists = [",".join(map(str, part)) for part in (order[:half], order[half:])]
        jobs = [f"--profile {profile} --chips {listed} --processes-per-host {half}" for listed in lists]
        per_chip = facts["devices_per_chip"]
        yield trial_of(jobs, 2 * half, half * per_chip, per_chip)


def problems_of(trial, predicted):
    """How what a trial has `seen` differs from what it should. `predicted` are the devices of the whole slice."""
    problems = []
    if len(trial["seen"]) != trial["processes"]:
        problems.append(f"{len(trial['seen'])} of {trial['processes']} processes reported")
    # Only a job of one process to a host has the numbers that we predict. Any other has the same places.
    keys = ["coords", "core_on_chip"] + ["id", "process_index"] * (trial["processes"] == 1)

    def places(devices):
        return sorted([device[key] for key in keys] for device in devices)

    for seen in trial["seen"]:
        found = (len(seen["devices"]), seen["local"], seen["total"])
        if found != (trial["devices"], trial["local"], trial["devices"]):
            problems.append("a process has {} devices, {} of them its own, and a sum over them gave {}".format(*found))
        elif trial["devices"] == len(predicted) and places(seen["devices"]) != places(predicted):
            problems.append("the devices are not where `tputopo devices` puts them")
    return sorted(set(problems))


def run_trial(trial, more):
    jobs = [
        subprocess.Popen(
            ["timeout", str(SECONDS), "tputopo", "exec", "auto", *options.split(), *more(options)]
            + ["--grace", "10", "--prefix-output", "--", sys.executable, "-c", PROBE],
            stdout=subprocess.PIPE,
            text=True,
        )
        for options in trial["jobs"]
    ]
    output = "".join(job.communicate()[0] for job in jobs)
    seen = [json.loads(line) for line in re.findall(r"^\[\d+\] SEEN (.*)", output, re.MULTILINE)]
    return trial | {"statuses": [job.returncode for job in jobs], "seen": seen}


def scrubbed(snapshot):
    """With a made-up name for each host, and nothing of the programs that hold a chip or a port."""
    names = {}

    def alias(host):
        return host if host in ("", "localhost") else names.setdefault(host, f"host-{len(names)}")

    def without_holders(value):
        if isinstance(value, list):
            return [without_holders(item) for item in value]
        if not isinstance(value, dict):
            return value
        return {"pid": 0, "program": None} if "pid" in value else {k: without_holders(v) for k, v in value.items()}

    clean = without_holders(snapshot)
    clean |= {"hosts": clean["hosts"] and [alias(host) for host in clean["hosts"]], "detection_error": None}
    for name, value in clean["variables"].items():
        if re.search("ADDRESS|HOSTNAMES|PATH", name):
            entries = (re.fullmatch(r"(.*?)(:\d+)?", entry, re.DOTALL) for entry in value.split(","))
            clean["variables"][name] = ",".join(alias(entry[1]) + (entry[2] or "") for entry in entries)
    return clean | {"name": alias(clean["name"])}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, help="the file to write; by default SLICE.wWORKER.kit.json")
    parser.add_argument("--root", default="/", help="as for `tputopo doctor`")
    options = parser.parse_args()
    snapshot = tputopo("doctor", "--root", options.root)[0]["host"]
    if not snapshot["chips"]:
        sys.exit("This host has no TPU, so nothing was tested. Start this on every host of a slice.")
    (facts,) = tputopo("describe", "auto")
    predicted = tputopo("devices", "auto")
    order = list(range(facts["chips_per_host"]))
    if len(order) > 2:
        halves = tputopo("env", "auto", "--profile", "split", "--chips-per-job", str(len(order) // 2), "--all")[:2]
        order = [int(chip) for block in halves for chip in block["env"]["TPU_VISIBLE_CHIPS"].split(",")]

    def alone(job):
        is_whole = "--chips" not in job
        return ["--num-slices", "1"] if is_whole and (snapshot["num_slices"] or 1) > 1 else []

    trials = []
    for trial in [*trials_of(facts), *trials_of_halves(facts, order)]:
        trials.append(run_trial(trial, alone))
        trials[-1]["problems"] = problems_of(trials[-1], predicted)
        print(" beside ".join(trial["jobs"]) + ":", "; ".join(trials[-1]["problems"]) or "as predicted", flush=True)
    out = options.out or Path(f"{facts['name']}.w{snapshot['worker'] or 0}.kit.json")
    version = subprocess.run(["tputopo", "--version"], capture_output=True, text=True, check=True).stdout.split()[1]
    capture = {"tputopo": version, "slice": facts["spelling"], "trials": trials, "host": scrubbed(snapshot)}
    out.write_text(json.dumps(capture) + "\n")
    print(f"Wrote {out}")
    return int(any(trial["problems"] for trial in trials))


if __name__ == "__main__":
    sys.exit(main())
