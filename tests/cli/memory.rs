//! `kfc memory`.

use serde_json::{Value, json};

use crate::space::{Space, column};

fn observe(space: &Space, task: &str, args: &str) {
    space.kfc_with(&format!("memory observe {args} --description"), &[task]).exits(0);
}

fn recall(space: &Space, task: &str) -> Value {
    space.kfc_with("memory recall --format json --description", &[task]).exits(0).json()
}

#[test]
fn the_model_that_passes_similar_tasks_is_recommended() {
    let space = Space::empty();
    assert_eq!(recall(&space, "fix the login")["recommendation"], Value::Null);
    assert!(!space.has(".kf"));

    for outcome in ["pass", "pass", "pass", "escalate"] {
        observe(
            &space,
            "Fixing logins",
            &format!("--model small --mode artifact --outcome {outcome}"),
        );
        observe(&space, "draw a chart", "--model painter --outcome pass");
    }
    observe(&space, "fix login'); DROP TABLE observations; --", "--model lucky --outcome pass");
    // The second report on this task replaces the first.
    observe(&space, "fix the login", "--model large --outcome pass --task-id t1");
    observe(&space, "fix the login", "--model large --outcome fail --task-id t1");

    let found = recall(&space, "fix the login");
    assert_eq!(
        found["recommendation"],
        json!({
            "model": "small",
            "mode": "artifact",
            "observations": 4,
            "pass_rate": 0.75,
            "confidence": 0.667,
        })
    );
    assert_eq!(column(&found["candidates"], "model"), ["small", "lucky", "large"]);

    // A year later, its results count for little.
    let store = rusqlite::Connection::open(space.path(".kf/memory.db")).unwrap();
    store
        .execute("UPDATE observations SET time = time - 365 * 86400 WHERE model = 'small'", [])
        .unwrap();
    assert_eq!(recall(&space, "fix the login")["recommendation"]["model"], "lucky");
}

#[test]
fn the_verifier_records_no_outcome() {
    let space = Space::empty();
    space.write("a.txt", "").ok("verify --fix");
    assert!(!space.has(".kf/memory.db"));
    space
        .kfc("memory observe --model m --outcome pass")
        .exits(2)
        .says("give `description` and `model`");
}

#[test]
fn writers_at_once_lose_nothing() {
    let space = Space::empty();
    let observing = || {
        space
            .command("memory observe --rule R --fix this --outcome pass")
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap()
    };
    let writers: Vec<_> = (0..12).map(|_| observing()).collect();
    assert!(writers.into_iter().all(|mut writer| writer.wait().unwrap().success()));
    assert_eq!(
        space.ok("memory recall --rule r --format json").json()["fixes"][0]["successes"],
        12
    );
}

#[test]
fn a_file_that_is_not_this_store_is_left_alone() {
    let space = Space::empty();
    let observing =
        |file: &str| format!("memory observe --rule R --fix this --outcome pass --memory {file}");
    space
        .write("mem.json", "{\"observations\": []}")
        .refuses(&observing("mem.json"), "unusable-store");
    let open = |file| rusqlite::Connection::open(space.path(file)).unwrap();
    open("other.db").execute_batch("CREATE TABLE t (a)").unwrap();
    space.refuses(&observing("other.db"), "unusable-store");
    space.ok(&observing("own.db"));
    open("own.db").pragma_update(None, "user_version", 99).unwrap();
    space.refuses(&observing("own.db"), "wrong-version");
}
