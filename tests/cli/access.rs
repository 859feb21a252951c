//! Who may call `kfc serve --access`: keys, roles, the policy's signature and `--enterprise`.

use serde_json::{Value, json};

use crate::server::converse;
use crate::space::as_people_save_it;
use crate::team::{Team, question};

const SERVE: &str = "serve --listen 0 --access access.yaml";
const POLICY: &str = "commands: [ruff]\npaths: ['src/**']\nhosts: [127.0.0.1]\n";
const ROLES: [&str; 4] = ["admin", "operator", "developer", "viewer"];

/// The roles that the manual admits to a route, or `None` if it needs no token.
fn admitted_to(route: &str) -> Option<&'static [&'static str]> {
    match route {
        "/healthz" | "/readyz" => None,
        "/openapi.json" => Some(&ROLES),
        "/metrics" => Some(&["admin", "operator"]),
        "/findings" | "/sessions/{id}" => Some(&["admin", "developer", "viewer"]),
        "/orchestrate" | "/chain" | "/stream" | "/accrete" | "/verify" | "/run" => {
            Some(&["admin", "developer"])
        }
        _ => panic!("say who may call {route}"),
    }
}

#[test]
fn every_role_on_every_route() {
    let team = Team::new("");
    let keys = ROLES.map(|role| team.key(role, "default"));
    let server = team.start("");
    let mut routes = server.routes(&keys[0]);
    routes.push("/openapi.json".into());

    for route in routes {
        let path = route.replace("{id}", "one");
        let admitted = admitted_to(&route);
        // Both GET and POST are tried, since a 405 would tell a stranger that the route exists.
        for body in [Value::Null, json!({})] {
            let is_stranger = server.status_of("kfc_wrong", &path, body.clone()) == 401;
            assert_eq!(is_stranger, admitted.is_some(), "{route}");
            for (role, key) in ROLES.iter().zip(&keys) {
                let (status, reply) = server.call(key, &path, body.clone());
                let should_pass = admitted.is_none_or(|roles| roles.contains(role));
                assert_ne!(status, 401, "{role} on {route}: {reply}");
                assert_eq!(status != 403, should_pass, "{role} on {route}: {reply}");
            }
        }
    }
    assert_eq!(server.status_of("kfc_wrong", "/nothing", Value::Null), 401);
    assert_eq!(server.status_of(&keys[0], "/nothing", Value::Null), 404);
}

#[test]
fn a_key_is_stored_hashed_and_stops_working_once_revoked() {
    let team = Team::new("");
    let server = team.start("");
    let key = team.key("developer", "default");
    let other = team.key("viewer", "default");
    assert!(!team.space.read("keys.json").contains(&key[4..]));

    let mut socket = server.connect(&[("Authorization", &format!("Bearer {key}"))]).unwrap();
    let mut ask = || converse(&mut socket, &question("why", "s").to_string()).pop().unwrap();
    assert_eq!(ask()["type"], "done");

    team.space.ok("admin key revoke developer-of-default");
    assert_eq!(ask()["error"]["status"], 401);
    assert_eq!(server.status_of(&key, "/findings", Value::Null), 401);
    assert_eq!(server.status_of(&other, "/findings", Value::Null), 200);
    team.space.ok("admin key list").says("revoked");
    team.space
        .kfc("admin key add developer-of-default --role admin")
        .exits(2)
        .says("the name `developer-of-default` is taken");
    team.space.kfc("admin key add x --role admin --tenant acme").exits(2).says("no tenant `acme`");

    team.space.write("keys.json", "{");
    assert_eq!(server.status_of(&other, "/findings", Value::Null), 401);
}

#[test]
fn a_mistake_in_the_access_file_stops_the_server() {
    let cases = [
        ("polcy: {}", "access.yaml:2"),
        ("tenants: {acme: {}}", "has no encryption key"),
        ("tenants: {acme: {key_env: UNSET}}", "does not hold 32 bytes"),
        ("tenants: {a: {key_env: KEY_A}, b: {key_env: KEY_A}}", "the same key"),
        ("tenants: {a/b: {key_env: KEY_A}}", "cannot be a tenant's name"),
        ("oidc: {issuer: 'http://127.0.0.1', audience: kfc, algorithms: [HS256]}", "shared secret"),
    ];
    for (mistake, message) in cases {
        Team::new(mistake).space.refuses(SERVE, "invalid-access").says(message);
    }
    let mut team = Team::new("");
    team.space.env.push(("KF_SERVE_TOKEN", "sesame".into()));
    team.space.refuses(SERVE, "invalid-access").says("KF_SERVE_TOKEN has no effect");
}

#[test]
fn the_access_file_and_the_policy_are_read_as_people_save_them() {
    let team = Team::new("policy:\n  bundle: policy.json\n  hmac_key_env: KEY_A\n");
    let space = &team.space;
    let access = space.read("access.yaml");
    for (access, policy) in as_people_save_it(&access).iter().zip(as_people_save_it(POLICY)) {
        space.write("access.yaml", access).write("policy.yaml", policy);
        let bundle = space.ok("admin policy sign policy.yaml --hmac-key-env KEY_A").stdout;
        for saved in as_people_save_it(&bundle) {
            space.write("policy.json", saved).ok("admin policy verify");
        }
    }
}

#[test]
fn a_policy_counts_only_with_its_own_signature() {
    let team = Team::new("");
    let space = &team.space;
    team.sign_policy(POLICY);
    space.ok("admin policy verify");
    team.start("");
    space.kfc("admin policy keygen signing.key").exits(2).says("exists already");

    let is_refused = || {
        space.refuses("admin policy verify", "invalid-access").says("signature");
        space.refuses(SERVE, "invalid-access").says("signature");
    };
    space.edit("policy.json", "[ruff]", "[ruff, cargo]");
    is_refused();
    space.ok("admin policy keygen other.key");
    for signer in ["--key other.key", "--hmac-key-env KEY_A"] {
        let bundle = space.ok(&format!("admin policy sign policy.yaml {signer}")).stdout;
        space.write("policy.json", bundle);
        is_refused();
    }

    let with_hmac = "keys: keys.json\npolicy: {bundle: policy.json, hmac_key_env: KEY_A}";
    space.write("access.yaml", with_hmac).ok("admin policy verify");
    space.edit("access.yaml", "KEY_A", "KEY_B");
    is_refused();
}

#[test]
fn a_model_endpoint_that_the_policy_does_not_list_stops_the_server() {
    let team = Team::new("");
    team.sign_policy("hosts: [localhost]\n");
    team.space.refuses(SERVE, "invalid-access").says("does not allow 127.0.0.1");
}

#[cfg(target_os = "linux")]
#[test]
fn enterprise_names_each_part_that_does_not_work() {
    let mut team = Team::new("tenants: {default: {key_env: KEY_A}}\n");
    team.space.refuses(&format!("{SERVE} --enterprise"), "invalid-access").says("policy:");
    team.sign_policy(POLICY);
    assert_eq!(team.start("--enterprise").get("/readyz")["status"], "ok");

    // With nothing on the PATH there is no container engine.
    team.space.env.extend([("KF_SANDBOX_IMAGE", "any".into()), ("PATH", String::new())]);
    let run = team.space.kfc("serve --listen 0 --enterprise --database kf.yaml/db").exits(1);
    for part in ["identity:", "policy:", "audit:", "storage:", "sandbox:"] {
        assert!(run.stderr.contains(part), "{part} {}", run.stderr);
    }
}
