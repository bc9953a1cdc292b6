"""Workers' logs, read together. tests/clients has logs from the real JAX."""

import re

from support import DATA, Case, hosts, json_lines

DIED = DATA / "cases/diagnoses/died"
FOLLOWS = (
    "F1225 18:45:22.492151 client.h:88] Terminating process because the JAX distributed service detected fatal errors."
)
PREFIXES = [
    "[w{}.0] ",
    "{}: ",
    "[1,{}]<stderr>:",
    "[pod/train-slice-0-{}-x7k2p/main] 2026-12-25T18:45:22.4Z ",
    "t1v-n-0a1b2c3d-w-{}: ",
    "[task-{}] ",
]
FILE_NAMES = ["w{}.log", "{}.log", "worker_{}.txt", "train-slice-0-{}-x7k2p.log"]


def summary(worker, build="build=1", bounds="1,1,4", last="d"):
    return (
        f"[libtpu] init: {build} pid={100 + worker} accelerator_type=v4-32 worker_id={worker} "
        f"--deepsea_host_bounds={bounds} --deepsea_chips_per_host_bounds=2,2,1 "
        f"--deepsea_slice_builder_worker_addresses=(4)[a:8471,b:8471,...,{last}:8471]\n"
    )


def prefixed(logs, prefix="[w{}.0] "):
    """The lines of all workers in turn, as they would come through one pipe."""
    rows = [(n, worker, line) for worker, log in logs.items() for n, line in enumerate(log.splitlines())]
    return "".join(f"{prefix.format(worker)}{line}\n" for _, worker, line in sorted(rows))


