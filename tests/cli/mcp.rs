//! `kfc mcp`, spoken to over its stdin and stdout.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::contracts::found;
use crate::space::{Space, column};

struct McpClient {
    server: Child,
    replies: Lines<BufReader<ChildStdout>>,
}

impl McpClient {
    fn start(space: &Space) -> Self {
        let mut server =
            space.command("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut client = Self { server, replies };
        let handshake = json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "test", "version": "1"},
        });
        client.ask("initialize", handshake);
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn send(&mut self, message: &Value) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let reply = self.replies.next().unwrap().unwrap();
        serde_json::from_str::<Value>(&reply).unwrap()["result"].take()
    }

    /// Calls a tool, and returns its text or its error.
    fn call(&mut self, name: &str, arguments: Value) -> Result<String, String> {
        let result = self.ask("tools/call", json!({"name": name, "arguments": arguments}));
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }

    fn json(&mut self, name: &str, arguments: Value) -> Value {
        serde_json::from_str(&self.call(name, arguments).unwrap()).unwrap()
    }
}

impl Drop for McpClient {
    fn drop(&mut self) {
        // Closing its stdin is what ends the server.
        self.server.stdin.take();
        assert!(self.server.wait().unwrap().success() || std::thread::panicking());
    }
}

#[test]
fn the_tools_are_described() {
    let tools = McpClient::start(&Space::empty()).ask("tools/list", json!({}));
    insta::assert_snapshot!(
        tools["tools"]
            .as_array()
            .unwrap()
            .iter()
            .map(|tool| format!("{} {}\n", tool["name"], tool["inputSchema"]))
            .collect::<String>()
    );
}

#[test]
fn the_schema_and_the_examples_agree_with_the_parser() {
    let space = Space::empty();
    let mut client = McpClient::start(&space);
    let schema = space.ok("schema contract").json();
    let types = schema["definitions"].as_object().unwrap().values().chain([&schema]);
    let parsed: std::collections::BTreeSet<_> = types
        .filter_map(|each| each["properties"].as_object())
        .flat_map(|keys| keys.keys().cloned())
        .collect();
    // The manual has a table row for each field that the parser knows.
    let fields = client.call("get_schema", json!({"section": "fields"})).unwrap();
    let documented = fields
        .lines()
        .filter_map(|line| Some(line.strip_prefix("| `")?.split_once('`')?.0.to_owned()))
        .collect();
    assert_eq!(parsed, documented);

    for kind in ["feature", "journey", "security", "defaults"] {
        space.write(
            &format!(".specflow/contracts/{kind}.yml"),
            client.call("get_example", json!({"type": kind})).unwrap(),
        );
    }
    assert_eq!(found(&space, "--only contracts"), [""; 0]);
    let count_own = "SELECT count(*) FROM nodes WHERE kind = 'contract' AND NOT data ->> 'default'";
    assert_eq!(client.json("query_graph", json!({"sql": count_own}))["rows"], json!([[4]]));
    assert!(client.call("get_example", json!({"type": "poem"})).unwrap_err().contains("feature"));
}

