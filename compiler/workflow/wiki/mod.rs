//! The project's wiki: findings that are worth keeping, one to a Markdown file. This adds,
//! searches and checks entries. It never changes an existing entry, and never builds output.

mod add;
mod contents;
mod entry;
mod health;
mod refusals;
mod search;

pub use add::{WikiDraft, add, finish};
pub use contents::Wiki;
pub use entry::WikiEntry;
pub use health::{Health, health};
pub use search::{HitSource, SearchHit, SearchScope, WikiQuery, search};
