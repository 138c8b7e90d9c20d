"""The runtime calls of programs that nobody edited, under <cuguard/auto.hpp>."""

import json
import re
import runpy
import unittest

from support import (
    COMPILED,
    EITHER_MODE,
    NVCC,
    PROGRAMS,
    ROOT,
    SCRATCH,
    nvcc,
    run,
    simulate,
    slow,
    toolkit_of,
)
from test_auto import SM_80, WITH_LINES, ids

INCLUDES = [f"-I{ROOT / 'include'}", f"-I{toolkit_of() / 'include'}"]
IN_CPP = ["-std=c++17", "-Wall", "-Werror", *INCLUDES, "-includecuguard/auto.hpp", COMPILED[0]]
HEALTHY, HANDLED, LOSING, FAULTING = 10, 14, 22, 23
# What the report on each step that loses a result must say.
SIGNS = {
    "lost-copy": "the source is too small",
    "lost-fill": "the destination is host memory",
    "lost-wait": "cudaStreamWaitEvent(",
    "lost-graph": "the graph never ran",
    "lost-capture": "cudaMalloc has spoilt",
    "lost-launch": "launch.empty-grid",
    "lost-call": "launch.unconfigured",
    "lost-allocation": "cudaMemset(nullptr",
    "fault": "error.async-fault",
}


class RandomPrograms(unittest.TestCase):
    def test_they_end_as_without_the_flag_with_one_report_for_each_lost_result_and_no_other(self):
        source = PROGRAMS / "unedited_random.cu"
        bare = nvcc("random_bare", source, *SM_80)
        guarded = nvcc("random", source, WITH_LINES, *EITHER_MODE, *SM_80)
        seen = set()
        for seed in range(80):
            kinds = (HEALTHY, HANDLED, LOSING, FAULTING)[seed % 4]
            log = SCRATCH / f"random-{seed}.jsonl"
            log.touch()
            before = simulate(bare, seed, kinds)
            after = simulate(guarded, seed, kinds, env={"CUGUARD_LOG": str(log)})
            # After a fault most steps fail with its status, and have nothing of their own to report.
            steps = re.findall(r"(?m)^(fault|lost-\w+(?= (?!700)))", before.stdout)
            lost = list(dict.fromkeys(steps))
            reports = [json.dumps(json.loads(line)) for line in log.read_text().splitlines()]
            with self.subTest(seed=seed, lost=lost, reported=after.stderr):
                self.assertEqual((after.returncode, after.stdout), (before.returncode, before.stdout))
                self.assertEqual(after.stderr == "", not lost)
                self.assertEqual(len(reports), len(lost))
                for step, report in zip(lost, reports, strict=True):
                    self.assertIn(SIGNS[step], report)
            seen.update(lost)
        self.assertEqual(seen, set(SIGNS))


class Endings(unittest.TestCase):
    def test_the_policy_applies_and_nothing_is_thrown_where_that_would_end_the_program(self):
        source = PROGRAMS / "unedited_endings.cu"
        program = nvcc("endings", source, WITH_LINES, "-g", "-DCUGUARD_ON_ERROR=throw", *EITHER_MODE, *SM_80)
        for ending, mode, status, output, causes in (
            ("copy", None, 0, "caught cuguard: error: the destination is a null", []),
            ("copy", "log", 0, "went on", ["error.other"]),
            ("copy", "off", 0, "went on", []),
            ("copy", "exit", 1, "", ["error.other"]),
            ("free", None, 0, "went on", ["error.async-fault"]),
            ("free", "exit", 1, "", ["error.async-fault"]),
            ("unwinding", None, 0, "caught the program's own", ["error.async-fault"]),
            ("statics", None, 0, "caught cuguard: error: a kernel read", ["error.async-fault"]),
            ("statics", "exit", 1, "", ["error.async-fault"]),
        ):
            with self.subTest(ending=ending, mode=mode):
                result = simulate(program, ending, env={"CUGUARD_AUTO": mode})
                self.assertEqual((result.returncode, ids(result.stderr)), (status, causes))
                self.assertEqual(result.stdout[: len(output) or None], output)
        command = re.search(r"backtrace +(.*)", simulate(program, "copy").stdout)[1]
        line = source.read_text().split("// the line of the copy")[0].count("\n") + 1
        self.assertRegex(run("sh", "-c", command).stdout, rf"main at unedited_endings.cu:{line}\b")


