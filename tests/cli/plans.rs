//! `kfc plan`, on the plans of the `loop` pack.

use serde_json::{Value, json};

use crate::space::{REPO, Space, as_people_save_it, column};

pub const PLAN: &str = "docs/forge/plans/plan-001.md";
pub const TODO: &str = "docs/context/todo.md";

/// Snapshot filters for what differs from one run to the next.
pub const COMMITS_AND_TIMES: [(&str, &str); 3] = [
    (r"at [0-9a-f]{7,}", "at COMMIT"),
    (r"tree [0-9a-f]{16}", "tree TREE"),
    (r"\d{4}-\d\d-\d\dT[\d:]+Z", "TIME"),
];

const PRD: &str = "# Export
- **AC-1**: Given rows, when parsed, then they are typed.
- AC-2: Given rows, when uploaded, then they arrive.
### AC-3 Someone is told
- AC-4: A file is written.
- AC-5 [manual-check]: It looks right.

## Definition of Done
- [ ] AC-5 has been looked at
";

/// A phase is green once the file that its test names exists.
const PHASES: &str = "# Plan 001: CSV export

## Run Config
- K: 2
- on_complete: merge
- full_suite: `git hash-object suite.ok`

## Phases

### P1: Parse
- covers: AC-1
- depends_on: none
- files: src/parse.py
- test: `git hash-object p1.ok`

### P2: Upload
- covers: AC-2
- depends_on: P1
- files: src/upload/
- test: `git hash-object p2.ok`

### P3: Notify
- covers: AC-3
- depends_on: P2
- test: `git hash-object p3.ok`

### P4: Write
- covers: AC-4
- depends_on: P1
- files: src/write*.py
- test: `git hash-object p4.ok`
";

pub fn planned() -> Space {
    let space = Space::empty();
    space.write("docs/forge/prd/001-export.md", PRD).write(PLAN, PHASES).write("suite.ok", "");
    space
}

pub fn plan(space: &Space, args: &str) -> Value {
    space.kfc(&format!("plan {args} --format json")).json()
}

pub fn states(space: &Space) -> Vec<String> {
    column(&plan(space, "status")["phases"], "state")
}

fn finish(space: &Space, phase: &str) {
    space.write(&format!("{}.ok", phase.to_lowercase()), "");
    space.ok(&format!("plan test {phase}"));
    space.ok(&format!("plan mark {phase} done"));
}

#[cfg(unix)]
#[test]
fn a_run_goes_through_red_escalation_a_block_and_a_kill_to_its_report() {
    let space = planned();
    space.edit(
        PLAN,
        "git hash-object p4.ok",
        "echo $$ > started; while test ! -e p4.ok; do sleep 0.01; done",
    );
    space.write(TODO, "# Mine\n\n- [ ] buy milk\n").commit();
    assert_eq!(plan(&space, "check")["plans"][0]["order"], json!(["P1", "P2", "P3", "P4"]));

    space.ok("plan next").says("work on P1: Parse (junior/light)").says("forge/001-csv-export");
    space.kfc("plan mark P1 done").exits(1).says("no green test");
    space.ok("plan test --expect-red");
    space.kfc("plan test").exits(1).says("p1.ok").says("red 1 of 2");
    space
        .kfc("plan test --tokens 900")
        .exits(1)
        .says("escalated: P1 is in_progress at senior/light");
    finish(&space, "P1");

    assert_eq!(column(&plan(&space, "next")["phases"], "id"), ["P2"]);
    let outcomes: Vec<_> = (0..6).map(|_| plan(&space, "test")["outcome"].clone()).collect();
    assert_eq!(outcomes, ["red", "escalated", "red", "escalated", "red", "blocked"]);
    assert_eq!(states(&space), ["done", "blocked", "blocked-upstream", "pending"]);

    space.ok("plan next").says("work on P4");
    let before = space.read(TODO);
    let mut testing = space.command("plan test").spawn().unwrap();
    crate::space::wait_for(|| space.has("started").then_some(()));
    testing.kill().and_then(|()| testing.wait()).unwrap();
    space.write("p4.ok", "");
    assert_eq!(space.read(TODO), before);
    space.ok("plan next").says("resume P4");
    finish(&space, "P4");

    let end = plan(&space, "next");
    assert_eq!((&end["action"], &end["finish"]), (&json!("finish"), &json!("keep")));
    let files = ["todo", "results", "lessons", "session-log"]
        .map(|name| space.read(&format!("docs/context/{name}.md")));
    let report = space.ok("plan status --report").stdout;
    insta::with_settings!({filters => COMMITS_AND_TIMES}, {
        insta::assert_snapshot!(format!("{report}\n{}", files.join("\n")));
    });

    space.edit(TODO, "[blocked] P2", "[ ] P2");
    assert_eq!(states(&space), ["done", "pending", "pending", "done"]);
    finish(&space, "P2");
    finish(&space, "P3");
    assert_eq!(plan(&space, "next")["finish"], "merge");
}

