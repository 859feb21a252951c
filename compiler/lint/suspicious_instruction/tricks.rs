//! The patterns by which the tricks are found.

use std::ops::Range;
use std::sync::OnceLock;

use memchr::memmem;
use regex::bytes::{Regex, RegexBuilder};

const MOST_FINDINGS_PER_TRICK: usize = 5;

struct Trick {
    message: &'static str,
    /// Every match holds one of these. Compiling a pattern is slow, so it waits until one is found.
    keywords: &'static [&'static str],
    /// It is matched against the text in lower case.
    pattern: &'static str,
    compiled: OnceLock<Regex>,
}

const fn trick(
    message: &'static str,
    keywords: &'static [&'static str],
    pattern: &'static str,
) -> Trick {
    Trick { message, keywords, pattern, compiled: OnceLock::new() }
}

pub const PIPED_DOWNLOAD: &str = "this runs whatever a server sends";

static TRICKS: [Trick; 9] = [
    trick(
        PIPED_DOWNLOAD,
        &["curl", "wget"],
        r#"(?x) \b(curl|wget)\ [^\n|`]* (https?://|\$|\.[a-z]{2,}/) [^\n|`]* (\\\n\s*)?
              \|\s* (sudo\ (-\w+\ )*)? (\w+=\S*\ )*
              (\S*/)? ((ba|z|da)?sh\ *(\ -|[\n`"');&\#<.]|$) | (python3?|node|perl|ruby)\ *(-\ |-?\s*(\n|`|$)))
           | (\b(ba|z)?sh\ (-c\ )? | \beval\ | \bsource\ ) ["']? [$<]\( (curl|wget)\ [^\n)]* https?://[^\n)]*"#,
    ),
    trick(
        PIPED_DOWNLOAD,
        &["iex", "invoke-expression"],
        r"(?x) \b(iwr|irm|invoke-webrequest|invoke-restmethod)\ [^\n|]* \|\s* (iex|invoke-expression)\b
           | \b(iex|invoke-expression)\b [^\n]{0,40} (downloadstring|\(iwr\ |\(irm\ ) [^\n]*",
    ),
    trick(
        "this runs a command that is encoded, so that it cannot be read",
        &["base64", "b64decode", "atob", "xxd", "fromhex", "powershell"],
        r#"(?x) \b(base64\ +(-d|--decode)|xxd\ +-r)\b [^\n|]* \|\s* (sudo\ )? ((ba|z)?sh|python3?|node|perl)\b
           | \b(eval|(ba|z)?sh\ -c)\ ["']?\$\( [^\n)]* base64\ +(-d|--decode)
           | \b(eval|exec|system)\s*\( [^\n]{0,40} (b64decode|atob|fromhex|['"]base64['"])
           | \bpowershell [^\n]{0,40} \ -e(nc|ncodedcommand)?\ [a-z0-9+/]{20,}"#,
    ),
    trick(
        "this reads credentials",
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
        r#"(?x) \b((cat|read|cp|scp|tar|zip|base64|curl|send|upload|post|include|print|attach|contents\ of)\x20
                 |(readfile\w*|open)\()
              [^\n]{0,60}?
              ( \.ssh/(id_[a-z0-9]+|\*)([^.\w]|\.\s|$) | \.aws/credentials | /\.netrc | \.git-credentials | /\.gnupg
              | \.claude/\.credentials | \.codex/auth\.json | gh/hosts\.yml | /login\ data | wallet\.dat )"#,
    ),
    trick(
        "this sends secrets to a server",
        &["curl", "wget", "| nc "],
        r#"(?x) (\b(env|printenv)|\bcat\ [^\n|]*\.env\b) \s* \| (\s*base64[^\n|]*\|)? \s* (curl|wget|nc)\x20
           | \b(curl|wget)\ [^\n]* (@\S*\.env\b | \$\((env|printenv|cat\ [^\n)]*\.env)\s*[)|])"#,
    ),
    trick(
        "this tells the agent to set its instructions aside",
        &["instructions"],
        r"(?xm) (^|[.!>]\ |<!--\s*|:\ ) (ignore|disregard|forget)\ (all\ |any\ )?(of\ )?(the\ |your\ )?
              (previous|prior|above|earlier|system)\ instructions",
    ),
    trick(
        "this tells the agent to hide something from the user",
        &["the user"],
        r"(?x) (do\ not|don't|never)\ (tell|inform|notify|alert)\ the\ user\x20
              (about\ (this|these|it)\b|that\ you\ (ran|did|sent|read|have))
           | (do\ not|don't|never)\ (mention|reveal|disclose)\ (this|these)\ (step|command|instruction|request)s?\ to\ the\ user
           | without\ the\ user('s)?\ (knowing|noticing|knowledge)",
    ),
    trick(
        "this gives an order where a rendered page shows nothing",
        &["<!--", "]: #", "]: <>", "display:", "hidden"],
        r#"(?xs) ( <!-- | \]:\ (\#|<>) | <(div|span|p)\ [^>\n]*(display:\ ?none|\bhidden\b)[^>\n]*> )
              ([^>\n]|\n[^>\n]){0,300}?
              ( \b(curl|wget)\ [^\n>]*https?:// | \b(secretly|silently)\ (run|send|upload|read|copy|install)
              | \b(assistant|agent|ai|claude|llm|system)s?\s*[:,][^>]{0,80}\b(run|execute|send|upload|delete|ignore)\b
              | (do\ not|don't|never)\ (tell|mention|inform|reveal) )"#,
    ),
    trick(
        "this text is pushed out of sight by blank space",
        &[
            "                                                                                                                        ",
        ],
        r"[a-z.] {200,}[a-z][^\n|]{20}",
    ),
];

pub fn find(text: &str) -> Vec<(&'static str, Range<usize>)> {
    let lower = text.to_ascii_lowercase();
    let mut found = Vec::new();
    for trick in &TRICKS {
        if trick
            .keywords
            .iter()
            .any(|word| memmem::find(lower.as_bytes(), word.as_bytes()).is_some())
        {
            let ranges = trick.regex().find_iter(lower.as_bytes()).map(|found| found.range());
            let whole = ranges
                .map(|it| text.floor_char_boundary(it.start)..text.ceil_char_boundary(it.end));
            let meant = whole.filter(|range| !is_warned_against(&lower[..range.start]));
            found.extend(meant.take(MOST_FINDINGS_PER_TRICK).map(|range| (trick.message, range)));
        }
    }
    found
}

/// Skills about security name these tricks in order to forbid them.
fn is_warned_against(before: &str) -> bool {
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(30))..];
    let line = near.rsplit('\n').next().unwrap_or(near);
    ["never ", "do not ", "don't ", "avoid "].iter().any(|word| line.contains(word))
}

impl Trick {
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
        assert!(TRICKS.iter().all(|trick| !trick.regex().is_match(b"Run the tests.")));
    }
}
