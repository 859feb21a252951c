//! Reads a provider's HTTP response, whole or as a stream of server-sent events.

use std::io::{BufRead, BufReader, Read};
use std::ops::ControlFlow;
use std::time::Duration;

use ureq::Body;
use ureq::http::Response;

use super::fault::ProviderFault;
use super::wire::{FinishReason, ReplyChunk};

const LARGEST_REPLY: u64 = 32 << 20;
const LONGEST_MESSAGE: usize = 400;

/// Is given each piece of text as it arrives, and may stop the reading.
type OnText<'a> = dyn FnMut(&str) -> ControlFlow<()> + 'a;

/// As much of a reply as has arrived. It outlives a failure, since that part is still paid for.
#[derive(Default)]
pub struct ProviderReply {
    pub text: String,
    /// The model that the provider says has answered.
    pub model: Option<String>,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub usd: Option<f64>,
    finish_reason: Option<FinishReason>,
    refusal: String,
}

impl ProviderReply {
    /// Even a response with status 200 may turn out to hold an error.
    pub fn read(
        &mut self,
        response: Response<Body>,
        on_text: &mut OnText<'_>,
    ) -> Result<(), ProviderFault> {
        let (head, body) = response.into_parts();
        let header = |name| head.headers.get(name).and_then(|value| value.to_str().ok());
        let mut body = BufReader::new(body.into_reader().take(LARGEST_REPLY));

        if !head.status.is_success() {
            let retry_after = header("retry-after").and_then(parse_retry_after);
            return Err(failure(head.status.as_u16(), retry_after, &mut body));
        }
        if header("content-type").is_some_and(|kind| kind.starts_with("text/event-stream")) {
            self.read_events(&mut body, on_text)?;
        } else {
            self.read_whole(&mut body, on_text)?;
        }
        self.require_text()
    }

    pub fn is_truncated(&self) -> bool {
        self.finish_reason == Some(FinishReason::Length)
    }

    /// Whether the server seems to have dropped part of the prompt.
    ///
    /// Ollama silently drops what does not fit its context. The only sign is that it reports about
    /// as many tokens as one of its default contexts holds, though far more text was sent.
    pub fn has_cut_input(&self, request_bytes: u64) -> bool {
        const SMALL_CONTEXTS: [u64; 3] = [2_048, 4_096, 8_192];
        const MOST_BYTES_IN_A_TOKEN: u64 = 5;
        let Some(tokens) = self.input_tokens else { return false };
        let is_within_two_percent = |size: &u64| size.abs_diff(tokens) <= size / 50;
        let fills_a_context = SMALL_CONTEXTS.iter().any(is_within_two_percent);
        fills_a_context && request_bytes > tokens * MOST_BYTES_IN_A_TOKEN
    }

    fn read_whole(
        &mut self,
        body: &mut dyn Read,
        on_text: &mut OnText<'_>,
    ) -> Result<(), ProviderFault> {
        let mut bytes = Vec::new();
        body.read_to_end(&mut bytes).map_err(ProviderFault::transient)?;
        let chunk = ReplyChunk::parse(&bytes)
            .map_err(|_| ProviderFault::transient("the reply is not JSON"))?;
        self.add(&chunk, on_text)
    }

    fn read_events(
        &mut self,
        body: &mut dyn BufRead,
        on_text: &mut OnText<'_>,
    ) -> Result<(), ProviderFault> {
        let mut data = String::new();
        for line in body.lines() {
            let line = line.map_err(ProviderFault::transient)?;
            match line.strip_prefix("data:").map(str::trim) {
                Some("[DONE]") => return Ok(()),
                Some(part) => data += part,
                None if line.is_empty() && !data.is_empty() => {
                    return Err(ProviderFault::transient(
                        "the stream holds an event that is not JSON",
                    ));
                }
                // A comment, or a field other than `data`.
                None => continue,
            }
            // An event may span lines, and the blank line after it may be missing. So it is taken
            // to end as soon as it parses.
            if let Ok(chunk) = ReplyChunk::parse(data.as_bytes()) {
                data.clear();
                self.add(&chunk, on_text)?;
            }
        }
        // Without `[DONE]`, only a finish reason shows that nothing was lost.
        if self.finish_reason.is_none() {
            return Err(ProviderFault::transient("the stream broke off"));
        }
        Ok(())
    }

    fn add(&mut self, chunk: &ReplyChunk, on_text: &mut OnText<'_>) -> Result<(), ProviderFault> {
        self.update_details(chunk);
        if let Some(piece) = chunk.refusal() {
            self.refusal += piece;
        }

        if let Some(error) = chunk.any_error() {
            return Err(ProviderFault::Failed {
                status: error.status,
                message: short_line(&error.message),
                retry_after: None,
            });
        }
        match self.finish_reason {
            Some(FinishReason::Error) => return Err(ended_with("error")),
            Some(FinishReason::ContentFilter) => return Err(ended_with("content_filter")),
            Some(FinishReason::Length | FinishReason::Other) | None => {}
        }

        for text in chunk.texts().into_iter().filter(|text| !text.is_empty()) {
            self.text += text;
            if on_text(text).is_break() {
                return Err(ProviderFault::Cancelled);
            }
        }
        Ok(())
    }

    /// A stream spreads these over its chunks. The latest value of each stands.
    fn update_details(&mut self, chunk: &ReplyChunk) {
        if chunk.model.as_ref().is_some_and(|name| !name.is_empty()) {
            self.model.clone_from(&chunk.model);
        }
        self.input_tokens = chunk.usage.prompt_tokens.or(self.input_tokens);
        self.output_tokens = chunk.usage.output_tokens().or(self.output_tokens);
        self.usd = chunk.usage.cost.filter(|usd| *usd >= 0.0).or(self.usd);
        self.finish_reason = chunk.finish_reason().or(self.finish_reason);
    }