#[test]
fn each_fault_in_a_plan_is_named_with_its_line() {
    let cases = [
        ("covers: AC-3", "covers: none", "001-export.md:4", "no phase of plan-001 covers AC-3"),
        ("covers: AC-3", "covers: AC-3, AC-1", "plan-001.md:23", "both P1 and P3 cover AC-1"),
        ("covers: AC-3", "covers: AC-3, AC-9", "plan-001.md:23", "has no criterion AC-9"),
        ("depends_on: none", "depends_on: P3", "plan-001.md:10", "P1 → P3 → P2 → P1"),
        ("depends_on: P2", "depends_on: P7", "plan-001.md:24", "there is no phase P7"),
        ("depends_on: P2", "depends_on: upload", "plan-001.md:24", "holds no id"),
        ("- test: `git hash-object p3.ok`", "", "plan-001.md:22", "P3 has no test"),
        ("### P4", "### P3", "plan-001.md:27", "two phases P3"),
        ("K: 2", "K: 1.500", "plan-001.md:4", "is not a count"),
        ("on_complete: merge", "on_complete: merg", "plan-001.md:5", "did you mean `merge`"),
        ("## Phases", "## Parallel Groups\n- P1, P4\n", "plan-001.md:9", "P4 depends on P1"),
        (
            "## Phases",
            "## Parallel Groups\n- P3, P4\n",
            "plan-001.md:9",
            "does not say what it changes",
        ),
        (
            "src/write*.py",
            "SRC/upload/a.py\n## Parallel Groups\n- P2, P4\n#### More",
            "plan-001.md:32",
            "may both change",
        ),
    ];
    for (from, to, place, message) in cases {
        let space = planned();
        space.edit(PLAN, from, to).kfc("plan check").exits(1).says(place).says(message);
        space.kfc("plan next").exits(1);
        assert!(!space.has(TODO));
    }
    let space = planned();
    space
        .edit(PLAN, "depends_on: P2", "depend_on: P2")
        .ok("plan check")
        .says("did you mean `depends_on`");
    space.edit(PLAN, "export\n", "export\n- status: draft\n").refuses("plan next", "out-of-turn");
}

#[test]
fn a_plan_and_its_state_work_however_they_were_saved() {
    let expected = plan(&planned(), "next");
    let restyled = [
        PHASES.replace("- covers:", "**Covers:**").replace("- depends_on:", "* **Depends on**:"),
        PHASES.replace("### P", "### Phase ").replace("AC-", "ac-").replace("none", "—"),
        PHASES.replace(
            "- test: `git hash-object p1.ok`",
            "Test:\n\n```sh\ngit hash-object p1.ok\n```\n<!--\n### P9: no\n-->",
        ),
    ];
    for saved in as_people_save_it(PHASES).into_iter().chain(restyled.map(Into::into)) {
        assert_eq!(plan(planned().write(PLAN, saved), "next"), expected);
    }
    let space = planned();
    space.write(
        TODO,
        "\u{feff}## Plan-001\r\n* [X] **P1** by hand | ask Ops\r\n\
         - [In Progress] p4\r\n\r\n## Else\r\n- [x] P2\r\n",
    );
    space.ok("plan next").says("resume P4");
    assert_eq!(
        space.read(TODO),
        "\u{feff}## Plan-001\r\n* [X] **P1** by hand | ask Ops\r\n\
         - [In Progress] p4\r\n- [pending] P2: Upload | junior/light\r\n\
         - [pending] P3: Notify | junior/light\r\n\r\n## Else\r\n- [x] P2\r\n"
    );
    space
        .edit(TODO, "[X]", "[dnoe]")
        .refuses("plan next", "invalid-value")
        .says("todo.md:2")
        .says("`done`");
}

