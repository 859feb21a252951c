//! `kfc serve`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::{Arc, Barrier, Mutex};

use serde_json::{Value, json};
use tungstenite::client::IntoClientRequest;

use crate::mock::{KEY, MODELS, Mock, Reply, chunk, complete, text};
use crate::space::{Space, column, wait_for};

pub struct Server {
    process: Child,
    address: String,
    log: Arc<Mutex<String>>,
}

type Headers<'a> = &'a [(&'static str, &'a str)];
type Socket = tungstenite::WebSocket<tungstenite::stream::MaybeTlsStream<std::net::TcpStream>>;

impl Server {
    pub fn start(space: &Space, args: &str) -> Self {
        let mut process = space
            .command(&format!("serve --listen 127.0.0.1:0 {args}"))
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(process.stderr.take().unwrap()).lines().map(Result::unwrap);
        let first = lines.next().unwrap();
        let server = Self {
            address: first.strip_prefix("Listening on http://").expect(&first).into(),
            process,
            log: Arc::default(),
        };
        let log = server.log.clone();
        std::thread::spawn(move || lines.for_each(|line| *log.lock().unwrap() += &(line + "\n")));
        server
    }

    /// `None` if the server has gone.
    pub fn send(
        &self,
        method: &str,
        path: &str,
        headers: Headers<'_>,
        body: &str,
    ) -> Option<(u16, Value)> {
        let agent: ureq::Agent =
            ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        let mut request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("http://{}{path}", self.address));
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let sent = match method {
            "GET" => agent.run(request.body(()).unwrap()),
            _ => agent.run(request.body(body).unwrap()),
        };
        let mut response = sent.ok()?;
        Some((
            response.status().as_u16(),
            serde_json::from_str(&response.body_mut().read_to_string().ok()?).unwrap(),
        ))
    }

    pub fn try_post(&self, path: &str, body: Value) -> Option<(u16, Value)> {
        self.send("POST", path, &[("Content-Type", "application/json")], &body.to_string())
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value, status: u16) -> Value {
        let (got, reply) = self.try_post(path, body).unwrap();
        assert_eq!(got, status, "{reply}");
        reply
    }

    pub fn get(&self, path: &str) -> Value {
        self.send("GET", path, &[], "").unwrap().1
    }

    fn connect(&self, headers: Headers<'_>) -> Option<Socket> {
        let mut request = format!("ws://{}/stream", self.address).into_client_request().unwrap();
        request.headers_mut().extend(headers.iter().map(|(name, value)| {
            (name.parse::<ureq::http::HeaderName>().unwrap(), value.parse().unwrap())
        }));
        tungstenite::connect(request).ok().map(|(socket, _)| socket)
    }

    pub fn signal(&self, name: &str) {
        assert!(
            std::process::Command::new("kill")
                .args([name, &self.process.id().to_string()])
                .status()
                .unwrap()
                .success()
        );
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

fn converse(socket: &mut Socket, question: &str) -> Vec<Value> {
    socket.send(question.into()).unwrap();
    let mut events: Vec<Value> = Vec::new();
    while events.last().is_none_or(|last| last["type"] != "done" && last["type"] != "error") {
        events.push(serde_json::from_str(socket.read().unwrap().to_text().unwrap()).unwrap());
    }
    events
}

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
        server.send("GET", path, headers, "").unwrap().0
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