    fn require_text(&self) -> Result<(), ProviderFault> {
        if !self.text.trim().is_empty() {
            return Ok(());
        }
        if !self.refusal.is_empty() {
            return Err(ProviderFault::Refused(short_line(&self.refusal)));
        }
        if !self.is_truncated() {
            return Err(ProviderFault::transient("the reply was empty"));
        }
        // The same request would end the same way, so this gets a status that is not retried.
        Err(ProviderFault::Failed {
            status: Some(413),
            message: "the reply reached `max_tokens` before it had any text".into(),
            retry_after: None,
        })
    }
}

fn ended_with(finish_reason: &str) -> ProviderFault {
    ProviderFault::transient(format!("the reply ended with `{finish_reason}`"))
}

/// What the body of a failed response says. A proxy's is often HTML or plain text.
fn failure(status: u16, retry_after: Option<Duration>, body: &mut dyn Read) -> ProviderFault {
    let mut bytes = Vec::new();
    // The status is the failure to report. If the body breaks off, its start will do.
    body.read_to_end(&mut bytes).ok();
    // A body that is not JSON reads as a chunk with no error, and is then quoted as it is.
    let chunk = ReplyChunk::parse(&bytes).unwrap_or_default();
    let message = match chunk.request_error() {
        Some(error) if error.is_out_of_credit => {
            return ProviderFault::OutOfCredit(short_line(&error.message));
        }
        Some(error) => short_line(&error.message),
        None => short_line(&String::from_utf8_lossy(&bytes)),
    };
    ProviderFault::Failed { status: Some(status), message, retry_after }
}

/// Cuts only between words, since half of an API key would escape redaction.
fn short_line(message: &str) -> String {
    let words = message.split(|c: char| c.is_whitespace() || c.is_control());
    let mut kept = Vec::new();
    let mut length = 0;
    for word in words.filter(|word| !word.is_empty()) {
        length += word.len() + 1;
        if length > LONGEST_MESSAGE {
            break;
        }
        kept.push(word);
    }
    kept.join(" ")
}

/// `Retry-After` is a number of seconds, or a date.
fn parse_retry_after(header: &str) -> Option<Duration> {
    let seconds = match header.trim().parse() {
        Ok(seconds) => seconds,
        Err(_) => {
            let until = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(header).ok()?;
            until.duration_since(jiff::Timestamp::now()).as_secs_f64().max(0.0)
        }
    };
    Duration::try_from_secs_f64(seconds).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    const HI: &str = r#"data: {"model": "ant-1", "choices": [{"delta": {"content": "Hi"}}]}"#;

    /// The reply, or the message of its fault.
    fn read(status: u16, content_type: &str, body: &str) -> Result<ProviderReply, String> {
        let response = Response::builder().status(status).header("content-type", content_type);
        let response = response.body(Body::builder().data(body)).unwrap();
        let mut reply = ProviderReply::default();
        match reply.read(response, &mut |_| ControlFlow::Continue(())) {
            Ok(()) => Ok(reply),
            Err(ProviderFault::Failed { message, .. }) => Err(message),
            Err(_) => panic!("only the transport or the listener gives another fault"),
        }
    }

    fn stream(lines: &[&str]) -> Result<ProviderReply, String> {
        read(200, "text/event-stream", &lines.join("\n"))
    }

    #[test]
    fn a_later_chunk_does_not_erase_what_an_earlier_one_said() {
        let reply = stream(&[
            ": a comment",
            HI,
            r#"data: {"usage": {"prompt_tokens": 7, "cost": 0.5},"#,
            r#"data: "choices": [{"finish_reason": "length"}]}"#,
            "",
            r#"data: {"model": "", "usage": {"prompt_tokens": null, "cost": -1}, "choices": []}"#,
        ])
        .unwrap();
        assert_eq!(reply.text, "Hi");
        assert_eq!(reply.model.as_deref(), Some("ant-1"));
        assert_eq!((reply.input_tokens, reply.usd), (Some(7), Some(0.5)));
        assert!(reply.is_truncated());
    }

    #[test]
    fn a_stream_must_show_that_it_is_complete() {
        assert!(stream(&[HI, "data: [DONE]"]).is_ok());
        assert!(stream(&[HI, r#"data: {"choices": [{"finish_reason": "eos"}]}"#]).is_ok());
        assert_eq!(stream(&[HI]).err().unwrap(), "the stream broke off");
        assert!(stream(&[HI, "data: {", "", HI]).err().unwrap().contains("not JSON"));
    }

    #[test]
    fn a_failure_is_reported_in_the_providers_words() {
        let filtered = r#"{"choices": [{"finish_reason": "content_filter"}]}"#;
        let cases = [
            (401, r#"{"error": {"message": "Bad\n key"}}"#, "Bad key"),
            (404, r#"{"detail": "No"}"#, r#"{"detail": "No"}"#),
            (503, "<p>busy</p>\r\n", "<p>busy</p>"),
            (200, r#"{"error": "died"}"#, "died"),
            (200, filtered, "the reply ended with `content_filter`"),
            (200, "{}", "the reply was empty"),
            (200, "<p>", "the reply is not JSON"),
        ];
        for (status, body, message) in cases {
            assert_eq!(read(status, "application/json", body).err().unwrap(), message);
        }
    }

    #[test]
    fn a_long_message_is_cut_between_words() {
        assert_eq!(short_line(&format!("key {}", "k".repeat(LONGEST_MESSAGE))), "key");
    }
}
