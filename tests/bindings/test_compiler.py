"""Compiling for a slice with the real libtpu, and no TPU."""

import os
import subprocess
import sys
from pathlib import Path

from libtpu_lock import turn_at_libtpu
from support import CLEAN, ROOT, Case, run

NEWEST = os.environ["TPUTOPO_NEWEST_PYTHON"]
WORKER = Path(__file__).with_name("compile_worker.py")
# The package sets it too. It stands here so that no mistake in the package can load libtpu without it.
SKIP = {"TPU_SKIP_MDS_QUERY": "true"}


class Compiler(Case):
    def python(self, *arguments, python=NEWEST, env=None, under=()):
        with turn_at_libtpu():
            return run(*under, python, "-B", *arguments, env=SKIP | {"TPU_LOG_DIR": str(self.dir)} | (env or {}))

    def passes(self, test, **options):
        result = self.python(WORKER, test, **options)
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_the_devices_are_ours_whatever_the_environment(self):
        self.passes("devices_are_ours", env={"TPU_TOPOLOGY_WRAP": "1,1,1", "TPU_PROCESS_BOUNDS": "2x2"})

    def test_the_snippet_of_the_manual(self):
        page = (ROOT / "docs/python.md").read_text().split("## Compiling with no TPU")[1]
        result = self.python("-c", page.split("```python\n")[1].split("```")[0])
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_two_slices(self):
        self.passes("two_slices")

    def test_a_twist_is_another_program_and_nothing_is_asked_of_the_network(self):
        self.passes(
            "a_twist_is_another_program", under=["strace", "-f", "-e", "trace=connect", "-o", self.dir / "calls"]
        )
        self.assertNotIn("AF_INET", (self.dir / "calls").read_text())

    def test_meshes_are_those_of_the_newest_jax(self):
        self.passes("meshes_are_jaxs")

    def test_will_it_fit(self):
        result = self.python(ROOT / "examples/will_it_fit.py", "v5e")
        # 96 layers of 8192 x 8192 floats are 24 GiB. With their gradient and the result, that is past four chips of 16.
        self.assertRegex(
            result.stdout,
            r"v5litepod-1 is too small.*\n.*v5litepod-4 is too small.*\n.*v5litepod-8 fits: ",
            result.stderr,
        )

    def refusal(self, script, **options):
        result = self.python("-c", f"import sys, tputopo\n{script}", **options)
        return result.stderr.splitlines()[-1]

    def test_each_refusal_names_its_cause(self):
        missing = "sys.modules['libtpu'] = None; tputopo.compile_only_devices('v4-8')"
        self.assertIn("tputopo.Error: compiling needs JAX and libtpu", self.refusal(missing))
        self.assertIn(
            "too old for tpu7x", self.refusal("tputopo.compile_only_devices('tpu7x-8')", python=sys.executable)
        )
        self.assertIn("no libtpu is known", self.refusal("tputopo.compile_only_devices('tpu7-8')"))
        self.assertIn("1 to 4096 slices", self.refusal("tputopo.compile_only_devices('v4-8', 0)"))
        self.assertIn(
            "no_such_flag",
            self.refusal("tputopo.compile_only_devices('v4-8')", env={"LIBTPU_INIT_ARGS": "--no_such_flag"}),
        )

    def test_a_lock_that_another_process_holds(self):
        # The holder takes the lock as libtpu does, so that only one process has libtpu loaded.
        hold = "import fcntl; file = open('/tmp/libtpu_lockfile', 'w'); fcntl.lockf(file, fcntl.LOCK_EX)"
        hold += "; print(flush=True); input()"
        with turn_at_libtpu(), subprocess.Popen([sys.executable, "-c", hold], stdin=-1, stdout=-1, env=CLEAN) as holder:
            holder.stdout.readline()
            result = run(NEWEST, "-c", "import tputopo; tputopo.compile_only_devices('v4-8')", env=SKIP)
            holder.communicate(b"\n")
        self.assertIn("tputopo.Error: another process has libtpu loaded", result.stderr)
