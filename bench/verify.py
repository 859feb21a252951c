#!/usr/bin/env python3
"""Measure the built-in checks of `kfc verify` on a folder of checkouts.

    bench/verify.py findings FOLDER > FILE   every finding as a line of JSON, with counts by rule
    bench/verify.py sample FILE              a seeded sample of those findings, to be labelled
    bench/verify.py seeds FOLDER SEEDS       how many seeded faults are found
    bench/verify.py speed FOLDER             seconds for 100,000 lines of code, in each large checkout

A seed is a line of JSON: in `file` of the checkout `repo`, the text `old` becomes `new`, which is a fault
of some `kind`. It is found if that file gains a finding near the edit, or anywhere for a
syntax error. Seeds go into a copy, and nothing in a checkout is run. verify-repositories.tsv lists those
that were measured. Build kfc first with `cargo build --release`.
"""

import argparse
import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path

KFC = Path(__file__).resolve().parent.parent / "target/release/kfc"
CHECKS = "contracts,imports,rules,syntax"
CODE = {".py", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".go", ".rs", ".java", ".c", ".h", ".sh"}
# So that one habit of one project does not make up the sample.
MOST_OF_A_RULE_IN_A_CHECKOUT = 3
SAMPLE_SIZE = 200
LINES_NEAR_A_SEED = 15


@dataclass(frozen=True)
class Finding:
    repo: str
    file: str
    line: int
    severity: str
    rule: str
    message: str


@dataclass(frozen=True)
class Seed:
    repo: str
    file: str
    language: str
    kind: str
    old: str
    new: str


def verify(kfc: Path, checkout: Path) -> list[Finding]:
    command = [str(kfc), "verify", "--only", CHECKS, "--format", "json"]
    packet = json.loads(subprocess.run(command, cwd=checkout, capture_output=True, check=True).stdout)
    return [
        Finding(checkout.name, f["file"], f["line"] or 0, f["severity"], f["rule"] or "", f["message"])
        for f in packet["findings"]
    ]


def findings(options: argparse.Namespace) -> None:
    counts: Counter[str] = Counter()
    for checkout in sorted(options.path.iterdir()):
        for finding in verify(options.kfc, checkout):
            counts[f"{finding.severity} {finding.rule}"] += 1
            print(json.dumps(asdict(finding)))
    for rule, count in sorted(counts.items()):
        print(count, rule, file=sys.stderr)


def sample(options: argparse.Namespace) -> None:
    found = [Finding(**json.loads(line)) for line in options.path.read_text().splitlines()]
    random.Random(0).shuffle(found)
    taken: Counter[tuple[str, str]] = Counter()
    by_severity: Counter[str] = Counter()
    for finding in found:
        taken[finding.repo, finding.rule] += 1
        if finding.severity == "info" or taken[finding.repo, finding.rule] > MOST_OF_A_RULE_IN_A_CHECKOUT:
            continue
        by_severity[finding.severity] += 1
        if by_severity[finding.severity] <= SAMPLE_SIZE:
            print(json.dumps(asdict(finding)))


def plant(seed: Seed, checkout: Path) -> range:
    """Returns the lines near the edit."""
    file = checkout / seed.file
    text = file.read_bytes().decode()
    file.write_bytes(text.replace(seed.old, seed.new, 1).encode())
    first = text[: text.index(seed.old)].count("\n") + 1
    return range(first - LINES_NEAR_A_SEED, first + seed.new.count("\n") + LINES_NEAR_A_SEED)


def is_found(seed: Seed, near: range, before: list[Finding], after: list[Finding]) -> bool:
    def in_file(found: list[Finding]) -> list[Finding]:
        return [each for each in found if each.file == seed.file]

    gained = Counter(each.rule for each in in_file(after)) - Counter(each.rule for each in in_file(before))
    if seed.kind == "syntax":
        return "syntax-error" in gained
    del gained["syntax-error"]
    return any(each.rule in gained and each.line in near for each in in_file(after))


def seeds(options: argparse.Namespace) -> None:
    by_repo: defaultdict[str, list[Seed]] = defaultdict(list)
    for line in options.seeds.read_text().splitlines():
        seed = Seed(**json.loads(line))
        by_repo[seed.repo].append(seed)

    planted: Counter[str] = Counter()
    found: Counter[str] = Counter()
    only_noted = 0
    for repo, own in by_repo.items():
        with tempfile.TemporaryDirectory(prefix="kfc-seeds-") as scratch:
            copy = shutil.copytree(options.path / repo, Path(scratch) / repo, symlinks=True)
            before = verify(options.kfc, copy)
            places = [plant(seed, copy) for seed in own]
            after = verify(options.kfc, copy)
        for seed, near in zip(own, places, strict=True):
            planted[seed.kind] += 1
            if is_found(seed, near, before, after):
                found[seed.kind] += 1
                grave = [[each for each in run if each.severity != "info"] for run in (before, after)]
                only_noted += not is_found(seed, near, *grave)
            else:
                print(json.dumps(asdict(seed)))
    for kind, count in planted.most_common():
        print(f"{kind}: {found[kind]} of {count}", file=sys.stderr)
    print(f"all: {found.total()} of {planted.total()}, {only_noted} of them only as a note", file=sys.stderr)


def speed(options: argparse.Namespace) -> None:
    for checkout in sorted(options.path.iterdir()):
        files = [file for file in checkout.rglob("*") if file.suffix in CODE and file.is_file()]
        lines = sum(file.read_bytes().count(b"\n") for file in files)
        if lines < 50_000:
            continue
        times = []
        for _ in range(3):
            started = time.perf_counter()
            verify(options.kfc, checkout)
            times.append(time.perf_counter() - started)
        seconds = statistics.median(times)
        print(
            f"{checkout.name}: {lines} lines, {seconds:.2f} s, {seconds * 100_000 / lines:.2f} s for 100,000"
        )


def main() -> None:
    commands = {"findings": findings, "sample": sample, "seeds": seeds, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("command", choices=commands)
    parser.add_argument("path", type=Path)
    parser.add_argument("seeds", type=Path, nargs="?")
    parser.add_argument("--kfc", type=Path, default=KFC)
    options = parser.parse_args()
    commands[options.command](options)


if __name__ == "__main__":
    main()