#[test]
fn a_parallel_group_gets_worktrees_and_a_conflict_runs_alone() {
    let space = planned();
    space.edit(PLAN, "- K: 2", "- K: 2\n- max_parallel: 2").edit(
        PLAN,
        "## Phases",
        "## Parallel Groups\n- G1: P2 + P4\n",
    );
    space.write("p1.ok", "").commit();
    finish(&space, "P1");
    let next = plan(&space, "next");
    assert_eq!(
        column(&next["phases"], "branch"),
        ["forge/001-csv-export-p2", "forge/001-csv-export-p4"]
    );
    let worktree = &column(&next["phases"], "worktree")[0];
    assert!(space.git(&format!("worktree add {worktree} -b forge/001-csv-export-p2")));
    space.write(&format!("{worktree}/p2.ok"), "");
    space.ok(&format!("plan test P2 --in {worktree}"));
    space.ok(&format!("-C {worktree} plan test P2"));
    assert_eq!(space.read("docs/context/results.md").matches("P2 green").count(), 4);

    space.ok("plan mark P2 conflict");
    space.kfc("plan mark P2 done").exits(1);
    assert_eq!(column(&plan(&space, "next")["phases"], "id"), ["P4"]);
    finish(&space, "P4");
    let again = &plan(&space, "next")["phases"][0];
    assert_eq!(
        (&again["id"], &again["worktree"], &again["reds"]),
        (&json!("P2"), &Value::Null, &json!(1))
    );
}

#[test]
fn attended_mode_waits_and_reviews_count_through_a_green() {
    let space = planned();
    space.edit(PLAN, "- K: 2", "- K: 2\n- mode: Attended").write("p1.ok", "");
    for outcome in ["red", "decide"] {
        space.ok("plan test P1");
        assert_eq!(plan(&space, "mark P1 red")["outcome"], outcome);
    }
    assert_eq!(plan(&space, "next")["action"], "decide");
    assert_eq!(plan(&space, "mark P1 escalate")["phase"]["tier"], "senior");
    assert_eq!(plan(&space, "next")["action"], "work");

    space
        .kfc_with("plan mark P1 plan-stale --reason", &["gone\n- plan-001 P1 green: <!--"])
        .exits(0);
    assert_eq!(
        states(&space),
        ["plan-stale", "blocked-upstream", "blocked-upstream", "blocked-upstream"]
    );
    space.kfc("plan mark P1 done").exits(1);
    space.ok("plan status --report").says("The plan is stale");
}

#[test]
fn budgets_are_estimated_written_and_kept_to() {
    let space = planned();
    let budget = plan(&space, "budget --write");
    // 12,000 + 4,000 + 1,500, times 0.7 and 1.6.
    assert_eq!(
        (&budget["phases"][0]["low"], &budget["phase_budget"]),
        (&json!(13_000), &json!(28_000))
    );
    space.ok("plan budget --write");
    assert_eq!(
        space.read(PLAN),
        PHASES.replace("suite.ok`\n", "suite.ok`\n- phase_budget: 28000\n- run_budget: 138000\n")
    );
    assert_eq!(plan(&space, "test P1 --tokens 28001")["outcome"], "escalated");
    assert_eq!(plan(&space, "test P1 --tokens 1")["outcome"], "red");
    space.ok("plan mark P1 in_progress --tokens 110000");
    assert_eq!(plan(&space, "next")["action"], "stop");
}