#[test]
fn the_graph_answers_and_cannot_be_changed_or_exhausted() {
    let space =
        Space::with("targets: [claude-code]\npacks: [contracts]\nverify: {default_rules: false}\n");
    space.write(
        "docs/contracts/a.yml",
        "rules: [{id: A-1, scope: 'src/*.ts', suggestion: Do less.}, {id: A-2, scope: lib}]",
    );
    let mut client = McpClient::start(&space);
    for outcome in ["pass", "pass", "pass", "fail"] {
        let report =
            json!({"rule": "A-1", "fix": "Split it", "agent": "kf-heal-loop", "outcome": outcome});
        client.call("observe", report).unwrap();
    }
    let suggestion = client.json("get_fix_suggestion", json!({"rule": "A-1"}));
    assert_eq!(suggestion["advice"], "Do less.");
    assert_eq!(suggestion["fixes"][0]["learned"], true);

    let mut query = |sql: &str| {
        client
            .call("query_graph", json!({"sql": sql}))
            .map(|text| serde_json::from_str::<Value>(&text).unwrap())
    };
    assert_eq!(
        query("SELECT name FROM nodes WHERE in_scope(data, 'src/x.ts')").unwrap()["rows"],
        json!([["A-1"]])
    );
    let fixers = "SELECT name, data ->> 'success_rate' FROM nodes JOIN edges ON source = id \
                  WHERE target = 'rule:A-1' AND edges.kind = 'fixed'";
    assert_eq!(query(fixers).unwrap()["rows"], json!([["kf-heal-loop", 0.75]]));
    assert!(
        query("SELECT target FROM edges WHERE source = 'agent:kf-sprint-executor'")
            .unwrap()
            .to_string()
            .contains("kf-heal-loop")
    );

    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";
    assert_eq!(query(&format!("{endless} SELECT i FROM n")).unwrap()["truncated"], true);
    let counting = format!("{endless} SELECT count(*) FROM n");
    for sql in [
        "DELETE FROM fixes",
        "SELECT 1; DROP TABLE fixes",
        "ATTACH 'x.db' AS x",
        "VACUUM INTO 'x.db'",
        "PRAGMA user_version = 9",
        "SELECT zeroblob(1e9)",
        &counting,
    ] {
        assert!(query(sql).is_err(), "{sql}");
    }
    assert_eq!(query("SELECT count(*) FROM fixes").unwrap()["rows"], json!([[4]]));
    assert!(!space.has("x.db"));
}

#[test]
fn verify_recall_route_the_wiki_and_prompts_give_real_results() {
    let space =
        Space::with("targets: [claude-code]\npacks: [reasoning]\npermissions: {deny: [Bash]}\n");
    space
        .write("a.mjs", "import './gone.js'\n")
        .write("wiki/agents/otters.md", "# Otters\nThey hold hands.\n")
        .skill("tidy", "Tidy up.");
    let mut client = McpClient::start(&space);
    assert!(
        client.call("verify", json!({})).unwrap().contains("a.mjs:1:9 [imports broken-import]")
    );
    assert!(
        client.call("verify", json!({"path": ".."})).unwrap_err().contains("outside the project")
    );
    client
        .call("observe", json!({"description": "fix login", "model": "m", "outcome": "pass"}))
        .unwrap();
    assert_eq!(
        client.json("recall", json!({"description": "login"}))["recommendation"]["model"],
        "m"
    );
    assert_eq!(
        client.json("route", json!({"prompt": "why does the login test keep failing"}))["mode"],
        "debugger"
    );
    assert_eq!(
        column(&client.json("wiki_search", json!({"query": "holding"}))["results"], "title"),
        ["Otters"]
    );
    assert!(
        column(&client.ask("prompts/list", json!({}))["prompts"], "name")
            .contains(&"kf-critic".into())
    );
    let prompt =
        client.ask("prompts/get", json!({"name": "tidy", "arguments": {"request": "the shed"}}));
    assert_eq!(prompt["messages"][0]["content"]["text"], "Tidy up.\n");
    assert_eq!(prompt["messages"][1]["content"]["text"], "the shed");
}

#[test]
fn a_line_that_is_not_json_gets_a_parse_error_and_the_server_goes_on() {
    let mut client = McpClient::start(&Space::empty());
    let half_a_pair = r#"{"jsonrpc": "2.0", "id": 2, "method": "\ud83d"}"#;
    for line in [r#"{"jsonrpc": "2.0", "id": 2, "meth"#, half_a_pair] {
        writeln!(client.server.stdin.as_ref().unwrap(), "{line}").unwrap();
        let reply: Value = serde_json::from_str(&client.replies.next().unwrap().unwrap()).unwrap();
        assert_eq!(reply["error"]["code"], -32700);
    }
    assert!(client.ask("tools/list", json!({}))["tools"].is_array());
}
