#!/usr/bin/env python3
"""Check the NEON kernels with LLVM, on a machine of any kind.

    scripts/check_neon.py TEST_BINARY

TEST_BINARY is the kernel package's test, built for linux/arm64. Each
hand-encoded word must disassemble to the instruction in its comment. Each dense
inner loop must take at most 1.5 times as long as its multiplications alone, on
llvm-mca's models of three Arm cores.
"""

import re
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).parent.parent / "sim/internal/kernel/neon_arm64.s"
LLVM_VERSION = 19
DENSE = re.compile(r"(Real|Cross)?(Pair|Quad|Wide)(Lanes)?F(32|64)|Tile3x4")
CORES = ["neoverse-v2", "neoverse-n2", "neoverse-n1"]
MAX_RATIO = 1.5
ITERATIONS = 120


def llvm(tool: str, *arguments: str, text: str = "") -> str:
    command = [f"llvm-{tool}-{LLVM_VERSION}", *arguments]
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def check_words() -> list[str]:
    source = SOURCE.read_text()
    words = re.findall(r"WORD \$0x(\w{8}) // (.*)", source)
    if not words or len(words) != source.count("WORD"):
        return ["a hand-encoded word has no comment"]
    code = "\n".join(" ".join(map(hex, bytes.fromhex(word)[::-1])) for word, _ in words)
    listing = llvm("mc", "--disassemble", "-triple=aarch64", text=code).splitlines()
    found = [" ".join(line.split()) for line in listing if line.strip() != ".text"]
    print(f"{len(words)} hand-encoded words")
    if len(found) != len(words):
        return ["a hand-encoded word is no instruction"]
    return [f"{word} is '{got}', not '{want}'" for (word, want), got in zip(words, found, strict=True) if got != want]


def multiplications(loop: list[str]) -> int:
    return sum(line.startswith(("fmul", "fmla", "fmls")) for line in loop)


def inner_loops(binary: str) -> dict[str, list[str]]:
    """For each routine, the loop with no other inside it that multiplies most."""
    symbols = re.findall(r"\S+/kernel\.neon\w+\.abi0", llvm("nm", binary))
    listing = llvm("objdump", "--no-show-raw-insn", "--disassemble-symbols=" + ",".join(symbols), binary)
    found = {}
    for name, body in re.findall(r"kernel\.neon(\w+)\.abi0>:\n(.*?)(?:\n\n|\Z)", listing, re.DOTALL):
        code = {int(address, 16): line for address, line in re.findall(r"^ *(\w+):\s+(.*)", body, re.MULTILINE)}
        loops: list[list[str]] = [[]]
        for end, line in code.items():
            jump = re.match(r"b\.ne\s+0x(\w+)", line)
            loop = [text for address, text in code.items() if jump and int(jump[1], 16) <= address < end]
            if not any(text.startswith("b.") for text in loop):
                loops.append([*loop, "b.ne ."])
        found[name] = max(loops, key=multiplications)
    return found


def cycles_per_multiplication(loop: list[str], core: str) -> float:
    """The difference of two runs leaves out the cycles that fill the pipeline."""

    def cycles(iterations: int) -> int:
        report = llvm("mca", "-mtriple=aarch64", f"-mcpu={core}", f"-iterations={iterations}", text="\n".join(loop))
        return int(re.findall(r"Total Cycles:\s+(\d+)", report)[0])

    return (cycles(2 * ITERATIONS) - cycles(ITERATIONS)) / ITERATIONS / multiplications(loop)


def check_loops(binary: str) -> list[str]:
    loops = inner_loops(binary)
    dense = [name for name in loops if DENSE.fullmatch(name)]
    if not dense:
        return ["the binary has no dense routines"]
    bounds = [cycles_per_multiplication(loops["PeakF64"], core) for core in CORES]
    print(f"{'Time over the FMA bound':24}", *(f"{core:>12}" for core in CORES))
    faults = []
    for name in dense:
        ratios = [cycles_per_multiplication(loops[name], core) / bound for core, bound in zip(CORES, bounds, strict=True)]
        print(f"{name:24}", *(f"{ratio:12.2f}" for ratio in ratios))
        if round(max(ratios), 2) > MAX_RATIO:
            faults.append(f"{name} takes {max(ratios):.2f} times the FMA bound")
    print(f"{'FMAs a cycle':24}", *(f"{1 / bound:12.2f}" for bound in bounds))
    return faults


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit("\n".join(check_words() + check_loops(sys.argv[1])) or None)