class Readme(unittest.TestCase):
    def test_the_report_on_the_unchecked_copy_is_the_one_that_is_shown(self):
        program = nvcc("copy", ROOT / "examples/unchecked_copy.cu", WITH_LINES, *COMPILED, *SM_80)
        result = simulate(program)
        printed = result.stderr.replace(str(program), "/opt/app/copy")
        shown, printed = (
            re.sub(r" 0x\w+|\(0x\w+", "", text) for text in ((ROOT / "README.md").read_text(), printed)
        )
        self.assertEqual(result.stdout, "0\n")
        self.assertIn(f"```\n{printed}```", shown)


class Table(unittest.TestCase):
    def test_each_copy_memset_allocation_and_wait_of_the_toolkit_is_hooked_or_set_aside(self):
        table = runpy.run_path(str(ROOT / "tests/portability/hooked_calls.py"))
        include = toolkit_of() / "include"
        self.assertIn("cudaMemcpy2DAsync", table["declared"](include))
        self.assertEqual(table["overlooked"](include), [])

    @slow
    def test_no_hook_sees_a_call_of_cuguards_own(self):
        source = SCRATCH / "own.cpp"
        source.write_text("#include <cuguard/implementation.hpp>\nint main() { return cudaFree(nullptr); }\n")
        result = run("g++", *IN_CPP, "-S", "-o-", source)
        self.assertEqual(re.findall(r"\t(?:call|bl)\tcuguard_auto_\w+_(\w+)", result.stdout), ["cudaFree"])


class Builds(unittest.TestCase):
    def test_the_light_header_takes_no_name_of_the_programs(self):
        source = SCRATCH / "names.cu"
        source.write_text(
            "typedef unsigned long long uint64_t;\nusing namespace std;\n"
            "const int size = 64;\nfloat data[size];\n"
            "enum result { EIO, EBUSY };\n__device__ unsigned hash(unsigned x) { return x * 3; }\n"
            "__global__ void mix(unsigned* out) { *out = hash(3); }\n"
            "namespace wrap {\ncudaError_t cudaFuncGetAttributes(cudaFuncAttributes* a, const void* f) {\n"
            "  return ::cudaFuncGetAttributes(a, f);\n}\n}\n"
            "struct pool { int cudaMalloc(int n) { return n; } };\n"
        )
        nvcc("names.o", "-c", source, WITH_LINES, COMPILED[0])

    def test_a_file_can_keep_its_calls_to_itself(self):
        source = SCRATCH / "mock.cu"
        source.write_text("cudaError_t clear(void* data) { return cudaMemset(data, 0, 4); }\n")
        compiled = nvcc("mock.o", "-c", source, WITH_LINES, COMPILED[0], "-DCUGUARD_AUTO_LAUNCHES_ONLY")
        self.assertIn(" U cudaMemset\n", run("nm", compiled).stdout)

    def test_in_c90_the_header_is_empty(self):
        result = run("gcc", "-std=c89", "-xc", "-E", "-P", ROOT / "include/cuguard/auto.hpp")
        self.assertEqual((result.stdout.strip(), result.stderr), ("", ""))

    def test_an_older_standard_gets_one_message(self):
        (SCRATCH / "old.cu").write_text("int main() {}\n")
        result = run(NVCC, "-std=c++11", WITH_LINES, "-c", SCRATCH / "old.cu", "-o", SCRATCH / "old.o")
        self.assertEqual(
            re.findall(r"error: (cuguard needs C\+\+17|.)", result.stderr), ["cuguard needs C++17"]
        )

    def test_a_function_that_a_flag_renames_reaches_the_hook_of_its_new_name(self):
        source = SCRATCH / "renamed.cpp"
        source.write_text("#include <cuda_runtime_api.h>\nint wait() { return cudaThreadSynchronize(); }\n")
        result = run("g++", *IN_CPP, "-DcudaThreadSynchronize=cudaDeviceSynchronize", "-S", "-o-", source)
        self.assertRegex(result.stdout, r"cuguard_auto_\w+_cudaDeviceSynchronize", result.stderr)

    @slow
    def test_an_object_built_for_link_time_optimisation_links(self):
        flags = [
            WITH_LINES,
            "-O2",
            "-Xcompiler=-flto",
            "-include",
            "iostream",
            "-c",
        ]  # which has a constructor
        compiled = nvcc("lto.o", PROGRAMS / "unedited.cu", *flags, *SM_80)
        runtime = [f"-L{toolkit_of() / 'lib64'}", "-lcudart"]
        linked = run("g++", "-O2", "-flto", compiled, *runtime, "-o", SCRATCH / "lto")
        self.assertEqual(linked.returncode, 0, linked.stderr)
        self.assertEqual(ids(simulate(SCRATCH / "lto", "empty").stderr), ["launch.empty-grid"])


if __name__ == "__main__":
    unittest.main()
