//! A model provider on loopback, which answers as a test tells it to.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Instant;

use serde_json::{Value, json};

use crate::space::Space;

const EVENT_STREAM: &str = "Content-Type: text/event-stream\r\n";

pub const KEY: &str = "not-a-real-key-0123";
/// Two families, and prices that are easy to add.
pub const MODELS: &str = "targets: [claude-code]
api:
  models:
    workhorse: [{name: ant-1, cost: {input: 1, output: 10}}, bee-1]
    frontier: [ant-9]
    judge: [ant-5, cow-1]
";
/// An answer with every label that any mode's checklist asks for.
static EVERY_LABEL: LazyLock<String> = LazyLock::new(|| {
    let space = Space::with("targets: [claude-code]\npacks: [reasoning]\n");
    space.build();
    let index = space.json(".claude/kf/index.json");
    let mut answer = String::new();
    for module in index["modules"].as_array().unwrap() {
        for part in module["checklist"].as_array().into_iter().flatten() {
            answer += part["any"][0].as_str().or(part["item"].as_str()).unwrap();
            answer += ". ";
        }
    }
    answer
});

pub enum Reply {
    /// Whole or as a stream, as was asked.
    Text(String),
    /// A status, more header lines, and a body.
    Raw(u16, &'static str, String),
    /// The body of a stream of server-sent events.
    Events(String),
    /// Nothing, until the client gives up.
    Silence,
    HangUp,
}

/// A request that the mock has received.
#[derive(Clone)]
pub struct Asked {
    pub head: String,
    pub body: Value,
    pub at: Instant,
}

pub struct Mock {
    pub url: String,
    asked: Arc<Mutex<Vec<Asked>>>,
}

impl Mock {
    pub fn start(answer: impl Fn(&Asked) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self {
            url: format!("http://{}/v1", listener.local_addr().unwrap()),
            asked: Arc::default(),
        };
        let asked = mock.asked.clone();
        let answer = Arc::new(answer);
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let asked = asked.clone();
                let answer = answer.clone();
                std::thread::spawn(move || {
                    let request = Asked::read(&stream);
                    asked.lock().unwrap().push(request.clone());
                    answer(&request).write(&request, &mut stream);
                });
            }
        });
        mock
    }

    /// The replies in turn. A request too many gets 401, which the client does not retry.
    pub fn script(replies: impl IntoIterator<Item = Reply>) -> Self {
        let replies = Mutex::new(VecDeque::from_iter(replies));
        Self::start(move |_| {
            let next = replies.lock().unwrap().pop_front();
            next.unwrap_or(Reply::Raw(401, "", "the script has ended".into()))
        })
    }

    pub fn project(&self, config: &str) -> Space {
        let mut space = Space::with(config);
        space.env = vec![("KF_BASE_URL", self.url.clone()), ("KF_API_KEY", KEY.into())];
        space
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }

    pub fn models(&self) -> Vec<String> {
        self.asked().iter().map(|asked| asked.body["model"].as_str().unwrap().into()).collect()
    }
}

pub fn text(words: impl ToString) -> Reply {
    Reply::Text(words.to_string())
}

/// An answer that passes any mode's checklist.
pub fn complete(words: &str) -> Reply {
    text(format!("{words} {}", *EVERY_LABEL))
}

/// One event of a stream.
pub fn chunk(words: &str) -> String {
    format!("data: {}\n\n", json!({"choices": [{"delta": {"content": words}}]}))
}

impl Asked {
    fn read(stream: &TcpStream) -> Self {
        let mut reader = BufReader::new(stream);
        let mut head = String::new();
        // The head ends with an empty line.
        while reader.read_line(&mut head).unwrap() > "\r\n".len() {}
        let length = head
            .lines()
            .find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok())
            .unwrap();
        Self {
            head,
            body: serde_json::from_reader(reader.take(length)).unwrap(),
            at: Instant::now(),
        }
    }

    pub fn system(&self) -> &str {
        self.body["messages"][0]["content"].as_str().unwrap()
    }

    /// The last message of the conversation.
    pub fn last(&self) -> &str {
        self.body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap()
    }
}

impl Reply {
    fn write(self, asked: &Asked, stream: &mut TcpStream) {
        let model = &asked.body["model"];
        match self {
            Self::Text(words) if asked.body["stream"] == true => {
                respond(stream, 200, EVENT_STREAM, &streamed_reply(model, &words));
            }
            Self::Text(words) => respond(stream, 200, "", &whole_reply(model, &words)),
            Self::Events(events) => respond(stream, 200, EVENT_STREAM, &events),
            Self::Raw(status, headers, body) => respond(stream, status, headers, &body),
            // The read returns when the client closes the connection.
            Self::Silence => drop(stream.read(&mut [0])),
            Self::HangUp => {}
        }
    }
}

fn respond(stream: &mut TcpStream, status: u16, headers: &str, body: &str) {
    // The client may have gone, which some tests intend.
    write!(stream, "HTTP/1.1 {status} X\r\nConnection: close\r\n{headers}\r\n{body}").ok();
}

fn whole_reply(model: &Value, words: &str) -> String {
    let choice = json!({"message": {"content": words}, "finish_reason": "stop"});
    json!({"model": model, "choices": [choice], "usage": usage()}).to_string()
}

/// A comment, an event for each word, and one with the usage, as OpenRouter sends them.
fn streamed_reply(model: &Value, words: &str) -> String {
    let chunks: String = words.split_inclusive(' ').map(chunk).collect();
    let end = json!({"model": model, "choices": [], "usage": usage()});
    format!(": PROCESSING\n\n{chunks}data: {end}\n\ndata: [DONE]\n\n")
}

fn usage() -> Value {
    json!({"prompt_tokens": 1000, "completion_tokens": 100})
}
