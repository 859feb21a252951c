#!/usr/bin/env python3
"""Time several builds of kfc side by side, and print a Markdown table.

    bench/compare.py BINARY BINARY... [--sizes 30 3000] [--rounds 5]

A shared machine drifts by more than most changes matter, so the binaries take turns. Each cell has the
median of the rounds, and their range. Needs hyperfine, GNU time and git.
"""

import argparse
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import run

Figures = dict[str, float]


def measure_builds(skills: int, kfc: Path) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        cold, no_op, one_edit, memory = run.measure_tool("kfc", skills, Path(folder), kfc)
        importing, *_ = run.measure_import("import --in-place", Path(folder), kfc)
    figures = {"cold": cold, "no-op": no_op, "one edit": one_edit, "import": importing, "MiB": memory}
    return {f"{skills:,} skills: {name}": figure for name, figure in figures.items()}


def print_rows(measure: Callable[[Path], Figures], binaries: list[Path], rounds: int) -> None:
    rows: dict[str, dict[Path, list[float]]] = defaultdict(lambda: defaultdict(list))
    for turn in range(rounds):
        # A different binary goes first in each round.
        first = turn % len(binaries)
        for kfc in binaries[first:] + binaries[:first]:
            for name, figure in measure(kfc).items():
                rows[name][kfc].append(figure)
    for name, row in rows.items():
        print(f"| {name} | {' | '.join(cell(row[kfc]) for kfc in binaries)} |", flush=True)


def cell(figures: list[float]) -> str:
    return f"{statistics.median(figures):.1f} ({min(figures):.1f} to {max(figures):.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("binaries", type=Path, nargs="+")
    parser.add_argument("--sizes", type=int, nargs="*", default=[30, 3000])
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    binaries = [binary.resolve() for binary in args.binaries]

    print(f"| In ms, unless stated | {' | '.join(map(str, args.binaries))} |")
    print("|---|" + "--:|" * len(binaries))
    for skills in args.sizes:
        print_rows(partial(measure_builds, skills), binaries, args.rounds)
    print_rows(run.measure_hooks, binaries, args.rounds)


if __name__ == "__main__":
    main()
