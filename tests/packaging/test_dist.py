"""What `tools/dev dist` writes, used as on a TPU VM: with no compiler, and on an older system."""

import json
import os
import re
import shutil
import zipfile
from pathlib import Path

from fake_host import FakeHost
from support import ROOT, Case, run

DIST = ROOT / "dist"
TOOLS = Path(os.environ["TPUTOPO_DIST_TOOLS"]) / "bin"
USE = """
import sys, tputopo
assert tputopo.make_plan("v4-16", hosts=["a", "b"]).block(worker=1)["TPU_HOST_BOUNDS"] == "1,1,2"
assert tputopo.check_path("train.yaml").has("host-count")
assert tputopo.doctor("v6e-8", root="host").has("chip-busy")
"""


def sysroot(processor):
    """The glibc 2.17 of CentOS 7."""
    return Path(os.environ[f"TPUTOPO_{processor.upper()}"]) / f"{processor}-conda-linux-gnu/sysroot"


class Dist(Case):
    def setUp(self):
        super().setUp()
        self.write("train.yaml", self.ok("config", "jobset", "v6e-32").replace("parallelism: 8", "parallelism: 4"))
        FakeHost(self.dir / "host", "v6e-8").start(4711, "python3", "/dev/vfio/7")

    def assert_works(self, *command, **options):
        for arguments, words in [
            (["env", "v4-16", "--hosts", "a,b", "--worker", "1"], "export TPU_HOST_BOUNDS=1,1,2\n"),
            (["check", "train.yaml"], "error[host-count]"),
            (["doctor", "v6e-8", "--root", "host"], "python3 (pid 4711) holds /dev/vfio/7"),
            (["--notices"], "Kirill Simonov"),
        ]:
            result = run(*command, *arguments, cwd=self.dir, **options)
            self.assertIn(words, result.stdout, result.stderr)

    def test_the_files_and_their_sums(self):
        version = self.ok("--version").split()[1]
        names = [re.sub(r"-manylinux.*", "", name) for name in self.succeed("ls", DIST).split()]
        wheels = [f"tputopo-{version}-{tag}" for tag in ("cp310-cp310", "cp311-cp311", "cp312-abi3")]
        commands = ["tputopo-linux-aarch64", "tputopo-linux-x86_64"]
        self.assertCountEqual(names, [*wheels, f"tputopo-{version}.tar.gz", *commands, "SHA256SUMS"])
        self.assertEqual(self.succeed("sha256sum", "--check", "SHA256SUMS", cwd=DIST).count(": OK"), 6)

    def test_the_audits(self):
        for wheel in DIST.glob("*.whl"):
            shown = " ".join(self.succeed(TOOLS / "auditwheel", "show", wheel).split())
            self.assertRegex(shown, r'consistent with the following platform tag: "manylinux_2_1\d_x86_64"')
        report = self.succeed(TOOLS / "abi3audit", "--strict", "--report", *DIST.glob("*abi3*.whl"))
        ((extension,),) = (spec["wheel"] for spec in json.loads(report)["specs"].values())
        self.assertTrue(extension["result"]["is_abi3"])

    def test_no_binary_needs_more_than_glibc_or_has_a_path_of_this_machine(self):
        binaries = list(DIST.glob("tputopo-linux-*"))
        for wheel in DIST.glob("*.whl"):
            zipfile.ZipFile(wheel).extractall(folder := self.dir / wheel.name)
            binaries += [*folder.rglob("*.so"), *folder.glob("*.data/scripts/tputopo")]
            (notices,) = folder.glob("*.dist-info/licenses/*")
            for author in ("Kirill Simonov", "Wenzel Jakob", "Thibaut Goetghebuer-Planchon", "GCC RUNTIME LIBRARY"):
                self.assertIn(author, notices.read_text())
        self.assertEqual(len(binaries), 8)
        for binary in binaries:
            dynamic = self.succeed("readelf", "--dynamic", "--version-info", binary)
            self.assertNotRegex(dynamic, r"RPATH|RUNPATH|yaml|libstdc|libgcc", binary)
            self.assertLessEqual(max(map(int, re.findall(r"GLIBC_2\.(\d+)", dynamic))), 17, binary)
            for path in (ROOT, TOOLS.parents[1]):
                self.assertNotIn(bytes(path), binary.read_bytes(), binary)

    def test_a_wheel_installs_with_no_compiler(self):
        for number, prefix in enumerate(os.environ["TPUTOPO_PYTHONS"].split()):
            self.succeed(f"{prefix}/bin/python", "-m", "venv", venv := self.dir / f"venv{number}")
            alone = {"env": {"PATH": str(venv / "bin")}}
            self.succeed(
                "pip", "install", "--no-index", "--only-binary", ":all:", "--find-links", DIST, "tputopo", **alone
            )
            self.succeed("python", "-c", USE, **alone)
            self.assert_works("tputopo", **alone)

    def test_the_command_where_there_is_only_an_old_glibc(self):
        (self.dir / "lib64").mkdir()
        for library in ("ld-linux-x86-64.so.2", "libc.so.6", "libm.so.6", "libpthread.so.0"):
            shutil.copy(sysroot("x86_64") / "lib64" / library, self.dir / "lib64")
        shutil.copy(DIST / "tputopo-linux-x86_64", self.dir / "tputopo")
        self.assert_works("unshare", "--map-root-user", f"--root={self.dir}", "/tputopo")

    def test_the_headers_give_no_warning_under_its_newer_compiler(self):
        compiler = Path(os.environ["TPUTOPO_X86_64"]) / "bin/x86_64-conda-linux-gnu-g++"
        paths = [f"-I{ROOT}/include", f"-I{ROOT}/toolkit/include"]
        source = self.write("all.cpp", "#include <tputopo/toolkit.hpp>\n")
        self.succeed(compiler, "-Wall", "-Wextra", "-Werror", "-fsyntax-only", *paths, source)

    def test_the_command_on_aarch64(self):
        self.assert_works("qemu-aarch64", "-L", sysroot("aarch64"), DIST / "tputopo-linux-aarch64")
