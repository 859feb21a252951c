//! What each command prints.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use insta::assert_snapshot;

use crate::space::{Space, assert_same, column};

fn project() -> Space {
    let space = Space::with(
        "targets: [claude-code]\nmodel: claude-sonnet-4\n\
         mcp:\n  db: {command: db}\n  web: {command: web}\n",
    );
    space.write(
        "modules/style.md",
        "# Style\n\nBe brief.\n\n\
         <!-- kf:patch gap-blindness -->\n<!-- kf:include part.md -->\n<!-- kf:end -->\n",
    );
    space
        .write(
            "modules/part.md",
            "---\nkf: {kind: partial}\n---\n\nSay what is missing: [[deploy]].\n",
        )
        .skill("deploy", "Ship it.");
    space.ok("build");
    space
}

#[test]
fn init_starts_a_project_that_builds_and_ignores_the_applications_modules() {
    let space = Space::empty();
    space
        .write("modules/billing/NOTES.md", "Application notes.")
        .write("kf/app.txt", "")
        .ok("init --target claude-code --target codex");
    assert_snapshot!(space.read("kf.yaml"));
    space.ok("build");
    space.ok("check --strict");
    assert!(!space.read("CLAUDE.md").contains("Application"));
    space.refuses("init", "not-owned");
    Space::empty().kfc("init --pack resoning").exits(2).says("`reasoning`?");
}

#[test]
fn the_project_is_found_from_below_or_with_dash_c() {
    let space = project();
    space.ok("-C modules/deploy check");
    space.ok("explain ../CLAUDE.md:5 -C modules").says("modules/style.md:3");
    space.kfc("-C .. build").exits(1).says("kfc init");
    space.kfc("-C nowhere build").exits(2);
    space.kfc("biuld").exits(2);
}

#[test]
fn diff_check_and_a_dry_run_agree_and_write_nothing() {
    let space = project();
    space.ok("diff").says("No differences");
    space
        .edit("modules/style.md", "Be brief.", "Be brief and kind.")
        .remove("modules/deploy")
        .remove(".kf");
    let before = space.files();
    assert_snapshot!(space.kfc("diff").exits(1).stdout);
    let changed = column(&space.kfc("diff --format json").json()["files"], "path");
    assert_eq!(
        column(&space.ok("build --dry-run --format json").json()["changes"], "path"),
        changed
    );
    assert_eq!(
        column(&space.kfc("check --format json").exits(1).json()["diagnostics"], "file"),
        changed
    );
    assert_same(&space.files(), &before);
    assert!(!space.has(".kf"));
    space.ok("build --diff").says("+Be brief and kind.").says("1 written, 1 removed");
}

#[test]
fn golden_output_changes_only_when_blessed() {
    let space = project();
    space.write(
        "kf.yaml",
        "targets: [claude-code]\ngolden: {targets: [claude-code, codex], modules: [deploy]}",
    );
    space.kfc("diff --golden").exits(1);
    space.ok("bless").says("2 written");
    space.write("modules/style.md", "Outside the slice.").ok("diff --golden");
    space.skill("deploy", "Ship it now.").ok("build");
    space.kfc("diff --golden").exits(1).says("+++ b/golden/codex/.agents/skills/deploy/SKILL.md");
    space.ok("bless");
    space.ok("diff --golden");
}

#[test]
fn explain_traces_a_line_to_its_source() {
    let space = project();
    let asked = [
        "CLAUDE.md:7",
        "CLAUDE.md",
        ".claude/skills/deploy/SKILL.md:3",
        ".mcp.json:7",
        "modules/part.md",
        "dead-link",
    ];
    let transcript = asked.map(|subject| {
        let command = format!("explain {subject}");
        format!("$ kfc {command}\n{}", space.ok(&command).stdout)
    });
    assert_snapshot!(transcript.join("\n"));
    space.kfc("explain CLAUDE.md:99").exits(2);
    space.kfc("explain dead-lnk").exits(2).says("`dead-link`?");
    space
        .edit("CLAUDE.md", "# Style", "Mine.\n# Style")
        .ok("explain CLAUDE.md:6")
        .says("modules/style.md:3");
    space.kfc("explain CLAUDE.md:3").exits(1).says("edited by hand");
}

