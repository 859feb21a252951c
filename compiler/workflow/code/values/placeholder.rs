//! Finds the placeholders of a format string.

use std::sync::LazyLock;

use regex::Regex;

/// `%s`, `%(name)s`, `{}` and `{name:>8}`, or the doubled sign that stands for itself.
#[expect(clippy::unwrap_used, reason = "the pattern is a constant")]
pub static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let percent = r"%%|%(?:\([a-z_]+\))?[-+#0-9.]*(?<verb>[sdvqrfx])";
    let braces = r"\{\{|\}\}|\{(?<name>[A-Za-z0-9_]*)(?:[:!][^{}]*)?\}";
    Regex::new(&format!("{percent}|{braces}")).unwrap()
});
