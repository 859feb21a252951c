"""The pre-commit hooks, the sync script and the workflows, through the real pre-commit, git and actionlint."""

import os
import shutil
import subprocess

from conftest import HERE, PATH

REPO = HERE.parent.parent
VARIANTS = {"claude-code": "CLAUDE.md", "codex": "AGENTS.md", "gemini": "GEMINI.md"}
INIT_CI = {
    ".github/kfc/action.yml": "action.yml",
    ".github/kfc/sync.sh": "ci/sync.sh",
    ".github/workflows/kfc.yml": "ci/kfc.yml",
    ".github/workflows/kfc-sync.yml": "ci/kfc-sync.yml",
    ".github/workflows/kfc-prove.yml": "ci/kfc-prove.yml",
}


def run(folder, *command, status=0, **env):
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | env
    env |= {"PATH": PATH, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.invalid"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def commit(folder, status=0):
    run(folder, "git", "add", "--all")
    return run(folder, "git", "commit", "--message=Change", status=status)


def repository(folder, file):
    folder.mkdir()
    shutil.copy(file, folder)
    run(folder, "git", "init", "--quiet", "--initial-branch=main")
    commit(folder)
    return folder


def test_an_edit_goes_through_pre_commit_to_three_variants(project, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    hooks = repository(tmp_path / "hooks", REPO / ".pre-commit-hooks.yaml")
    seed = repository(tmp_path / "seed", REPO / "LICENSE")
    bare = {target: tmp_path / f"{target}.git" for target in VARIANTS}
    for path in bare.values():
        run(tmp_path, "git", "clone", "--bare", seed, path)
    pairs = "\n".join(f"{target}={path}" for target, path in bare.items())

    def sync(pairs=pairs, status=0):
        return run(project.root, REPO / "ci/sync.sh", status=status, KFC_VARIANTS=pairs)

    def refs():
        return [run(path, "git", "for-each-ref") for path in bare.values()]

    project.write(
        {
            "kf.yaml": f"targets: [{', '.join(VARIANTS)}]\noutput: out/{{target}}\n",
            "modules/style.md": "# Style\n\nIndent with tabs.\n",
            ".pre-commit-config.yaml": f"""\
repos:
  - repo: {hooks}
    rev: {run(hooks, "git", "rev-parse", "HEAD").strip()}
    hooks: [{{id: kfc-build-system}}, {{id: kfc-check-system}}]
""",
        }
    )
    run(project.root, "pre-commit", "install")
    # This build only creates files, which pre-commit alone would let pass.
    assert "hook id: kfc-build-system" in commit(project.root, status=1)
    commit(project.root)
    assert sync().count("pushed") == 3

    project.write({"modules/style.md": "# Style\n\nIndent with spaces.\n"})
    assert "files were modified by this hook" in commit(project.root, status=1)
    commit(project.root)
    assert sync().count("pushed") == 3
    for target, file in VARIANTS.items():
        assert "Indent with spaces." in run(project.root, "git", "show", f"HEAD:out/{target}/{file}")
        assert "Indent with spaces." in run(bare[target], "git", "show", f"kfc/sync-{target}:{file}")
        assert run(bare[target], "git", "ls-tree", "--name-only", "main") == "LICENSE\n"

    before = refs()
    assert "pushed" not in sync()
    assert refs() == before

    # Once merged there is nothing to propose, and a bad pair does not hold back the others.
    for target, path in bare.items():
        run(path, "git", "branch", "--move", "--force", f"kfc/sync-{target}", "merged")
        run(path, "git", "update-ref", "refs/heads/main", "merged")
    before = refs()
    assert sync(f"nonsense, codex=./missing.git, {pairs}", status=1).count(".git is up to date") == 3
    assert refs() == before
    assert run(project.root, "git", "status", "--porcelain") == ""
    project.kfc("check")


def test_the_workflows_pass_actionlint(project):
    run(REPO, "actionlint", *sorted(REPO.glob(".github/workflows/*.yml")))
    project.write({path: (REPO / source).read_text() for path, source in INIT_CI.items()})
    run(project.root, "actionlint")
