"""Random requests that vary every setting, through the command, Python, C and the Slurm script. Refusals count too."""

import ctypes
import json
import os
import random
import re
from pathlib import Path
from unittest import mock

import tputopo
from support import CLEAN, DATA, TPUTOPO, Case, hosts

PORTS = ("base", "mesh-service", "service", "master", "megascale", "metrics", "jax-coordinator")
SLICES = [
    ("v4-8", {}),
    ("v4-16", {}),
    ("v3-32", {}),
    ("v5p-32", {}),
    ("v6e-8", {}),
    ("v6e-8", {"chips_per_host": 4}),
    ("v6e-16", {}),
    ("v5p-8", {"dialect": "gcluster"}),
    ("tpu7x-16", {}),
    ("v4-512", {}),
    ("v4-512", {"topology": "4x4x16"}),
    ("v4-256", {"twisted": True}),
]
NOT_OF_A_JOB = {"all", "out_dir", "format", "help"}


def random_request(rng):
    """Settings under Python's names, and the variables of the machine. Most are right for their profile."""
    name, shape = rng.choice(SLICES)
    pod = tputopo.parse(name, **shape)
    profile = rng.choice(tputopo.profiles + ("host", "host", "pjrt", "split"))

    def often(*profiles):
        return rng.random() < (0.3 if profile in profiles else 0.01)

    joins = ("host", "pjrt", "torch-tpu")
    given, machine = {"profile": profile}, {}
    slices = 1
    if often(*joins):
        slices = given["num_slices"] = rng.choice([1, 2, 2, 3])
    if slices > 1 and often(*joins):
        given["coordinator"], slices = "10.9.9.9", 1
    if rng.random() < 0.3:
        machine = {"TPU_ACCELERATOR_TYPE": pod.name, "TPU_HOST_BOUNDS": ",".join(map(str, pod.host_bounds))}
        machine |= {
            "TPU_WORKER_HOSTNAMES": hosts(pod.hosts),
            "TPU_WORKER_ID": rng.choice([str(pod.hosts - 1)] * 5 + [""]),
        }
        if rng.random() < 0.4:
            machine |= {"MEGASCALE_NUM_SLICES": "2", "MEGASCALE_SLICE_ID": "1", "MEGASCALE_COORDINATOR_ADDRESS": "c"}
        if rng.random() < 0.3:
            machine |= {"TPU_PROCESS_PORT": "9500", "TPU_RUNTIME_METRICS_PORTS": "9600,9700"}
        name, shape = "auto", {}
    elif rng.random() < 0.7:
        machine = {"SLURM_NODEID": str(rng.randrange(pod.hosts * slices))}
    if name != "auto" or rng.random() < 0.2:
        way = "hosts_file" if name == "v4-512" else rng.choice(["hosts"] * 5 + ["hosts_file", "host_pattern"])
        listed = hosts(pod.hosts * slices + (rng.random() < 0.03)).replace(
            "10.0.0.2,", rng.choice(["10.0.0.2,"] * 9 + ["null,"])
        )
        given[way] = "w-{slice}-{worker}" if way == "host_pattern" and "coordinator" not in given else listed
        if way == "host_pattern" and "coordinator" in given:
            given["hosts"] = given.pop(way)
        if name == "v4-512":
            given[way] = (DATA / "cases/hosts/describe-4x4x16.yaml").read_text()
    if often(*joins) and pod.hosts > 1:
        given["worker_map"] = dict(enumerate(rng.sample(range(pod.hosts), pod.hosts)))
        if rng.random() < 0.6:
            given["subslice"] = "x".join(map(str, pod.chips_per_host_bounds[: pod.topology.count("x") + 1]))
    if often("host"):
        given["processes_per_host"] = rng.choice([1, 1, 2])
    for setting, value in [("chips_per_job", 2), ("job_bounds", (2, 1, 1)), ("chips", (2, 3))]:
        if often("split"):
            given[setting] = value
    if profile == "xrt-node":
        given["service_hosts"] = hosts(pod.hosts).replace("10.0.", "10.1.")
    users = [
        ("pjrt", "split", "xrt"),
        ("xrt",),
        ("xrt", "xrt-node"),
        joins[1:],
        joins * (slices > 1),
        ("host",),
        joins[:2],
    ]
    given["ports"] = {port: 1000 * (n + 1) for n, port in enumerate(PORTS) if often(*users[n])}
    if rng.random() < 0.3:
        given["extra_variables"] = {rng.choice(["A", "TPU_WORKER_ID"]): 'it\'s "$x" ✓'}
    if rng.random() < 0.3:
        given["unset"] = [rng.choice(["B", "TPU_SKIP_MDS_QUERY"])]
    if rng.random() < 0.2:
        given["no_metadata"] = True
    process = {"worker": rng.choice([None, "auto", "auto", 0, pod.hosts - 1, pod.hosts - 1] * 3 + [pod.hosts])}
    process["local_rank"] = rng.choice([None, 0, 0, 0, 1])
    given["slice_id"] = rng.choice([None, 0, 1, 1] if given.get("num_slices", 1) > 1 else [None] * 12 + [0, 1])
    return name, shape, {key: value for key, value in given.items() if value is not None}, process, machine


