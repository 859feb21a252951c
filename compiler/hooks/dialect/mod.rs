//! Translates each client's payloads and replies, so that no hook knows how the clients differ.
//! It never decides what to say, and never touches a file.

mod event;
mod payload;
mod reply;

pub use event::{HookEvent, StartReason, ToolUse};
pub use payload::parse;
pub use reply::{HookReply, render};
