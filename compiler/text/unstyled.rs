//! What a file says, apart from all that a formatter may change.

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};
use serde::{Deserialize, Serialize};

use super::front_matter::find_fence;
use super::{Text, json, yaml};
use crate::files::{Digest, RelPath, encoding};

/// Two files with an equal digest are the same but for their style.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unstyled {
    /// Code counts without white space, quotes, commas and semicolons.
    pub loose: Digest,
    /// Code counts as it is written, for when its source has changed and any of those may matter.
    pub strict: Digest,
}

#[derive(Clone, Copy)]
enum Format {
    Markdown,
    Json,
    Yaml,
    Code,
}

impl Unstyled {
    /// Whether formatters are known to touch such a file.
    pub fn applies_to(path: &RelPath) -> bool {
        Format::of(path).is_some()
    }

    /// `None` for any other file, and for one that does not parse.
    pub fn of(path: &RelPath, bytes: &[u8]) -> Option<Self> {
        let (format, decoded) = (Format::of(path)?, encoding::decode(bytes));
        if decoded.is_damaged {
            return None;
        }
        let text = Text::of_file(path, decoded.text.replace("\r\n", "\n"));
        let mut reading = Reading::default();
        match format {
            Format::Markdown => reading.markdown(&text),
            Format::Json => reading.data(json::parse(text.as_str()).ok()?.to_serde_value()?),
            Format::Yaml => reading.data(yaml::parse(&text).ok()?.to_json()),
            // Prettier also adds and drops parentheses.
            Format::Code => {
                let strict = Digest::of(text.as_str());
                reading.code = text.as_str().replace(['(', ')'], "");
                return Some(Self { strict, ..reading.finish() });
            }
        }
        Some(reading.finish())
    }
}

impl Format {
    fn of(path: &RelPath) -> Option<Self> {
        Some(match path.name().rsplit_once('.')?.1 {
            "md" | "mdc" | "markdown" => Self::Markdown,
            "json" | "jsonc" => Self::Json,
            "yaml" | "yml" => Self::Yaml,
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "tsx" | "css" => Self::Code,
            _ => return None,
        })
    }
}

/// Parts a piece of structure from the words around it.
const MARK: char = '\0';

#[derive(Default)]
struct Reading {
    /// The words and the structure, with single spaces.
    prose: String,
    code: String,
}

impl Reading {
    fn markdown(&mut self, text: &Text) {
        let fence = find_fence(text).ok().flatten().filter(|fence| fence.outer.start == 0);
        let body = fence.as_ref().map_or(0, |fence| fence.outer.end);
        if let Some(keys) = fence.map(|fence| text.slice(fence.inner)) {
            match yaml::parse(&keys) {
                Ok(keys) => self.data(keys.to_json()),
                Err(_) => self.words(keys.as_str()),
            }
        }
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
        let mut is_in_code = false;
        for event in Parser::new_ext(&text.as_str()[body..], options) {
            match event {
                Event::Start(Tag::CodeBlock(kind)) => {
                    is_in_code = true;
                    self.mark("code");
                    if let CodeBlockKind::Fenced(language) = kind {
                        self.words(&language);
                    }
                }
                Event::End(TagEnd::CodeBlock) => {
                    is_in_code = false;
                    self.code.push(MARK);
                    self.part();
                }
                Event::Text(code) if is_in_code => self.code += &code,
                other => self.event(other),
            }
        }
    }

    fn event(&mut self, event: Event<'_>) {
        match event {
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => {
                self.words(&words)
            }
            Event::SoftBreak => self.words(" "),
            // Whether a list's items are paragraphs depends only on the empty lines between them.
            Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph | TagEnd::Item) => {
                self.part()
            }
            // markdownlint puts a bare address between angle brackets.
            Event::Start(Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. })
            | Event::End(TagEnd::Link) => {}
            Event::Start(Tag::Link { dest_url, title, .. }) => {
                self.prose += &format!("[{dest_url} {title}]");
            }
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => self.prose += "\u{1}",
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => self.prose += "\u{2}",
            Event::Code(code) => self.words(&format!("`{code}`")),
            other => self.mark(&format!("{other:?}")),
        }
    }

    fn data(&mut self, data: serde_json::Value) {
        self.mark(&data.to_string());
    }

    fn words(&mut self, words: &str) {
        for (index, word) in words.split([' ', '\t', '\n']).enumerate() {
            if index > 0 && !self.prose.ends_with([' ', MARK]) {
                self.prose.push(' ');
            }
            self.prose += word;
        }
    }

    fn mark(&mut self, structure: &str) {
        self.part();
        self.prose += structure;
        self.part();
    }

    fn part(&mut self) {
        self.prose.truncate(self.prose.trim_end_matches([' ', MARK]).len());
        self.prose.push(MARK);
    }

    fn finish(mut self) -> Unstyled {
        let prose = Digest::of(&self.prose);
        let with = |code: &str| Digest::combine([prose, Digest::of(code)].into_iter());
        let strict = with(&self.code);
        self.code.retain(|letter| !letter.is_whitespace() && !"\"',;".contains(letter));
        Unstyled { loose: with(&self.code), strict }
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
        let (before, after) = (of("```js\nf( 'a' )\n```"), of("```js\nf(\"a\");\n```"));
        assert_eq!(before.loose, after.loose);
        assert_ne!(before.strict, after.strict);
    }
}
