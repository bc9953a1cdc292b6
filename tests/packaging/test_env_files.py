"""tputopo_add_env_files, in a project that vendors only the headers and the CMake files."""

import shutil

from support import ROOT, TPUTOPO, Case, run

PROJECT = """cmake_minimum_required(VERSION 3.21)
project(user NONE)
add_subdirectory(vendor)
tputopo_add_env_files(job_env {arguments} OUT_VAR files)
add_custom_command(OUTPUT all.txt COMMAND ${{CMAKE_COMMAND}} -E cat ${{files}} > all.txt DEPENDS ${{files}} job_env)
add_custom_target(joined ALL DEPENDS all.txt)
"""


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


class WithMake(Case):
    generator = "Unix Makefiles"

    def setUp(self):
        super().setUp()
        for part in ("include", "cmake"):
            shutil.copytree(ROOT / part, self.dir / "my project/vendor" / part)
        shutil.copy(ROOT / "CMakeLists.txt", self.dir / "my project/vendor")
        self.out = self.dir / "my build/job_env"

    def configure(self, arguments, *options):
        self.write("my project/CMakeLists.txt", PROJECT.format(arguments=arguments))
        return run("cmake", "-S", "my project", "-B", "my build", "-G", self.generator, *options, cwd=self.dir)

    def build(self, *options):
        self.succeed("cmake", "--build", "my build", *options)

    def assert_files_are_the_commands(self, *arguments, others=None):
        shutil.rmtree(self.dir / "expected", ignore_errors=True)
        self.ok("env", *arguments, "--out-dir", "expected")
        expected = contents(self.dir / "expected")
        self.assertEqual(contents(self.out), expected | (others or {}))
        self.assertEqual((self.out.parent / "all.txt").read_bytes(), b"".join(map(expected.get, sorted(expected))))

    def test_the_life_of_a_job(self):
        configured = self.configure("SLICE v4-32 HOSTS a b c d PROFILE pjrt")
        self.assertEqual(configured.returncode, 0, configured.stderr)
        self.build()
        self.assert_files_are_the_commands("v4-32", "--hosts", "a,b,c,d", "--profile", "pjrt")

        times = {path: path.stat().st_mtime_ns for path in self.out.iterdir()}
        self.build()
        self.succeed("cmake", "my build")
        self.build()
        self.assertEqual({path: path.stat().st_mtime_ns for path in self.out.iterdir()}, times)
        (self.out / "slice0-worker2-rank1.sh").unlink()
        self.build()
        self.assertEqual(set(self.out.iterdir()), set(times))

        mine = {"slice0-worker9-rank0.sh": b"mine"}
        self.write(self.out / "slice0-worker9-rank0.sh", "mine")
        for hosts, form in [("a,b", "sh"), ("c,d", "sh"), ("c,d", "k8s")]:
            self.write(
                "my project/CMakeLists.txt", PROJECT.format(arguments=f"SLICE v4-16 HOSTS {hosts} FORMAT {form}")
            )
            self.build()
            self.assert_files_are_the_commands("v4-16", "--hosts", hosts, "--format", form, others=mine)
        self.build("--target", "clean")
        self.assertEqual(contents(self.out), mine)

        self.assertIn("v4-32 needs 4 hosts, but 2 were given", self.configure("SLICE v4-32 HOSTS a b").stderr)
        self.assertIn("need the tputopo command", self.configure("SLICE v4-16 HOST_PATTERN w-{worker}").stderr)

    def test_a_change_of_the_hosts_file_is_followed(self):
        self.write("my project/hosts.txt", "a\nb\n")
        configured = self.configure("SLICE v4-16 HOSTS_FILE hosts.txt", f"-DTPUTOPO_EXECUTABLE={TPUTOPO}")
        self.assertEqual(configured.returncode, 0, configured.stderr)
        for hosts in ("a,b", "c,d"):
            self.write("my project/hosts.txt", hosts)
            self.build()
            self.assert_files_are_the_commands("v4-16", "--hosts", hosts)


class WithNinja(WithMake):
    generator = "Ninja"
