"""The comparisons of tests/hardware, on captures. No test here has a TPU."""

import json
import re
import runpy

from fake_host import FakeHost
from support import DATA, ROOT, Case, run

KIT = runpy.run_path(str(ROOT / "tests/hardware/kit.py"))
DEVICE = r"id=(\d+), process_index=(\d+), coords=\((\d+),(\d+),(\d+)\), core_on_chip=(\d+)"
# A stand-in that takes its counts from the block, and has the devices of a v6e-4.
JAX = """import math, os, types
def count(what):
    bounds = os.environ.get(f"TPU_{what}PROCESS_BOUNDS") or os.environ[f"TPU_{what}HOST_BOUNDS"]
    return math.prod(map(int, bounds.split(",")))
def local_device_count(): return count("CHIPS_PER_")
def devices(platform):
    return [types.SimpleNamespace(id=n, process_index=0, coords=(n % 2, n // 2, 0), core_on_chip=0)
            for n in range(count("") * local_device_count())]
def pmap(function, axis): return lambda ones: [len(devices("tpu"))]
numpy, __version__ = types.SimpleNamespace(ones=int), "0"
"""


class HardwareKit(Case):
    def check_capture(self, path):
        """What a file of the kit must satisfy once it is among the captures."""
        capture = json.loads(path.read_text())
        predicted = self.objects("devices", capture["slice"])
        for trial in capture["trials"]:
            self.assertEqual(KIT["problems_of"](trial, predicted), trial["problems"], trial["jobs"])
        report = self.report(json.dumps({"file": "kit", "host": capture["host"]}))
        self.assertNotIn("error", [found["severity"] for found in report["findings"]], report)
        return capture

    def test_captured_devices_are_as_predicted_and_no_others_are(self):
        for name in ["v2-8", "v4-32", "v5litepod-16", "v6e-8", "tpu7x-8", "tpu7x-16"]:
            rows = [
                list(map(int, row)) for row in re.findall(DEVICE, (DATA / f"captures/{name}.devices.txt").read_text())
            ]
            devices = [{"id": r[0], "process_index": r[1], "coords": r[2:5], "core_on_chip": r[5]} for r in rows]
            (facts,) = self.objects("describe", name)
            trial, predicted = next(KIT["trials_of"](facts)), self.objects("devices", name)
            seen = {"devices": devices, "local": sum(r[1] == 0 for r in rows), "total": len(rows)}
            self.assertEqual(KIT["problems_of"](trial | {"seen": [seen]}, predicted), [])
            moved = [devices[0] | {"id": 1}, devices[1] | {"id": 0}, *devices[2:]]
            for wrong, words in [
                ([seen | {"devices": moved}], "not where"),
                ([seen | {"devices": devices[1:]}], f"{len(rows) - 1} devices"),
                ([seen | {"total": 1}], "gave 1"),
                ([], "0 of 1 processes"),
            ]:
                self.assertIn(words, KIT["problems_of"](trial | {"seen": wrong}, predicted)[0])

    def test_with_no_tpu_it_fails_and_says_so(self):
        result = run(ROOT / "tests/hardware/run", cwd=self.dir)
        self.assertEqual((result.returncode, list(self.dir.iterdir())), (1, []))
        self.assertIn("has no TPU", result.stderr)

    def test_its_file_is_a_capture_with_no_name_or_address(self):
        host = FakeHost(self.dir / "host", "v6e-4.gke", name="private-name")
        self.write("site/jax.py", JAX)
        env = {"TPU_ACCELERATOR_TYPE": "v6e-4", "TPU_WORKER_HOSTNAMES": "10.9.8.7", "TPU_WORKER_ID": "0"}
        env |= {"TPU_PROCESS_ADDRESSES": "10.9.8.7:8471", "TOKEN": "private-token", "PYTHONPATH": "site"}
        self.succeed(ROOT / "tests/hardware/run", "--root", host.root, env=env)
        path = self.dir / "v6e-4.w0.kit.json"
        self.assertNotRegex(path.read_text(), r"private|10\.9\.8\.7")
        self.assertEqual(len(self.check_capture(path)["trials"]), 11)
        for real in (DATA / "captures").glob("*.kit.json"):
            self.check_capture(real)
