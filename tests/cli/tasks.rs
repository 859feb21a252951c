//! `kfc plan`, on the task list of the `context` pack.

use crate::plans::COMMITS_AND_TIMES;
use crate::space::{Space, as_people_save_it};

const TASKS: &str = ".forge/tasks.md";
const LIST: &str = "# Tasks
## TASK-001
Status: DONE
Goal:
Sign in.
Requirements:
FR-001
AC-001
Evidence: 37 tests passed, exit code 0
Verification:
git --version
---
## TASK-002
Status: IN_PROGRESS
Requirements: NFR-001
Verification: `git hash-object done.txt`
Evidence: none
";

fn listed() -> Space {
    let space = Space::empty();
    space
        .write(
            "FORGE_SPEC.md",
            "### FR-001\n- **NFR-001**: Fast.\n\n| AC-001 | Works |\n\nSee FR-009.\n",
        )
        .write(TASKS, LIST);
    space
}

#[test]
fn untraced_doubled_and_unproved_tasks_are_found() {
    for saved in as_people_save_it(LIST) {
        listed().write(TASKS, saved).ok("plan check").says("2 tasks");
    }
    let cases = [
        ("NFR-001", "FR-009", 15, "does not define"),
        ("Requirements: NFR-001\n", "", 13, "cites no requirement"),
        ("Status: DONE", "**Status:** in progress", 14, "both TASK-001 and TASK-002"),
        ("Status: IN_PROGRESS", "Status: DONE", 14, "DONE without evidence"),
        ("exit code 0", "exit code 2", 9, "latest evidence is a failure"),
        (
            "## TASK-002\nStatus: IN_PROGRESS",
            "## ✅ 2. Task 2\nStatus: DONE",
            14,
            "TASK-2 is DONE without",
        ),
        ("## TASK-002\nStatus: IN_PROGRESS", "**T-2**\nStatus: DONE", 14, "T-2 is DONE without"),
        (
            " 37 tests passed, exit code 0",
            "\n- pytest: fine\n- Rerun: `a` exit 1",
            11,
            "latest evidence is a failure",
        ),
        ("IN_PROGRESS", "STARTED", 14, "is not a status"),
    ];
    for (from, to, line, message) in cases {
        let space = listed();
        space.edit(TASKS, from, to).kfc("plan check").exits(1).says(message);
        assert_eq!(space.findings("plan check"), [format!("invalid-task {TASKS}:{line}")]);
    }
}

#[test]
fn a_verification_is_run_and_recorded() {
    let space = listed();
    space.edit(TASKS, "IN_PROGRESS", "DONE").commit();
    space.kfc("plan test TASK-002").exits(1);
    space.kfc("plan check").exits(1).says("latest evidence is a failure");
    space.write("done.txt", "").ok("plan test task-002");
    space.ok("plan test TASK-001");
    space.ok("plan check");
    space.ok("plan status").says("TASK-002  DONE");
    insta::with_settings!({filters => COMMITS_AND_TIMES}, {
        insta::assert_snapshot!(space.read(TASKS));
    });
}

#[test]
fn evidence_takes_the_place_of_nothing_else_on_its_line() {
    let space = listed();
    space.edit(TASKS, "Evidence: none", "Evidence: none | Owner: team").write("done.txt", "");
    space.ok("plan test TASK-002");
    assert!(space.read(TASKS).contains("none | Owner: team\nEvidence:\n- `git hash-object"));
    space.edit(TASKS, "IN_PROGRESS", "DONE").ok("plan check");
}

#[test]
fn evidence_may_be_kept_in_the_state_file() {
    for (completed, verification, status) in [
        ("TASK-002: done", "pytest: 12 passed", 0),
        ("TASK-002: done", "pytest: exit 1", 1),
        ("TASK-002: done", "Nothing run.", 1),
        ("TASK-001: done", "pytest: 12 passed", 1),
    ] {
        let space = listed();
        let state = format!("## Completed\n- {completed}\n\n## Verification\n{verification}\n");
        space.edit(TASKS, "IN_PROGRESS", "DONE").write(".forge/state.md", state);
        space.kfc("plan check").exits(status);
    }
}
