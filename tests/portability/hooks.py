"""Sees each hook of <cuguard/auto.hpp> fire, under NVIDIA's real runtimes: a wrong one is silent."""

import re
from pathlib import Path

import hooked_calls
from toolchains import CLANG, CUDA_12_0, HERE, ROOT, Command, Toolkit, attempt, expect, silently

SOURCE = HERE / "every_hook.cu"
LINE = SOURCE.read_text().split("<<<")[0].count("\n") + 1
SEPARATE = "-DCUGUARD_SEPARATE_COMPILATION"
# The flags of each build, and its host compiler.
MODES = {
    "static runtime": (["-cudart=static", "-O3"], "g++"),
    "shared runtime": (["-O0"], "g++"),
    "per-thread streams": (["--default-stream=per-thread"], "g++"),
    "-rdc": (["-rdc=true"], "g++"),
    "-dlto": (["-rdc=true", "-dlto"], "g++"),
    "clang host": (["-O2", "-allow-unsupported-compiler"], CLANG),
}


def definitions(toolkit: Toolkit, folder: Path) -> Path:
    source, compiled = ROOT / "cmake/cuguard-definitions.cpp", folder / "definitions.o"
    silently([*toolkit.cxx("g++", "-std=c++17"), "-c", source, "-o", compiled])
    return compiled


def every_call(toolkit: Toolkit, folder: Path) -> list[str]:
    """Writes every_call.inc, which calls each hooked function of the toolkit, and returns their names."""
    include = toolkit.home / "include"
    expect(not hooked_calls.overlooked(include), f"not in the table: {hooked_calls.overlooked(include)}")
    declared = hooked_calls.declared(include)
    names = [name for name in hooked_calls.hooked() if name in declared]
    lines = []
    for name in names:
        values = [f"nothing<{re.sub(r'[a-zA-Z_0-9]+( =.*)?$', '', each)}>()" for each in declared[name]]
        lines.append(f"static_cast<void>({name}({', '.join(values)}));\n")
    (folder / "every_call.inc").write_text("".join(lines))
    return names


def traced(toolkit: Toolkit, build: Command, folder: Path, launches: int = 4) -> list[str]:
    """With no driver every call fails, which CUGUARD_AUTO=trace notes. Returns the notes on launches."""
    calls = every_call(toolkit, folder)
    silently([*build, "-DCUDA_ENABLE_DEPRECATED", f"-I{folder}", "-o", folder / "program"])
    result = attempt(
        [folder / "program"],
        {"CUGUARD_AUTO": "trace", "CUDA_VISIBLE_DEVICES": "", "LD_LIBRARY_PATH": str(toolkit.home / "lib64")},
    )
    notes = re.findall(r"(?m)^.*the launches of .*\[launch\.guarded\]$", result.stderr)
    silent = [name for name in calls if f"the calls of {name} are" not in result.stderr]
    expect(not silent, f"{' '.join(map(str, build))}\nno hook fired for {silent}")
    expect(result.returncode == 0 and len(notes) == launches, f"{' '.join(map(str, build))}\n{result.stderr}")
    return notes


def fire_with_nvcc(toolkit: Toolkit, folder: Path) -> None:
    compiled = definitions(toolkit, folder)
    for mode, (flags, host) in MODES.items():
        runtime = [] if "-cudart=static" in flags else ["-cudart=shared"]
        nvcc = [word for word in toolkit.nvcc("-std=c++17", host=host) if word != "-cudart=shared"]
        build = [*nvcc, *runtime, *flags, SEPARATE, "-Xcompiler=-include,cuguard/auto.hpp", SOURCE, compiled]
        first = traced(toolkit, build, folder)[0]
        expect(first.startswith(f"{SOURCE}:{LINE}: ") and "forms::kernel<1>" in first, f"{mode}: {first}")
    fire_in_cpp(toolkit, compiled, folder)


def fire_in_cpp(toolkit: Toolkit, compiled: Path, folder: Path) -> None:
    for compiler, flags in (
        ("g++", ["-O2", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM"]),
        ("g++", ["-includecuda_runtime.h"]),
        (CLANG, []),
    ):
        build = toolkit.cxx(compiler, "-std=c++17", *flags, SEPARATE, "-includecuguard/auto.hpp", "-xc++")
        traced(toolkit, [*build, SOURCE, "-xnone", compiled, *toolkit.runtime()], folder, launches=0)


def fire_with_clang(folder: Path) -> None:
    for level in ("-O0", "-O2"):
        clang = CUDA_12_0.clang_cuda("-std=c++17", level, "-includecuguard/auto.hpp")
        traced(CUDA_12_0, [*clang, SOURCE, *CUDA_12_0.runtime()], folder)
    own = ROOT / "tests/scenarios/programs/own_functions.cu"
    silently([*clang, "-c", own, "-o", folder / "own.o"])
    expect(
        " cudaMemset\n" in silently(["nm", "--defined-only", folder / "own.o"]),
        "a file's own cudaMemset lost its name",
    )
