//! `kfc serve`, without an access file.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::{Arc, Barrier};

use serde_json::{Value, json};

use crate::mock::{KEY, MODELS, Mock, Reply, chunk, complete, text};
use crate::server::{Headers, Server, converse};
use crate::space::{Space, column, wait_for};

#[test]
fn a_mode_and_a_chain_are_served_and_described() {
    let mock = Mock::script([complete("Found."), complete("Draft."), text(r#"{"findings": []}"#)]);
    let space = mock.project(MODELS);
    let server = Server::start(&space, "");
    let reply =
        server.post("/orchestrate", json!({"prompt": "why does the login test keep failing"}), 200);
    assert_eq!(reply["modes"], json!(["debugger"]));
    assert!(reply["output"].as_str().unwrap().starts_with("Found."));
    let chained =
        server.post("/chain", json!({"prompt": "a parser", "modes": ["builder", "critic"]}), 200);
    assert_eq!(column(&chained["steps"], "model"), ["ant-1", "cow-1"]);
    assert_ne!(chained["session"], reply["session"]);
    assert_eq!(server.get("/healthz")["status"], "ok");

    let document = server.get("/openapi.json");
    let keys = |object: &Value| {
        object.as_object().unwrap().keys().cloned().collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(keys(&document["components"]["schemas"]["Reply"]["properties"]), keys(&reply));
    for (path, methods) in document["paths"].as_object().unwrap() {
        let (_, reply) =
            server.send(&keys(methods).first().unwrap().to_uppercase(), path, &[], "").unwrap();
        assert!(
            !["not-found", "method"].contains(&reply["error"]["code"].as_str().unwrap_or_default()),
            "{path}"
        );
    }
    let text = document.to_string();
    assert!(
        text.split("\"$ref\":\"#")
            .skip(1)
            .all(|rest| document.pointer(rest.split('"').next().unwrap()).is_some())
    );
}

#[test]
fn every_refusal_is_json_with_its_own_status() {
    let mock =
        Mock::script([complete("Paid for."), Reply::Raw(401, "", format!("{KEY} is wrong"))]);
    let space = mock.project(MODELS);
    let server = Server::start(&space, "");
    let json = [("Content-Type", "application/json")];
    let large = json!({"prompt": "x".repeat(1 << 20)}).to_string();
    let cases: [(&str, &str, Headers<'_>, &str, u16); 12] = [
        ("POST", "/orchestrate", &json, "{", 400),
        ("POST", "/orchestrate", &json, r#"{"promt": "x"}"#, 422),
        ("POST", "/orchestrate", &json, r#"{"prompt": " "}"#, 400),
        ("POST", "/orchestrate", &json, r#"{"prompt": "x", "mode": "pirate"}"#, 400),
        ("POST", "/orchestrate", &json, r#"{"prompt": "x", "session": "../a"}"#, 400),
        ("POST", "/orchestrate", &json, &large, 413),
        ("POST", "/orchestrate", &[("Content-Type", "text/plain")], r#"{"prompt": "x"}"#, 415),
        ("POST", "/chain", &json, r#"{"prompt": "x"}"#, 400),
        ("GET", "/chain", &[], "", 405),
        ("GET", "/stream", &[], "", 400),
        ("GET", "/findings?after=x", &[], "", 400),
        ("GET", "/nothing", &[], "", 404),
    ];
    for (method, path, headers, body, status) in cases {
        let (got, reply) = server.send(method, path, headers, body).unwrap();
        assert_eq!((got, &reply["error"]["status"]), (status, &json!(status)), "{path} {reply}");
    }
    let failed =
        server.post("/chain", json!({"prompt": "PRIVATE", "modes": ["expert", "builder"]}), 502);
    assert_eq!(column(&failed["steps"], "name"), ["expert"]);
    let log = wait_for(|| {
        Some(server.log.lock().unwrap().clone()).filter(|log| log.contains("POST /chain 502"))
    });
    assert!(!(log + &failed["error"].to_string()).contains(KEY));
    assert!(!server.log.lock().unwrap().contains("PRIVATE"));
    Server::start(&space, "--budget 0.001").post(
        "/orchestrate",
        json!({"prompt": "what port does redis use"}),
        402,
    );
}

#[test]
fn other_origins_and_callers_without_the_token_are_kept_out() {
    let mock = Mock::script([]);
    let mut space = mock.project(MODELS);
    space.kfc("serve --listen 0.0.0.0:0").exits(2).says("KF_SERVE_TOKEN");
    let status = |server: &Server, path, headers: Headers<'_>| {
        let (status, _) = server.send("GET", path, headers, "").unwrap();
        status
    };
    let open = Server::start(&space, "");
    let own = format!("http://{}", open.address);
    let headers = [
        ("Origin", own.as_str()),
        ("Origin", "https://example.com"),
        ("Origin", "null"),
        ("Origin", "http://127.0.0.1:1"),
        ("Host", "example.com"),
    ];
    assert_eq!(
        headers.map(|header| status(&open, "/findings", &[header])),
        [200, 403, 403, 403, 403]
    );
    assert!(open.connect(&[headers[1]]).is_none());

    space.env.push(("KF_SERVE_TOKEN", "sesame".into()));
    let closed = Server::start(&space, "");
    assert_eq!(
        ["Bearer sesame", "Bearer sesam", "sesame"].map(|token| status(
            &closed,
            "/findings",
            &[("Authorization", token)]
        )),
        [200, 401, 401]
    );
    assert_eq!(status(&closed, "/healthz", &[]), 200);
    assert!(closed.connect(&[]).is_none());
    assert!(closed.connect(&[("Authorization", "Bearer sesame")]).is_some());
}

#[test]
fn a_socket_streams_each_answer_and_survives_errors() {
    let mock = Mock::script([
        Reply::Events(chunk("80") + "data: {\"error\": {}}\n\n"),
        text("It is 6379"),
    ]);
    let space = mock.project(MODELS);
    let server = Server::start(&space, "");
    let mut socket = server.connect(&[]).unwrap();
    assert_eq!(converse(&mut socket, "not JSON")[0]["error"]["status"], 400);
    let events = converse(&mut socket, r#"{"prompt": "what port does redis use", "session": "s"}"#);
    assert_eq!(
        column(&json!(events), "type"),
        ["step", "delta", "retry", "delta", "delta", "delta", "done"]
    );
    assert_eq!((&events[5]["text"], &events[6]["output"]), (&json!("6379"), &json!("It is 6379")));
    assert_eq!(column(&server.get("/sessions/s")["turns"], "output"), ["It is 6379"]);
    assert_eq!(
        converse(&mut socket, r#"{"prompt": "again"}"#).last().unwrap()["error"]["code"],
        "provider-failure"
    );
}

#[cfg(unix)]
#[test]
fn a_full_server_says_so_and_a_closing_one_finishes_its_work() {
    let gate = Arc::new(Barrier::new(2));
    let held = gate.clone();
    let mock = Mock::start(move |_| {
        held.wait();
        text("6379")
    });
    let space = mock.project(MODELS);
    let mut server = Server::start(&space, "--max-concurrent 2");
    let mut idle = server.connect(&[]).unwrap();
    let question = json!({"prompt": "what port does redis use"});
    std::thread::scope(|threads| {
        let slow = threads.spawn(|| server.post("/orchestrate", question.clone(), 200));
        wait_for(|| mock.asked().pop());
        server.post("/orchestrate", question.clone(), 429);
        server.signal("-TERM");
        assert!(idle.read().unwrap().is_close());
        gate.wait();
        assert_eq!(slow.join().unwrap()["output"], "6379");
    });
    assert!(server.process.wait().unwrap().success());
}

fn send_half_a_request(server: &Server) -> TcpStream {
    let mut stream = TcpStream::connect(&server.address).unwrap();
    stream.write_all(b"GET /healthz HTTP/1.1\r\nHost: local").unwrap();
    stream
}

#[cfg(unix)]
#[test]
fn half_a_request_holds_neither_a_connection_nor_a_closing_server() {
    let space = Space::claude();
    let impatient = Server::start(&space, "--header-timeout 1");
    // This returns only once the server has closed the connection.
    send_half_a_request(&impatient).read_to_end(&mut Vec::new()).unwrap();

    let mut server = Server::start(&space, "--header-timeout 3600");
    let _stalled = send_half_a_request(&server);
    assert_eq!(server.get("/readyz")["status"], "ok");
    server.signal("-TERM");
    assert!(wait_for(|| server.process.try_wait().unwrap()).success());
}

#[cfg(unix)]
#[test]
fn a_closing_server_waits_for_a_silent_model_no_longer_than_its_grace() {
    let mock = Mock::script([Reply::Silence]);
    let space = mock.project(MODELS);
    let mut server = Server::start(&space, "--grace 1");
    std::thread::scope(|threads| {
        let asking = threads.spawn(|| server.try_post("/orchestrate", json!({"prompt": "why"})));
        wait_for(|| mock.asked().pop());
        server.signal("-TERM");
        assert_eq!(asking.join().unwrap(), None);
    });
    assert!(server.process.wait().unwrap().success());
}

#[test]
fn without_an_endpoint_only_the_routes_that_ask_a_model_are_refused() {
    let space = Space::empty();
    let server = Server::start(&space, "");
    let refusal = server.post("/orchestrate", json!({"prompt": "why"}), 501);
    assert!(refusal["error"]["message"].as_str().unwrap().contains("KF_BASE_URL"));
    assert_eq!(server.get("/findings"), json!({"findings": []}));
}

#[test]
fn a_refused_finding_names_the_requests_fields_and_no_flag() {
    let space = Space::claude();
    let server = Server::start(&space, "");
    let refusal = server.post("/accrete", json!({"body": "Tags are signed."}), 422).to_string();
    assert!(refusal.contains("`title`") && refusal.contains("`domain`"), "{refusal}");
    assert!(!refusal.contains("--"), "{refusal}");
}

#[test]
fn health_holds_the_metrics_against_the_objectives() {
    let mock = Mock::script([text("6379")]);
    let space = mock.project(MODELS);
    let server = Server::start(&space, "");
    let health = format!("admin health --url http://{}", server.address);
    let question = json!({"prompt": "what port does redis use"});
    server.post("/orchestrate", question.clone(), 200);
    space.ok(&health).says("ready: 1 request, 0.0% failed");
    space.kfc(&format!("{health} --max-latency 0.001")).exits(1).says("at most 0.001 s");

    server.post("/orchestrate", question, 502);
    space.kfc(&health).exits(1).says("50.0% of requests failed");
    space.ok(&format!("{health} --max-errors 50"));
    let metrics = server.get("/metrics");
    let line = r#"kfc_requests_total{route="/orchestrate",status="502"} 1"#;
    assert!(metrics.as_str().unwrap().contains(line), "{metrics}");

    drop(server);
    space.kfc(&health).exits(1).says("cannot reach");
}
