//! Decides what to do when something has gone wrong: ask for another try, or give up.

use crate::source::runtime::Reaction;

/// What to do about a trigger, with the reaction's words for it.
#[derive(Debug, PartialEq, Eq)]
pub enum Decision<'a> {
    /// Nothing is wrong, or the project has no reaction to it.
    Continue,
    /// Ask for another try.
    Respond(&'a str),
    /// The retries are used up.
    Escalate(&'a str),
}

/// `failed_retries` is the number of responses after which the trigger still held.
pub fn decide(
    reaction: Option<&Reaction>,
    is_triggered: bool,
    failed_retries: u32,
) -> Decision<'_> {
    if is_triggered { react(reaction, failed_retries) } else { Decision::Continue }
}

/// Like [`decide`], for a trigger that is known to hold.
pub fn react(reaction: Option<&Reaction>, failed_retries: u32) -> Decision<'_> {
    match reaction {
        None => Decision::Continue,
        Some(reaction) if failed_retries < reaction.retries => Decision::Respond(&reaction.respond),
        Some(reaction) => Decision::Escalate(&reaction.escalate),
    }
}

impl<'a> Decision<'a> {
    /// What to tell the model, if anything.
    pub fn words(self) -> Option<&'a str> {
        match self {
            Self::Respond(words) | Self::Escalate(words) if !words.is_empty() => Some(words),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Decision::{Continue, Escalate, Respond};
    use super::*;

    #[test]
    fn truth_table() {
        let table = [
            // Retries, triggered, failed.
            (0, false, 0, Continue),
            (2, false, 5, Continue),
            (0, true, 0, Escalate("stop")),
            (1, true, 0, Respond("again")),
            (1, true, 1, Escalate("stop")),
            (2, true, 1, Respond("again")),
            (2, true, 2, Escalate("stop")),
            (2, true, 9, Escalate("stop")),
        ];
        for (retries, is_triggered, failed, expected) in table {
            let reaction = Reaction { respond: "again".into(), retries, escalate: "stop".into() };
            assert_eq!(decide(Some(&reaction), is_triggered, failed), expected);
            assert_eq!(decide(None, is_triggered, failed), Continue);
        }
    }
}
