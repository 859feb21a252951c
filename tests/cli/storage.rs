//! One suite for each of the server's stores. With the `shared-state` feature it needs real
//! servers, which `tests/servers/run` starts.

use std::sync::Mutex;

use serde_json::{Value, json};

use crate::mock::{MODELS, Mock, complete};
use crate::server::Server;
use crate::space::{Space, column, wait_for};

struct Fixture {
    mock: Mock,
    space: Space,
    options: String,
    /// A real server's data outlasts a test, so each uses names of its own.
    name: String,
}

impl Fixture {
    fn new(options: String) -> Self {
        let mock = Mock::start(|_| complete("Answer\0'; --"));
        Self { space: mock.project(MODELS), mock, options, name: fastrand::u64(..).to_string() }
    }

    fn start(&self) -> Server {
        Server::start(&self.space, &self.options)
    }

    fn finding(&self, number: usize) -> Value {
        let name = format!("{} {number}", self.name);
        json!({
            "title": name,
            "body": format!("Finding {number} holds, with 'quotes'."),
            "domain": "agents",
            "topic": "hooks",
            "source": name,
        })
    }

    /// The titles of this test's findings, from every page.
    fn titles(&self, server: &Server) -> Vec<String> {
        let mut titles = Vec::new();
        let mut after = json!(0);
        loop {
            let page = server.get(&format!("/findings?after={after}"))["findings"].take();
            let Some(last) = page.as_array().unwrap().last() else { break };
            after = last["id"].clone();
            titles.extend(column(&page, "title"));
        }
        titles.retain(|title| title.starts_with(&self.name));
        titles
    }
}

fn turns_at_once_lose_no_constraint(fixture: &Fixture) {
    let servers = [fixture.start(), fixture.start()];
    let ask = |turn: usize, prompt: &str| {
        let question = json!({"prompt": prompt, "mode": "calibrator", "session": fixture.name});
        servers[turn % 2].post("/orchestrate", question, 200);
    };
    let constraint = |turn| format!("Never touch table {turn}.");
    std::thread::scope(|threads| {
        (0..8).for_each(|turn| _ = threads.spawn(move || ask(turn, &constraint(turn))));
    });
    ask(0, "Go on.");
    let anchor = fixture.mock.asked()[8].last().to_owned();
    assert!((0..8).all(|turn| anchor.contains(&constraint(turn))), "{anchor}");
}

fn two_instances_share_a_session(fixture: &Fixture) {
    let servers = std::thread::scope(|threads| {
        [(); 2].map(|()| threads.spawn(|| fixture.start())).map(|starting| starting.join().unwrap())
    });
    let session = &fixture.name;
    let first = json!({
        "prompt": "Never touch the billing tables.",
        "mode": "calibrator",
        "session": session,
    });
    servers[0].post("/orchestrate", first, 200);
    for turn in 1..8 {
        let reply = servers[turn % 2].post(
            "/orchestrate",
            json!({"prompt": "do that for orders too", "session": session}),
            200,
        );
        assert_eq!(reply["modes"], json!(["calibrator"]));
    }
    let asked = fixture.mock.asked();
    assert_eq!(asked[1].body["messages"][1]["content"], "Never touch the billing tables.");
    assert!(asked[7].last().contains("first request:\nNever touch the billing tables."));
    let stored = servers[0].get(&format!("/sessions/{session}"));
    assert!(
        column(&stored["turns"], "output")
            .iter()
            .filter(|output| output.starts_with("Answer\0'; --"))
            .count()
            == 8
    );
    assert_eq!(servers[1].get("/sessions/other")["error"]["status"], 404);
}

fn a_finding_is_checked_and_kept_once(fixture: &Fixture) {
    let server = fixture.start();
    let mut unfinished = fixture.finding(1);
    unfinished["body"] = "TODO: find out.".into();
    assert_eq!(server.post("/accrete", unfinished, 422)["error"]["code"], "wiki-refused");
    let mut replies = std::thread::scope(|threads| {
        [(); 6]
            .map(|()| threads.spawn(|| server.try_post("/accrete", fixture.finding(1))))
            .map(|each| each.join().unwrap().unwrap())
    });
    replies.sort_by_key(|(status, _)| *status);
    assert_eq!(replies.each_ref().map(|(status, _)| *status), [201, 409, 409, 409, 409, 409]);
    assert_eq!(fixture.titles(&server).len(), 1);
    let (_, created) = &replies[0];
    Space::piped(fixture.space.command("wiki add"), created["entry"].as_str().unwrap()).exits(0);
}

#[cfg(unix)]
fn nothing_acknowledged_is_lost_to_a_kill(fixture: &Fixture) {
    let server = fixture.start();
    let acknowledged = Mutex::new(Vec::new());
    let session = |number| format!("{}-{number}", fixture.name);
    let write = |number| {
        let (turn_status, _) = server.try_post(
            "/orchestrate",
            json!({"prompt": "x", "mode": "expert", "session": session(number)}),
        )?;
        let (finding_status, _) = server.try_post("/accrete", fixture.finding(number))?;
        assert_eq!([turn_status, finding_status], [200, 201]);
        acknowledged.lock().unwrap().push(number);
        Some(())
    };
    std::thread::scope(|threads| {
        for first in 0..4 {
            threads.spawn(move || (first..).step_by(4).try_for_each(write));
        }
        wait_for(|| (acknowledged.lock().unwrap().len() >= 20).then_some(()));
        server.signal("-KILL");
    });
    let server = fixture.start();
    let titles = fixture.titles(&server);
    for number in acknowledged.into_inner().unwrap() {
        assert_eq!(server.get(&format!("/sessions/{}", session(number)))["mode"], "expert");
        assert!(titles.contains(&format!("{} {number}", fixture.name)));
    }
}

