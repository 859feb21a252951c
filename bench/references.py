#!/usr/bin/env python3
"""Measure `kfc check`, with no kf.yaml, on a folder of clones.

    bench/references.py findings FOLDER > FILE   each finding as a line of JSON, with counts by rule
    bench/references.py sample FILE              a seeded sample of the stale references, to be labelled
    bench/references.py skills FOLDER            the skills in which `kfc add` sees something suspicious
    bench/references.py speed                    the time beside `git status`, with 20,000 files

Nothing in a clone is run or changed. references-repositories.tsv and skills-repositories.tsv list those
that were measured. Build kfc first with `cargo build --release`; `speed` needs hyperfine.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from run import KFC, median_ms, shell

# So that one neglected file does not make up the sample.
MOST_FROM_A_CLONE = 10
FILES = 20_000
INSTRUCTIONS = """# Shop

The cart is in `packages/p1/src/m1/f1.ts`, and its prices in `m2/f2.ts`. See [the guide](docs/guide.md).

```sh
npm run test && make lint
```
"""


def findings(options: argparse.Namespace) -> None:
    counts: Counter[str] = Counter()
    clones: Counter[str] = Counter()
    for clone in sorted(options.path.iterdir()):
        done = subprocess.run(
            [options.kfc, "check", "--format=json"], cwd=clone, capture_output=True, check=False
        )
        found = json.loads(done.stdout)["diagnostics"]
        kinds = [f"{each['severity']} {each['rule']}" for each in found]
        counts.update(kinds)
        clones.update(set(kinds))
        for each in found:
            print(json.dumps({"repo": clone.name} | each))
    for kind, count in sorted(counts.items()):
        print(f"{kind}: {count} in {clones[kind]} repositories", file=sys.stderr)


def sample(options: argparse.Namespace) -> None:
    found = [json.loads(line) for line in options.path.read_text().splitlines()]
    random.Random(0).shuffle(found)
    taken: Counter[str] = Counter()
    for each in found:
        if (each["rule"], each["severity"]) == ("stale-reference", "warning"):
            taken[each["repo"]] += 1
            if taken[each["repo"]] <= MOST_FROM_A_CLONE:
                print(json.dumps({key: each[key] for key in ["repo", "file", "line", "message"]}))


def skills(options: argparse.Namespace) -> None:
    total = flagged = 0
    for clone in sorted(options.path.iterdir()):
        with tempfile.TemporaryDirectory() as project:
            Path(project, "kf.yaml").write_text("targets: [claude-code, codex, gemini, copilot, cursor]\n")
            command = [options.kfc, "add", clone, "--dry-run", "--format=json"]
            report = json.loads(subprocess.run(command, cwd=project, capture_output=True, check=False).stdout)
        if not report["ok"]:
            sys.exit(f"{clone.name}: {report['diagnostics']}")
        suspicious = report["may"].get("suspicious", [])
        folders = {skill_of(clone, finding.split(": ")[0]) for finding in suspicious}
        total += len(report["skills"])
        flagged += len(folders)
        print(f"{clone.name}: {len(folders)} of {len(report['skills'])}", *suspicious, sep="\n  ")
    print(f"all: {flagged} of {total}")


def skill_of(clone: Path, file: str) -> Path:
    return next(
        folder for folder in reversed(Path(file).parents[:-1]) if (clone / folder / "SKILL.md").exists()
    )


def speed(options: argparse.Namespace) -> None:
    skill = "---\nname: s{0}\ndescription: Does task {0}.\n---\n" + "Read `packages/p{0}/src` first.\n" * 40
    files = {f"packages/p{n // 400}/src/m{n // 10 % 40}/f{n % 10}.ts": "" for n in range(FILES)}
    files |= {f".claude/skills/s{n}/SKILL.md": skill.format(n) for n in range(10)}
    files |= {
        "AGENTS.md": INSTRUCTIONS * 20,
        "CLAUDE.md": "@AGENTS.md\n",
        ".cursor/rules/web.mdc": "---\nglobs: packages/p9/**/*.ts\n---\nName things well.\n",
        "docs/guide.md": "",
        "package.json": '{"scripts": {"test": "jest"}}',
        "Makefile": "lint:\n",
        ".gitignore": "node_modules\ndist\n*.log\n",
    }
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
        shell("git init && git add -A && git -c user.name=b -c user.email=b@example.com commit -m b", root)
        shell(f"sleep 1; git status; sync; {options.kfc} check --strict", root)
        check = median_ms(f"{options.kfc} check", root, 41)
        status = median_ms("git status", root, 41)
    print(f"kfc check {check:.0f} ms, git status {status:.0f} ms: {check / status:.2f} times")


def main() -> None:
    commands = {"findings": findings, "sample": sample, "skills": skills, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("command", choices=commands)
    parser.add_argument("path", type=lambda text: Path(text).resolve(), nargs="?")
    parser.add_argument("--kfc", type=Path, default=KFC)
    options = parser.parse_args()
    commands[options.command](options)


if __name__ == "__main__":
    main()
