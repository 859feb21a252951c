//! A running `kfc serve`, and requests to it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tungstenite::client::IntoClientRequest;

use crate::space::Space;

pub struct Server {
    pub process: Child,
    pub address: String,
    pub log: Arc<Mutex<String>>,
}

pub type Headers<'a> = &'a [(&'static str, &'a str)];
pub type Socket = tungstenite::WebSocket<tungstenite::stream::MaybeTlsStream<std::net::TcpStream>>;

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

    /// `None` if the server has gone. A body that is not JSON comes as a string.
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
        let text = response.body_mut().read_to_string().ok()?;
        Some((response.status().as_u16(), serde_json::from_str(&text).unwrap_or(text.into())))
    }

    /// A request with a bearer token. It is a GET if `body` is null, and a POST otherwise.
    pub fn call(&self, token: &str, path: &str, body: Value) -> (u16, Value) {
        let bearer = format!("Bearer {token}");
        let headers = [("Content-Type", "application/json"), ("Authorization", &bearer)];
        let method = if body.is_null() { "GET" } else { "POST" };
        self.send(method, path, &headers, &body.to_string()).unwrap()
    }

    pub fn status_of(&self, token: &str, path: &str, body: Value) -> u16 {
        let (status, _) = self.call(token, path, body);
        status
    }

    /// The stable code of the error with which the request is refused.
    pub fn error_code_of(&self, token: &str, path: &str, body: Value) -> Value {
        let (_, reply) = self.call(token, path, body);
        reply["error"]["code"].clone()
    }

    #[track_caller]
    pub fn call_ok(&self, token: &str, path: &str, body: Value) -> Value {
        let (status, reply) = self.call(token, path, body);
        assert!(matches!(status, 200 | 201), "{path}: {reply}");
        reply
    }

    /// Every route that the server describes.
    pub fn routes(&self, token: &str) -> Vec<String> {
        let document = self.call_ok(token, "/openapi.json", Value::Null);
        document["paths"].as_object().unwrap().keys().cloned().collect()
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
        let (_, reply) = self.send("GET", path, &[], "").unwrap();
        reply
    }

    pub fn connect(&self, headers: Headers<'_>) -> Option<Socket> {
        let mut request = format!("ws://{}/stream", self.address).into_client_request().unwrap();
        request.headers_mut().extend(headers.iter().map(|(name, value)| {
            (name.parse::<ureq::http::HeaderName>().unwrap(), value.parse().unwrap())
        }));
        tungstenite::connect(request).ok().map(|(socket, _)| socket)
    }

    pub fn signal(&self, name: &str) {
        let id = self.process.id().to_string();
        let killed = Command::new("kill").args([name, &id]).status().unwrap();
        assert!(killed.success());
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

/// Sends a question, and returns every event of the answer, up to `done` or `error`.
pub fn converse(socket: &mut Socket, question: &str) -> Vec<Value> {
    socket.send(question.into()).unwrap();
    let mut events: Vec<Value> = Vec::new();
    while events.last().is_none_or(|last| last["type"] != "done" && last["type"] != "error") {
        events.push(serde_json::from_str(socket.read().unwrap().to_text().unwrap()).unwrap());
    }
    events
}
