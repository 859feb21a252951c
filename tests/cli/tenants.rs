//! Tenants and the audit log, in any store. `storage.rs` runs these on each.

use serde_json::{Value, json};

use crate::audit::exported;
use crate::server::{Server, converse};
use crate::team::{Team, finding, question};

const PRIVATE: &str = "Never rename Aardvark.";

struct TwoTenants {
    team: Team,
    /// The names are random, since PostgreSQL and Redis keep the data of earlier tests.
    names: [String; 2],
    keys: [String; 2],
}

/// What came of using one route.
struct RouteUse {
    route: String,
    /// The reply, and everything that was sent to the model meanwhile.
    seen: String,
}

impl TwoTenants {
    fn new(budget: &str) -> Self {
        let names = [(); 2].map(|()| format!("t{}", fastrand::u64(..)));
        let [first, second] = &names;
        let team = Team::new(&format!(
            "tenants:\n  default:\n  {first}: {{key_env: KEY_A, budget: {budget}}}\n  \
             {second}: {{key_env: KEY_B, budget: {budget}}}\n"
        ));
        let keys = names.each_ref().map(|name| team.key("admin", name));
        Self { team, names, keys }
    }

    /// Sends `text` to every route that takes any, and reads every other route.
    fn use_every_route(&self, server: &Server, key: &str, text: &str) -> Vec<RouteUse> {
        let session = &self.names[0];
        let mut uses = Vec::new();
        for route in server.routes(key) {
            let asked_before = self.team.mock.asked().len();
            let call = |body| server.call_ok(key, &route.replace("{id}", session), body);
            let reply = match route.as_str() {
                "/orchestrate" => call(question(text, session)),
                "/chain" => call(json!({"prompt": text, "modes": ["expert"], "session": session})),
                "/stream" => {
                    let bearer = format!("Bearer {key}");
                    let mut socket = server.connect(&[("Authorization", &bearer)]).unwrap();
                    json!(converse(&mut socket, &question(text, session).to_string()))
                }
                // Every tenant gives the same source, which must not count as a duplicate.
                "/accrete" => call(finding(session, text)),
                "/verify" | "/run" if !cfg!(target_os = "linux") => continue,
                "/verify" => call(json!({"files": {format!("{text}js"): "function ( {"}})),
                "/run" => call(json!({"prompt": "a note", "files": {format!("{text}txt"): text}})),
                "/findings" | "/sessions/{id}" | "/healthz" | "/readyz" | "/metrics" => {
                    call(Value::Null)
                }
                _ => panic!("say how a tenant uses {route}"),
            };
            let asked = self.team.mock.asked().split_off(asked_before);
            let sent: String = asked.iter().map(|asked| asked.body.to_string()).collect();
            uses.push(RouteUse { route, seen: format!("{reply}{sent}") });
        }
        uses
    }
}

pub fn no_route_shows_a_tenant_what_another_has_stored(store: &str) {
    let tenants = TwoTenants::new("{}");
    let [first, second] = &tenants.keys;
    let default = tenants.team.key("admin", "default");
    let server = tenants.team.start(store);
    for RouteUse { route, seen } in tenants.use_every_route(&server, first, PRIVATE) {
        let is_about_the_server = ["/healthz", "/readyz", "/metrics"].contains(&route.as_str());
        assert_eq!(seen.contains(PRIVATE), !is_about_the_server, "{route}: {seen}");
    }

    let session = format!("/sessions/{}", tenants.names[0]);
    for key in [second, &default] {
        assert_eq!(server.status_of(key, &session, Value::Null), 404);
        for RouteUse { route, seen } in tenants.use_every_route(&server, key, "Keep it short.") {
            assert!(!seen.contains(PRIVATE), "{route}: {seen}");
        }
    }
    assert!(!server.call_ok(first, &session, Value::Null).to_string().contains("Keep it short."));
}

pub fn a_tenants_records_open_only_with_its_key(store: &str) {
    let tenants = TwoTenants::new("{}");
    let key = &tenants.keys[0];
    let server = tenants.team.start(store);
    server.call_ok(key, "/orchestrate", question(PRIVATE, "s"));
    server.call_ok(key, "/accrete", finding("one", PRIVATE));

    tenants.team.space.edit("access.yaml", "KEY_A", "KEY_C");
    let with_another_key = tenants.team.start(store);
    for path in ["/sessions/s", "/findings"] {
        assert!(server.call_ok(key, path, Value::Null).to_string().contains(PRIVATE));
        let (status, reply) = with_another_key.call(key, path, Value::Null);
        assert!(status == 503 && reply.to_string().contains("does not open"), "{reply}");
    }
}

pub fn a_budget_is_one_tenants_own_on_every_instance(store: &str) {
    let tenants = TwoTenants::new("{usd: 0.2}");
    let [first, second] = &tenants.keys;
    // A turn costs $0.002, and one may start only while its worst case fits what is left.
    let servers = [tenants.team.start(store), tenants.team.start(store)];
    let ask = |turn: usize, key| {
        servers[turn % 2].status_of(key, "/orchestrate", question("why", &turn.to_string()))
    };
    let refused = (0..100).find(|turn| ask(*turn, first) == 402).expect("the budget had no effect");
    assert!(refused > 1);
    assert_eq!([ask(0, first), ask(1, first), ask(0, second)], [402, 402, 200]);
}

pub fn two_instances_write_one_audit_log(store: &str) {
    let tenants = TwoTenants::new("{}");
    let key = &tenants.keys[0];
    let servers = [tenants.team.start(store), tenants.team.start(store)];
    std::thread::scope(|threads| {
        for server in servers.iter().cycle().take(8) {
            threads.spawn(|| {
                for _ in 0..10 {
                    server.call_ok(key, "/findings", Value::Null);
                }
            });
        }
    });
    let database = store.split(" --redis").next().unwrap();
    let records = exported(&tenants.team.space, database);
    assert_eq!(records.iter().filter(|record| record["tenant"] == tenants.names[0]).count(), 80);
}

#[test]
fn a_tenants_text_is_nowhere_in_the_database() {
    let tenants = TwoTenants::new("{}");
    let default = tenants.team.key("admin", "default");
    let server = tenants.team.start("");
    for (key, text) in [(&tenants.keys[0], PRIVATE), (&default, "In the clear.")] {
        server.call_ok(key, "/orchestrate", question(text, "s"));
        server.call_ok(key, "/accrete", finding(text, text));
    }
    let read = |file| std::fs::read(tenants.team.space.path(file)).unwrap();
    let bytes = [read(".kf/serve.db"), read(".kf/serve.db-wal")].concat();
    let stored = String::from_utf8_lossy(&bytes);
    assert!(stored.contains("In the clear.") && !stored.contains("Aardvark"));
}