#[test]
fn a_red_suite_is_a_red_phase() {
    let space = planned();
    space.write("p1.ok", "").remove("suite.ok");
    let tested = plan(&space, "test P1");
    assert_eq!(
        (&tested["outcome"], &tested["evidence"][0]["exit_code"]),
        (&json!("red"), &json!(0))
    );
    space.kfc("plan test P1 --expect-red").exits(1).says("proves nothing");
    space.kfc("plan test P2").exits(1).says("P2 waits for P1");
    space.kfc("plan test P9").exits(2);
}

#[cfg(unix)]
#[test]
fn a_test_that_hangs_is_ended_with_all_that_it_started() {
    let space = planned();
    space.edit(PLAN, "git hash-object p1.ok", "sleep 600 & echo $! > pid; wait").edit(
        PLAN,
        "- K: 2",
        "- timeout: 1s",
    );
    space.kfc("plan test P1").exits(1).says("timed out after 1 s");
    let state = || {
        std::process::Command::new("ps")
            .args(["-o", "stat=", "-p", space.read("pid").trim()])
            .output()
            .unwrap()
            .stdout
    };
    crate::space::wait_for(|| matches!(state().first(), None | Some(b'Z')).then_some(()));
}

#[test]
fn the_packs_own_templates_make_a_valid_plan() {
    let space = Space::empty();
    let template = |path| std::fs::read(format!("{REPO}/modules/loop/{path}")).unwrap();
    space.write("docs/forge/prd/001-name.md", template("kf-prd-design/templates/prd.md"));
    space.write(PLAN, template("kf-plan-design/templates/plan.md"));
    assert_eq!(space.ok("plan check").all(), format!("{PLAN}: P1 → P2\n"));
}

#[test]
fn no_layout_hides_a_test() {
    let test = "- test: `git hash-object p1.ok`";
    let suite =
        "## Run Config\n- K: 2\n- on_complete: merge\n- full_suite: `git hash-object suite.ok`";
    let failing_second = [
        (test, "- test: `git version` and `git nope` (not `this`)"),
        (test, "- test: `git version`\n- test: `git nope`"),
        (test, "- test: `git version`\n  - `git nope`"),
        (test, "- tests:\n  - unit: `git version`\n  - whole: `git\n    nope`"),
        (test, "#### Test\n```\ncd docs # there\ngit \\\n  nope\n```"),
        (suite, "**Run Config**\n\n| Key | Value |\n|---|---|\n| Full suite | `git nope` |"),
        (suite, "## 1. Run Config\n```yaml\nfull_suite: \"git nope\"\n```"),
        (suite, "Settings\n========\n> **K:** 2 | full\\_suite: `git nope`"),
    ];
    for (from, to) in failing_second {
        let tested = plan(planned().edit(PLAN, from, to).write("p1.ok", ""), "test P1");
        assert!(
            tested["outcome"] == "red"
                && column(&tested["evidence"], "command").last().unwrap().ends_with("git nope"),
            "{to}: {tested}"
        );
    }
}

#[test]
fn no_layout_hides_that_a_plan_is_a_draft() {
    for draft in [
        "> status: draft",
        "| Status | draft |",
        "**Base:** main | **Status:** draft",
        "## Metadata\n- status: Draft",
        "## Status\ndraft",
    ] {
        planned()
            .edit(PLAN, "## Run", &format!("{draft}\n\n## Run"))
            .refuses("plan next", "out-of-turn");
    }
}

#[test]
fn no_layout_hides_a_criterion() {
    for criterion in
        ["AC6: x", "- AC‑6: x", "✅ AC 6 x", "> (AC\\-6) not a manual check", "| AC-6 | x |"]
    {
        planned()
            .edit("docs/forge/prd/001-export.md", "## Def", &format!("{criterion}\n## Def"))
            .kfc("plan check")
            .exits(1)
            .says("covers AC-6");
    }
}