def through_c(name, shape, given, process):
    library = ctypes.CDLL(str(Path(TPUTOPO).parents[1] / "bindings/c/libtputopo.so"))

    def call(function, *arguments):
        function = getattr(library, f"tputopo_{function}")
        function.restype = ctypes.c_void_p
        if function(*(a.encode() if isinstance(a, str) else a for a in arguments)):
            raise LookupError

    pod, job, plan = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    profile = tputopo.profiles.index(given["profile"])
    if name == "auto":
        call("detect", profile, ctypes.byref(job))
    else:
        call(
            "parse",
            name,
            shape.get("topology"),
            shape.get("chips_per_host", 0),
            shape.get("twisted", 0),
            ctypes.byref(pod),
        )
        call("job_new", pod, profile, ctypes.byref(job))
    for setting, key in enumerate(["hosts", "service_hosts", "unset", "coordinator", "subslice"]):
        if key in given:
            call("job_set_text", job, setting, given[key][0] if key == "unset" else given[key])
    for setting, key in enumerate(
        ["num_slices", "slice_id", "processes_per_host", "chips_per_job", "no_metadata"], 100
    ):
        if key in given:
            call("job_set_number", job, setting, given[key])
    for port, number in given["ports"].items():
        call("job_set_number", job, 200 + PORTS.index(port), number)
    for setting, key in enumerate(["chips", "worker_map", "job_bounds"], 300):
        if key in given:
            numbers = list(given[key].values() if key == "worker_map" else given[key])
            call(
                "job_set_numbers", job, setting, (ctypes.c_int * len(numbers))(*numbers), ctypes.c_size_t(len(numbers))
            )
    for variable in given.get("extra_variables", {}).items():
        call("job_add_variable", job, *variable)
    call("make_plan", job, ctypes.byref(plan))
    own = [ctypes.c_int() for _ in range(3)]
    call("plan_own_process", plan, *map(ctypes.byref, own))
    buffer = ctypes.create_string_buffer(65536)
    call("block_text", plan, own[0], own[1], process["local_rank"], 5, buffer, ctypes.c_size_t(len(buffer)), None)
    return buffer.value.decode()


