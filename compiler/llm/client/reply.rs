//! A provider's reply, whole or as a stream. Either may turn out to be an error, whatever its status.

use std::io::{BufRead, BufReader, Read};
use std::ops::ControlFlow;
use std::time::Duration;

use serde_json::Value;
use ureq::Body;
use ureq::http::Response;

use super::fault::ProviderFault;

const LARGEST_REPLY: u64 = 32 << 20;
const LONGEST_MESSAGE: usize = 400;

/// As much of a reply as has arrived.
#[derive(Default)]
pub struct ProviderReply {
    pub text: String,
    /// The model that the provider says has answered.
    pub model: Option<String>,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub usd: Option<f64>,
    finish_reason: Option<String>,
}

impl ProviderReply {
    pub fn read(
        &mut self,
        response: Response<Body>,
        on_text: &mut dyn FnMut(&str) -> ControlFlow<()>,
    ) -> Result<(), ProviderFault> {
        let (head, body) = response.into_parts();
        let header = |name| head.headers.get(name).and_then(|value| value.to_str().ok());
        let mut body = BufReader::new(body.into_reader().take(LARGEST_REPLY));
        if head.status.is_success()
            && header("content-type").is_some_and(|kind| kind.starts_with("text/event-stream"))
        {
            self.read_events(body, on_text)?;
        } else {
            let mut bytes = Vec::new();
            let read = body.read_to_end(&mut bytes);
            let json = serde_json::from_slice::<Value>(&bytes).ok();
            if !head.status.is_success() {
                let message = json
                    .as_ref()
                    .and_then(error_in)
                    .map_or_else(|| String::from_utf8_lossy(&bytes).into(), message_of);
                return Err(ProviderFault::Failed {
                    status: Some(head.status.as_u16()),
                    message: short(&message),
                    retry_after: header("retry-after").and_then(delay),
                });
            }
            read.map_err(ProviderFault::transient)?;
            self.absorb(
                &json.ok_or_else(|| ProviderFault::transient("the reply is not JSON"))?,
                on_text,
            )?;
        }
        match (self.text.trim().is_empty(), self.is_truncated()) {
            (false, _) => Ok(()),
            (true, false) => Err(ProviderFault::transient("the reply was empty")),
            // The same request would end the same way.
            (true, true) => Err(ProviderFault::Failed {
                status: Some(413),
                message: "the reply reached `max_tokens` before it had any text".into(),
                retry_after: None,
            }),
        }
    }

    pub fn is_truncated(&self) -> bool {
        self.finish_reason.as_deref() == Some("length")
    }

    fn read_events(
        &mut self,
        body: impl BufRead,
        on_text: &mut dyn FnMut(&str) -> ControlFlow<()>,
    ) -> Result<(), ProviderFault> {
        let mut data = String::new();
        for line in body.lines() {
            // Comments and other fields are passed over.
            let line = line.map_err(ProviderFault::transient)?;
            match line.strip_prefix("data:").map(str::trim) {
                Some("[DONE]") => return Ok(()),
                Some(part) => data += part,
                None if line.is_empty() && !data.is_empty() => {
                    return Err(ProviderFault::transient(
                        "the stream holds an event that is not JSON",
                    ));
                }
                None => continue,
            }
            if let Ok(chunk) = serde_json::from_str(&data) {
                data.clear();
                self.absorb(&chunk, on_text)?;
            }
        }
        self.finish_reason
            .as_ref()
            .map(drop)
            .ok_or_else(|| ProviderFault::transient("the stream broke off"))
    }

    /// Takes in a whole reply or one chunk, which differ only in the name of the text's object.
    fn absorb(
        &mut self,
        json: &Value,
        on_text: &mut dyn FnMut(&str) -> ControlFlow<()>,
    ) -> Result<(), ProviderFault> {
        let (choice, usage) = (&json["choices"][0], &json["usage"]);
        self.model = json["model"]
            .as_str()
            .filter(|name| !name.is_empty())
            .map(Into::into)
            .or(self.model.take());
        self.input_tokens = usage["prompt_tokens"].as_u64().or(self.input_tokens);
        self.output_tokens = usage["completion_tokens"].as_u64().or(self.output_tokens);
        self.usd = usage["cost"].as_f64().filter(|usd| *usd >= 0.0).or(self.usd);
        self.finish_reason =
            choice["finish_reason"].as_str().map(Into::into).or(self.finish_reason.take());
        if let Some(error) = error_in(json).or(error_in(choice)) {
            let code = error["code"].as_u64().or_else(|| error["code"].as_str()?.parse().ok());
            return Err(ProviderFault::Failed {
                status: code.and_then(|code| code.try_into().ok()),
                message: short(&message_of(error)),
                retry_after: None,
            });
        }
        if let Some(reason @ ("error" | "content_filter")) = self.finish_reason.as_deref() {
            return Err(ProviderFault::transient(format!("the reply ended with `{reason}`")));
        }
        let content = &choice.get("delta").unwrap_or(&choice["message"])["content"];
        let parts = content.as_array().into_iter().flatten().map(|part| &part["text"]);
        for text in [content]
            .into_iter()
            .chain(parts)
            .filter_map(Value::as_str)
            .filter(|text| !text.is_empty())
        {
            self.text += text;
            if on_text(text).is_break() {
                return Err(ProviderFault::Cancelled);
            }
        }
        Ok(())
    }
}

/// Gemini wraps its error in a list.
fn error_in(json: &Value) -> Option<&Value> {
    json.get(0).unwrap_or(json).get("error").filter(|error| !error.is_null())
}

fn message_of(error: &Value) -> String {
    error.get("message").unwrap_or(error).as_str().map_or_else(|| error.to_string(), Into::into)
}

/// On one line, and cut between words so that no half of a key is left to escape redaction.
fn short(message: &str) -> String {
    let mut length = 0;
    let fits = |word: &&str| {
        length += word.len() + 1;
        length <= LONGEST_MESSAGE
    };
    message
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .take_while(fits)
        .collect::<Vec<_>>()
        .join(" ")
}

/// `Retry-After` is seconds, or a date.
fn delay(header: &str) -> Option<Duration> {
    let until = || jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(header).ok();
    let seconds =
        header.trim().parse().ok().or_else(|| {
            Some(until()?.duration_since(jiff::Timestamp::now()).as_secs_f64().max(0.0))
        });
    Duration::try_from_secs_f64(seconds?).ok()
}
