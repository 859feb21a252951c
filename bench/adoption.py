#!/usr/bin/env python3
"""Say for each checkout in a folder whether kfc's first commit is harmless, and if not, why.

    bench/adoption.py FOLDER [--kind in-place|copy|both] [--only NAME]... [--add-target T]...

A first commit is harmless when import, build and check succeed, there and in a fresh clone; the
repository's own set-up was the one taken in; no tracked file is removed, moved, turned from a link into a
file, or loses or respells a line; and each client loads all that it loaded before, once. In place, no
tracked file changes at all, but for settings files that gain an entry.

The checkouts are only cloned, and nothing in them is run. adoption-repositories.csv lists those that were
measured. Needs git. Build kfc first with `cargo build --release`.
"""

import argparse
import json
import shutil
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from functools import partial
from pathlib import Path

from judge.trial import Verdict, judge

KFC = Path(__file__).resolve().parent.parent / "target/release/kfc"
KINDS = ["in-place", "copy"]


def measure(options: argparse.Namespace, case: tuple[Path, str]) -> Verdict:
    checkout, kind = case
    with tempfile.TemporaryDirectory(prefix="kfc-adoption-") as temporary:
        scratch = Path(temporary)
        if options.keep:
            scratch = options.keep.resolve() / kind / checkout.name
            # Only what an earlier run left there.
            for name in ("home", "work", "fresh"):
                shutil.rmtree(scratch / name, ignore_errors=True)
        return judge(checkout, kind, scratch, options.kfc, options.add_target)


def counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in Counter(counts).most_common()) or "none"


def describe(verdict: Verdict) -> str:
    lines = [f"{verdict.repository} ({verdict.kind}): {'NOT harmless' if verdict.reasons else 'harmless'}"]
    lines += [f"  - {reason}" for reason in verdict.reasons]
    if verdict.unchanged_after_refusal is not None:
        lines.append(
            f"  refused; the tree is {'unchanged' if verdict.unchanged_after_refusal else 'CHANGED'}"
        )
    if verdict.strict is False or verdict.warnings:
        outcome = "passes" if verdict.strict else "fails"
        lines.append(f"  check --strict {outcome}; warnings: {counted(verdict.warnings)}")
    lines += [f"  newly added: {line}" for line in verdict.added_clients]
    return "\n".join(lines)


def totals(kind: str, verdicts: list[Verdict]) -> str:
    harmless = sum(not verdict.reasons for verdict in verdicts)
    refusals = Counter(verdict.unchanged_after_refusal for verdict in verdicts)
    strict = Counter(verdict.strict for verdict in verdicts)
    refused, built = refusals[True] + refusals[False], strict[True] + strict[False]
    rules = Counter(rule for verdict in verdicts for rule in verdict.warnings)
    return (
        f"{kind}: {harmless} of {len(verdicts)} harmless ({harmless / len(verdicts):.0%})\n"
        f"  import refused {refused}, and left {refusals[True]} of them unchanged\n"
        f"  build failed in {len(verdicts) - refused - built}\n"
        f"  check --strict passes in {strict[True]} of the {built} that built\n"
        f"  repositories with each warning: {counted(rules)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds one git checkout for each repository")
    parser.add_argument("--kfc", type=Path, default=KFC, metavar="PATH")
    parser.add_argument("--kind", choices=[*KINDS, "both"], default="both")
    parser.add_argument("--only", action="append", default=[], metavar="NAME", help="OWNER+NAME, or NAME")
    parser.add_argument("--add-target", action="append", default=[], metavar="T", help="add to kf.yaml")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the clones in DIR/KIND/CHECKOUT")
    parser.add_argument("--jobs", type=int, default=1, metavar="N")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the verdicts here")
    options = parser.parse_args()

    program = shutil.which(options.kfc.resolve())
    if not program:
        parser.error(f"there is no program at {options.kfc}")
    options.kfc = Path(program)
    checkouts = sorted(git.parent for git in options.folder.resolve().glob("*/.git"))
    names = {checkout: {checkout.name, checkout.name.split("+")[-1]} for checkout in checkouts}
    if unknown := set(options.only).difference(*names.values()):
        parser.error(f"{options.folder} has no checkout named {', '.join(sorted(unknown))}")
    checkouts = [path for path in checkouts if not options.only or names[path].intersection(options.only)]
    if not checkouts:
        parser.error(f"{options.folder} holds no checkouts")

    kinds = KINDS if options.kind == "both" else [options.kind]
    cases = [(checkout, kind) for checkout in checkouts for kind in kinds]
    verdicts = []
    with ProcessPoolExecutor(options.jobs) as pool:
        for verdict in pool.map(partial(measure, options), cases):
            print(describe(verdict), flush=True)
            verdicts.append(verdict)
    for kind in kinds:
        print("\n" + totals(kind, [verdict for verdict in verdicts if verdict.kind == kind]))
    if options.json:
        records = [{**asdict(verdict), "harmless": not verdict.reasons} for verdict in verdicts]
        options.json.write_text(json.dumps(records, indent=2) + "\n")


if __name__ == "__main__":
    main()
