"""The build that the manual gives, held to one that another level of optimisation makes."""

import os

from support import DATA, ROOT, Case, hosts, run

COMMAND_ALONE = [f"-DTPUTOPO_BUILD_{part}=OFF" for part in ("TESTS", "BENCHMARKS", "EXAMPLES", "C")]


class Release(Case):
    def build(self, folder, *options):
        self.succeed("cmake", "-S", ROOT, "-B", folder, *COMMAND_ALONE, *options)
        self.succeed("cmake", "--build", folder, "--parallel", "2", timeout=900)
        return self.dir / folder / "bin/tputopo"

    def test_the_plain_release_build_writes_the_bytes_of_an_O2_build(self):
        plain, other = self.build("plain"), self.build("other", "-DCMAKE_CXX_FLAGS_RELEASE=-O2")
        self.assertIn("CMAKE_CXX_FLAGS_RELEASE:STRING=-O3", (self.dir / "plain/CMakeCache.txt").read_text())
        folders = [DATA / "cases", *filter(None, [os.environ.get("TPUTOPO_CONFIG_CORPUS")])]
        jobs = [["env", "v4-4096", "--hosts", hosts(512), "--all", "--profile", name] for name in ("host", "pjrt")]
        jobs += [["check", folder, *form] for folder in folders for form in (["--verbose"], ["--format", "json"])]
        jobs += [["retarget", "--from", "v6e-16", "--to", "v6e-64", folder] for folder in folders]
        for job in jobs:
            first, second = run(plain, *job), run(other, *job)
            self.assertTrue(first.stdout, first.stderr)
            self.assertTrue(first.stdout == second.stdout, job[:2])
            self.assertEqual((first.returncode, first.stderr), (second.returncode, second.stderr), job[:2])