class EverySetting(Case):
    def flags(self, *settings):
        flags = []
        for key, value in [item for group in settings for item in group.items() if item[1] is not None]:
            if key == "worker_map":
                value = self.write("map", "".join(f"worker={w} process_index={p}\n" for w, p in value.items()))
            if key == "hosts_file":
                value = self.write("hosts", value)
            if key == "ports":
                flags += [f"--{port}-port={number}" for port, number in value.items()]
            elif key == "extra_variables":
                flags += [f"--set={name}={text}" for name, text in value.items()]
            elif value is True:
                flags.append(f"--{key.replace('_', '-')}")
            else:
                text = ",".join(map(str, value)) if isinstance(value, (tuple, list)) else value
                flags.append(f"--{key.replace('_', '-')}={text}")
        return flags

    def through_python(self, name, shape, given, process):
        given = dict(given)
        pod = tputopo.parse(name, **shape) if shape else name
        if "hosts_file" in given:
            given["hosts"] = tputopo.read_hosts(given.pop("hosts_file"))
        if "host_pattern" in given:
            own = tputopo.detect().slice if name == "auto" else pod
            given["hosts"] = tputopo.expand_host_pattern(given.pop("host_pattern"), own, given.get("num_slices", 1))
        plan = tputopo.make_plan(pod, **given)
        block = plan.block(**process)
        return block.to_string("json"), [*plan.notices, *block.notices]

    def test_the_command_python_and_c_agree(self):
        rng, varied, refusals, through_all = random.Random(18), set(), 0, 0
        for _ in range(1500):
            request = name, shape, given, process, machine = random_request(rng)
            flags = self.flags(shape, given, process)
            result = self.tputopo("env", name, *flags, "--format=json", env=machine)
            if "give --local-rank" in result.stderr:  # Python's default is 0.
                flags.append("--local-rank=0")
                result = self.tputopo("env", name, *flags, "--format=json", env=machine)
            with mock.patch.dict(os.environ, CLEAN | machine, clear=True):
                try:
                    text, notices = self.through_python(name, shape, given, process)
                    warnings = [f"tputopo: {notice}" for notice in notices if notice.severity == "warning"]
                    self.assertEqual(warnings, re.findall("tputopo: warning: .*", result.stderr), request)
                except tputopo.Error:
                    text = ""
                self.assertEqual((text, result.returncode), (result.stdout, 0 if text else 2), (request, result.stderr))
                # C reads no files and no dialects, and names the slice in each call.
                in_c = not {*given, *shape} & {"hosts_file", "host_pattern", "dialect"} and (
                    "slice_id" in given or "coordinator" not in given
                )
                if in_c and process["worker"] == "auto" and process["local_rank"] is not None:
                    try:
                        self.assertEqual(through_c(name, shape, given, process), text, request)
                        through_all += 1
                    except LookupError:
                        self.assertEqual(text, "", request)
            refusals += not text
            varied |= {flag[2:].split("=")[0].replace("-", "_") for flag in flags if text}
        offered = {
            flag.replace("-", "_") for flag in re.findall(r"^  --([\w-]+)", self.ok("env", "--help"), re.MULTILINE)
        }
        self.assertEqual(varied, offered - NOT_OF_A_JOB)
        self.assertEqual(tputopo.make_plan.__kwdefaults__.keys() - varied, {"ports", "extra_variables"})
        self.assertGreater(min(refusals, 1500 - refusals), 300)
        self.assertGreater(through_all, 50)

    def test_the_slurm_script_passes_every_setting_on(self):
        # These stand in for Slurm, which tests/clients runs for real.
        self.write("sinfo", "#!/bin/sh\n").chmod(0o755)
        self.write("scontrol", '#!/bin/sh\necho "$3" | tr , " "\n').chmod(0o755)
        self.write("srun", '#!/bin/sh\n[ "$1" = sh ] || shift\nexec "$@"\n').chmod(0o755)
        offered = set(re.findall(r"^  (--[\w-]+)", self.ok("config", "slurm", "--help"), re.MULTILINE))
        rng, varied = random.Random(19), {"--name"}
        show = ["sh", "-c", 'echo "$(env -u PWD -u _ -u SHLVL | sort | cksum)"']
        for _ in range(600):
            name, shape, given, _, _ = request = random_request(rng)
            if name == "auto":
                continue
            pod = tputopo.parse(name, **shape)
            given = {key: value for key, value in given.items() if not key.startswith("host") and value != 0}
            flags = self.flags(shape, given)
            written = self.tputopo("config", "slurm", name, *flags, "--", *show)
            try:
                self.assertEqual(tputopo.slurm_script(pod, command=show, **given).text, written.stdout, request)
            except tputopo.Error:
                self.assertEqual(written.returncode, 2, request)
            if not {flag.split("=")[0] for flag in flags} <= offered:
                continue
            listed = hosts(pod.hosts * given.get("num_slices", 1))
            machine = {"SLURM_JOB_NODELIST": listed, "SLURM_NODEID": str(listed.count(","))}
            machine["PATH"] = f"{self.dir}:{CLEAN['PATH']}"
            direct = self.tputopo("exec", name, *flags, "--hosts", listed, "--worker=auto", "--", *show, env=machine)
            if written.returncode != 0:
                # `config` also refuses a job that Google does not sell, of which `exec` only takes note.
                self.assertTrue(direct.returncode == 2 or "multislice only on v4" in written.stderr, request)
                continue
            ran = self.succeed("sh", self.write("job.sh", written.stdout), env=machine)
            self.assertCountEqual(ran.splitlines(), direct.stdout.splitlines(), request)
            varied |= {flag.split("=")[0] for flag in flags}
        self.assertEqual(varied, offered)

    def test_every_key_of_the_lookup_table_parses_to_its_slice(self):
        table = json.loads(self.ok("list", "--format", "lookup"))
        for key, index in table["names"].items():
            self.assertEqual(tputopo.parse(key).to_dict(), table["slices"][index], key)
