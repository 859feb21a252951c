//! One suite for each of the server's stores. With the `shared-state` feature it needs real
//! servers, which `tests/servers/run` starts.

use std::sync::Mutex;

use serde_json::{Value, json};

use crate::mock::{MODELS, Mock, complete};
use crate::serving::Server;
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
    Space::piped(fixture.space.command("wiki add"), replies[0].1["entry"].as_str().unwrap())
        .exits(0);
}

#[cfg(unix)]
fn nothing_acknowledged_is_lost_to_a_kill(fixture: &Fixture) {
    let server = fixture.start();
    let acknowledged = Mutex::new(Vec::new());
    let session = |number| format!("{}-{number}", fixture.name);
    let write = |number| {
        let turn = server.try_post(
            "/orchestrate",
            json!({"prompt": "x", "mode": "expert", "session": session(number)}),
        )?;
        assert_eq!((turn.0, server.try_post("/accrete", fixture.finding(number))?.0), (200, 201));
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

#[cfg(not(feature = "shared-state"))]
#[test]
fn a_build_without_the_feature_says_how_to_get_it() {
    Fixture::new(String::new())
        .space
        .kfc("serve --redis redis://127.0.0.1")
        .exits(2)
        .says("--features shared-state");
}
