"""The README, docs/ and the Python examples say what the product does."""

import os
import re
import sys

from support import ROOT, Case, hosts, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
POD = "{spec: {containers: [{resources: {limits: {google.com/tpu: 4}}}]}}"


def snippets(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [snippet for page in PAGES for snippet in pattern.findall(page.read_text())]


class Docs(Case):
    def test_cpp_snippets_compile_and_run(self):
        self.assertGreaterEqual(len(snippets("cpp")), 4)
        for snippet in snippets("cpp"):
            self.succeed(
                os.environ.get("CXX", "c++"),
                "-std=c++17",
                "-Wall",
                "-Werror",
                f"-I{ROOT}/include",
                self.write("s.cpp", snippet),
            )
            self.succeed("./a.out")

    def test_transcripts_and_the_picture(self):
        for snippet in snippets("console"):
            for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", snippet, re.MULTILINE):
                result = run("sh", "-c", command, cwd=self.dir)
                self.assertEqual(result.stdout + result.stderr, expected, command)
        self.assertEqual((self.dir / "v4-128.svg").read_text(), (ROOT / "docs/v4-128.svg").read_text())

    def test_commands_in_shell_snippets_run(self):
        self.write("hosts.txt", hosts(4))
        lines = [line for snippet in snippets("sh") for line in snippet.splitlines()]
        commands = [
            line.replace("tools/dev run", "tputopo") for line in lines if line.startswith(("tputopo", "tools/dev run"))
        ]
        self.assertGreater(len(commands), 8)
        for command in commands:
            runnable = command.replace("-- python3", "-- true").replace("git ls-files '*.yaml'", "echo /dev/null")
            self.succeed("sh", "-c", runnable, env={"TPU_WORKER_ID": "1"})

    def test_links(self):
        for page in PAGES:
            for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
                headings = re.findall(r"^#+ (.*)", (page.parent / target if target else page).read_text(), re.MULTILINE)
                self.assertIn(anchor, [""] + [heading.lower().replace(" ", "-") for heading in headings], page)

    def test_includes_follow_the_map(self):
        page = (ROOT / "docs/architecture.md").read_text()
        rows = re.findall(r"^\| `((?:include|tools)/\w+/\w+)` \|.*\|(.*)\|$", page, re.MULTILINE)
        folders = [*ROOT.glob("include/tputopo/*/"), *ROOT.glob("tools/cli/*/")]
        self.assertCountEqual([ROOT / name for name, _ in rows], folders)
        for name, allowed in rows:
            prefix = "tputopo/" if name.startswith("include") else "(?!tputopo)"
            for source in (ROOT / name).rglob("*.?pp"):
                for used in re.findall(rf'^#include "{prefix}(\w+)', source.read_text(), re.MULTILINE):
                    self.assertIn(used, [(ROOT / name).name, *re.findall(r"\w+", allowed)], source)

    def test_every_variable_is_documented(self):
        page = (ROOT / "docs/profiles.md").read_text()
        jobs = [["--profile", profile] for profile in ("pjrt", "split")] + [
            ["--num-slices", "1", "--profile", "torch-tpu"],
            [],
        ]
        for job in [["v5p-8", *job] for job in jobs] + [
            ["v4-128", "--profile", p, "--hosts", hosts(16)] for p in ("host", "xrt")
        ]:
            for name in self.objects("env", *job, "--all")[0]["env"]:
                self.assertIn(f"`{name}`", page)

    def test_every_finding_code_has_an_example_that_gives_it(self):
        rows = re.findall(
            r"^\| `([a-z-]+)` \| (\w+) \|.*\| `(.*)` \|$", (ROOT / "docs/findings.md").read_text(), re.MULTILINE
        )
        table = (ROOT / "include/tputopo/check/codes.hpp").read_text().split("finding_codes[] =")[1].split("};")[0]
        self.assertCountEqual([code for code, _, _ in rows], re.findall(r'"([a-z-]+)"', table))
        for code, severity, example in rows:
            arguments = example.split()
            if not example.startswith("--"):
                files = (
                    example.replace(" ", "\n").split(";")
                    if re.match(r"\w+=", example)
                    else [example.replace("POD", POD)]
                )
                arguments = ["--accelerator", "v4-16", *(self.write(str(n), text) for n, text in enumerate(files))]
                arguments += ["--together"] * (len(files) > 1)
            self.assertIn(f"{severity}[{code}]", self.tputopo("check", *arguments).stdout)


class PythonExamples(Case):
    def test_launcher(self):
        show = ["sh", "-c", "echo $CLOUD_TPU_TASK_ID$TPU_VISIBLE_DEVICES"]
        output = self.succeed(
            sys.executable,
            ROOT / "examples/launcher.py",
            "v4-16",
            "a,b",
            "1",
            *show,
            env={"TPU_VISIBLE_DEVICES": "stale"},
        )
        self.assertEqual(sorted(output.split()), ["4", "5", "6", "7"])

    def test_lookup_needs_no_binary(self):
        table = self.write("slices.jsonl", self.ok("list", "--format", "json"))
        output = self.succeed(sys.executable, ROOT / "examples/lookup.py", table, "v5e-16", env={"PATH": ""})
        self.assertEqual(output, "v5litepod-16: 4x4, 4 hosts of 4 devices\n")
