"""Other compilers, standard libraries, processors and build modes."""

import os
import re
from pathlib import Path

from support import ROOT, Case

STRICT = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic-errors", "-Werror", f"-I{ROOT}/include"]
HEADERS = sorted((ROOT / "include").rglob("*.hpp"))
MAY_INCLUDE = {"core": [], "slice": ["core", "version"], "env": ["core", "slice"], "check": ["core", "slice"]}
# All of the library's tests but the properties, which take minutes under an emulator.
QUICK = "library.([^p]|pl|pu)"


class Portability(Case):
    def library_tests(self, *options, only="library"):
        off = [f"-DTPUTOPO_BUILD_{part}=OFF" for part in ("TOOLS", "BENCHMARKS", "EXAMPLES")]
        self.succeed("cmake", "-S", ROOT, "-B", ".", "-DTPUTOPO_STRICT=ON", "-DCMAKE_BUILD_TYPE=None", *off, *options)
        self.succeed("cmake", "--build", ".", "--parallel", "2")
        self.succeed("ctest", "--output-on-failure", "--no-tests=error", "--parallel", "2", "-R", only)

    def test_every_header_compiles_alone(self):
        for header in HEADERS:
            self.succeed("g++", "-std=c++17", *STRICT, "-fsyntax-only", "-xc++", "-", stdin=f'#include "{header}"\n')

    def test_no_include_points_backwards(self):
        for header in HEADERS:
            layer = header.relative_to(ROOT / "include/tputopo").parts[0].removesuffix(".hpp")
            if layer in MAY_INCLUDE:
                included = set(re.findall(r'#include "tputopo/(\w+)', header.read_text()))
                self.assertLessEqual(included, {layer, *MAY_INCLUDE[layer]}, header)
        self.assertNotRegex(
            self.succeed("g++", "-std=c++17", *STRICT, "-M", ROOT / "include/tputopo/slice.hpp"),
            r"/(string|vector|algorithm)\s",
        )

    def test_without_exceptions_or_rtti(self):
        sources = list(Path(__file__).with_name("consumer").glob("*.cpp"))
        for compiler in ["g++", "clang++"]:
            for standard in ["-std=c++17", "-std=c++20"]:
                self.succeed(compiler, standard, *STRICT, "-fno-exceptions", "-fno-rtti", *sources)
                self.assertEqual(self.succeed("./a.out"), "4 8 ok\n")

    def test_constant_evaluation_under_the_sanitizer_of_gcc(self):
        self.succeed(
            "g++",
            "-std=c++17",
            *STRICT,
            "-fsanitize=undefined",
            "-fsyntax-only",
            "-DTPUTOPO_CATCH_MAJOR=2",
            '-DTPUTOPO_TEST_DATA=""',
            ROOT / "tests/library/fixed_plan_test.cpp",
            ROOT / "examples/check_cluster.cpp",
        )

    def test_clang_19_with_libcxx(self):
        self.library_tests(
            "-DCMAKE_CXX_COMPILER=clang++-19", "-DCMAKE_CXX_FLAGS=-stdlib=libc++", only="library|large_fixed_plan"
        )

    def test_aarch64_and_cxx20(self):
        cross = [
            "-DCMAKE_SYSTEM_NAME=Linux",
            "-DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++",
            "-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64",
        ]
        self.library_tests(*cross, "-DCMAKE_EXE_LINKER_FLAGS=-static", "-DCMAKE_CXX_STANDARD=20", only=QUICK)

    def test_catch2_3_under_thread_sanitizer(self):
        prefix = os.environ["TPUTOPO_CATCH3"]
        # conda's Catch2 needs conda's newer libstdc++. TSan cannot map its shadow under every kernel's ASLR.
        self.library_tests(
            "-DCMAKE_CXX_COMPILER=clang++",
            "-DCMAKE_CXX_FLAGS=-fsanitize=thread",
            f"-DCMAKE_PREFIX_PATH={prefix}",
            f"-DCMAKE_EXE_LINKER_FLAGS=-L{prefix}/lib -Wl,-rpath,{prefix}/lib",
            "-DCMAKE_SYSTEM_NAME=Linux",
            "-DCMAKE_CROSSCOMPILING_EMULATOR=setarch;-R",
            only=QUICK,
        )
        self.assertIn(prefix, re.search("Catch2_DIR.*", (self.dir / "CMakeCache.txt").read_text())[0])
