"""The same random jobs through C++, C, Python and the command."""

import ctypes
import random
from pathlib import Path

import tputopo
from support import ROOT, TPUTOPO, Case, hosts

LIBRARY = Path(TPUTOPO).parents[1] / "bindings/c/libtputopo.so"
C = ctypes.CDLL(str(LIBRARY))
C.tputopo_error_code.restype = ctypes.c_char_p
JOB_HOSTS, NUM_SLICES, CHIPS_PER_JOB, BASE_PORT, JSON = 0, 100, 103, 200, 5


def random_job(pick):
    name = pick(["v2-8", "v3-32", "v4-16", "tpu-v5e-16", "v5p-2x2x2", "v6e-8", "tpu7x-16", "v4-32", "v4-12", "v5-8"])
    slices = pick([None] * 5 + [1, 2, 0])
    count = pick([1] * 9 + [2]) * (slices or 1) * (1 if name in ("v4-12", "v5-8") else tputopo.parse(name).hosts)
    listed = hosts(count).replace("10.0.0.2", pick(["10.0.0.2"] * 9 + ["10.0.0.1", "b:1"]))
    variable = pick(["A"] * 8 + ["TPU_WORKER_ID", "1x"]), pick(["1", 'it\'s "$x" ✓'])
    return (
        name,
        pick(tputopo.profiles + ("host", "pjrt")),
        listed,
        *variable,
        slices,
        pick([None] * 9 + [2, 3]),
        pick([None] * 6 + [9000, 65535]),
    )


def through_python(name, profile, listed, variable, value, slices, chips, port):
    plan = tputopo.make_plan(
        name,
        profile=profile,
        hosts=listed.split(","),
        extra_variables={variable: value},
        num_slices=slices,
        chips_per_job=chips,
        ports={"base": port} if port else None,
    )
    return "".join(block.to_string("json") for block in plan.blocks())


def through_c(name, profile, listed, variable, value, slices, chips, port):
    def call(function, *arguments):
        function = getattr(C, f"tputopo_{function}")
        function.restype = ctypes.c_void_p
        if error := function(*(a.encode() if isinstance(a, str) else a for a in arguments)):
            raise LookupError(C.tputopo_error_code(ctypes.c_void_p(error)).decode())

    found, job, plan = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    workers, ranks, buffer = ctypes.c_int(), ctypes.c_int(), ctypes.create_string_buffer(65536)
    try:
        call("parse", name, None, 0, 0, ctypes.byref(found))
        call("job_new", found, tputopo.profiles.index(profile), ctypes.byref(job))
        call("job_set_text", job, JOB_HOSTS, listed)
        call("job_add_variable", job, variable, value)
        for setting, number in {NUM_SLICES: slices, CHIPS_PER_JOB: chips, BASE_PORT: port}.items():
            if number is not None:
                call("job_set_number", job, setting, number)
        call("make_plan", job, ctypes.byref(plan))
    except LookupError as error:
        return f"{error}\n"
    call("slice_count", found, 0, ctypes.byref(workers))
    call("plan_processes_per_host", plan, ctypes.byref(ranks))
    text = ""
    for process in [(s, w, r) for s in range(slices or 1) for w in range(workers.value) for r in range(ranks.value)]:
        call("block_text", plan, *process, JSON, buffer, ctypes.c_size_t(len(buffer)), None)
        text += buffer.value.decode()
    return text


class Parity(Case):
    def through_command(self, name, profile, listed, variable, value, *numbers):
        flags = [
            f"--{flag}={n}" for flag, n in zip(["num-slices", "chips-per-job", "base-port"], numbers) if n is not None
        ]
        return self.tputopo(
            "env",
            name,
            "--profile",
            profile,
            "--hosts",
            listed,
            f"--set={variable}={value}",
            *flags,
            "--all",
            "--format=json",
        )

    def test_all_four_agree(self):
        pick = random.Random(14).choice
        jobs = [random_job(pick) for _ in range(600)]
        self.succeed("g++", "-std=c++17", f"-I{ROOT}/include", Path(__file__).with_name("blocks.cpp"))
        outcomes = self.succeed("./a.out", stdin="".join("\t".join(map(str, job)) + "\n" for job in jobs)).split("\0")
        codes = set()
        for job, expected in zip(jobs, outcomes[:-1], strict=True):
            self.assertEqual(through_c(*job), expected, job)
            result = self.through_command(*job)
            try:
                self.assertEqual((through_python(*job), result.stdout), (expected, expected), job)
            except tputopo.Error as error:
                # The command has no codes, so it is held to the same words.
                self.assertEqual(
                    (f"{error.code}\n", result.returncode, str(error) in result.stderr), (expected, 2, True), job
                )
                codes.add(error.code)
        self.assertGreaterEqual(len(codes), 8)
        self.assertGreater(sum(outcome.startswith("{") for outcome in outcomes), 80)

    def test_the_c_library_exports_only_its_own_names(self):
        symbols = [line.split()[-1] for line in self.succeed("nm", "--dynamic", "--defined-only", LIBRARY).splitlines()]
        self.assertEqual([name for name in symbols if not name.startswith("tputopo_")], [])
        self.assertIn("tputopo_parse", symbols)
