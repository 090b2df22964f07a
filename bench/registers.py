"""Counts the registers of the benchmark's kernels, as NVIDIA's assembler allots them. No GPU runs.

usage: registers.py BUILD_DIR [NAME ...]

The benchmark runs on the mock GPU, which saves each program. Clang turns those into PTX, where the
driver would use its own compiler, so the counts are a guide. Fails if a kernel spills.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

# A driver links these from its own library.
BUILT_INS = "".join(
    f"#define {name} __builtin_{name}\n"
    for name in ["ceil", "copysign", "fabs", "floor", "fma", "rint", "sqrt", "trunc"]
) + (
    "#define get_global_id(x) (__nvvm_read_ptx_sreg_ctaid_x() * __nvvm_read_ptx_sreg_ntid_x()"
    " + __nvvm_read_ptx_sreg_tid_x())\n"
)
TO_PTX = ["clang", "-xcl", "-cl-std=CL1.2", "--target=nvptx64-nvidia-nvcl", "-march=sm_80"]
TO_PTX += ["-O3", "-S", "-w"]
MODELS = ["savings", "dcf", "buyout", "term_life", "quote"]
KERNEL = re.compile(r"Compiling entry function.*?Used (\d+) registers[^\n]*", re.DOTALL)


def output_of(*command: str | Path, **environment: str) -> str:
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | environment, check=False
    )
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stderr}")
    return done.stdout + done.stderr


def kernels_in(source: Path) -> Iterator[tuple[int, int, int]]:
    """Gives the registers, the bytes of stack and the bytes spilled of each kernel."""
    source.write_text(BUILT_INS + source.read_text())
    ptx = source.with_suffix(".ptx")
    output_of(*TO_PTX, source, "-o", ptx)
    report = output_of("ptxas", "-v", "-arch=sm_90", ptx, "-o", source.with_suffix(".cubin"))
    spilled = sum(map(int, re.findall(r"(\d+) bytes spill stores", report)))
    for kernel in KERNEL.finditer(report):
        stack = max(map(int, re.findall(r"(\d+) bytes stack frame", kernel[0])))
        yield int(kernel[1]), stack, spilled


def main(build: Path, names: list[str]) -> int:
    bench = build / "filldown-bench"
    models = [name for name in MODELS if name in names or not names]
    workloads = [name for name in names if name not in MODELS]
    listed = output_of(bench, "--list", *workloads).splitlines() if workloads or not names else []
    spills = False
    print(f"{'workload':26}  registers  stack  spilled")
    with tempfile.TemporaryDirectory() as cache:

        def run(name: str, **environment: str) -> None:
            output_of(
                *(bench, name, "--backend=opencl", "--rows=3000", "--seconds=0"),
                f"--cache-dir={cache}",
                OPENCL_LAYERS=str(build / "libfilldown_mock_opencl.so"),
                FILLDOWN_MOCK_GPU="1",
                **environment,
            )

        # The self-test is built once, and is no workload's.
        run("--formula=-A{r}")
        for name in [*dict.fromkeys(line.split()[0] for line in listed), *models]:
            for program in Path(cache, "programs").iterdir():
                program.unlink()
            with tempfile.TemporaryDirectory() as sources:
                run(f"--model={name}" if name in MODELS else name, FILLDOWN_MOCK_SOURCES=sources)
                for source in sorted(Path(sources).glob("*.cl")):
                    for registers, stack, spilled in kernels_in(source):
                        print(f"{name:26}  {registers:9}  {stack:5}  {spilled:7}", flush=True)
                        spills |= spilled > 0
    return 1 if spills else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
