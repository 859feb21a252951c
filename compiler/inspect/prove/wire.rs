//! The mock model's replies, in the format of each provider's API.

use serde::Deserialize;
use serde_json::{Value as Json, json};

/// One answer of the mock.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ScriptedReply {
    /// The reply waits for the first request that holds this text. Without it, any turn will do.
    pub when: Option<String>,
    pub text: Option<String>,
    /// The tool to call, in place of any text. For the Responses API it may be `namespace.name`.
    pub tool: Option<String>,
    /// A tool that takes free text is given a string.
    pub input: Json,
    /// The usage to report. A large one makes a client compact its conversation.
    pub input_tokens: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WireFormat {
    Messages,
    Responses,
    ChatCompletions,
    Gemini,
}

pub struct WireReply {
    pub content_type: &'static str,
    pub body: String,
}

impl WireFormat {
    pub fn of_route(path: &str) -> Option<Self> {
        let endings = [
            ("/messages", Self::Messages),
            ("/responses", Self::Responses),
            ("/chat/completions", Self::ChatCompletions),
            (":streamGenerateContent", Self::Gemini),
        ];
        endings.into_iter().find(|(ending, _)| path.ends_with(ending)).map(|(_, format)| format)
    }

    /// `number` makes the ids in this reply unique.
    pub fn render(self, reply: &ScriptedReply, request: &Json, number: usize) -> WireReply {
        let id = format!("call_{number}");
        let events = match self {
            Self::Messages if request["stream"] != true => {
                let body = message(reply, request, &id).to_string();
                return WireReply { content_type: "application/json", body };
            }
            Self::Messages => message_events(&message(reply, request, &id)),
            Self::Responses => response_events(reply, &id),
            Self::ChatCompletions => chat_chunks(reply, request, &id),
            Self::Gemini => vec![gemini_chunk(reply)],
        };
        let mut body: String = events.iter().map(server_sent).collect();
        if self == Self::ChatCompletions {
            body += "data: [DONE]\n\n";
        }
        WireReply { content_type: "text/event-stream", body }
    }
}

impl ScriptedReply {
    fn words(&self) -> &str {
        self.text.as_deref().unwrap_or("MOCK_REPLY")
    }

    fn tokens(&self) -> u64 {
        self.input_tokens.max(1)
    }
}

fn server_sent(event: &Json) -> String {
    match event["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {event}\n\n"),
        None => format!("data: {event}\n\n"),
    }
}

fn message(reply: &ScriptedReply, request: &Json, id: &str) -> Json {
    let (block, stop_reason) = match &reply.tool {
        Some(name) => {
            (json!({"type": "tool_use", "id": id, "name": name, "input": reply.input}), "tool_use")
        }
        None => (json!({"type": "text", "text": reply.words()}), "end_turn"),
    };
    json!({
        "id": format!("msg_{id}"),
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": [block],
        "stop_reason": stop_reason,
        "stop_sequence": null,
        "usage": {"input_tokens": reply.tokens(), "output_tokens": 1},
    })
}

/// A stream opens the message and its block empty, and then fills them.
fn message_events(message: &Json) -> Vec<Json> {
    let mut opened = message.clone();
    let mut block = opened["content"][0].take();
    opened["content"] = json!([]);
    let stop_reason = opened["stop_reason"].take();
    let delta = if block["type"] == "text" {
        json!({"type": "text_delta", "text": std::mem::replace(&mut block["text"], json!(""))})
    } else {
        let input = std::mem::replace(&mut block["input"], json!({}));
        json!({"type": "input_json_delta", "partial_json": input.to_string()})
    };
    let ending = json!({"stop_reason": stop_reason});
    vec![
        json!({"type": "message_start", "message": opened}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": ending, "usage": message["usage"]}),
        json!({"type": "message_stop"}),
    ]
}

fn response_events(reply: &ScriptedReply, id: &str) -> Vec<Json> {
    let mut item = match &reply.input {
        _ if reply.tool.is_none() => {
            let content = [json!({"type": "output_text", "text": reply.words()})];
            json!({"type": "message", "role": "assistant", "content": content})
        }
        Json::String(text) => json!({"type": "custom_tool_call", "call_id": id, "input": text}),
        input => json!({"type": "function_call", "call_id": id, "arguments": input.to_string()}),
    };
    if let Some(tool) = &reply.tool {
        item["name"] = json!(tool);
        if let Some((namespace, name)) = tool.rsplit_once('.') {
            item["namespace"] = json!(namespace);
            item["name"] = json!(name);
        }
    }
    let tokens = reply.tokens();
    let usage = json!({"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1});
    vec![
        json!({"type": "response.created", "response": {"id": id}}),
        json!({"type": "response.output_item.done", "output_index": 0, "item": item}),
        json!({"type": "response.completed", "response": {"id": id, "usage": usage}}),
    ]
}

fn chat_chunks(reply: &ScriptedReply, request: &Json, id: &str) -> Vec<Json> {
    let mut delta = json!({"role": "assistant"});
    match (&reply.tool, &reply.input) {
        (None, _) => delta["content"] = json!(reply.words()),
        (Some(name), Json::String(text)) => {
            let custom = json!({"name": name, "input": text});
            delta["tool_calls"] =
                json!([{"index": 0, "id": id, "type": "custom", "custom": custom}]);
        }
        (Some(name), input) => {
            let function = json!({"name": name, "arguments": input.to_string()});
            delta["tool_calls"] =
                json!([{"index": 0, "id": id, "type": "function", "function": function}]);
        }
    }
    let chunk = |delta: Json, finish_reason: Option<&str>| {
        let choices = [json!({"index": 0, "delta": delta, "finish_reason": finish_reason})];
        json!({
            "id": id,
            "object": "chat.completion.chunk",
            "created": 0,
            "model": request["model"],
            "choices": choices,
        })
    };
    let finish_reason = if reply.tool.is_some() { "tool_calls" } else { "stop" };
    let mut last = chunk(json!({}), Some(finish_reason));
    let tokens = reply.tokens();
    last["usage"] =
        json!({"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1});
    vec![chunk(delta, None), last]
}

fn gemini_chunk(reply: &ScriptedReply) -> Json {
    let part = match &reply.tool {
        Some(name) => json!({"functionCall": {"name": name, "args": reply.input}}),
        None => json!({"text": reply.words()}),
    };
    json!({
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
    })
}
