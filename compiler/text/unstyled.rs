//! Hashes what a file says, leaving out all that a formatter such as Prettier may change.
//!
//! This is how a build tells output that was only reformatted from output that someone edited.

use memchr::{memchr3, memmem};
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};
use serde::{Deserialize, Serialize};

use super::front_matter::find_fence;
use super::{Text, json, yaml};
use crate::files::{Digest, RelPath, encoding};

/// Two files with an equal digest are the same but for their style.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unstyled {
    /// Code counts without its white space, quotes, commas and semicolons.
    pub loose: Digest,
    /// Code counts exactly. This is for when the source has changed, perhaps in just those.
    pub strict: Digest,
}

/// The kinds of file that formatters are known to touch.
#[derive(Clone, Copy)]
enum Syntax {
    Markdown,
    Json,
    Yaml,
    Code,
}

impl Unstyled {
    /// Whether formatters are known to touch such a file.
    pub fn applies_to(path: &RelPath) -> bool {
        Syntax::of(path).is_some()
    }

    /// `None` for any other file, and for one that does not parse.
    pub fn of(path: &RelPath, bytes: &[u8]) -> Option<Self> {
        let syntax = Syntax::of(path)?;
        let decoded = encoding::decode(bytes);
        if decoded.is_damaged {
            return None;
        }

        let text = Text::of_file(path, decoded.text.replace("\r\n", "\n"));
        let mut form = CanonicalForm::default();
        match syntax {
            Syntax::Markdown => form.push_markdown(&text),
            Syntax::Json => form.push_data(&json::parse(text.as_str()).ok()?.to_serde_value()?),
            Syntax::Yaml => form.push_data(&yaml::parse(&text).ok()?.to_json()),
            Syntax::Code => {
                // Prettier also adds and drops parentheses.
                form.code = text.as_str().replace(['(', ')'], "");
                return Some(Self { strict: Digest::of(text.as_str()), ..form.into_digests() });
            }
        }
        Some(form.into_digests())
    }
}

impl Syntax {
    fn of(path: &RelPath) -> Option<Self> {
        let (_, extension) = path.name().rsplit_once('.')?;
        match extension {
            "md" | "mdc" | "markdown" => Some(Self::Markdown),
            "json" | "jsonc" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "tsx" | "css" => Some(Self::Code),
            _ => None,
        }
    }
}

// Control characters stand for structure, since no words can be mistaken for them.
const BOUNDARY: char = '\0';
const EMPHASIS: char = '\u{1}';
const STRONG: char = '\u{2}';

/// A file's content, spelt in one way however the file was styled.
#[derive(Default)]
struct CanonicalForm {
    /// The words and the structure, with single spaces.
    prose: String,
    /// All the code, as it is written.
    code: String,
}

impl CanonicalForm {
    fn push_markdown(&mut self, text: &Text) {
        let body = self.push_front_matter(text);
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
        let mut is_in_code_block = false;
        for event in Parser::new_ext(body, options) {
            match event {
                Event::Start(Tag::CodeBlock(kind)) => {
                    is_in_code_block = true;
                    self.push_structure("code");
                    if let CodeBlockKind::Fenced(language) = kind {
                        self.push_words(&language);
                    }
                }
                Event::End(TagEnd::CodeBlock) => {
                    is_in_code_block = false;
                    self.code.push(BOUNDARY);
                    self.push_boundary();
                }
                Event::Text(code) if is_in_code_block => self.code.push_str(&code),
                other => self.push_event(other),
            }
        }
    }

