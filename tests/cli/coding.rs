//! `kfc run --verify` and `--decompose`.

use serde_json::json;

use crate::mock::{MODELS, Mock, Reply, text};
use crate::space::{assert_same, column, files_under};

const BROKEN: &str = "import './gone.js';\n";
const SOUND: &str = "export const fence = '```';\n";

fn deliver(delegation: &str, path: &str, content: &str) -> Reply {
    let file = json!({"path": path, "content": content});
    match delegation {
        "hard-prompt" => text(format!(
            "Run it with:\n```sh\nnode a\n```\n**File:** `{path}`\n````js\n{content}````"
        )),
        "schema-contract" => text(json!({"files": [file]})),
        _ => text(format!("```jsonl\n{file}\n```")),
    }
}

#[test]
fn each_delegation_goes_from_a_fault_through_its_correction_to_acceptance() {
    for delegation in ["hard-prompt", "schema-contract", "artifact"] {
        let mock =
            Mock::script([BROKEN, SOUND].map(|content| deliver(delegation, "src/a.js", content)));
        let space = mock.project(MODELS);
        space.write("src/a.js", "// MINE\n").write("old.js", BROKEN).write(".env", "SECRET");
        space.ok(&format!(
            "memory observe --description constant --model m --outcome pass --mode {delegation}"
        ));
        let coded =
            space.ok("run --verify --format json add a constant to src/a.js, like .env").json();
        assert_eq!(
            [&coded["delegation"], &coded["corrections"], &coded["packet"]["verdict"]],
            [&json!(delegation), &json!(1), &json!("pass")]
        );
        assert_eq!(
            [space.read("src/a.js"), space.read(".kf/backups/1/src/a.js")],
            [SOUND, "// MINE\n"]
        );
        let asked = mock.asked();
        assert!(asked[0].last().contains("// MINE"));
        assert!(!asked[0].last().contains("SECRET"));
        assert!(asked[1].last().contains("src/a.js:1:9 [imports broken-import]"));
        assert!(!asked[1].last().contains("old.js"));
        assert_eq!(
            space.ok("memory recall --description constant --format json").json()["candidates"][0]
                ["observations"],
            1
        );
    }
}

#[test]
fn errors_that_outlast_the_corrections_are_escalated() {
    let mock = Mock::start(|_| deliver("hard-prompt", "a.js", BROKEN));
    mock.project(MODELS)
        .kfc("run --verify write it")
        .exits(1)
        .says("Escalated")
        .says("3 corrections");
    assert_eq!(mock.asked().len(), 4);
}

#[cfg(unix)]
#[test]
fn no_file_from_a_model_leaves_the_workspace_or_weakens_its_checks() {
    let mock = Mock::start(|asked| {
        let path = asked.body["messages"][1]["content"].as_str().unwrap().lines().next().unwrap();
        text(format!(
            "{}\n{}",
            json!({"path": "fine.js", "content": ""}),
            json!({"path": path, "content": "x"})
        ))
    });
    let space = mock.project(MODELS);
    std::fs::create_dir(space.outside("beside")).unwrap();
    space
        .link("out", space.outside("beside"))
        .link("dangling", space.outside("beside/new"))
        .write("src/a.js", "");
    let before = files_under(&space.outside(""));
    let absolute = space.outside("beside/x").display().to_string();
    for path in [
        "../x",
        &absolute,
        "out/x",
        "dangling",
        "src",
        "src/a.js/b",
        ".git/hooks/pre-commit",
        "KF.yaml",
        "docs/contracts/a.yml",
        "node_modules/x/a.js",
    ] {
        space
            .kfc_with("run --verify --delegation artifact --", &[path])
            .exits(1)
            .says("unusable-reply");
        assert_same(&files_under(&space.outside("")), &before);
    }
}

