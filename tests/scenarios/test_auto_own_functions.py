"""A guarded file that defines a runtime function itself, and what the hooks do with many arguments."""

import re
import shutil
import unittest

from support import COMPILED, FOR_SIMULATOR, PROGRAMS, SCRATCH, nvcc, run, simulate, slow, toolkit_libraries
from test_auto import WITH_LINES
from test_auto_calls import IN_CPP, INCLUDES

SOURCE = PROGRAMS / "own_functions.cu"
STRICT = ["-Wall", "-Wextra", "-Werror"]
needs_clang = unittest.skipUnless(shutil.which("clang++-19"), "needs clang")
FAILED = [
    "cudaMemcpy2D(0x10, 20, 0x30, 40, 5, 6, cudaMemcpyDeviceToDevice)",
    "cudaMemcpy2DToArrayAsync(0x10, 2, 3, 0x40, 50, 7, 6, cudaMemcpyHostToDevice, 0x90)",
    "cudaMemset3DAsync({0x10, 20}, -5, {7, 6, 8}, 0x90)",
]


def link(*words):
    libraries = [COMPILED[1], f"-L{toolkit_libraries()}", "-lcudart", "-ldl", "-rdynamic"]
    result = run(*words, *libraries, "-o", SCRATCH / "program", cwd=SCRATCH)
    assert (result.returncode, result.stderr) == (0, ""), result.stderr
    return SCRATCH / "program"