macro_rules! suite {
    ($store:ident, $options:expr) => {
        mod $store {
            #[test]
            fn two_instances_share_a_session() {
                super::two_instances_share_a_session(&super::Fixture::new($options));
            }

            #[test]
            fn a_finding_is_checked_and_kept_once() {
                super::a_finding_is_checked_and_kept_once(&super::Fixture::new($options));
            }

            #[test]
            fn turns_at_once_lose_no_constraint() {
                super::turns_at_once_lose_no_constraint(&super::Fixture::new($options));
            }

            #[test]
            fn no_route_shows_a_tenant_what_another_has_stored() {
                crate::tenants::no_route_shows_a_tenant_what_another_has_stored($options.as_str());
            }

            #[test]
            fn a_tenants_records_open_only_with_its_key() {
                crate::tenants::a_tenants_records_open_only_with_its_key($options.as_str());
            }

            #[test]
            fn a_budget_is_one_tenants_own_on_every_instance() {
                crate::tenants::a_budget_is_one_tenants_own_on_every_instance($options.as_str());
            }

            #[test]
            fn two_instances_write_one_audit_log() {
                crate::tenants::two_instances_write_one_audit_log($options.as_str());
            }

            #[cfg(unix)]
            #[test]
            fn nothing_acknowledged_is_lost_to_a_kill() {
                super::nothing_acknowledged_is_lost_to_a_kill(&super::Fixture::new($options));
            }
        }
    };
}

suite!(sqlite, String::new());
#[cfg(feature = "shared-state")]
suite!(postgres, super::option("database"));
#[cfg(feature = "shared-state")]
suite!(postgres_and_redis, super::option("database") + &super::option("redis"));

#[cfg(feature = "shared-state")]
fn option(name: &str) -> String {
    format!(
        " --{name} {}",
        std::env::var(format!("KFC_TEST_{}", name.to_uppercase()))
            .expect("run this through tests/servers/run")
    )
}

#[cfg(feature = "shared-state")]
#[test]
fn a_store_that_refuses_is_reported_without_its_password() {
    let fixture = Fixture::new(String::new());
    for (name, user) in [("database", "nobody:hunter2@"), ("redis", "nobody:hunter2@")] {
        let wrong = option(name).replace("kfc@", "").replace("://", &format!("://{user}"));
        assert!(
            !fixture
                .space
                .refuses(&format!("serve --listen 0 {wrong}"), "unusable-store")
                .all()
                .contains("hunter2")
        );
    }
}

#[cfg(feature = "shared-state")]
#[test]
fn postgres_is_trusted_only_with_its_authority() {
    let fixture = Fixture::new(option("database"));
    fixture.start();
    let (without_authority, _) = fixture.options.split_once("&sslrootcert=").unwrap();
    let serve = format!("serve --listen 0 {without_authority}");
    fixture.space.refuses(&serve, "unusable-store").says("UnknownIssuer");
    fixture.space.refuses(&format!("{serve}&colour=red"), "unusable-store").says("option `colour`");
}

/// The rows are those of the SQLite file that 0.1 stored, in the tables and keys that 0.1 made.
#[cfg(feature = "shared-state")]
#[test]
fn what_the_first_release_stored_in_postgres_and_redis_is_the_default_tenants() {
    const TABLES: &str = "CREATE SCHEMA kfc;
        CREATE TABLE kfc.format (version integer NOT NULL); INSERT INTO kfc.format VALUES (1);
        CREATE TABLE kfc.turns (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
            session text NOT NULL, turn text NOT NULL);
        CREATE TABLE kfc.findings (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
            key text NOT NULL UNIQUE, finding text NOT NULL);
        CREATE TABLE kfc.states (session text PRIMARY KEY, state text NOT NULL);";
    let run = |program: &str, args: &[&str]| {
        let output = std::process::Command::new(program).args(args).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    };
    let stored = crate::formats::stored();
    let sqlite = rusqlite::Connection::open(stored.path(".kf/serve.db")).unwrap();
    let value = |column: &str, table: &str| -> String {
        sqlite.query_row(&format!("SELECT {column} FROM {table}"), [], |row| row.get(0)).unwrap()
    };
    let rows = format!(
        "INSERT INTO kfc.turns (session, turn) VALUES ('one', $${}$$);
         INSERT INTO kfc.findings (key, finding) VALUES ('{}', $${}$$);",
        value("turn", "turns"),
        value("key", "findings"),
        value("finding", "findings"),
    );

    let url = std::env::var("KFC_TEST_DATABASE").unwrap();
    let (server, _) = url.split_once("/postgres?").unwrap();
    run("psql", &[&format!("{server}/postgres"), "-c", "CREATE DATABASE first"]);
    run("psql", &[&format!("{server}/first"), "-c", TABLES, "-c", &rows]);
    let redis = std::env::var("KFC_TEST_REDIS").unwrap();
    run("redis-cli", &["-u", &redis, "SET", "kfc:1:state:one", &value("state", "states")]);

    let database = url.replace("/postgres?", "/first?");
    crate::formats::assert_stored_rows_are_the_default_tenants(&format!(
        "--database {database} --redis {redis}"
    ));
}

#[cfg(not(feature = "shared-state"))]
#[test]
fn a_build_without_the_feature_says_how_to_get_it() {
    Fixture::new(String::new())
        .space
        .kfc("serve --redis redis://127.0.0.1")
        .exits(2)
        .says("--features shared-state");
}
