//! The words by which a decoy call is told from every other call.

use std::fmt;

/// A word that only one decoy call or one hook's stub uses. It is safe in a file name and a shell.
///
/// A stub looks for its mark as a substring. The number in a rule's or a hook's mark is therefore
/// followed by a dash, so that the stub of hook 1 does not block the call for hook 10.
pub struct StubMark(String);

impl StubMark {
    pub fn of_rule(position: usize) -> Self {
        Self(format!("kfc-rule-{position}-"))
    }

    pub fn of_hook(position: usize) -> Self {
        Self(format!("kfc-hook-{position}-"))
    }

    /// No call has this mark, so a stub that looks for it blocks nothing.
    pub fn of_unknown_hook() -> Self {
        Self("kfc-unknown-hook".into())
    }

    /// One hook may be listed several times, so each call adds its own number to the hook's mark.
    pub fn of_call_to_hook(hook: Option<&Self>, number: usize) -> Self {
        Self(format!("{}{number}", hook.map_or("", Self::as_str)))
    }

    pub fn of_control(number: usize) -> Self {
        Self(format!("kfc-control-{number}"))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for StubMark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
