"""Runs the command as a user would. TPUTOPO names the binary."""

import csv
import json
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
TPUTOPO = os.environ.get("TPUTOPO", str(ROOT / "build" / "dev" / "bin" / "tputopo"))
SHOW_SYNTAX = Path(TPUTOPO).parents[1] / "tests" / "toolkit" / "tputopo_show_syntax"
# Nothing of the caller's own TPU, MPI or Slurm environment may reach a test.
CLEAN = {"PATH": f"{Path(TPUTOPO).parent}:{os.environ['PATH']}", "LC_ALL": "C.UTF-8"}
# A sanitizer would otherwise exit 1, as `check` does for a finding.
CLEAN |= {"ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99"}
# No run may aim at the real metadata server. Nothing listens on this port; a test with a mock overrides both.
CLEAN |= {"GCE_METADATA_HOST": "127.0.0.1:9", "GCE_METADATA_IP": "127.0.0.1:9"}
AWKWARD_VALUES = [
    "",
    "two words",
    " padded ",
    "it's",
    'say "hi"',
    "both ' and \"",
    "$HOME",
    "${HOME}",
    "$(touch pwned)",
    "$$",
    "`touch pwned`",
    "a\nb",
    "a\r\nb",
    "tab\there",
    "back\\slash",
    "ends with \\",
    "\\n",
    "naïve ✓ 😀",
    "line\u2028separator\x85",
    "x #not a comment",
    "#",
    "a;b|c&d",
    "~",
    "*",
    "=x",
    "true",
    "0123",
    "!bang {a,b} (c) <d> %e",
]


def hosts(count):
    return ",".join(f"10.0.{i // 250}.{i % 250 + 1}" for i in range(count))


def table(path):
    with open(path, encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def run(*command, stdin=b"", env=None, **options):
    """The finished process, with its output decoded but its line ends untouched."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    words = [word if isinstance(word, bytes) else str(word) for word in command]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 300} | options
    result = subprocess.run(words, input=data, env=CLEAN | (env or {}), check=False, **streams)
    result.stdout = (result.stdout or b"").decode(errors="surrogateescape")
    result.stderr = (result.stderr or b"").decode(errors="surrogateescape")
    return result


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError("the condition never held")
        time.sleep(0.005)


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.dir = Path(directory.name)

    def write(self, name, content):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def succeed(self, *command, **options):
        result = run(*command, **({"cwd": self.dir} | options))
        self.assertEqual(result.returncode, 0, f"{command}\n{result.stdout[-3000:]}\n{result.stderr[-3000:]}")
        return result.stdout

    def tputopo(self, *arguments, **options):
        return run(TPUTOPO, *arguments, **({"cwd": self.dir} | options))

    def ok(self, *arguments, **options):
        return self.succeed(TPUTOPO, *arguments, **options)

    def objects(self, *arguments, **options):
        return json_lines(self.ok(*arguments, "--format", "json", **options))

    def refused(self, words, *arguments, **options):
        result = self.tputopo(*arguments, **options)
        self.assertEqual((result.returncode, result.stdout), (2, ""), f"{arguments}\n{result.stderr}")
        self.assertIn(words, result.stderr)

    def report(self, content, *arguments):
        """What `check` says of one file, given as text, bytes or a structure to save as JSON."""
        data = content if isinstance(content, (str, bytes)) else json.dumps(content, indent=1)
        result = self.tputopo("check", "-", "--format", "json", *arguments, stdin=data)
        self.assertIn(result.returncode, (0, 1), result.stderr)
        report = json.loads(result.stdout)
        self.assertEqual(result.returncode, int(report["verdict"] == "inconsistent"))
        return report

    def judgement(self, content, *arguments):
        report = self.report(content, *arguments)
        return report["verdict"], report["findings"]

    def codes(self, content, *arguments, severity="error"):
        return {
            found["code"] for found in self.report(content, *arguments)["findings"] if found["severity"] == severity
        }
