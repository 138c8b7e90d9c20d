"""What cuguard costs a build and a launch, each figure beside its baseline from the same run."""

import argparse
import re
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOUR_TARGETS = [f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in (75, 80, 86, 90)]
HEADER = "#include <cuguard/cuguard.hpp>\n"
HEADER_ONLY_BUDGET = 10.1  # billions of compiler instructions, for one target
CALLS = ROOT / "benchmarks/hooked_calls.cpp"
PARTS = ("header", "light_header", "site", "launch", "call")
SEPARATE = "-DCUGUARD_SEPARATE_COMPILATION"
AUTOMATIC = "-Xcompiler=-include,cuguard/auto.hpp"
KERNEL = "__global__ void scale(float* x, float a, int n) { int i = threadIdx.x; if (i < n) x[i] *= a; }\n"
HAND_CHECK = """#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e = (call); if (e != cudaSuccess) { \\
  std::fprintf(stderr, "%s:%d: %s\\n", __FILE__, __LINE__, cudaGetErrorString(e)); std::exit(1); } } while (0)
"""
LAUNCH = "scale<<<blocks, 256>>>(x, 2.0f, n)"
FORMS = {
    "idiom": (HAND_CHECK, f"{LAUNCH}; CHECK(cudaGetLastError());"),
    "CUGUARD_LAUNCH": (HEADER, f"CUGUARD_LAUNCH({LAUNCH});"),
    "cuguard::launch": (HEADER, "cuguard::launch(scale, {blocks, 256}, x, 2.0f, n);"),
    "unchecked": ("", f"{LAUNCH};"),
}


def one_kernel_file(head: str, allocate: str, launch: str) -> str:
    body = f"float* x = nullptr; int blocks = 1, n = 256; {allocate}; {launch};"
    return f"{head}{KERNEL}int main() {{ {body} }}\n"


def file_with_sites(form: str, count: int) -> str:
    head, site = FORMS[form]
    sites = "".join(f"void site{i}(float* x, int blocks, int n) {{ {site} }}\n" for i in range(count))
    # The sites' arguments differ, so that the compiler cannot fold the functions into one.
    return (
        head
        + KERNEL
        + "".join(line.replace("2.0f", f"{i}.5f") for i, line in enumerate(sites.splitlines(True)))
    )


