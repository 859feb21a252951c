//! The JSON of a provider's reply, as types.
//!
//! "OpenAI-compatible" providers leave fields out, send `null`, and disagree about types. One odd
//! field must not cost an answer that has been paid for, so such a field reads as absent.

use serde::Deserialize;
use serde_json::Value;

use super::lenient::{from_object, object, objects, or_none, some_object};
use super::reported_error::ReportedError;

/// A whole reply, or one event of a streamed reply.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ReplyChunk {
    #[serde(deserialize_with = "or_none")]
    pub model: Option<String>,
    #[serde(deserialize_with = "object")]
    pub usage: ReportedUsage,
    #[serde(deserialize_with = "objects")]
    choices: Vec<ReplyChoice>,
    error: Option<ReportedError>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ReportedUsage {
    #[serde(deserialize_with = "or_none")]
    pub prompt_tokens: Option<u64>,
    #[serde(deserialize_with = "or_none")]
    pub completion_tokens: Option<u64>,
    #[serde(deserialize_with = "or_none")]
    total_tokens: Option<u64>,
    /// In US dollars.
    #[serde(deserialize_with = "or_none")]
    pub cost: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ReplyChoice {
    /// A stream has this in place of `message`. If the key is there at all, `message` is ignored.
    #[serde(deserialize_with = "some_object")]
    delta: Option<ReplyMessage>,
    #[serde(deserialize_with = "object")]
    message: ReplyMessage,
    #[serde(deserialize_with = "or_none")]
    finish_reason: Option<FinishReason>,
    error: Option<ReportedError>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub enum FinishReason {
    /// The reply was cut off at `max_tokens`.
    Length,
    Error,
    ContentFilter,
    /// `stop`, or whatever the provider calls a normal end.
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ReplyMessage {
    content: Option<MessageContent>,
    #[serde(deserialize_with = "or_none")]
    refusal: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum MessageContent {
    Text(String),
    Parts(#[serde(deserialize_with = "objects")] Vec<ContentPart>),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ContentPart {
    #[serde(deserialize_with = "or_none")]
    text: Option<String>,
}

impl ReplyChunk {
    /// Fails only if `json` is not JSON.
    pub fn parse(json: &[u8]) -> serde_json::Result<Self> {
        Ok(match serde_json::from_slice(json)? {
            // Gemini wraps an error in a list. Nothing but an error is taken from one.
            Value::Array(items) => {
                let first: Self = items.into_iter().next().map(from_object).unwrap_or_default();
                Self { error: first.error, ..Self::default() }
            }
            other => from_object(other),
        })
    }

    /// The error of the request as a whole.
    pub fn request_error(&self) -> Option<&ReportedError> {
        self.error.as_ref()
    }

    /// The request's error, or else that of the model while it was answering.
    pub fn any_error(&self) -> Option<&ReportedError> {
        self.request_error().or_else(|| self.choice()?.error.as_ref())
    }

    pub fn finish_reason(&self) -> Option<FinishReason> {
        self.choice()?.finish_reason
    }

    /// The pieces of the answer that this chunk holds, in order.
    pub fn texts(&self) -> Vec<&str> {
        let Some(message) = self.message() else { return Vec::new() };
        match &message.content {
            None => Vec::new(),
            Some(MessageContent::Text(text)) => vec![text],
            Some(MessageContent::Parts(parts)) => {
                parts.iter().filter_map(|part| part.text.as_deref()).collect()
            }
        }
    }

    /// The model's reason for declining, or a piece of it.
    pub fn refusal(&self) -> Option<&str> {
        self.message()?.refusal.as_deref()
    }

    fn message(&self) -> Option<&ReplyMessage> {
        let choice = self.choice()?;
        Some(choice.delta.as_ref().unwrap_or(&choice.message))
    }

    /// Only one answer is ever asked for.
    fn choice(&self) -> Option<&ReplyChoice> {
        self.choices.first()
    }
}

impl ReportedUsage {
    /// Gemini bills its thinking as output, but counts it only in the total.
    pub fn output_tokens(&self) -> Option<u64> {
        // `None` is less than any number, so this is the larger of those that are known.
        self.completion_tokens.max(self.tokens_beyond_prompt())
    }

    fn tokens_beyond_prompt(&self) -> Option<u64> {
        self.total_tokens?.checked_sub(self.prompt_tokens?)
    }
}

impl From<String> for FinishReason {
    fn from(name: String) -> Self {
        match name.as_str() {
            "length" => Self::Length,
            "error" => Self::Error,
            "content_filter" => Self::ContentFilter,
            _ => Self::Other,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn chunk(json: &Value) -> ReplyChunk {
        ReplyChunk::parse(json.to_string().as_bytes()).unwrap()
    }

    fn ordinary() -> Value {
        json!({
            "id": "unknown keys are ignored",
            "model": "ant-1",
            "choices": [{"message": {"content": "Hi"}, "finish_reason": "length", "error": null}],
            "usage": {"prompt_tokens": 7, "completion_tokens": 2, "cost": 1},
            "error": null,
        })
    }

    /// The names of the fields of [`ordinary`] that were not read.
    fn lost(chunk: &ReplyChunk) -> Vec<&'static str> {
        let mut fields = vec![
            ("model", chunk.model.as_deref() == Some("ant-1")),
            ("text", chunk.texts() == ["Hi"]),
            ("finish", chunk.finish_reason() == Some(FinishReason::Length)),
            ("input", chunk.usage.prompt_tokens == Some(7)),
            ("output", chunk.usage.completion_tokens == Some(2)),
            ("cost", chunk.usage.cost == Some(1.0)),
        ];
        fields.retain(|(_, was_read)| !was_read);
        fields.into_iter().map(|(name, _)| name).collect()
    }

    #[test]
    fn a_missing_null_or_odd_field_costs_only_itself() {
        assert!(lost(&chunk(&ordinary())).is_empty());
        let fields: [(&str, &[&str]); 10] = [
            ("/model", &["model"]),
            ("/choices", &["text", "finish"]),
            ("/choices/0", &["text", "finish"]),
            ("/choices/0/message", &["text"]),
            ("/choices/0/message/content", &["text"]),
            ("/choices/0/finish_reason", &["finish"]),
            ("/usage", &["input", "output", "cost"]),
            ("/usage/prompt_tokens", &["input"]),
            ("/usage/completion_tokens", &["output"]),
            ("/usage/cost", &["cost"]),
        ];
        let oddities = json!([null, true, -7, 2.5, "7", [], [7, 2, 1], ["Hi"], {}, {"0": {}}]);
        for (pointer, expected) in fields {
            for odd in oddities.as_array().unwrap() {
                let mut reply = ordinary();
                *reply.pointer_mut(pointer).unwrap() = odd.clone();
                assert_eq!(lost(&chunk(&reply)), expected, "{reply}");
                assert!(chunk(&reply).any_error().is_none(), "{reply}");
            }
            let (parent, key) = pointer.rsplit_once('/').unwrap();
            let mut reply = ordinary();
            match reply.pointer_mut(parent).unwrap() {
                Value::Object(keys) => keys.retain(|name, _| name != key),
                list => *list = json!([]),
            }
            assert_eq!(lost(&chunk(&reply)), expected, "{reply}");
        }
    }

    #[test]
    fn any_json_is_a_chunk_if_only_an_empty_one() {
        for json in [json!(null), json!(7), json!("Hi"), json!([]), json!([ordinary()])] {
            assert_eq!(lost(&chunk(&json)).len(), 6, "{json}");
        }
        assert!(ReplyChunk::parse(br#"{"choices": ["#).is_err());
    }

    #[test]
    fn the_last_of_a_repeated_key_wins() {
        let chunk = ReplyChunk::parse(br#"{"model": "a", "model": "b"}"#).unwrap();
        assert_eq!(chunk.model.as_deref(), Some("b"));
    }

    #[test]
    fn text_is_a_string_or_parts_of_the_first_choice() {
        let parts = json!([{"text": "a"}, {"type": "image"}, {"text": 7}, "bare", {"text": "b"}]);
        let cases = [
            (json!([{"delta": {"content": "a"}}, {"delta": {"content": "b"}}]), "a"),
            (json!([{"delta": {"content": "a"}}, 7]), "a"),
            (json!([{"message": {"content": parts}}]), "ab"),
            (json!([{"delta": {"content": "a"}, "message": {"content": "b"}}]), "a"),
            (json!([{"delta": null, "message": {"content": "b"}}]), ""),
        ];
        for (choices, text) in cases {
            assert_eq!(chunk(&json!({"choices": choices})).texts().concat(), text, "{choices}");
        }
    }

    #[test]
    fn an_error_may_have_any_shape_and_stand_in_three_places() {
        let cases = [
            (json!({"code": 502, "message": "down"}), Some(502), "down"),
            (json!({"code": "429", "message": "slow"}), Some(429), "slow"),
            (json!({"code": "server_error", "message": "died"}), None, "died"),
            (json!({"code": 70_000, "message": "died"}), None, "died"),
            (json!({"code": 500, "message": ["a"]}), Some(500), r#"{"code":500,"message":["a"]}"#),
            (json!("died"), None, "died"),
            (json!({}), None, "{}"),
            (json!(false), None, "false"),
        ];
        for (error, status, message) in cases {
            let holder = json!({"error": error});
            for reply in [json!([holder]), json!({"choices": [holder]}), holder] {
                let chunk = chunk(&reply);
                let found = chunk.any_error().unwrap();
                assert_eq!((found.status, found.message.as_str()), (status, message), "{reply}");
            }
        }
    }
}
