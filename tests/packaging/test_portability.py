"""Other compilers, standard libraries, processors and build modes."""

import os
import re
import shutil
from pathlib import Path

from support import ROOT, Case, run

STRICT = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic-errors", "-Werror", f"-I{ROOT}/include"]
HEADERS = sorted((ROOT / "include").rglob("*.hpp"))
MAY_INCLUDE = {
    "core": ["version"],
    "slice": ["core", "version"],
    "env": ["core", "slice", "version"],
    "check": ["core", "slice", "version"],
    "mesh": ["core", "slice"],
    "detect": ["core", "slice", "env", "check"],
}
# All of the library's tests but the properties and the meshes, which take minutes under an emulator.
QUICK = "library.([^pm]|pl|pu)"


class Portability(Case):
    def library_tests(self, *options, only="library"):
        off = [f"-DTPUTOPO_BUILD_{part}=OFF" for part in ("TOOLS", "BENCHMARKS", "EXAMPLES")]
        self.succeed("cmake", "-S", ROOT, "-B", ".", "-DTPUTOPO_STRICT=ON", "-DCMAKE_BUILD_TYPE=None", *off, *options)
        self.succeed("cmake", "--build", ".", "--parallel", "2")
        self.succeed("ctest", "--output-on-failure", "--no-tests=error", "--parallel", "2", "-R", only)

    def test_every_header_compiles_alone(self):
        units = [self.write(f"{n}.cpp", f'#include "{header}"\n') for n, header in enumerate(HEADERS)]
        del units[HEADERS.index(ROOT / "include/tputopo/format.hpp")]  # It needs C++20.
        self.succeed("g++", "-std=c++17", *STRICT, "-fsyntax-only", *units, timeout=900)

    def test_the_toolkit_and_the_command_build_without_unity(self):
        off = [f"-DTPUTOPO_BUILD_{part}=OFF" for part in ("TESTS", "BENCHMARKS", "EXAMPLES", "C")]
        self.succeed(
            "cmake",
            "-S",
            ROOT,
            "-B",
            ".",
            "-DTPUTOPO_STRICT=ON",
            "-DTPUTOPO_UNITY_BUILD=OFF",
            "-DCMAKE_BUILD_TYPE=None",
            *off,
        )
        self.succeed("cmake", "--build", ".", "--parallel", "2", timeout=600)
        self.assertEqual(self.succeed("bin/tputopo", "list"), self.ok("list"))

    def changed_headers(self, name, changes):
        include = shutil.copytree(ROOT / "include", self.dir / name)
        for path, old, new in changes:
            text = (include / "tputopo" / path).read_text()
            self.assertIn(old, text)
            (include / "tputopo" / path).write_text(text.replace(old, new, 1))
        return f"-I{include}"

    def test_two_releases_in_one_process(self):
        namespace = re.search(r"inline namespace (v\w+)", (ROOT / "include/tputopo/version.hpp").read_text())[1]
        changes = [
            ("version.hpp", namespace, "v9_0_0"),
            ("slice/generations.hpp", "hbm_gib = 16", "hbm_gib = 99"),
            ("core/hosts.hpp", "has a port; give", "has a PORT; give"),
        ]
        releases = {"first": f"-I{ROOT}/include", "second": self.changed_headers("later", changes)}
        library = """#include <iostream>
            #include <tputopo/topology.hpp>
            void NAME() {
              const auto slice = tputopo::parse(std::string{"v2-8"});
              const auto plan = make_plan(tputopo::Job{*slice}.hosts("a:1"));
              std::cout << slice->hbm_gib_per_chip() << " " << plan.error() << std::endl;
            }"""
        main = self.write("main.cpp", "void first(); void second(); int main() { first(); second(); }")
        for compiler in ["g++", "clang++"]:
            for name, include in releases.items():
                shared = ["-std=c++17", "-shared", "-fPIC", f"-DNAME={name}", include]
                self.succeed(compiler, *shared, self.write("library.cpp", library), "-o", f"lib{name}.so")
                symbols = self.succeed("nm", "--dynamic", "--demangle", "--defined-only", f"lib{name}.so")
                self.assertEqual(re.findall(r"tputopo::(?!v\d+_\d+_\d+::)\w+", symbols), [], compiler)
            self.succeed(compiler, main, "./libfirst.so", "./libsecond.so")
            self.assertRegex(self.succeed("./a.out"), "^16 .*has a port.*\n99 .*has a PORT", compiler)

    def test_a_generation_is_one_row(self):
        def trial(name, host):
            row = f"""constexpr GenerationRow trial_row() {{
              GenerationRow row; row.id = Generation::trial; row.name = row.prefix = "v9t";
              row.cores_per_chip = row.devices_per_chip = 1; row.hbm_gib = 8; row.axes = 3;
              row.offer({{{{{host}}}, {{2, 2, 4}}, {{2, 4, 4}}}}); row.most_cubes = 2; row.host.chips = {{{host}}};
              return row; }}\n"""
            table = "inline constexpr GenerationRow generation_table"
            changes = [("tpu7 };", "tpu7, trial };"), (table, row + table), ("tpu7_row(),", "tpu7_row(), trial_row(),")]
            return [
                "g++",
                "-std=c++17",
                self.changed_headers(name, [("slice/generations.hpp", *change) for change in changes]),
            ]

        program = """#include <iostream>
            #include <tputopo/topology.hpp>
            int main() {
              const auto plan = make_plan(tputopo::Job{*tputopo::parse("v9t-32")}.hosts("a,b,c,d"));
              std::cout << plan->block(0)["TPU_HOST_BOUNDS"] << " " << plan->block(0)["TPU_CHIPS_PER_HOST_BOUNDS"];
            }"""
        self.succeed(*trial("cube", "2, 2, 2"), self.write("main.cpp", program))
        self.assertEqual(self.succeed("./a.out"), "1,2,2 2,2,2")
        self.assertIn(
            "whole hosts must fill", run(*trial("line", "1, 1, 8"), "-fsyntax-only", self.dir / "main.cpp").stderr
        )

    def test_clang_warns_of_a_view_of_a_temporary(self):
        source = (
            "#include <tputopo/slice.hpp>\n"
            'int f() { std::string_view v = tputopo::parse("v4-8")->name(); return v[0]; }'
        )
        self.assertIn(
            "dangling", run("clang++", "-std=c++17", *STRICT, "-fsyntax-only", "-xc++", "-", stdin=source).stderr
        )

    def conda_gcc(self, variable):
        prefix = Path(os.environ[variable])
        return [prefix / "bin/x86_64-conda-linux-gnu-g++", "-static-libstdc++", "-isystem", prefix / "include"]

    def test_gcc_9(self):
        compiler = [*self.conda_gcc("TPUTOPO_OLDEST_GCC"), "-std=c++17", "-Wall", "-Werror", f"-I{ROOT}/include"]
        for source, output in [
            ("data/cases/programs/documented-uses.cpp", ""),
            ("compile/formatting.cpp", "42 agree\n"),
            ("compile/every_container.cpp", "27 forms agree\n"),
        ]:
            self.succeed(*compiler, ROOT / "tests" / source)
            self.assertEqual(self.succeed("./a.out"), output)

    def test_fmt_and_std_format(self):
        for flags in ["17 -DWITH_FMT", "20 -DWITH_FMT -DWITH_RANGES", "20 -DWITH_STD", "23 -DWITH_STD"]:
            compiler = [*self.conda_gcc("TPUTOPO_NEWEST_GCC"), *f"-std=c++{flags}".split(), *STRICT]
            self.succeed(*compiler, ROOT / "tests/compile/formatting.cpp")
            self.assertEqual(self.succeed("./a.out"), "42 agree\n[   v4-8] [pjrt  ] plain\n", flags)

    def test_holds_shows_the_sentence_in_every_standard(self):
        source = ["-fsyntax-only", "-DCASE_HOLDS", f"-I{ROOT}/include", ROOT / "tests/compile/must_not_compile.cpp"]
        newest = self.conda_gcc("TPUTOPO_NEWEST_GCC")
        for compiler, standard in [(["g++"], 17), (["g++"], 20), (["clang++"], 20), (["clang++-19"], 26), (newest, 26)]:
            said = run(*compiler, f"-std=c++{standard}", *source).stderr.replace("', '", "")
            self.assertIn("v4-32 needs 4 hosts, but 3 were given; list them in worker order", said, compiler)

    def test_after_the_real_headers_of_qt_x11_and_windows(self):
        ours = "#include <tputopo/detect.hpp>\n#include <tputopo/toolkit.hpp>\n#include <tputopo/tputopo.h>\n"
        use = 'int main() { return tputopo::JobSpec{*tputopo::parse("v4-8")}.plan() ? 0 : 1; }'
        qt = self.succeed("pkg-config", "--cflags", "Qt5Core").split()
        for compiler, headers in [
            (["g++", "-fPIC", *qt], ["QtCore"]),
            (["g++"], ["X11/Xlib.h", "X11/Xutil.h"]),
            (["x86_64-w64-mingw32-g++-posix"], ["windows.h"]),
        ]:
            source = self.write("main.cpp", "".join(f"#include <{name}>\n" for name in headers) + ours + use)
            includes = [f"-I{ROOT}/{part}include" for part in ("", "toolkit/", "bindings/c/")]
            self.succeed(*compiler, "-std=c++17", "-fsyntax-only", *includes, source)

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
