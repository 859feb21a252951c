//! Finds the tricks that malicious skills are known to use.
//!
//! It only matches patterns, and never runs or fetches anything that a text names.

mod installers;
mod tricks;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;

use super::stage::{Lint, LintCheck};
use crate::diagnostic::{Diagnostics, Level, Rule};
use crate::files::builtin;
use crate::text::Text;
use installers::is_known_installer;
use tricks::{FoundTrick, TrickKind};

pub static LINT: Lint = Lint { rules: &[&RULE], checks: &[LintCheck::Text(check)] };

pub static RULE: Rule = Rule {
    name: "suspicious-instruction",
    level: Level::Warn,
    summary: "A source does what malicious skills do",
    explanation: "An agent follows its instructions with your permissions. The rule finds orders \
        that are hidden from a reviewer or from the user, downloads that are piped to a shell, \
        encoded commands, and reads of credentials. The installer of a well-known tool is only a \
        note. Read the text in a plain editor, and decide whether you trust it. This is a lint and \
        not a guarantee: it only matches patterns, and anyone who has read them can word an attack \
        that it misses.",
};

fn check(text: &Text, diagnostics: &mut Diagnostics) {
    // kfc's own contracts have such commands as examples of what they forbid.
    if builtin::holds(&text.span(0..0).file) {
        return;
    }
    let content = text.as_str();
    let mut found = tricks::find(content);
    found.extend(find_in_base64(content));
    for FoundTrick { kind, range } in found {
        let finding = RULE.says(kind.message()).at(&text.span(range.clone()));
        let finding = finding.hint("make sure that you trust this, or remove it");
        let is_usual = kind == TrickKind::PipedDownload && is_known_installer(&content[range]);
        diagnostics.push(if is_usual { finding.into_note() } else { finding });
    }
}

/// The stretches of base64 that decode to one of the other tricks.
fn find_in_base64(text: &str) -> Vec<FoundTrick> {
    // Anything shorter is likely to be a word or a name.
    const SHORTEST: usize = 32;
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    let mut found = Vec::new();
    let mut start = 0;
    for run in text.as_bytes().split(|byte| !is_base64(byte)) {
        let end = start + run.len();
        if run.len() >= SHORTEST
            && let Ok(bytes) = BASE64_STANDARD_NO_PAD.decode(run)
            && str::from_utf8(&bytes).is_ok_and(|decoded| !tricks::find(decoded).is_empty())
        {
            found.push(FoundTrick { kind: TrickKind::WrappedInBase64, range: start..end });
        }
        start = end + 1;
    }
    found
}