#[test]
fn a_decomposition_is_ordered_stored_and_accepted_by_plan() {
    let task = |id: &str, after: &[&str]| {
        json!({
            "id": id,
            "title": format!("Do {id}\n### P9: no"),
            "criterion": "It works.",
            "test": "echo `git --version` # <!--",
            "depends_on": after,
        })
    };
    let plan = |tasks: [_; 2]| text(json!({"title": "CSV export", "subtasks": tasks}));
    let mock = Mock::script([
        plan([task("ui", &["api"]), task("api", &["ui"])]),
        plan([task("ui", &["api"]), task("api", &[])]),
    ]);
    let space = mock.project(MODELS);
    space
        .write("docs/forge/prd/007-old.md", "")
        .ok("run --decompose export reports as CSV")
        .says("plan-008.md");
    assert!(mock.asked()[1].last().contains("wait for each other"));
    assert_eq!(mock.models()[0], "ant-9");
    space.ok("plan check").says("P1 → P2");
    space.refuses("plan next", "out-of-turn");
    space
        .edit("docs/forge/plans/plan-008.md", "draft", "approved")
        .ok("plan next")
        .says("P1: Do api")
        .says("echo `git --version` # <!--");
    space.ok("plan test");
    assert_eq!(
        column(
            &space.ok("memory recall --description export --format json").json()["decompositions"]
                [0]["tasks"],
            "id"
        ),
        ["P1", "P2"]
    );
}

#[test]
fn no_file_is_cut_short_replaced_unseen_or_accepted_unchecked() {
    let page = "# T\n```sh\nls\n```\nMore.\n";
    let mock = Mock::script([
        text(format!("File: R.md\n```md\n{page}```")),
        deliver("hard-prompt", "R.md", "Blind.\n"),
        deliver("hard-prompt", "R.md", page),
        deliver("hard-prompt", "b.py", "print(1)\n"),
    ]);
    let mut space = mock.project(MODELS);
    space
        .write("R.md", "OLD TEXT")
        .ok("run --verify write a page")
        .says("What was in R.md is kept");
    assert_eq!(space.read("R.md"), page);
    assert!(mock.asked()[1].last().contains("the end of R.md is unclear"));
    assert!(mock.asked()[2].last().contains("OLD TEXT"));
    space.env.push(("PATH", String::new()));
    space.kfc("run --verify write a script").exits(1).says("not verified");
}

#[test]
fn a_worker_cannot_hide_a_file_from_the_checks() {
    let files = [
        json!({"path": "src/a.js", "content": BROKEN}),
        json!({"path": ".gitignore", "content": "src/\n"}),
    ];
    let mock = Mock::script([text(json!({"files": files}))]);
    // The script then ends, so this also shows what is said when a correction cannot be had.
    let run = mock.project(MODELS).kfc("run --verify --delegation schema-contract what is 5 - 3");
    run.exits(1).says("broken-import").says("Wrote .gitignore and src/a.js");
    assert!(mock.asked()[0].last().contains("5 - 3"));
}

#[test]
fn a_worker_that_silences_a_check_is_escalated() {
    let excused = "export const a = 1; // kf:allow SEC-001\n";
    let files = [
        json!({"path": "a.js", "content": excused}),
        json!({"path": "ruff.toml", "content": "lint.select = []\n"}),
    ];
    let mock = Mock::start(move |_| text(json!({"files": files})));
    let space = mock.project(MODELS);
    let command = "run --verify --delegation schema-contract edit a.js and ruff.toml";
    space
        .kfc(command)
        .exits(1)
        .says("Escalated")
        .says("a.js:1 adds `kf:allow SEC-001`")
        .says("ruff.toml changes a checker's settings");
    assert_eq!(space.read("a.js"), excused);

    // The same reply is accepted once both are the project's own.
    space.ok(command);
}

#[test]
fn a_suppression_counts_from_the_first_reply_until_it_is_taken_back() {
    let silenced = |code: &str| format!("// @ts-nocheck\n{code}");
    for (correction, status) in [(silenced(SOUND), 1), (SOUND.into(), 0)] {
        let replies = [silenced(BROKEN), correction];
        let mock = Mock::script(replies.map(|content| deliver("hard-prompt", "a.js", &content)));
        mock.project(MODELS).kfc("run --verify write it").exits(status).says("1 correction");
    }
}

#[test]
fn an_edit_made_during_a_correction_is_backed_up() {
    let file = std::sync::Arc::new(std::sync::OnceLock::<std::path::PathBuf>::new());
    let edited = file.clone();
    let mock = Mock::start(move |_| match edited.get().filter(|file| file.exists()) {
        Some(file) => {
            std::fs::write(file, "// MINE\n").unwrap();
            deliver("hard-prompt", "a.js", SOUND)
        }
        None => deliver("hard-prompt", "a.js", BROKEN),
    });
    let space = mock.project(MODELS);
    file.set(space.path("a.js")).unwrap();
    space.ok("run --verify write it");
    assert_eq!(space.read(".kf/backups/1/a.js"), "// MINE\n");
}