    /// Returns the body. To a formatter, front matter is only what starts at the first byte.
    fn push_front_matter<'a>(&mut self, text: &'a Text) -> &'a str {
        let fence = match find_fence(text) {
            Ok(Some(fence)) if fence.outer.start == 0 => fence,
            _ => return text.as_str(),
        };
        let keys = text.slice(fence.inner);
        match yaml::parse(&keys) {
            Ok(keys) => self.push_data(&keys.to_json()),
            Err(_) => self.push_words(keys.as_str()),
        }
        &text.as_str()[fence.outer.end..]
    }

    fn push_event(&mut self, event: Event<'_>) {
        match event {
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => {
                self.push_words(&words);
            }
            Event::SoftBreak => self.push_words(" "),
            // Whether a list's items are paragraphs depends only on the empty lines between them.
            Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph | TagEnd::Item) => {
                self.push_boundary();
            }
            // markdownlint puts a bare address between angle brackets.
            Event::Start(Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. })
            | Event::End(TagEnd::Link) => {}
            Event::Start(Tag::Link { dest_url, title, .. }) => {
                self.prose.push_str(&format!("[{dest_url} {title}]"));
            }
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => self.prose.push(EMPHASIS),
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => self.prose.push(STRONG),
            Event::Code(code) => self.push_words(&format!("`{code}`")),
            other => self.push_structure(&format!("{other:?}")),
        }
    }

    fn push_data(&mut self, data: &serde_json::Value) {
        self.push_structure(&data.to_string());
    }

    /// Each run of white space becomes one space, or none after a boundary.
    fn push_words(&mut self, words: &str) {
        let bytes = words.as_bytes();
        let is_squeezed = !words.starts_with(' ')
            && memchr3(b'\t', b'\n', BOUNDARY as u8, bytes).is_none()
            && memmem::find(bytes, b"  ").is_none();
        if is_squeezed {
            self.prose.push_str(words);
            return;
        }
        for (index, word) in words.split([' ', '\t', '\n']).enumerate() {
            if index > 0 && !self.prose.ends_with([' ', BOUNDARY]) {
                self.prose.push(' ');
            }
            self.prose.push_str(word);
        }
    }

    fn push_structure(&mut self, structure: &str) {
        self.push_boundary();
        self.prose.push_str(structure);
        self.push_boundary();
    }

    /// It takes the place of any spaces or boundary just before it.
    fn push_boundary(&mut self) {
        self.prose.truncate(self.prose.trim_end_matches([' ', BOUNDARY]).len());
        self.prose.push(BOUNDARY);
    }

    fn into_digests(mut self) -> Unstyled {
        let prose = Digest::of(&self.prose);
        let with_prose = |code: &str| Digest::combine([prose, Digest::of(code)].into_iter());

        let strict = with_prose(&self.code);
        self.code.retain(|c| !c.is_whitespace() && !matches!(c, '"' | '\'' | ',' | ';'));
        Unstyled { loose: with_prose(&self.code), strict }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(text: &str) -> Unstyled {
        Unstyled::of(&RelPath::fixed("a.md"), text.as_bytes()).unwrap()
    }

    #[test]
    fn what_formatters_change_makes_no_difference() {
        for (before, after) in [
            ("---\nname: \"a\"\n---\nText.", "---\nname: 'a'\n---\n\nText.\n"),
            ("Title\n=====\n* one\n* two", "# Title\n\n- one\n\n- two\n"),
            ("*so*, __so__ and a_b * 2", "_so_, **so** and a\\_b \\* 2"),
            ("One long\nline. \n", "One long line.\n"),
            ("|a|b|\n|-|-|\n|1|2|", "| a   | b   |\n| --- | --- |\n| 1   | 2   |"),
            ("1. a\n1. b", "1. a\n2. b"),
            ("See https://example.com now", "See <https://example.com> now"),
            ("- a\n  - b\n- c", "- a\n\n    - b\n\n- c"),
        ] {
            assert_eq!(of(before), of(after), "{before}");
        }
    }

    #[test]
    fn a_changed_word_link_or_structure_does() {
        for (before, after) in [
            ("Do it.", "Do not."),
            ("Do it.", "Do it"),
            ("One.\n\nTwo.", "One. Two."),
            ("# A", "## A"),
            ("- a\n- b", "- a\n  - b"),
            ("[a](x)", "[a](y)"),
            ("a", "*a*"),
            ("<!-- a -->", "<!-- b -->"),
            ("---\nname: a\n---\n", "---\nname: b\n---\n"),
            ("```js\nf(1)\n```", "```js\nf(2)\n```"),
        ] {
            assert_ne!(of(before).loose, of(after).loose, "{before}");
        }
    }

    #[test]
    fn restyled_code_is_equal_only_loosely() {
        let before = of("```js\nf( 'a' )\n```");
        let after = of("```js\nf(\"a\");\n```");
        assert_eq!(before.loose, after.loose);
        assert_ne!(before.strict, after.strict);
    }
}
