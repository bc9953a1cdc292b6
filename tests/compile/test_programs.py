"""Programs against the headers, each with its own compiler and under ASan. A row says whether one must run."""

import re
import shutil
from pathlib import Path

from support import DATA, ROOT, Case, run, table

HERE = Path(__file__).parent
# ASan cannot place its shadow memory under every kernel's address randomisation.
UNDER_ASAN = ["env", "ASAN_OPTIONS=detect_stack_use_after_return=1", "setarch", "-R"]


class Programs(Case):
    def build(self, compiler, source, *flags):
        if not shutil.which(compiler.split()[0]):
            self.skipTest(f"{compiler.split()[0]} is not installed")
        return run(*compiler.split(), "-fsanitize=address", f"-I{ROOT}/include", *flags, source, cwd=self.dir)

    def test_cases(self):
        for row in table(DATA / "cases/programs/expected.tsv"):
            with self.subTest(f"{row['file']}: {row['why']}"):
                built = self.build(row["compiler"], DATA / "cases/programs" / row["file"])
                if built.returncode == 0:
                    self.assertIn("runs", row["result"])
                    self.succeed(*UNDER_ASAN, "./a.out")
                    continue
                self.assertIn("refused", row["result"], built.stderr[:3000])
                self.assertRegex(built.stderr, row["says"])
                self.assertFalse(row["never"] and re.search(row["never"], built.stderr), built.stderr[:3000])

    def test_every_container_gives_the_blocks_of_the_plain_form(self):
        for compiler, forms in [("g++ -std=c++20", 41), ("clang++ -std=c++17", 27)]:
            with self.subTest(compiler):
                built = self.build(compiler, HERE / "every_container.cpp", "-Wall", "-Wextra", "-Werror")
                self.assertEqual(built.returncode, 0, built.stderr[:3000])
                self.assertEqual(self.succeed(*UNDER_ASAN, "./a.out"), f"{forms} forms agree\n")

    def test_clang_warns_of_what_outlives_its_text(self):
        source = HERE / "dangling.cpp"
        marked = [n for n, line in enumerate(source.read_text().splitlines(), 1) if line.endswith("// Dangles.")]
        warnings = self.build("clang++ -std=c++17", source, "-fsyntax-only").stderr
        self.assertEqual([int(n) for n in re.findall(r"dangling.cpp:(\d+):\d+: warning", warnings)], marked, warnings)
