"""The manual says what the product does. tests/bindings runs its Python, and tests/clients what needs a cloud."""

import os
import re
import shutil
from pathlib import Path

from support import ROOT, TPUTOPO, Case, hosts, run

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
POD = "{spec: {restartPolicy: Never, containers: [{resources: {limits: {google.com/tpu: 4}}}]}}"
HOST = '"snapshot_version": 1, "generation": "v4", "chips": [{}, {}, {}, {}]'
ON_A_TPU = {"TPU_ACCELERATOR_TYPE": "v5p-32", "TPU_WORKER_HOSTNAMES": hosts(4), "TPU_WORKER_ID": "1"}


def snippets(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [snippet for page in PAGES for snippet in pattern.findall(page.read_text())]


class Docs(Case):
    def test_cpp_and_c_snippets_compile_and_run(self):
        self.assertGreaterEqual(len(snippets("cpp")), 4)
        build = Path(TPUTOPO).parents[1]
        flags = [
            *os.environ.get("CXXFLAGS", "").split(),
            "-Wall",
            "-Werror",
            *(f"-I{ROOT}/{part}include" for part in ("", "toolkit/", "bindings/c/")),
        ]
        libraries = [build / "bindings/c/libtputopo.a", build / "toolkit/libtputopo_toolkit.a"]
        for language, standard in [("cpp", "-std=c++17"), ("c", "-std=c99")]:
            for snippet in snippets(language):
                source = ["-x", language.replace("pp", "++"), self.write("snippet", snippet), "-x", "none"]
                self.succeed(os.environ.get("CXX", "c++"), standard, *flags, *source, *libraries)
                self.succeed(self.dir / "a.out", cwd=ROOT / "examples", env=ON_A_TPU)

    def test_transcripts_and_the_picture(self):
        for snippet in snippets("console"):
            for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", snippet, re.MULTILINE):
                result = run("sh", "-c", f"exec 2>&1; {command}", cwd=self.dir)
                self.assertEqual(result.stdout, expected, command)
        self.assertEqual(self.ok("draw", "v4-128", "--format", "svg"), (ROOT / "docs/v4-128.svg").read_text())

    def test_commands_in_shell_snippets_run(self):
        self.write("hosts.txt", hosts(4))
        self.write("map.txt", "".join(f"worker={n} process_index={3 - n}\n" for n in range(4)))
        shutil.copytree(ROOT / "examples/cluster", self.dir / "cluster")
        lines = [line for snippet in snippets("sh") for line in snippet.splitlines()]
        commands = [
            line.replace("tools/dev run", "tputopo") for line in lines if line.startswith(("tputopo", "tools/dev run"))
        ]
        self.assertGreater(len(commands), 8)
        for command in commands:
            runnable = command.replace("-- python3", "-- true")
            self.succeed("sh", "-c", runnable, env=ON_A_TPU)

    def test_links(self):
        for page in PAGES:
            for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
                headings = re.findall(r"^#+ (.*)", (page.parent / target if target else page).read_text(), re.MULTILINE)
                self.assertIn(anchor, [""] + [heading.lower().replace(" ", "-") for heading in headings], page)

    def test_each_page_links_the_glossary_and_the_readme_links_each_page(self):
        for page in PAGES:
            self.assertTrue(page.name == "glossary.md" or "glossary.md" in page.read_text(), page)
            self.assertTrue(page.name == "README.md" or f"{page.name})" in (ROOT / "README.md").read_text(), page)

    def test_the_cpp_of_the_readme_needs_only_the_headers_and_prints_what_it_says(self):
        (snippet,) = re.findall(r"```cpp\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
        compiler = [os.environ.get("CXX", "c++"), "-std=c++17", f"-I{ROOT}/include"]
        self.succeed(*compiler, self.write("good.cpp", snippet))
        printed = self.succeed(self.dir / "a.out")
        self.assertRegex(printed, r"TPU_WORKER_ID='?1\b")
        self.assertRegex(printed, r"TPU_HOST_BOUNDS='?1,1,2\b")
        wrong = run(*compiler, "-fsyntax-only", self.write("bad.cpp", snippet.replace("v4-16", "v4-12")))
        self.assertNotEqual(wrong.returncode, 0)
        self.assertIn("no_such_size", wrong.stderr)

    def test_includes_follow_the_map(self):
        page = (ROOT / "docs/architecture.md").read_text()
        rows = re.findall(r"^\| `((?:include/tputopo|toolkit|cli)/\w+)` \|.*\|(.*)\|$", page, re.MULTILINE)
        folders = [*ROOT.glob("include/tputopo/*/"), *ROOT.glob("toolkit/*/"), *ROOT.glob("cli/*/")]
        self.assertCountEqual([ROOT / name for name, _ in rows], folders)
        for name, allowed in rows:
            prefix = "tputopo/" if name.startswith("include") else "(?!tputopo)"
            for source in (ROOT / name).rglob("*.?pp"):
                for used in re.findall(rf'^#include "{prefix}(\w+)/', source.read_text(), re.MULTILINE):
                    self.assertIn(used, [(ROOT / name).name, "base", *re.findall(r"\w+", allowed)], source)

    def test_the_version_is_the_same_in_each_form_and_covers_every_name(self):
        header = (ROOT / "include/tputopo/version.hpp").read_text()
        major, minor, patch = map(int, self.ok("--version").split()[1].split("."))
        self.assertIn(f"inline namespace v{major}_{minor}_{patch} ", header)
        self.assertIn(f"#define TPUTOPO_VERSION {major * 10000 + minor * 100 + patch}\n", header)
        for source in [*ROOT.glob("include/**/*.?pp"), *ROOT.glob("toolkit/**/*.?pp")]:
            self.assertNotRegex(source.read_text(), r"(?m)^namespace tputopo\b", source)

    def test_the_command_and_the_bindings_use_only_public_names_and_text_helpers(self):
        core = "".join(path.read_text() for path in ROOT.glob("include/tputopo/core/*"))
        helpers = set(
            re.findall(
                r"^(?:struct |class |using |(?:inline|constexpr|std::string) [^(=]*?)(\w+)(?:\(| =| {)",
                core,
                re.MULTILINE,
            )
        )
        for source in [*ROOT.glob("cli/**/*.?pp"), *ROOT.glob("bindings/*/*.?pp")]:
            text = source.read_text()
            self.assertLessEqual(set(re.findall(r"detail::(\w+)", text)), helpers, source)
            self.assertNotRegex(text, r"namespace (tputopo::)?detail|\b(row_of|spec_of|settings_of)\(", source)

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
        table = (ROOT / "include/tputopo/check/codes.hpp").read_text()
        self.assertCountEqual([code for code, _, _ in rows], re.findall(r'ROW\(\w+, "([a-z-]+)"', table))
        for code, severity, example in rows:
            arguments = example.split()
            if not example.startswith("--"):
                files = (
                    example.replace(" ", "\n").split(";")
                    if re.match(r"\w+=", example)
                    else example.replace("POD", POD).replace("{HOST", "{" + HOST).replace("\\n", "\n").split(" ; ")
                )
                arguments = ["--accelerator", "v4-16", *(self.write(str(n), text) for n, text in enumerate(files))]
                arguments += ["--together"] * (len(files) > 1)
            self.assertIn(f"{severity}[{code}]", self.tputopo("check", "--verbose", *arguments).stdout)