class Case(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.unguarded = nvcc("unguarded.o", "-c", PROGRAMS / "own_functions_unguarded.cpp")
        cls.expected = simulate(cls.link("g++", *INCLUDES, "-xc++", SOURCE, "-xnone")).stdout

    @classmethod
    def link(cls, *words):
        return link(*words, cls.unguarded)

    def with_nvcc(self, *flags):
        return nvcc("program", SOURCE, self.unguarded, WITH_LINES, *FOR_SIMULATOR, *flags)

    def assert_as_without_and_reported(self, program):
        result = simulate(program)
        self.assertEqual(re.findall(r"own memset (\d)", self.expected), list("1234"))
        self.assertEqual((result.returncode, result.stdout), (0, self.expected))
        self.assertEqual(re.findall(r"(?m)^  call +(.*)", result.stderr), FAILED)
        self.assertEqual(re.findall(r"(?m)^  in +(.*)", result.stderr), ["main"] * 3)


class OwnFunctions(Case):
    def test_in_a_cpp_file(self):
        for flags in (
            ["-O0"],
            ["-O2", "-includecuda_runtime.h"],
            ["-O3", "-fPIC"],
            ["-Og"],
            ["-O2", "-flto"],
            ["-O2", "-fprofile-generate", f"-fprofile-dir={SCRATCH}"],
            ["-O2", "-fno-inline", "-finstrument-functions"],
        ):
            with self.subTest(flags):
                self.assert_as_without_and_reported(
                    self.link("g++", *flags, *IN_CPP, "-xc++", SOURCE, "-xnone")
                )

    def test_header_only(self):
        renamed = "-DcudaThreadSynchronize=cudaDeviceSynchronize"  # as old programs need under CUDA 13
        self.assert_as_without_and_reported(self.with_nvcc("-O2", renamed))

    def test_a_mock_or_a_wrapper_in_an_archive_is_still_linked(self):
        caller, mock, archive = (SCRATCH / name for name in ("caller.cpp", "mock.cpp", "libmock.a"))
        caller.write_text("#include <cuda_runtime_api.h>\nint main() { return cudaFree(nullptr); }\n")
        for name, flags in (
            ("cudaFree", []),
            ("__wrap_cudaFree", ["-Wl,--wrap=cudaFree"]),
            ("own_free", ["-DcudaFree=own_free"]),
        ):
            with self.subTest(name):
                mock.write_text(f'extern "C" int {name}(void*) {{ return 0 * __builtin_puts("mock"); }}\n')
                run("g++", "-c", mock, cwd=SCRATCH)
                run("ar", "rcs", archive, SCRATCH / "mock.o")
                program = self.link("g++", *IN_CPP, *flags, caller, archive)
                self.assertEqual(simulate(program).stdout, "mock\n")

    def test_a_function_that_jumps_to_the_hook_is_named(self):
        source = SCRATCH / "jump.cpp"
        source.write_text(
            "#include <cuda_runtime_api.h>\n"
            "__attribute__((noinline)) void clear(void* data) { cudaMemsetAsync(data, 0, 4); }\n"
            "int main() { clear(nullptr); }\n"
        )
        self.assertIn("\n  in         clear\n", simulate(self.link("g++", "-O2", *IN_CPP, source)).stderr)


class FilesThatMustStillBuild(unittest.TestCase):
    def assert_runs(self, compiler, text, *flags):
        source = SCRATCH / "file.cpp"
        source.write_text(text)
        program = link(compiler, *STRICT, *INCLUDES, COMPILED[0], *flags, source)
        self.assertEqual(simulate(program).returncode, 0)

    def test_with_the_header_after_that_of_cuda(self):
        cuda, guard = "#include <cuda_runtime_api.h>\n", "#include <cuguard/auto.hpp>\n"
        tracked = "inline int tracked(void*) { return 0; }\n#define cudaFree tracked\n"
        for head, flags in (
            (cuda + guard, ["-std=c++14"]),
            (cuda + guard, ["-fno-exceptions", "-DCUGUARD_ON_ERROR=throw"]),
            (cuda + tracked + guard, []),
            (f'extern "C" {{\n{cuda}{guard}}}\n', []),
            (cuda + "#define noinline __attribute__((noinline))\n" + guard, []),
        ):
            with self.subTest(head, flags=flags):
                self.assert_runs("g++", head + "int main() { return cudaFree(nullptr); }\n", *flags)

    def test_with_the_pointers_of_a_loader_named_after_the_functions(self):
        text = (
            "static int loaded(void*) { return 7; }\n"
            "int (*cudaFree)(void*) = loaded;\n"
            "int main() { return cudaFree(nullptr) - 7; }\n"
        )
        for compiler in filter(shutil.which, ("g++", "clang++-19")):
            self.assert_runs(compiler, text, "-includecuguard/auto.hpp")

    @needs_clang
    def test_with_a_mock_that_has_an_asm_label(self):
        text = (
            "#include <cuda_runtime_api.h>\n"
            'int own_free(void*) __asm__("cudaFree");\n'
            "int own_free(void*) { return 7; }\n"
            "int main() { return own_free(nullptr) - 7; }\n"
        )
        self.assert_runs("clang++-19", text, "-includecuguard/auto.hpp")

    @needs_clang
    def test_with_a_mock_after_a_precompiled_header(self):
        header, compiled = SCRATCH / "common.hpp", SCRATCH / "common.pch"
        header.write_text("")
        flags = [*INCLUDES, COMPILED[0], "-includecuguard/auto.hpp"]
        self.assertEqual(run("clang++-19", *flags, "-xc++-header", header, "-o", compiled).stderr, "")
        text = 'extern "C" int cudaFree(void*) { return 0; }\nint main() { return cudaFree(nullptr); }\n'
        self.assert_runs("clang++-19", text, "-include-pch", compiled)


@slow
class OtherBuilds(Case):
    def test_with_nvcc(self):
        instrumented = "-Xcompiler=-fstack-protector-all,-finstrument-functions,-fcf-protection,-masm=intel"
        for flags in (COMPILED, ["-O0", instrumented]):
            with self.subTest(flags):
                self.assert_as_without_and_reported(self.with_nvcc(*flags))

    @needs_clang
    def test_with_clang(self):
        for flags in ([], ["-flto"]):
            self.assert_as_without_and_reported(
                self.link("clang++-19", "-O2", *flags, *IN_CPP, "-xc++", SOURCE, "-xnone")
            )
        self.assert_as_without_and_reported(self.with_nvcc("-O2", "-ccbin=clang++-19"))


if __name__ == "__main__":
    unittest.main()
