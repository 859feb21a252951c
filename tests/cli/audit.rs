//! The audit log: what it holds, and which changes to it are found.

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::space::{Space, wait_for};
use crate::team::{Team, question};

/// Removes the triggers by which the database refuses to change the log.
const UNLOCK: &str = "DROP TRIGGER audit_is_not_changed; DROP TRIGGER audit_is_not_removed;";

fn database(space: &Space) -> Connection {
    Connection::open(space.path(".kf/serve.db")).unwrap()
}

pub fn exported(space: &Space, options: &str) -> Vec<Value> {
    let lines = space.ok(&format!("admin audit export {options}")).stdout;
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Its log has five records: the start, and four requests.
fn team_with_a_log() -> Team {
    let team = Team::new("");
    let key = team.key("viewer", "default");
    let server = team.start("");
    for path in ["/findings", "/metrics", "/sessions/one", "/nothing"] {
        server.call(&key, path, Value::Null);
    }
    team
}

#[test]
fn each_request_is_recorded_before_its_reply_with_none_of_its_text() {
    let team = Team::new("");
    let key = team.key("developer", "default");
    let server = team.start("");
    server.call_ok(&key, "/orchestrate", question("PRIVATE", "PRIVATE"));
    server.call(&key, "/metrics", Value::Null);
    server.call("kfc_PRIVATE", "/sessions/PRIVATE", Value::Null);
    server.call(&key, "/PRIVATE", Value::Null);
    server.get("/healthz");

    let records = exported(&team.space, "--after 1");
    let fields = |record: &Value| json!([record["caller"], record["route"], record["status"]]);
    let caller = "key:developer-of-default";
    assert_eq!(
        records.iter().map(fields).collect::<Vec<_>>(),
        [
            json!([caller, "/orchestrate", 200]),
            json!([caller, "/metrics", 403]),
            json!([null, "/sessions/{id}", 401]),
            json!([caller, "-", 404]),
        ]
    );
    let text = json!(records).to_string();
    assert!(!text.contains("PRIVATE") && !text.contains(&key));
}

#[test]
fn what_cannot_be_recorded_is_not_answered() {
    let team = Team::new("");
    let key = team.key("viewer", "default");
    let server = team.start("");
    server.call_ok(&key, "/findings", Value::Null);
    database(&team.space).execute_batch("DROP TABLE audit").unwrap();
    assert_eq!(server.error_code_of(&key, "/findings", Value::Null), "audit");

    let cause = wait_for(|| {
        let log = server.log.lock().unwrap();
        log.lines().find(|line| line.starts_with("The audit log cannot be")).map(String::from)
    });
    assert!(cause.contains("no such table: audit"), "{cause}");
}

#[test]
fn a_changed_removed_or_reordered_record_is_found() {
    let swap = "UPDATE audit SET number = -number WHERE number IN (3, 4); \
        UPDATE audit SET number = 7 + number WHERE number < 0";
    let close_up = "DELETE FROM audit WHERE number = 3; \
        UPDATE audit SET number = number - 1 WHERE number > 3";
    let change = "UPDATE audit SET record = replace(record, '403', '200') WHERE number = 3";
    for sql in [change, "DELETE FROM audit WHERE number = 3", close_up, swap] {
        let team = team_with_a_log();
        let database = database(&team.space);
        assert!(database.execute_batch(sql).unwrap_err().to_string().contains("append-only"));
        team.space.ok("admin audit").says("5 records, all linked");

        database.execute_batch(&format!("{UNLOCK} {sql}")).unwrap();
        for command in ["admin audit verify", "admin audit export"] {
            team.space.refuses(command, "broken-audit").says("record 3 is missing, changed");
        }
    }
}

#[test]
fn a_cut_tail_is_found_only_against_a_head_that_was_kept() {
    let team = team_with_a_log();
    let verified = team.space.ok("admin audit").stdout;
    let check = format!("admin audit --head {}", verified.split_whitespace().last().unwrap());
    team.space.ok(&check);

    let cut = format!("{UNLOCK} DELETE FROM audit WHERE number = 5");
    database(&team.space).execute_batch(&cut).unwrap();
    team.space.ok("admin audit").says("4 records");
    team.space.refuses(&check, "broken-audit").says("record 5 and those after it");
    // The log grows again, so that it has a fifth record of its own.
    team.start("");
    team.space.refuses(&check, "broken-audit").says("rewritten");
}

#[test]
fn a_log_that_does_not_exist_has_not_been_verified() {
    Space::empty().refuses("admin audit", "unusable-store").says("--database");
}
