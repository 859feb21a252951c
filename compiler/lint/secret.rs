//! Finds keys and tokens in the formats that common providers use.

use std::sync::OnceLock;

use memchr::memmem;
use regex::bytes::{Regex, RegexBuilder};

use super::stage::{Lint, LintCheck};
use crate::diagnostic::{Diagnostic, Diagnostics, Level, Rule};
use crate::text::Text;

pub static LINT: Lint = Lint { rules: &[&RULE], checks: &[LintCheck::Text(check)] };

static RULE: Rule = Rule {
    name: "secret",
    level: Level::Warn,
    summary: "A source holds what looks like a real key or token",
    explanation: "Whatever is in a source is copied to every target, committed, and sent to a \
        model. Revoke the key, and write `${NAME}` so that it is read from the environment. kfc \
        recognises the formats of common providers, ignores placeholders and examples that are \
        not random enough to be real, and never prints the key. To make this stop the build, set \
        `lints: {secret: deny}`.",
};

const MOST_FINDINGS_PER_FORMAT: usize = 5;

struct KeyFormat {
    what: &'static str,
    /// Text that every match holds. Compiling a pattern is slow, so it waits until this is found.
    keyword: &'static str,
    /// Its group `key` is the random part.
    pattern: &'static str,
    compiled: OnceLock<Regex>,
}

const fn key_format(what: &'static str, keyword: &'static str, pattern: &'static str) -> KeyFormat {
    KeyFormat { what, keyword, pattern, compiled: OnceLock::new() }
}

static FORMATS: [KeyFormat; 12] = [
    key_format(
        "a private key",
        "PRIVATE KEY",
        r"-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----\s+(?<key>[A-Za-z0-9+/]{40,})",
    ),
    key_format("an AWS access key", "AKIA", r"\bAKIA(?<key>[A-Z0-9]{16})\b"),
    key_format("a GitHub token", "gh", r"\bgh[pousr]_(?<key>[A-Za-z0-9]{36,})"),
    key_format("a GitHub token", "github_pat_", r"\bgithub_pat_(?<key>\w{50,})"),
    key_format("a GitLab token", "glpat-", r"\bglpat-(?<key>[\w-]{20,})"),
    key_format("a model provider's API key", "sk-", r"\bsk-(?<key>[\w-]*[A-Za-z0-9]{20}[\w-]*)"),
    key_format("a Stripe key", "k_live_", r"\b[sr]k_live_(?<key>[A-Za-z0-9]{20,})"),
    key_format("a Slack token", "xox", r"\bxox[abprs]-(?<key>[A-Za-z0-9-]{20,})"),
    key_format("a Google API key", "AIza", r"\bAIza(?<key>[\w-]{35})"),
    key_format("an npm token", "npm_", r"\bnpm_(?<key>[A-Za-z0-9]{36})\b"),
    key_format("a Hugging Face token", "hf_", r"\bhf_(?<key>[A-Za-z0-9]{34,})\b"),
    key_format("a password in a URL", "://", r"://[\w.-]+:(?<key>[^\s@/:$<{*]{12,})@"),
];

fn check(text: &Text, diagnostics: &mut Diagnostics) {
    let bytes = text.as_str().as_bytes();
    for format in &FORMATS {
        if memmem::find(bytes, format.keyword.as_bytes()).is_none() {
            continue;
        }
        let keys = format.regex().captures_iter(bytes).filter_map(|found| found.name("key"));
        for key in keys.filter(|key| looks_real(key.as_bytes())).take(MOST_FINDINGS_PER_FORMAT) {
            let warning = RULE
                .says(format!("this looks like {}", format.what))
                .at(&text.span(key.range()))
                .hint("revoke it, and read it from the environment instead");
            diagnostics.push(Diagnostic { is_private: true, ..warning });
        }
    }
}

impl KeyFormat {
    fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let regex = RegexBuilder::new(self.pattern).unicode(false).build();
            regex.expect("a test compiles every pattern")
        })
    }
}

fn looks_real(key: &[u8]) -> bool {
    const LEAST_ENTROPY: f64 = 3.0;
    const PLACEHOLDERS: [&str; 8] =
        ["example", "xxxx", "your", "placeholder", "dummy", "password", "changeme", "redacted"];
    let lower = String::from_utf8_lossy(key).to_lowercase();
    !PLACEHOLDERS.iter().any(|word| lower.contains(word)) && entropy(key) >= LEAST_ENTROPY
}

/// Shannon entropy, in bits per byte.
fn entropy(bytes: &[u8]) -> f64 {
    let mut counts = [0_u32; 256];
    for &byte in bytes {
        counts[usize::from(byte)] += 1;
    }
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
                let content = format!("{before}{}{after}\n", &key[..length]);
                let mut found = Diagnostics::default();
                check(&Text::of_file(&RelPath::fixed("a"), content), &mut found);
                found.iter().count()
            };
            assert_eq!((count(random), count(&"X".repeat(60))), (1, 0), "{before}");
        }
    }
}
