#!/usr/bin/env python3
"""Time the commands whose work could grow faster than their input, at a usual size and at ten times that.

Needs hyperfine and git. Build kfc first with `cargo build --release`.
"""

import json
import random
import tempfile
from collections.abc import Callable
from datetime import date
from pathlib import Path

from run import KFC, median_ms, shell


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def adopt(root: Path, lines: int) -> float:
    text = "".join(f"Line {line} of the rules.\n" for line in range(lines))
    write(root / "modules/a.md", text)
    write(root / "kf.yaml", "targets: [claude-code]\nlints: {large-file: allow, over-budget: allow}\n")
    shell(f"{KFC} build && echo More. >> CLAUDE.md", root)
    return median_ms(f"{KFC} adopt --dry-run", root, 5)


def wiki_health(root: Path, entries: int) -> float:
    choose = random.Random(1).choices
    words = [f"word{number}" for number in range(3000)]
    for entry in range(entries):
        keys = f"title: Entry {entry}\ncreated: {date.today()}\nrelated_entries: [entry-{entry // 2}]\n"
        parts = (
            f"## {heading}\n\n{' '.join(choose(words, k=40))}\n"
            for heading in ["What happened", "What to do"]
        )
        write(root / f"wiki/tooling/entry-{entry}.md", f"---\n{keys}---\n" + "\n".join(parts))
    return median_ms(f"{KFC} wiki health", root, 5)


def permissions(root: Path, rules: int) -> float:
    denied = json.dumps([f"Bash(tool{rule} *)" for rule in range(rules)])
    write(root / "kf.yaml", f"targets: [claude-code]\npermissions: {{deny: {denied}}}\n")
    cold = median_ms(f"{KFC} build", root, 5, "rm -rf .claude .kf .kf-manifest.json")
    return cold + median_ms(f"{KFC} build", root, 5)


def diff_base(root: Path, others: int) -> float:
    write(root / "modules/a.md", "Be brief.\n")
    for other in range(others):
        write(root / f"src/{other % 100}/{other}.rs", f"// {other}\n")
    shell("git init && git add . && git -c user.name=a -c user.email=a@example.com commit -m a", root)
    return median_ms(f"{KFC} diff --base HEAD", root, 5)


def path_rules(root: Path, rules: int) -> float:
    """Each rule is for a folder of ten files, and every other rule matches none of them."""
    for rule in range(rules):
        glob = f"src/part{rule}/**/*.{'ts' if rule % 2 else 'py'}"
        write(root / f"modules/rules/rule{rule}.md", f"---\npaths: ['{glob}']\n---\nRule {rule}.\n")
        for file in range(10):
            write(root / f"src/part{rule}/{file}.ts", "")
    shell(f"{KFC} build && git init && git add .", root)
    return median_ms(f"{KFC} check", root, 5)


CASES: list[tuple[str, int, Callable[[Path, int], float]]] = [
    ("`adopt`, by lines in the file", 2000, adopt),
    ("`wiki health`, by entries", 400, wiki_health),
    ("A cold build and a no-op, by permissions", 200, permissions),
    ("`check`, by path rules with ten files each", 200, path_rules),
    ("`diff --base`, by files that are no source", 1000, diff_base),
]


def main() -> None:
    print("| Command | Size | At that size | At ten times that |\n|---|--:|--:|--:|")
    for name, size, measure in CASES:
        times = []
        for scale in [1, 10]:
            with tempfile.TemporaryDirectory() as folder:
                write(Path(folder) / "kf.yaml", "targets: [claude-code]\n")
                times.append(measure(Path(folder), size * scale))
        print(f"| {name} | {size:,} | {times[0]:,.0f} ms | {times[1]:,.0f} ms |", flush=True)


if __name__ == "__main__":
    main()
