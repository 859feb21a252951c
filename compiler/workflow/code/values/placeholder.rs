//! Finds the placeholders of a format string.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// `%s`, `%(name)s`, `{}` and `{name:>8}`, or the doubled sign that stands for itself.
#[expect(clippy::unwrap_used, reason = "the pattern is a constant")]
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let percent = r"%%|%(?:\([a-z_]+\))?[-+#0-9.]*(?<verb>[sdvqrfx])";
    let braces = r"\{\{|\}\}|\{(?<name>[A-Za-z0-9_]*)(?:[:!][^{}]*)?\}";
    Regex::new(&format!("{percent}|{braces}")).unwrap()
});

pub struct FormatPlaceholder<'a> {
    pub range: Range<usize>,
    pub filling: PlaceholderFilling<'a>,
}

/// What a placeholder is replaced with.
pub enum PlaceholderFilling<'a> {
    /// The `%`, `{` or `}` that was doubled.
    Sign(&'a str),
    NextArgument,
    /// The next argument, printed as a number or with Go's quoting.
    NextArgumentMadeSafe,
    /// What stands between the braces of `{0}` or `{name}`.
    Named(&'a str),
}

impl<'a> FormatPlaceholder<'a> {
    pub fn all_in(template: &'a str) -> impl Iterator<Item = Self> {
        PLACEHOLDER.captures_iter(template).map(|groups| Self::of(&groups))
    }

    fn of(groups: &Captures<'a>) -> Self {
        let whole = groups.get_match();
        let filling = if let Some(verb) = groups.name("verb") {
            match verb.as_str() {
                "d" | "f" | "x" | "q" => PlaceholderFilling::NextArgumentMadeSafe,
                _ => PlaceholderFilling::NextArgument,
            }
        } else if let Some(name) = groups.name("name") {
            match name.as_str() {
                "" => PlaceholderFilling::NextArgument,
                name => PlaceholderFilling::Named(name),
            }
        } else {
            PlaceholderFilling::Sign(&whole.as_str()[..1])
        };
        Self { range: whole.range(), filling }
    }
}
