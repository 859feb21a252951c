#!/usr/bin/env python3
"""Time kfc beside other tools and beside the floors, and print Markdown tables.

    bench/run.py builds [--sizes 300 3000] [--tools ruler rulesync]
    bench/run.py imports [--sizes 300 3000]
    bench/run.py hooks

Needs hyperfine, GNU time, git, and each tool on PATH. Build kfc first with `cargo build --release`.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import corpus

KFC = Path(__file__).resolve().parent.parent / "target/release/kfc"
OTHER_TOOLS = {"ruler": "ruler apply", "rulesync": "rulesync generate"}
SOURCES_AND_STATE = {"modules", "kf.yaml", ".kf", ".git"}
QUIET = subprocess.DEVNULL


def shell(script: str, cwd: Path) -> None:
    subprocess.run(script, shell=True, cwd=cwd, check=True, stdout=QUIET, stderr=QUIET)


def median_ms(command: str, cwd: Path, runs: int, prepare: str = "", stdin: Path | None = None) -> float:
    with tempfile.NamedTemporaryFile() as report:
        options = ["--shell=none", "--warmup=2" if runs > 5 else "--warmup=1", f"--runs={runs}"]
        options += ["--prepare", f"sh -c '{prepare}'"] if prepare else []
        # Through a shell, whose own start hyperfine measures and takes off.
        if stdin:
            options, command = options[1:], f"{command} < {stdin}"
        argv = ["hyperfine", *options, "--export-json", report.name, command]
        subprocess.run(argv, cwd=cwd, check=True, stdout=QUIET, stderr=QUIET)
        return float(json.load(report)["results"][0]["median"]) * 1000


def ms(time: float) -> str:
    return f"{time:.1f} ms" if time < 20 else f"{time:,.0f} ms"


def peak_mib(command: str, cwd: Path) -> float:
    # A child of this process would start with Python's own peak, which is above kfc's for a small project.
    with tempfile.NamedTemporaryFile() as report:
        shell(f"env time --format=%M --output={report.name} {command}", cwd)
        return int(report.read()) / 1024


def measure_tool(tool: str, skills: int, scratch: Path, kfc: Path = KFC) -> list[float]:
    """Cold, no-op and one-edit times, and the peak memory of a cold build."""
    root = scratch / tool
    corpus.write(tool, skills, root)
    shell("git init", root)
    sources = " ".join(f"! -name {entry.name}" for entry in root.iterdir())
    # Moved aside, not deleted: freeing thousands of files slows the writes that follow.
    clear = f"find . -mindepth 1 -maxdepth 1 {sources} -exec mv -t $(mktemp -d -p {scratch}) {{}} + ; sync"
    edit = f"echo more >> {corpus.SOURCES[tool]}/skills/skill-0001/SKILL.md"
    command = f"{kfc} build" if tool == "kfc" else OTHER_TOOLS[tool]
    runs = 21 if tool == "kfc" else 5
    memory = peak_mib(command, root)
    cold = median_ms(command, root, 5, clear)
    shell("sync", root)
    return [cold, median_ms(command, root, runs), median_ms(command, root, runs, edit), memory]


def measure_floors(scratch: Path) -> list[float]:
    """`cp -r` of kfc's output, and `git status` of its sources and output together."""
    root = scratch / "kfc"
    output = [entry.name for entry in root.iterdir() if entry.name not in SOURCES_AND_STATE]
    fresh = f"mkdir -p ../copy; mv ../copy $(mktemp -d -p {scratch}); mkdir ../copy; sync"
    copy = median_ms(f"cp -r {' '.join(output)} ../copy", root, 5, fresh)
    return [copy, git_status_ms(root)]


def git_status_ms(root: Path) -> float:
    shell("git add -A && git -c gc.auto=0 -c user.name=b -c user.email=b@example.com commit -m b", root)
    shell("sleep 1; git status; sync", root)
    return median_ms("git status", root, 21)


def builds(sizes: list[int], tools: list[str]) -> None:
    print("| Skills | Tool | Cold | No-op | One edit | Peak memory |\n|--:|---|--:|--:|--:|--:|")
    for skills in sizes:
        with tempfile.TemporaryDirectory() as folder:
            for tool in ["kfc", *tools]:
                *times, memory = measure_tool(tool, skills, Path(folder))
                cells = " | ".join(ms(time) for time in times)
                print(f"| {skills:,} | {tool} | {cells} | {memory:.0f} MiB |", flush=True)
            copy, status = measure_floors(Path(folder))
            print(f"| {skills:,} | `cp -r`, `git status` | {ms(copy)} | {ms(status)} | | |", flush=True)


def imports(sizes: list[int]) -> None:
    """Each import beside the cold build that follows it, and beside a cold build of the same modules."""
    print("| Skills | Start | Import | Cold build | No-op | One edit | `git status` |")
    print("|--:|---|--:|--:|--:|--:|--:|")
    for skills in sizes:
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            cells = " | ".join(ms(time) for time in measure_tool("kfc", skills, scratch)[:3])
            print(f"| {skills:,} | Modules | | {cells} | |", flush=True)
            for command in ["import --in-place", "import"]:
                cells = " | ".join(ms(time) for time in measure_import(command, scratch))
                print(f"| {skills:,} | `kfc {command}` | {cells} |", flush=True)


