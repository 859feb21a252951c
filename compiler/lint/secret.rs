use std::sync::OnceLock;

use memchr::memmem;
use regex::bytes::{Regex, RegexBuilder};

use crate::diagnostic::{Diagnostic, Level, Rule};
use crate::text::Text;

pub static RULE: Rule = Rule {
    name: "secret",
    level: Level::Warn,
    summary: "A source holds what looks like a real key or token",
    explanation: "Whatever is in a source is copied to every target, committed, and sent to a model. \
        Revoke the key, and refer to it as `${NAME}` from the environment. kfc knows the common \
        providers' formats, passes over placeholders and low-entropy examples, and does not print \
        what it finds. Set `lints: {secret: deny}` to stop the build instead.",
};

struct Format {
    what: &'static str,
    /// Text that every match holds. The pattern is compiled only once this is found.
    keyword: &'static str,
    pattern: &'static str,
    compiled: OnceLock<Option<Regex>>,
}

const fn format(what: &'static str, keyword: &'static str, pattern: &'static str) -> Format {
    Format { what, keyword, pattern, compiled: OnceLock::new() }
}

static FORMATS: [Format; 12] = [
    format(
        "a private key",
        "PRIVATE KEY",
        r"-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----\s+(?<key>[A-Za-z0-9+/]{40,})",
    ),
    format("an AWS access key", "AKIA", r"\bAKIA(?<key>[A-Z0-9]{16})\b"),
    format("a GitHub token", "gh", r"\bgh[pousr]_(?<key>[A-Za-z0-9]{36,})"),
    format("a GitHub token", "github_pat_", r"\bgithub_pat_(?<key>\w{50,})"),
    format("a GitLab token", "glpat-", r"\bglpat-(?<key>[\w-]{20,})"),
    format("a model provider's API key", "sk-", r"\bsk-(?<key>[\w-]*[A-Za-z0-9]{20}[\w-]*)"),
    format("a Stripe key", "k_live_", r"\b[sr]k_live_(?<key>[A-Za-z0-9]{20,})"),
    format("a Slack token", "xox", r"\bxox[abprs]-(?<key>[A-Za-z0-9-]{20,})"),
    format("a Google API key", "AIza", r"\bAIza(?<key>[\w-]{35})"),
    format("an npm token", "npm_", r"\bnpm_(?<key>[A-Za-z0-9]{36})\b"),
    format("a Hugging Face token", "hf_", r"\bhf_(?<key>[A-Za-z0-9]{34,})\b"),
    format("a password in a URL", "://", r"://[\w.-]+:(?<key>[^\s@/:$<{*]{12,})@"),
];

pub fn check(text: &Text) -> Vec<Diagnostic> {
    let bytes = text.as_str().as_bytes();
    let mut found = Vec::new();
    for format in
        FORMATS.iter().filter(|format| memmem::find(bytes, format.keyword.as_bytes()).is_some())
    {
        let regex = format
            .compiled
            .get_or_init(|| RegexBuilder::new(format.pattern).unicode(false).build().ok());
        let keys = regex
            .iter()
            .flat_map(|regex| regex.captures_iter(bytes))
            .filter_map(|found| found.name("key"));
        for key in keys.filter(|key| looks_real(key.as_bytes())).take(5) {
            let warning =
                RULE.says(format!("this looks like {}", format.what)).at(&text.span(key.range()));
            found.push(
                Diagnostic { is_private: true, ..warning }
                    .hint("revoke it, and read it from the environment instead"),
            );
        }
    }
    found
}

fn looks_real(key: &[u8]) -> bool {
    const PLACEHOLDERS: [&str; 8] =
        ["example", "xxxx", "your", "placeholder", "dummy", "password", "changeme", "redacted"];
    let lower = String::from_utf8_lossy(key).to_lowercase();
    !PLACEHOLDERS.iter().any(|word| lower.contains(word)) && entropy(key) >= 3.0
}

/// In bits for each byte.
fn entropy(bytes: &[u8]) -> f64 {
    let mut counts = [0_u32; 256];
    bytes.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    let shares = counts
        .iter()
        .filter(|&&count| count > 0)
        .map(|&count| f64::from(count) / bytes.len() as f64);
    shares.map(|share| -share * share.log2()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::RelPath;

    #[test]
    fn every_format_is_found_and_its_placeholder_is_not() {
        let random = "Q7ZK2M5XW3RT6BNV4HJD9aeFgyLpcsU8o1iE0AwbCuYmdOfIqlhPz";
        let shapes = [
            ("-----BEGIN RSA PRIVATE KEY-----\n", 50, ""),
            ("AKIA", 16, ""),
            ("ghp_", 36, ""),
            ("github_pat_", 50, ""),
            ("glpat-", 20, ""),
            ("sk-ant-api03-", 40, ""),
            ("sk_live_", 24, ""),
            ("xoxb-", 30, ""),
            ("AIza", 35, ""),
            ("npm_", 36, ""),
            ("hf_", 34, ""),
            ("postgres://app:", 16, "@db"),
        ];
        assert_eq!(shapes.len(), FORMATS.len());
        for (before, length, after) in shapes {
            let count = |key: &str| {
                check(&Text::of_file(
                    &RelPath::fixed("a"),
                    format!("{before}{}{after}\n", &key[..length]),
                ))
                .len()
            };
            assert_eq!((count(random), count(&"X".repeat(60))), (1, 0), "{before}");
        }
    }
}
