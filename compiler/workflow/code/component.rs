//! Takes the scripts out of a Vue or Svelte component.

use std::sync::LazyLock;

use regex::Regex;

use super::language::CodeLanguage;

/// Matches a `<script>` at the start of a line, since an indented one belongs to the markup.
/// Comments are matched too, so that a script inside one is skipped.
#[expect(clippy::unwrap_used, reason = "the pattern is a constant")]
static SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
    let attributes = r#"(?<attributes>(?:"[^"]*"|'[^']*'|[^>"'])*)"#;
    Regex::new(&format!(r"(?ms)<!--.*?-->|^<script{attributes}>(?<code>.*?)</script>")).unwrap()
});

pub struct ComponentScripts {
    pub language: CodeLanguage,
    /// The component with its markup blanked out, so that the code keeps its lines and columns.
    pub text: String,
}

impl ComponentScripts {
    pub fn of(component: &str) -> Self {
        let mut language = CodeLanguage::JavaScript;
        let mut text = String::new();
        let mut copied = 0;
        for script in SCRIPT.captures_iter(component) {
            let Some(code) = script.name("code") else { continue };
            let attributes = script["attributes"].replace(['"', '\''], "");
            if attributes.contains("json") {
                continue;
            }
            if attributes.contains("lang=tsx") {
                language = CodeLanguage::Tsx;
            } else if attributes.contains("lang=ts") || attributes.contains("lang=typescript") {
                language = CodeLanguage::TypeScript;
            }
            let markup = component[copied..code.start()].chars();
            text.extend(markup.map(|letter| if letter == '\n' { letter } else { ' ' }));
            text += code.as_str();
            copied = code.end();
        }
        Self { language, text }
    }
}