class Bench:
    def __init__(self, scratch: Path, simulator: Path, rounds: int) -> None:
        self.scratch = scratch
        self.simulator = simulator
        self.rounds = rounds
        self.missed = 0

    def compile(self, source: str, output: str, *flags: str, under: tuple[str, ...] = ()) -> float:
        """Returns the CPU seconds of nvcc and all that it starts."""
        path = self.scratch / "file.cu"
        path.write_text(source)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = ["nvcc", "-std=c++17", "-O3", f"-I{ROOT / 'include'}", path.name, *flags, "-o", output]
        subprocess.run([*under, *command], check=True, cwd=self.scratch)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def compile_times(self, builds: dict[str, tuple[str, list[str]]]) -> dict[str, float]:
        """The median of interleaved rounds, so that a busy machine slows all alike."""
        times: dict[str, list[float]] = {name: [] for name in builds}
        for _ in range(self.rounds):
            for name, (source, flags) in builds.items():
                times[name].append(self.compile(source, f"{name}.o", "-c", *flags))
        return {name: statistics.median(each) for name, each in times.items()}

    def row(self, figure: str, baseline: str, guarded: str, result: str, within: bool, limit: str) -> None:
        self.missed += not within
        print(
            f"| {figure} | {baseline} | {guarded} | {result} | {limit}{'' if within else ', MISSED'} |",
            flush=True,
        )

    def ratio_row(
        self, figure: str, baseline: float, guarded: float, limit: float, unit: str = "{:.2f} s"
    ) -> None:
        ratio = guarded / baseline
        self.row(
            figure, unit.format(baseline), unit.format(guarded), f"{ratio:.2f}x", ratio <= limit, f"{limit}x"
        )

    def header_cost(self) -> None:
        bare = one_kernel_file("", "cudaMalloc(&x, 1024)", LAUNCH)
        guarded = one_kernel_file(HEADER, "CUGUARD_CHECK(cudaMalloc(&x, 1024))", f"CUGUARD_LAUNCH({LAUNCH})")
        builds = {
            "bare": (bare, []),
            "guarded": (guarded, []),
            "once": (guarded, [SEPARATE]),
            "bare4": (bare, FOUR_TARGETS),
            "guarded4": (guarded, FOUR_TARGETS),
        }
        times = self.compile_times(builds)
        counts = {name: self.compiler_instructions(text, *flags) for name, (text, flags) in builds.items()}
        self.ratio_row(
            "Compiler instructions, definitions compiled once",
            counts["bare"],
            counts["once"],
            1.6,
            "{:.2f} G",
        )
        for targets, baseline, name, limit in (
            ("one target", "bare", "guarded", HEADER_ONLY_BUDGET),
            ("four targets", "bare4", "guarded4", None),
        ):
            self.row(
                f"Compiler instructions, header-only, {targets}",
                f"{counts[baseline]:.2f} G",
                f"{counts[name]:.2f} G",
                f"{counts[name] / counts[baseline]:.2f}x",
                limit is None or counts[name] <= limit,
                f"{limit} G" if limit else "",
            )
        for figure, baseline, name in (
            ("definitions compiled once", "bare", "once"),
            ("header-only, one target", "bare", "guarded"),
            ("header-only, four targets", "bare4", "guarded4"),
        ):
            # Between runs a ratio of times moves by more than a budget's margin, so it decides nothing.
            seconds = (f"{times[baseline]:.2f} s", f"{times[name]:.2f} s")
            self.row(f"Compile time, {figure}", *seconds, f"{times[name] / times[baseline]:.2f}x", True, "")

    def compiler_instructions(self, source: str, *flags: str) -> float:
        """In billions, over nvcc and all that it starts. Unlike a time, this resolves a few percent."""
        with tempfile.TemporaryDirectory() as counts:
            count = ("valgrind", "--tool=cachegrind", "--cache-sim=no", "--trace-children=yes")
            files = (f"--cachegrind-out-file={counts}/%p.count", f"--log-file={counts}/%p.log")
            self.compile(source, "counted.o", "-c", *flags, under=count + files)
            totals = [path.read_text().rpartition("summary:")[2] for path in Path(counts).glob("*.count")]
        return sum(map(int, totals)) / 1e9

    def light_header_cost(self) -> None:
        bare = one_kernel_file("", "cudaMalloc(&x, 1024)", LAUNCH)
        head = "#include <cuguard/check.hpp>\n"
        checked = one_kernel_file(head, "CUGUARD_CHECK(cudaMalloc(&x, 1024))", f"CUGUARD_LAUNCH({LAUNCH})")
        baseline = self.compiler_instructions(bare)
        for figure, source, flags in (
            ("`check.hpp` under `cuguard::compiled`", checked, [SEPARATE]),
            ("`cuguard::auto`", bare, [SEPARATE, AUTOMATIC]),
        ):
            guarded = self.compiler_instructions(source, *flags)
            self.ratio_row(f"Compiler instructions, {figure}", baseline, guarded, 1.10, "{:.2f} G")

    def code_bytes(self, name: str) -> int:
        table = subprocess.run(
            ["size", "-A", f"{name}.o"], cwd=self.scratch, check=True, capture_output=True, text=True
        )
        return sum(int(size) for size in re.findall(r"(?m)^\.text\S*\s+(\d+)", table.stdout))

    def site_cost(self) -> None:
        """200 sites beyond the first, which carries the header's fixed cost. Leaving the definitions out
        keeps that cost, and its noise, small; a site compiles to the same code either way."""
        forms = ["idiom", "CUGUARD_LAUNCH"]
        flags = [SEPARATE]
        times = self.compile_times(
            {f"{f}{n}": (file_with_sites(f, n), flags) for f in forms for n in (1, 201)}
        )
        idiom, macro = (times[f"{form}201"] - times[f"{form}1"] for form in forms)
        self.ratio_row("200 launch sites, compile time", idiom, macro, 1.4)
        idiom, macro = (self.code_bytes(f"{form}201") - self.code_bytes(f"{form}1") for form in forms)
        self.ratio_row("200 launch sites, host code", idiom, macro, 1.2, "{:,} bytes")

    def instructions(self, rounds: int, *words: str) -> int:
        """Instructions outside the simulated runtime and the C and C++ libraries that it calls."""
        profile = self.scratch / "callgrind.out"
        command = [
            "valgrind",
            "-q",
            "--tool=callgrind",
            "--compress-strings=no",
            f"--callgrind-out-file={profile}",
        ]
        environment = [f"LD_LIBRARY_PATH={self.simulator}:.", "CUGUARD_SIM=gpus=8.0 fault=discard-launches"]
        subprocess.run(
            ["env", *environment, *command, "./loop", str(rounds), *words], check=True, cwd=self.scratch
        )
        total, ours, is_call_cost = 0, False, False
        for line in profile.read_text().splitlines():
            if line.startswith("ob="):
                ours = str(self.scratch) in line
            elif line.startswith("calls="):
                is_call_cost = True
            elif line[:1].isdigit() or line[:1] in ("+", "-", "*"):
                total += int(line.split()[1]) if ours and not is_call_cost and " " in line else 0
                is_call_cost = False
        return total

    def instructions_per_launch(self, form: str, *flags: str) -> float:
        head, site = FORMS[form]
        loop = "float* x = nullptr; int blocks = argc;"
        loop += f"for (int n = std::atoi(argv[1]); n > 0; --n) {{ {site} }}"
        source = f"#include <cstdlib>\n{head}{KERNEL}int main(int argc, char** argv) {{ {loop} }}\n"
        self.compile(source, "loop", "-arch=sm_80", "-cudart", "shared", *flags)
        return (self.instructions(11000) - self.instructions(1000)) / 10000

    def launch_cost(self) -> None:
        idiom, unchecked = map(self.instructions_per_launch, ("idiom", "unchecked"))
        for form, baseline, guarded, limit in (
            ("CUGUARD_LAUNCH", idiom, self.instructions_per_launch("CUGUARD_LAUNCH"), 80),
            ("cuguard::launch", idiom, self.instructions_per_launch("cuguard::launch"), 40),
            ("auto.hpp", unchecked, self.instructions_per_launch("unchecked", AUTOMATIC), 70),
        ):
            added = guarded - baseline
            figure = f"Host instructions per launch, `{form}`"
            self.row(
                figure, f"{baseline:.0f}", f"{guarded:.0f}", f"{added:+.0f}", added <= limit, f"+{limit}"
            )

    def compile_host(self, *words: str | Path) -> None:
        build = ["nvcc", "-std=c++17", "-O2", "-cudart=shared", f"-I{ROOT / 'include'}"]
        subprocess.run([*build, "-Wno-deprecated-declarations", *words], check=True, cwd=self.scratch)

    def instructions_per_call(self, *words: str) -> dict[str, int]:
        self.compile_host(CALLS, *words, "-Xlinker=--no-as-needed", "-L.", "-lruntime", "-o", "calls")
        with tempfile.TemporaryDirectory() as counts:
            count = ["--tool=callgrind", "--dump-before=lap", f"--callgrind-out-file={counts}/lap"]
            command = ["env", f"LD_LIBRARY_PATH={self.simulator}:.", "valgrind", "-q", *count, "./calls"]
            names = subprocess.check_output(command, cwd=self.scratch, text=True).split()
            return {
                name: int(Path(f"{counts}/lap.{2 * number}").read_text().rpartition("totals:")[2])
                for number, name in enumerate(names, 1)
            }

    def call_cost(self) -> None:
        """Under cuguard::auto, whose definitions are optimised whatever the program's flags."""
        self.compile_host(CALLS, "-DAS_RUNTIME", "-Xcompiler=-fPIC", "-shared", "-o", "libruntime.so")
        self.compile_host(ROOT / "cmake/cuguard-definitions.cpp", "-Xcompiler=-fPIC", "-c", "-o", "hooks.o")
        bare = self.instructions_per_call()
        for policy in ("", "throw", "exit", "abort"):
            flags = [f"-DCUGUARD_ON_ERROR={policy}"] if policy else []
            guarded = self.instructions_per_call(SEPARATE, AUTOMATIC, "hooks.o", *flags)
            added = {name: guarded[name] - bare[name] for name in bare}
            least, most = min(added.values()), max(added, key=added.__getitem__)
            self.row(
                f"Host instructions added to each of {len(added)} calls {' '.join(flags)}".strip(),
                f"{bare[most]} for `{most}`",
                f"{guarded[most]}",
                f"+{least} to +{added[most]}",
                least > 0 and added[most] <= 15,
                "+15",
            )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--build", type=Path, default=ROOT / "build", help="a build that has the simulated GPU"
    )
    parser.add_argument("--rounds", type=int, default=7, help="compilations behind each median")
    parser.add_argument("--only", action="append", choices=PARTS, help="measure this part alone")
    options = parser.parse_args()
    simulator = options.build.resolve() / "sim"
    if not simulator.is_dir() or options.rounds < 1:
        parser.error(f"{simulator} must hold the simulated GPU, and --rounds must be at least 1")
    print("| Figure | Baseline | With cuguard | Result | Budget |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch).resolve(), simulator, options.rounds)
        for part in options.only or PARTS:
            getattr(bench, f"{part}_cost")()
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