def measure_import(command: str, scratch: Path, kfc: Path = KFC) -> list[float]:
    """The same skills and rules, kept as Claude Code's own, and then built for the same four clients."""
    root = Path(tempfile.mkdtemp(dir=scratch))
    shell("mkdir .claude && cp -r ../kfc/modules/skills ../kfc/modules/rules .claude && git init", root)
    shell("cp ../kfc/modules/rule-0000.md CLAUDE.md", root)

    def keep_only(*names: str) -> str:
        kept = " ".join(f"! -name {name}" for name in [".git", ".claude", "CLAUDE.md", *names])
        return f"find . -mindepth 1 -maxdepth 1 {kept} -exec mv -t $(mktemp -d -p {scratch}) {{}} + ; sync"

    importing = median_ms(f"{kfc} {command}", root, 5, keep_only())
    config = root / "kf.yaml"
    config.write_text(config.read_text().replace("targets: [claude-code]\n", corpus.CONFIG["kfc"][1]))
    shell("cp .kf-manifest.json .git/imported || true", root)
    restore = "; cp .git/imported .kf-manifest.json || true"
    cold = median_ms(f"{kfc} build", root, 5, keep_only("kf", "kf.yaml") + restore)
    shell("sync", root)
    source = "kf/modules" if (root / "kf").exists() else ".claude"
    edit = f"echo more >> {source}/skills/skill-0001/SKILL.md"
    warm = [median_ms(f"{kfc} build", root, 21), median_ms(f"{kfc} build", root, 21, edit)]
    return [importing, cold, *warm, git_status_ms(root)]


def hooks() -> None:
    python = median_ms(f"{sys.executable} -c 'import json, urllib.request'", Path(), 40)
    print("| Process | Median |\n|---|--:|")
    print(f"| Python, importing `json` and `urllib.request` | {ms(python)} |")
    for name, time in measure_hooks().items():
        print(f"| {name} | {ms(time)} |")


def measure_hooks(kfc: Path = KFC) -> dict[str, float]:
    """Each hook as a whole process, in a conversation in which it has work to do."""
    times = {}
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        shell(f"git init && {kfc} init --pack reasoning,contracts && {kfc} build", root)
        (root / "t.jsonl").write_text('{"type":"user","message":{"content":"Some words."}}\n' * 10_000)
        skill: dict[str, object] = {"tool_name": "Skill", "tool_input": {"skill": "kf-builder"}}
        payloads: dict[str, dict[str, object]] = {
            "route": {"prompt": "The export job fails on large accounts since Tuesday, find out why"},
            "enter-mode": skill,
            "stop": {"last_assistant_message": "Done."},
            "edit-nudge": {"tool_name": "Edit", "tool_input": {"file_path": "a.rs"}},
            "compliance": {"tool_name": "Edit", "tool_input": {"file_path": "tests/a.test.ts"}},
            "precompact": {"transcript_path": str(root / "t.jsonl")},
            "postcompact": {"compact_summary": "A summary."},
            "session-start": {"source": "resume"},
        }
        for name, payload in payloads.items():
            (root / name).write_text(json.dumps(payload | {"session_id": "s"}))
        # Without their state, these two would find nothing new to write.
        forget = {"route": "rm -f .kf/state/s/state.json", "enter-mode": "rm -f .kf/state/s/state.json"}
        for name in payloads:
            shell(f"{kfc} hook route < route", root)
            prepare = forget.get(name, "")
            times[f"`kfc hook {name}`"] = median_ms(f"{kfc} hook {name}", root, 200, prepare, root / name)
        first = median_ms(f"{kfc} hook route", root, 10, "rm -rf .kf", root / "route")
        times["The first prompt after a clone"] = first
    return times


def stand_ins() -> None:
    """The guard on a line that no rule covers, so that all are tried, and a path rule that is due."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        deny = [f"Bash(tool{n} *)" for n in range(10)] + [f"Read(secret{n}/**)" for n in range(10)]
        config = {"targets": ["gemini"], "runtime": {"guards": True, "path_rules": True}}
        (root / "kf.yaml").write_text(json.dumps(config | {"permissions": {"deny": deny}}))
        (root / "modules/rules").mkdir(parents=True)
        (root / "modules/rules/sql.md").write_text("---\npaths: ['*.sql']\n---\nName every column.\n")
        command = 'cd src && env CI=1 sh -c "make test | tee log" && cat ../a.sql'
        (root / "call").write_text(
            json.dumps({"tool_name": "run_shell_command", "tool_input": {"command": command}})
        )
        shell(f"git init && touch a.sql && {KFC} build", root)
        for name in ["guard", "path-rules"]:
            hook = f"{KFC} hook {name} --from .gemini/kf/portable.json"
            time = median_ms(hook, root, 200, "rm -rf .kf/state", root / "call")
            print(f"| `kfc hook {name}` | {ms(time)} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=["builds", "imports", "hooks"])
    parser.add_argument("--sizes", type=int, nargs="+", default=[300, 3000])
    parser.add_argument("--tools", nargs="*", choices=OTHER_TOOLS, default=["ruler"])
    args = parser.parse_args()
    needed = [str(KFC), "hyperfine", "time", *(args.tools if args.what == "builds" else [])]
    if missing := [tool for tool in needed if not shutil.which(tool)]:
        parser.error(f"not found: {', '.join(missing)}")
    if args.what == "builds":
        builds(args.sizes, args.tools)
    elif args.what == "imports":
        imports(args.sizes)
    else:
        hooks()
        stand_ins()


if __name__ == "__main__":
    main()