class Logs(Case):
    def messages(self, *arguments, **options):
        result = self.tputopo("check", *arguments, "--format", "json", **options)
        findings = [found for report in json_lines(result.stdout) for found in report["findings"]]
        return [found["message"] for found in findings if found["severity"] != "note"]

    def together(self, text, *arguments):
        return self.messages("--together", "-", *arguments, stdin=text)

    def assert_blames(self, messages, worker):
        self.assertEqual(set(re.findall(r"worker (\d+)", " ".join(messages))), {str(worker)}, messages)

    def test_the_worker_that_died_under_every_prefix_and_file_name(self):
        logs = {worker: (DIED / f"w{worker}.log").read_text() for worker in range(4)}
        expected = [
            "worker 2 failed first: it stopped sending heartbeats, but the others only followed (4 of 4 workers logged)"
        ]
        for prefix in PREFIXES:
            self.assertEqual(self.together(prefixed(logs, prefix), "--accelerator", "v4-32"), expected, prefix)
        for name in FILE_NAMES:
            paths = [self.write(name.format(worker), log) for worker, log in logs.items()]
            self.assertEqual(self.messages("--together", *paths, "--accelerator", "v4-32"), expected, name)
        self.assertIn(
            "worker 0 of slice 1 failed", self.together("[s0.w1.0] up\n[s1.w1.0] task:2 heartbeat timeout")[1]
        )

    def test_who_did_not_log(self):
        logs = dict.fromkeys([0, 1, 3], FOLLOWS)
        for prefix in PREFIXES:
            (message,) = self.together(prefixed(logs, prefix), "--accelerator", "v4-32")
            self.assertRegex(message, "^3 of 4 workers logged, but worker 2 did not")
        self.assertIn("3 of at least 4", self.together(prefixed(logs))[0])
        paths = [self.write(f"{name}.log", FOLLOWS) for name in "abc"]
        self.assertIn("nothing says which", self.messages("--together", *paths, "--accelerator", "v4-32")[0])
        self.assertEqual(self.together("up\n" * 4, "--accelerator", "v4-32"), [])

    def test_a_fault_of_one_worker_and_of_all(self):
        memory = "E1225 18:45:{} x.cc:1] Ran out of memory in memory space hbm. Used 20G of 16G"
        logs = dict.fromkeys(range(4), FOLLOWS)
        self.assert_blames(self.together(prefixed(logs | {1: memory.format(20)})), 1)
        for later, first in [(21, "worker 1, worker 3"), (50, "worker 3")]:
            messages = self.together(prefixed(logs | {1: memory.format(later), 3: memory.format(20)}))
            self.assertTrue(any(message.startswith(f"{first} failed first") for message in messages), messages)
        self.assert_blames(self.together(prefixed(logs | {3: "step 1"})), 3)
        hung = dict.fromkeys(range(4), "step 1")
        self.assert_blames(self.together(prefixed(hung | {0: "Traceback (most recent call last):"})), 0)
        (message,) = self.together(prefixed(dict.fromkeys(range(4), memory.format(20))))
        self.assertIn("4 workers say", message)
        self.assertEqual(self.together(prefixed(hung)), [])

    def test_sound_jobs_give_no_finding(self):
        for text in [
            "[pod/llama-3-0-x7k2p/main] step 1\n[pod/llama-3-1-abcde/main] step 1\n",
            "0: step: 1\n1: step: 1\n",
            "[worker 1] step 1\n[worker 2] step 1\n",
            "[w0.0] Exception ignored in: <function X.__del__>\n[w0.0] Traceback (most recent call last):\n[w1.0] ok\n",
        ]:
            self.assertEqual(self.together(text, "--accelerator", "v4-16"), [], text)
            self.assertIn(
                "all 2 workers", self.ok("check", "--together", "--verbose", "-", "--accelerator=v4-16", stdin=text)
            )
        slow = "[w0.0] TPU backend initialization is taking more than 60.0 seconds\n[w1.0] step 1\n"
        self.assertIn("may have", self.ok("check", "--together", "-", stdin=slow))

    def test_other_ways_to_end(self):
        raised = "Traceback (most recent call last):\n  File 'a.py', line 1\nValueError: x\n"
        for ending in [raised, "Fatal Python error: Segmentation fault", "bash: line 1:  4711 Killed    python3 a.py"]:
            for n, name in enumerate(["worker_{}.txt", "worker-{}/stdout.log", "w{}.log"]):
                self.write(f"{n}/{name.format(0)}", "Starting\nconfig: a: b\n")
                self.write(f"{n}/{name.format(1)}", ending + "\0\0" * (n == 2))
                self.assert_blames(self.messages("--together", n, "--accelerator", "v4-16"), 1)
        for text in [
            "0: step 1\n1: step 1\nsrun: error: tpu-1: task 1: Out Of Memory\n",
            raised + "##### Command execution on worker 1 failed with exit status 1. Continuing.\n",
            prefixed({0: raised.replace("ValueError: x", "KeyboardInterrupt"), 1: "step 1"}),
        ]:
            self.assert_blames(self.together(text, "--accelerator", "v4-16"), 1)
        self.assertIn("all 2 workers raised", self.together(prefixed({0: raised, 1: raised}))[0])

    def test_a_pipe_that_brings_no_snapshot(self):
        self.assertEqual(self.codes("", "--together"), {"missing-process"})
        self.assertIn("does not have the command", self.together("bash: line 1: tputopo: command not found\n" * 4)[0])
        self.assertIn("--format json", self.ok("check", "-", stdin="CHIP  ADDRESS  HOLDER\nvm: 4 chips: a: b\n"))

    def test_libtpu_s_summaries_are_compared(self):
        sound = {worker: summary(worker) for worker in range(4)}
        self.assertEqual(self.judgement(prefixed(sound), "--together"), ("consistent", []))
        for odd in (0, 2):
            for change, words in [
                ({"build": "build=2"}, "build"),
                ({"bounds": "1,2,2"}, "1,2,2"),
                ({"last": "z"}, "z:"),
            ]:
                messages = self.together(prefixed(sound | {odd: summary(odd, **change)}))
                self.assert_blames(messages, odd)
                self.assertRegex(" ".join(messages), f"{words}.*3 others have")
        self.assertIn("3 of 4", self.together(sound[0] + sound[1] + sound[3])[0])

    def test_answers_are_computed(self):
        for line, answer in [
            ("ValueError: Number of devices 8 must equal the product of mesh_shape (4, 4)", r"\(2, 4\) or \(4, 2\)"),
            ((DIED.parent / "mesh-product.log").read_text(), r"8 devices, which fit \(8\)"),
            ((DIED.parent / "mesh-assignment.log").read_text(), "only 1, 4, 8, 16, 32, 128"),
            ((DIED.parent / "batch-one-on-fsdp.log").read_text(), "32 and 64"),
            ("ValueError: train batch size 20 must be divisible by number of replicas 8", "16 and 24"),
        ]:
            self.assertRegex(self.messages("-", stdin=line)[0], answer)
        self.assertEqual(self.messages("-", stdin="ValueError: num_heads should be divisible by 8\n"), [])

    def test_pathways_numbers_its_devices_from_anywhere(self):
        listing = (DATA / "captures/unnamed-2x2x2.pathways.devices.txt").read_text()
        self.assertEqual(self.judgement(listing, "--accelerator", "v5p-16"), ("consistent", []))
        for other in ("v5p-32", "v5p-8"):
            self.assertEqual(self.codes(listing, "--accelerator", other), {"device-count"})

    def test_a_large_log_gives_what_a_small_one_does(self):
        logs = {worker: summary(worker) + (DIED / f"w{worker}.log").read_text() for worker in range(4)}
        logs[1] = summary(1, last="z") + "TPU_WORKER_ID=1\n"
        filler = "".join(f"step {n}: loss 0.5 " + "." * (n % 7) + "\n" for n in range(9000))
        for ending in ("\n", "\r\n"):
            text = (filler + prefixed(logs) + filler).replace("\n", ending)
            whole = self.report(text, "--together")["findings"]
            self.assertGreater(len(whole), 1)
            thinned = self.tputopo("check", "--together", self.write("all.log", text), "--format", "json").stdout
            self.assertEqual(json_lines(thinned)[0]["findings"], whole)

    def test_a_log_may_pass_the_limit_on_files(self):
        path = self.write("w0.log", ("step: " + "x" * 1000 + "\n") * 70_000 + "Unsupported nprocs (8)\n")
        self.assertIn("w0.log:70001:1: warning", self.ok("check", path))

    def test_exec_says_which_list_it_had(self):
        def log(worker, names):
            job = ["exec", "v4-32", "--hosts", names, "--worker", worker, "--prefix-worker", "--", "false"]
            return self.tputopo(*job).stderr

        logs = [log(worker, "a,b,c,d" if worker == 1 else hosts(4)) for worker in range(4)]
        (message,) = self.together("".join(logs))
        self.assertRegex(message, r"^worker 1 \(b\) had the host list")

    def test_containers(self):
        for options, name, flagged in [
            ("-it --rm --privileged --network host -e JAX_PLATFORMS=tpu,cpu", "v6e-8", False),
            ("--device /dev/accel0 --env=PJRT_DEVICE=TPU", "v4-8", False),
            ("--device /dev/accel0 --net=host -ePJRT_DEVICE=TPU", "v5p-8", True),
            ("--privileged -e PJRT_DEVICE=TPU", "v5p-8", False),
            ("--privileged -e PJRT_DEVICE=TPU", "v5p-16", True),
            ("-e PJRT_DEVICE=TPU $MORE", "v6e-8", False),
            ("-e PJRT_DEVICE=CPU", "v6e-8", False),
        ]:
            script = f'#!/bin/sh\nsudo docker run {options} "$IMAGE" bash -c "python train.py --privileged"\n'
            found = self.codes(script, "--accelerator", name, severity="warning")
            self.assertEqual(found, {"container"} if flagged else set(), options)