#[test]
fn no_layout_hides_a_dependency() {
    for dependency in
        ["- Dependencies: P4", "**Depends on** P4 (and not P3)", "- blocked\\_by: Phase 4"]
    {
        assert_eq!(
            plan(
                planned().edit(PLAN, "AC-2\n- depends_on: P1", &format!("AC-2\n{dependency}")),
                "check"
            )["plans"][0]["order"],
            json!(["P1", "P4", "P2", "P3"])
        );
    }
}

#[test]
fn a_state_outside_its_checkbox_is_refused() {
    for line in ["- P1: done", "| P1 | done |", "- [ ] P1: Parse [blocked]"] {
        planned()
            .write(TODO, format!("## **Plan 001**: CSV\n{line}\n"))
            .refuses("plan next", "invalid-value")
            .says("goes first");
    }
}

#[cfg(unix)]
#[test]
fn a_test_runs_as_it_was_written() {
    let cases = [
        ("\n```sh\nfalse\necho cleanup; true\n```", 1),
        ("\n```sh\nfalse && true\ntrue || true\n```", 1),
        ("\n```sh\necho \"a # b\" # unit\nfalse\n```", 1),
        ("\n```sh\nfor x in 1 2; do test $x; done\ntrue\n```", 0),
        (" `true` (not `false`) — nor `false`", 0),
        (" `true` (unit) and `false` (the rest)", 1),
        (" `true`, then `false`", 1),
        (" echo x | grep -q '\\[x\\]'", 1),
    ];
    for (test, code) in cases {
        let space = planned();
        let run = space.edit(PLAN, " `git hash-object p1.ok`", test).kfc("plan test P1");
        assert_eq!(run.code, Some(code), "{test}\n{}", run.all());
    }
    let unclear = [
        " `true`, and never run `false`",
        "\n```sh\nfor x in 1; do\n  true\ndone\n```",
        "\n```sh\necho \"a\nb\"\n```",
    ];
    for test in unclear {
        planned()
            .edit(PLAN, " `git hash-object p1.ok`", test)
            .refuses("plan test P1", "invalid-value");
    }
    let space = planned();
    space
        .edit(PLAN, "git hash-object p1", "no-such-runner p1")
        .kfc("plan test P1 --expect-red")
        .exits(1);
}

#[test]
fn green_evidence_is_for_one_command_and_one_attempt() {
    let space = planned();
    space.write("p1.ok", "").ok("plan test P1");
    space.edit(PLAN, "p1.ok", "other.ok").refuses("plan mark P1 done", "out-of-turn");
    space.edit(PLAN, "other.ok", "p1.ok").ok("plan mark P1 done");
    space.ok("plan mark P1 pending");
    space.refuses("plan mark P1 done", "out-of-turn");
}

#[test]
fn a_plan_keeps_to_its_own_lines_and_leaves_remarks_alone() {
    let space = planned();
    space.write("docs/forge/plans/plan-001-b.md", PHASES);
    space.write(TODO, "## plan-001-b\n- [done] P1\n\n## Plan 001\n  - [ ] P1 <!-- ask first -->\n");
    space.ok("plan next --plan plan-001");
    assert!(
        space.read(TODO).contains("\n  - [in_progress] P1:  | junior/light <!-- ask first -->\n"),
        "{}",
        space.read(TODO)
    );
    space
        .edit(PLAN, "- K: 2", "- run_budget: 60k (was 160k)")
        .ok("plan budget --write --plan plan-001");
    assert!(space.read(PLAN).contains("000 (was 160k)"));
    space
        .edit(PLAN, "export\n", "export\n- format: 2\n")
        .refuses("plan next --plan plan-001", "wrong-version");
}

#[test]
fn another_repositorys_plan_is_not_found() {
    let space = planned();
    space.write("inner/.git", "").refuses("-C inner plan next", "missing-file");
}
