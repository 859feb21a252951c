//! When `kfc plan` lets a phase be done: on which code, on which branch, and by which plan.

use crate::plans::{PLAN, TODO, plan, planned, states};
use crate::space::{Space, assert_same, files_under};

const OTHER_CODE: &str = "was tested on other code";
const BRANCH: &str = "forge/001-csv-export";

fn committed() -> Space {
    let space = planned();
    space.write(".kf/.gitignore", "*\n").write("code", "1").commit();
    space
}

#[test]
fn evidence_is_of_one_tree() {
    let space = committed();
    space.write("p1.ok", "").ok("plan test P1");
    space.write("code", "2").commit();
    space.refuses("plan mark P1 done", "out-of-turn").says(OTHER_CODE);
    space.write("code", "1").write("untested", "");
    space.refuses("plan mark P1 done", "out-of-turn").says(OTHER_CODE);

    // Neither a commit nor a note changes the code.
    space.remove("untested").write("docs/context/memory.md", "A note.").commit();
    space.ok("plan mark P1 done");
}

#[test]
fn taking_evidence_changes_nothing_in_git() {
    let space = committed();
    let before = files_under(&space.path(".git"));
    space.write("p1.ok", "new content").ok("plan test P1");
    space.ok("plan mark P1 done");
    assert_same(&files_under(&space.path(".git")), &before);
}

#[test]
#[cfg(unix)]
fn a_test_may_leave_a_report_but_proves_no_code_that_changed_under_it() {
    for (test, status) in [("echo 2 > report", 0), ("echo 2 > code", 1)] {
        let space = committed();
        space.edit(PLAN, "git hash-object p1.ok", test).ok("plan test P1");
        space.kfc("plan mark P1 done").exits(status);
    }
}

#[test]
fn work_in_a_worktree_is_done_only_once_it_is_merged() {
    let space = committed();
    assert!(space.git("worktree add -b child .kf/worktrees/p1"));
    space.write(".kf/worktrees/p1/p1.ok", "");
    assert!(
        space.git("-C .kf/worktrees/p1 add -A") && space.git("-C .kf/worktrees/p1 commit -m P1")
    );
    space.ok("plan test P1 --in .kf/worktrees/p1");
    space.kfc("plan mark P1 done").exits(1).says(OTHER_CODE);
    assert!(space.git("merge child"));
    space.ok("plan mark P1 done");
}

#[test]
fn done_means_on_the_runs_branch_if_there_is_one() {
    let space = committed();
    assert!(space.git(&format!("branch {BRANCH}")));
    space.write("p1.ok", "").commit();
    space.ok("plan test P1");
    space.kfc("plan mark P1 done").exits(1).says(OTHER_CODE);
    assert!(space.git(&format!("branch --force {BRANCH}")));
    space.ok("plan mark P1 done");
}

#[test]
fn a_run_in_its_own_worktree_leaves_the_users_checkout_alone() {
    let space = committed();
    let checked = &plan(&space, "check")["plans"][0];
    assert_eq!(checked["branch"], BRANCH);
    let worktree = checked["worktree"].as_str().unwrap();
    assert!(space.git(&format!("worktree add -b {BRANCH} {worktree}")));

    space.write("code", "the user's own work").write(&format!("{worktree}/p1.ok"), "");
    space.ok(&format!("-C {worktree} plan next"));
    space.ok("plan test P1");
    space.ok(&format!("-C {worktree} plan mark P1 done"));
    assert_eq!(states(&space)[0], "done");
    assert!(!space.has("docs/context"));
}

#[test]
fn an_approved_plan_is_frozen_until_it_is_approved_again() {
    for freezing in ["plan approve", "plan next"] {
        let space = planned();
        space.ok(freezing);
        space.edit(PLAN, "K: 2", "K: 2\n- run_budget: 900k").ok("plan next");

        space.edit(PLAN, "git hash-object p1.ok", "git --version");
        for command in ["plan next", "plan test P1", "plan mark P1 done"] {
            space.refuses(command, "out-of-turn").says("since it was approved");
        }
        space.ok("plan approve");
        space.ok("plan test P1");
    }
}

/// In the shape of Forge Master's template: remarks after values, and no command anywhere.
const WITHOUT_COMMANDS: &str = "# Plan-001: CSV export  (PRD: docs/forge/prd/001-export.md)

## Run Config
- mode: autonomous      # or attended
- branch: forge/001-rows
- isolation: in-place   # or worktree
- K: 3                  # reds

## Phases

### P1: Parse
- covers: AC-1, AC-2    # the map
- depends_on: -         # none
- tier: junior          # junior | senior
- success: the criteria hold

### P2: Write
- covers: AC-3, AC-4
- depends_on: P1
- success: the criteria hold
";

#[test]
fn forge_masters_plans_and_state_run() {
    let space = planned();
    let todo = "# Todo\n\n- [done] plan-001 P1: Parse\n- [pending] plan-001 P2: Write\n\
        - [blocked] plan-002 P2: Other\n";
    space.write(PLAN, WITHOUT_COMMANDS).write(TODO, todo);
    assert_eq!(space.findings("plan check"), [format!("no-full-suite {PLAN}")]);
    assert!(plan(&space, "check")["plans"][0]["worktree"].is_null());

    space.ok("plan next").says("work on P2").says("forge/001-rows");
    assert!(space.read(TODO).contains("- [in_progress] plan-001 P2: Write"));
    assert_eq!(states(&space), ["done", "in_progress"]);

    space.kfc("plan test").exits(1).says("suite is not known");
    space.write("Cargo.toml", "not a manifest").kfc("plan test").exits(1).says("`cargo test`");
    space.edit(PLAN, "- K: 3", "- full_suite: `git --version`\n- K: 3").ok("plan approve");
    space.ok("plan test");
    space.ok("plan mark P2 done");
}

#[test]
fn a_todo_line_that_names_its_plan_still_does_once_it_is_rewritten() {
    let space = planned();
    let todo = "# Todo\n\n- [done] plan-001 P1: Parse\n- [pending] plan-001 **P2**: Write\n";
    space.write(PLAN, WITHOUT_COMMANDS).write(TODO, todo).ok("plan next");
    assert!(space.read(TODO).contains("- [in_progress] plan-001 P2: Write"));
    assert_eq!(states(&space), ["done", "in_progress"]);
}
