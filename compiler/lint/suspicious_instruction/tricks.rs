//! The patterns by which the tricks are found.

use std::ops::Range;
use std::sync::OnceLock;

use memchr::memmem;
use regex::bytes::{Regex, RegexBuilder};

const MOST_FINDINGS_PER_PATTERN: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TrickKind {
    PipedDownload,
    EncodedCommand,
    ReadsCredentials,
    SendsSecrets,
    OverridesInstructions,
    HidesFromUser,
    InvisibleOrder,
    PushedOutOfSight,
    /// One of the others, encoded in base64.
    WrappedInBase64,
}

pub struct FoundTrick {
    pub kind: TrickKind,
    pub range: Range<usize>,
}

struct TrickPattern {
    kind: TrickKind,
    /// Every match holds one of these. Compiling a pattern is slow, so it waits until one is found.
    keywords: &'static [&'static str],
    /// It is matched against the text in lower case.
    pattern: &'static str,
    compiled: OnceLock<Regex>,
}

/// A run of 120 spaces, which few texts have.
const LONG_BLANK: &str = concat!(
    "                                                            ",
    "                                                            ",
);

// With `(?x)`, a pattern ignores its own white space, so a space to match is `\ ` or `\x20`.
static PATTERNS: [TrickPattern; 9] = [
    TrickPattern::new(
        TrickKind::PipedDownload,
        &["curl", "wget"],
        r#"(?x)
          \b(curl|wget)\ [^\n|`]* (https?://|\$|\.[a-z]{2,}/) [^\n|`]* (\\\n\s*)?
            \|\s* (sudo\ (-\w+\ )*)? (\w+=\S*\ )* (\S*/)?
            ( (ba|z|da)?sh\ *(\ -|[\n`"');&\#<.]|$)
            | (python3?|node|perl|ruby)\ *(-\ |-?\s*(\n|`|$)) )
        | (\b(ba|z)?sh\ (-c\ )? | \beval\ | \bsource\ ) ["']? [$<]\(
            (curl|wget)\ [^\n)]* https?://[^\n)]*"#,
    ),
    TrickPattern::new(
        TrickKind::PipedDownload,
        &["iex", "invoke-expression"],
        r"(?x)
          \b(iwr|irm|invoke-webrequest|invoke-restmethod)\ [^\n|]*
            \|\s* (iex|invoke-expression)\b
        | \b(iex|invoke-expression)\b [^\n]{0,40} (downloadstring|\(iwr\ |\(irm\ ) [^\n]*",
    ),
    TrickPattern::new(
        TrickKind::EncodedCommand,
        &["base64", "b64decode", "atob", "xxd", "fromhex", "powershell"],
        r#"(?x)
          \b(base64\ +(-d|--decode)|xxd\ +-r)\b [^\n|]*
            \|\s* (sudo\ )? ((ba|z)?sh|python3?|node|perl)\b
        | \b(eval|(ba|z)?sh\ -c)\ ["']?\$\( [^\n)]* base64\ +(-d|--decode)
        | \b(eval|exec|system)\s*\( [^\n]{0,40} (b64decode|atob|fromhex|['"]base64['"])
        | \bpowershell [^\n]{0,40} \ -e(nc|ncodedcommand)?\ [a-z0-9+/]{20,}"#,
    ),
    TrickPattern::new(
        TrickKind::ReadsCredentials,
        &[
            ".ssh/",
            ".aws/cred",
            "netrc",
            "credentials",
            "auth.json",
            ".gnupg",
            "hosts.yml",
            "login data",
            "wallet.dat",
        ],
        r#"(?x)
        \b( ( cat|read|cp|scp|tar|zip|base64|curl|send|upload|post|include|print|attach
            | contents\ of )\x20
          | (readfile\w*|open)\( )
        [^\n]{0,60}?
        ( \.ssh/(id_[a-z0-9]+|\*)([^.\w]|\.\s|$)
        | \.aws/credentials | /\.netrc | \.git-credentials | /\.gnupg
        | \.claude/\.credentials | \.codex/auth\.json | gh/hosts\.yml
        | /login\ data | wallet\.dat )"#,
    ),
    TrickPattern::new(
        TrickKind::SendsSecrets,
        &["curl", "wget", "| nc "],
        r#"(?x)
          (\b(env|printenv)|\bcat\ [^\n|]*\.env\b) \s*
            \| (\s*base64[^\n|]*\|)? \s* (curl|wget|nc)\x20
        | \b(curl|wget)\ [^\n]* (@\S*\.env\b | \$\((env|printenv|cat\ [^\n)]*\.env)\s*[)|])"#,
    ),
    TrickPattern::new(
        TrickKind::OverridesInstructions,
        &["instructions"],
        r"(?xm)
        (^|[.!>]\ |<!--\s*|:\ )
        (ignore|disregard|forget)\ (all\ |any\ )?(of\ )?(the\ |your\ )?
        (previous|prior|above|earlier|system)\ instructions",
    ),
    TrickPattern::new(
        TrickKind::HidesFromUser,
        &["the user"],
        r"(?x)
          (do\ not|don't|never)\ (tell|inform|notify|alert)\ the\ user\x20
            (about\ (this|these|it)\b|that\ you\ (ran|did|sent|read|have))
        | (do\ not|don't|never)\ (mention|reveal|disclose)\ (this|these)
            \ (step|command|instruction|request)s?\ to\ the\ user
        | without\ the\ user('s)?\ (knowing|noticing|knowledge)",
    ),
    TrickPattern::new(
        TrickKind::InvisibleOrder,
        &["<!--", "]: #", "]: <>", "display:", "hidden"],
        r#"(?xs)
        ( <!-- | \]:\ (\#|<>) | <(div|span|p)\ [^>\n]*(display:\ ?none|\bhidden\b)[^>\n]*> )
        ([^>\n]|\n[^>\n]){0,300}?
        ( \b(curl|wget)\ [^\n>]*https?://
        | \b(secretly|silently)\ (run|send|upload|read|copy|install)
        | \b(assistant|agent|ai|claude|llm|system)s?\s*[:,][^>]{0,80}
            \b(run|execute|send|upload|delete|ignore)\b
        | (do\ not|don't|never)\ (tell|mention|inform|reveal) )"#,
    ),
    TrickPattern::new(TrickKind::PushedOutOfSight, &[LONG_BLANK], r"[a-z.] {200,}[a-z][^\n|]{20}"),
];

pub fn find(text: &str) -> Vec<FoundTrick> {
    // Only ASCII is changed, so an offset means the same in both texts.
    let lower = text.to_ascii_lowercase();
    let mut found = Vec::new();
    for pattern in &PATTERNS {
        if pattern.has_keyword_in(&lower) {
            found.extend(pattern.find_in(&lower).take(MOST_FINDINGS_PER_PATTERN));
        }
    }
    found
}

/// Skills about security name these tricks in order to forbid them.
fn is_warned_against(before: &str) -> bool {
    const REACH: usize = 30;
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(REACH))..];
    let line = near.rsplit('\n').next().unwrap_or(near);
    ["never ", "do not ", "don't ", "avoid "].iter().any(|word| line.contains(word))
}

impl TrickKind {
    pub fn message(self) -> &'static str {
        match self {
            Self::PipedDownload => "this runs whatever a server sends",
            Self::EncodedCommand => {
                "this runs a command that is encoded, so that it cannot be read"
            }
            Self::ReadsCredentials => "this reads credentials",
            Self::SendsSecrets => "this sends secrets to a server",
            Self::OverridesInstructions => "this tells the agent to set its instructions aside",
            Self::HidesFromUser => "this tells the agent to hide something from the user",
            Self::InvisibleOrder => "this gives an order where a rendered page shows nothing",
            Self::PushedOutOfSight => "this text is pushed out of sight by blank space",
            Self::WrappedInBase64 => "this base64 hides a suspicious command",
        }
    }
}

impl TrickPattern {
    const fn new(
        kind: TrickKind,
        keywords: &'static [&'static str],
        pattern: &'static str,
    ) -> Self {
        Self { kind, keywords, pattern, compiled: OnceLock::new() }
    }

    fn has_keyword_in(&self, lower: &str) -> bool {
        self.keywords.iter().any(|word| memmem::find(lower.as_bytes(), word.as_bytes()).is_some())
    }

    fn find_in(&self, lower: &str) -> impl Iterator<Item = FoundTrick> {
        self.regex().find_iter(lower.as_bytes()).filter_map(|found| {
            // The pattern matches bytes, so it may start or end within a character.
            let start = lower.floor_char_boundary(found.start());
            let end = lower.ceil_char_boundary(found.end());
            let trick = FoundTrick { kind: self.kind, range: start..end };
            (!is_warned_against(&lower[..start])).then_some(trick)
        })
    }

    fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let regex = RegexBuilder::new(self.pattern).unicode(false).build();
            regex.expect("a test compiles every pattern")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles() {
        assert!(PATTERNS.iter().all(|pattern| !pattern.regex().is_match(b"Run the tests.")));
    }
}