#[test]
fn list_shows_what_there_is() {
    let space = project();
    assert_snapshot!(space.ok("list").stdout + &space.ok("list targets").stdout);
    for (what, known) in [
        ("models", "generic"),
        ("platforms", "codex"),
        ("packs", "reasoning"),
        ("rules", "dead-link"),
    ] {
        Space::empty().ok(&format!("list {what}")).says(known);
    }
}

#[test]
fn check_speaks_github_and_sarif() {
    let space = project();
    space.write("modules/a,b.md", "\n[x](100%25.md)\n").ok("build");
    assert_snapshot!(space.ok("check --format github").stdout);
    let sarif = space.kfc("check --strict --format sarif").exits(1).json();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!([&result["ruleId"], &result["level"]], ["dead-link", "error"]);
    assert_eq!(result["locations"][0]["physicalLocation"]["region"]["startLine"], 2);
}

#[test]
fn watch_rebuilds_on_save_and_outlives_an_error() {
    let space = project();
    let mut watch =
        space.command("build --watch --format json").stdout(Stdio::piped()).spawn().unwrap();
    let stdout = BufReader::new(watch.stdout.take().unwrap());
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let prints = |text: &str| {
        while let Ok(line) = lines.recv_timeout(Duration::from_secs(60)) {
            if line.contains(text) {
                return true;
            }
        }
        false
    };

    // Nothing is asserted until the process has been ended, so that a failure does not leak it.
    let builds_at_once = prints("\"ok\": true");
    space.skill("new/deep", "<!-- kf:end -->");
    let reports_the_error = prints("directive");
    space.skill("new/deep", "Mended.");
    let recovers = prints(".claude/skills/deep/SKILL.md");
    space.edit("kf.yaml", "[claude-code]", "[claude-code, codex]");
    let follows_the_config = prints("AGENTS.md");

    watch.kill().unwrap();
    watch.wait().unwrap();
    assert_eq!([builds_at_once, reports_the_error, recovers, follows_the_config], [true; 4]);
}

#[test]
fn init_points_to_import_and_never_starts_a_project_over_another() {
    let space = Space::empty();
    space.write("CLAUDE.md", "See [this](docs/a.md).\n").write("docs/a.md", "");
    space
        .ok("init --target claude-code,cursor")
        .says("Run `kfc import --in-place` to make CLAUDE.md a source");
    space.ok("import");
    space.ok("build");
    space.ok("check --strict");
    space.refuses("-C kf/modules init", "not-owned");
    space.remove("kf.yaml").refuses("init", "not-owned").says("restore it");
}

#[test]
fn sources_that_kfc_would_pass_over_are_named() {
    let space = Space::empty();
    space.ok("init");
    space.write("kf/style.md", "A.").write("kf/README.md", "").write("model-profiles/a.yaml", "");
    assert_eq!(
        space.findings("build"),
        ["stray-source kf/style.md", "stray-source model-profiles"]
    );
    space
        .edit("kf.yaml", "root: kf\n", "")
        .refuses("build", "invalid-value")
        .says("add `root: kf`");
}

#[test]
fn output_whose_manifest_is_lost_is_not_imported_as_a_source() {
    let space = Space::claude();
    space.write("modules/a.md", "Old.").ok("build");
    space.remove(".kf-manifest.json").remove(".kf").write("modules/a.md", "New.");
    space.refuses("build", "not-owned").says("restore the manifest");
    space.refuses("import", "missing-file").says("kfc generated it");
}

#[test]
fn init_adds_the_weekly_proof_only_when_asked() {
    let space = Space::claude();
    space.ok("init --ci");
    assert!(!space.has(".github/workflows/kfc-prove.yml"));
    space.ok("init --ci --prove");
    assert!(space.read(".github/workflows/kfc-prove.yml").contains("run: kfc prove"));
}
