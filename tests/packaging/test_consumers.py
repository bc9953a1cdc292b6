"""A project outside the checkout embeds tputopo in each way. Needs a finished `tools/dev test`."""

import os
import shutil
from pathlib import Path

from support import CLEAN, ROOT, TPUTOPO, Case, run

BUILD = Path(TPUTOPO).parents[1]
GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
# Bazel 6 wants these two repositories, and can do offline with stand-ins that forward to its native rules.
BAZEL_RULES = {
    "cc": "cc_library cc_binary cc_toolchain cc_toolchain_suite",
    "java": "java_runtime java_toolchain java_import java_library java_binary",
}


class Consumers(Case):
    def setUp(self):
        super().setUp()
        shutil.copytree(Path(__file__).with_name("consumer"), self.dir / "consumer")

    def sources(self):
        ignored = shutil.ignore_patterns(".git", "build", "build-*", "dist", ".*_cache")
        return shutil.copytree(ROOT, self.dir / "source", ignore=ignored)

    def installed(self):
        self.succeed("cmake", "--install", BUILD, "--prefix", self.dir / "first")
        return (self.dir / "first").rename(self.dir / "moved")

    def cmake(self, *options):
        configured = run("cmake", "-S", "consumer", "-B", "build", *options, cwd=self.dir)
        self.assertEqual(configured.returncode, 0, configured.stderr)
        self.succeed("cmake", "--build", "build")
        self.assertEqual(self.succeed("build/consumer"), "4 8 ok\n")
        return configured.stderr

    def compile(self, *flags):
        self.succeed("g++", "-std=c++17", *flags, "consumer/main.cpp", "consumer/other.cpp", "-o", "program")
        self.assertEqual(self.succeed("./program"), "4 8 ok\n")

    def assert_env_files(self):
        text = (self.dir / "build/job_env/slice0-worker1-rank0.env").read_text()
        self.assertIn('TPU_WORKER_ID=1\nTPU_WORKER_HOSTNAMES=a,b\nGREETING="it\'s a b"\n', text)

    def test_find_package_from_a_moved_install(self):
        self.cmake(f"-DCMAKE_PREFIX_PATH={self.installed()}")
        self.assert_env_files()

    def test_fetch_content_builds_only_the_consumer(self):
        source = self.sources()
        for step in [["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "test"]]:
            self.succeed(*GIT, *step, cwd=source)
        self.assertNotIn("Warning", self.cmake(f"-DFROM_GIT={source.as_uri()}"))
        self.assertEqual(list((self.dir / "build/_deps/tputopo-build").rglob("*.o")), [])

    def test_add_subdirectory_with_nothing_but_a_compiler(self):
        on = [f"-DTPUTOPO_BUILD_{part}=ON" for part in ("TOOLS", "TESTS", "BENCHMARKS")]
        absent = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("Catch2", "benchmark", "Python3")]
        warnings = self.cmake(f"-DFROM_DIRECTORY={self.sources()}", "-DTPUTOPO_YAML_LIBRARY=", *on, *absent)
        for package in ["libyaml-dev", "catch2", "libbenchmark-dev", "python3"]:
            self.assertIn(package, warnings)
        self.assert_env_files()
        result = run(self.dir / "build/tputopo/bin/tputopo", "check", "-", stdin="kind: Job")
        self.assertEqual((result.returncode, "without libyaml" in result.stderr), (2, True))
        # In a folder too, where another file that cannot be parsed only gets a note.
        (self.dir / "jobs").mkdir()
        self.write("jobs/pod.yaml", "kind: Pod\nlimits:\n  google.com/tpu: 4\n")
        result = run(self.dir / "build/tputopo/bin/tputopo", "check", self.dir / "jobs")
        self.assertEqual((result.returncode, "install libyaml-dev" in result.stderr), (2, True))

    def test_pkg_config(self):
        env = {"PKG_CONFIG_PATH": str(self.installed() / "share/pkgconfig")}
        self.assertEqual(
            "tputopo " + self.succeed("pkg-config", "--modversion", "tputopo", env=env), self.ok("--version")
        )
        self.compile(*self.succeed("pkg-config", "--cflags", "tputopo", env=env).split())

    def test_the_toolkit_and_the_c_libraries_are_found_like_the_headers(self):
        prefix = self.installed()
        self.write(
            "toolkit.cpp",
            (
                "#include <tputopo/toolkit.hpp>\n"
                'int main() { return !tputopo::check_text("TPU_WORKER_ID: -1", "a.yaml")->has("worker-id"); '
                "}"
            ),
        )
        launcher, launch = ROOT / "examples/launcher.c", ["v4-8", "a", "0", "/bin/true"]
        for language, source, targets in [
            ("CXX", self.dir / "toolkit.cpp", ["toolkit"]),
            ("C", launcher, ["c", "c_static"]),
        ]:
            (self.dir / language).mkdir()
            lines = [
                "cmake_minimum_required(VERSION 3.21)",
                f"project(user {language})",
                "find_package(tputopo 0.4 REQUIRED)",
            ]
            lines += [
                f"add_executable({name} {source})\ntarget_link_libraries({name} tputopo::{name})" for name in targets
            ]
            self.write(f"{language}/CMakeLists.txt", "\n".join(lines))
            self.succeed("cmake", "-S", language, "-B", language, f"-DCMAKE_PREFIX_PATH={prefix}")
            self.succeed("cmake", "--build", language)
            for name in targets:
                self.succeed(f"{language}/{name}", *launch)
                self.assertNotIn("yaml", self.succeed("ldd", f"{language}/{name}"))
        env = {
            "PKG_CONFIG_PATH": f"{prefix}/share/pkgconfig:{prefix}/lib/pkgconfig",
            "LD_LIBRARY_PATH": f"{prefix}/lib",
        }
        for build in [
            "g++ -std=c++17 toolkit.cpp $(pkg-config --cflags --libs tputopo-toolkit)",
            f"cc {launcher} $(pkg-config --cflags --libs tputopo-c)",
            f"cc -static {launcher} $(pkg-config --static --cflags --libs tputopo-c)",
        ]:
            self.succeed("sh", "-c", build, env=env)
            self.succeed("./a.out", *launch, env=env)

    def test_a_bare_include_path(self):
        self.compile(f"-I{ROOT}/include")

    def test_packages(self):
        self.succeed("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.dir)
        self.succeed("dpkg-deb", "--extract", next(self.dir.glob("*.deb")), "deb")
        self.succeed("tar", "xf", next(self.dir.glob("*.tar.gz")))
        for prefix in [self.dir / "deb/usr", next(self.dir.glob("tputopo-*-Linux"))]:
            blocks = self.succeed(prefix / "bin/tputopo", "env", "v4-32", "--hosts", "a,b,c,d", "--all")
            self.assertEqual(blocks.count("export TPU_HOST_BOUNDS=1,1,4\n"), 4)
            self.assertNotRegex(self.succeed("ldd", prefix / "bin/tputopo"), "yaml|stdc|gcc")
            self.assertTrue((prefix / "share/bash-completion/completions/tputopo").stat().st_size)
        self.cmake(f"-DCMAKE_PREFIX_PATH={self.dir}/deb/usr")

    def test_bazel(self):
        overrides = []
        for language, rules in BAZEL_RULES.items():
            package = self.dir / f"rules_{language}" / language
            package.mkdir(parents=True)
            (package.parent / "WORKSPACE").touch()
            (package / "BUILD").touch()
            (package / "defs.bzl").write_text(
                "".join(f"def {rule}(**k):\n    native.{rule}(**k)\n" for rule in rules.split())
            )
            overrides.append(f"--override_repository=rules_{language}={package.parent}")
        source = self.sources()
        (source / "WORKSPACE").touch()
        self.write("consumer/WORKSPACE", f'local_repository(name = "tputopo", path = "{source}")')
        self.write("consumer/BUILD", 'cc_binary(name = "m", srcs = glob(["*.cpp"]), deps = ["@tputopo"])')
        prefix = os.environ["TPUTOPO_BAZEL"]
        env = {
            "PATH": f"{CLEAN['PATH']}:{prefix}/bin",
            "JAVA_HOME": f"{prefix}/lib/jvm",
            "CONDA_PREFIX": prefix,
            "USER": "test",
        }
        offline = ["unshare", "--map-root-user", "--net", "sh", "-ec", 'ip link set lo up; exec "$@"', "sh"]
        build = [
            "bazel",
            "--batch",
            f"--output_base={self.dir}/output",
            "build",
            "--experimental_repository_disable_download",
        ]
        self.succeed(*offline, *build, *overrides, "--cxxopt=-std=c++17", "//:m", cwd=self.dir / "consumer", env=env)
        self.assertEqual(self.succeed("consumer/bazel-bin/m"), "4 8 ok\n")
