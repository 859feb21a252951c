//! Trigger, respond, retry, escalate: one decision for every reaction.

use crate::source::runtime::Reaction;

#[derive(Debug, PartialEq, Eq)]
pub enum Decision<'a> {
    Continue,
    Respond(&'a str),
    Escalate(&'a str),
}

/// `failed` is the number of responses after which the trigger has still held. Without a
/// reaction, nothing is done about a trigger.
pub fn decide(reaction: Option<&Reaction>, is_triggered: bool, failed: u32) -> Decision<'_> {
    match reaction.filter(|_| is_triggered) {
        None => Decision::Continue,
        Some(reaction) if failed < reaction.retries => Decision::Respond(&reaction.respond),
        Some(reaction) => Decision::Escalate(&reaction.escalate),
    }
}

impl<'a> Decision<'a> {
    pub fn words(self) -> Option<&'a str> {
        match self {
            Self::Continue => None,
            Self::Respond(words) | Self::Escalate(words) => {
                Some(words).filter(|words| !words.is_empty())
            }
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
