//! A body as a tree of text and directives.

use std::ops::Range;

use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span, rules, suggest};
use crate::source::taxonomy::TraitKind;
use crate::text::limits::BLOCK_DEPTH;
use crate::text::markdown::Code;
use crate::text::{Step, Text};

pub type Document = Vec<Part>;

#[derive(Clone, Debug)]
pub enum Part {
    Text(Text),
    Include(Include),
    Block(Block),
}

#[derive(Clone, Debug)]
pub struct Include {
    pub path: String,
    pub heading: Option<String>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub guard: Guard,
    /// The opening directive.
    pub span: Span,
    pub then: Document,
    pub otherwise: Document,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Guard {
    If(String),
    Patch(String),
    Scaffold(String),
    Detail,
}

impl Guard {
    pub fn named_trait(&self) -> Option<(TraitKind, &str)> {
        match self {
            Self::Patch(name) => Some((TraitKind::Weakness, name)),
            Self::Scaffold(name) => Some((TraitKind::Strength, name)),
            Self::If(_) | Self::Detail => None,
        }
    }
}

enum Directive {
    Open(Guard),
    Else,
    End,
    Include(String),
}

const SPACES: [char; 3] = [' ', '\t', '\u{a0}'];
const VERBS: [&str; 8] = ["if", "else", "end", "endif", "patch", "scaffold", "detail", "include"];

pub fn parse(body: &Text, diagnostics: &mut Diagnostics) -> Document {
    let mut tree = Builder::default();
    let mut done = 0;
    for comment in comments(body.as_str()) {
        let span = body.span(comment.range.clone());
        let Some(line) = own_line(body.as_str(), &comment.range).filter(|line| line.start >= done)
        else {
            let error = rules::DIRECTIVE.says("a directive must stand alone on its line").at(&span);
            diagnostics.push(
                error.hint("give it a line of its own, or put it in backticks to show it as text"),
            );
            continue;
        };
        tree.text(body, done..line.start);
        done = line.end;
        if let Some(directive) = diagnostics.ok_or_report(directive(comment.words, &span)) {
            diagnostics.ok_or_report(tree.apply(directive, span));
        }
        if tree.open.len() > BLOCK_DEPTH {
            let error =
                rules::LIMIT.says(format!("blocks are nested more than {BLOCK_DEPTH} deep"));
            diagnostics.push(
                error
                    .at(&body.span(comment.range))
                    .hint("close the outer ones with `<!-- kf:end -->`"),
            );
            return Document::new();
        }
    }
    tree.text(body, done..body.len());
    while let Some(block) = tree.open.last() {
        let error = rules::DIRECTIVE.says("this block is never closed").at(&block.block.span);
        diagnostics.push(error.hint("end it with `<!-- kf:end -->`"));
        tree.close();
    }
    tree.top
}

/// Records that a pass had a hand in all of a document's text.
pub fn mark(document: &mut Document, step: &Step) {
    for part in document {
        match part {
            Part::Text(text) => text.mark(step),
            Part::Include(_) => {}
            Part::Block(block) => {
                mark(&mut block.then, step);
                mark(&mut block.otherwise, step);
            }
        }
    }
}

/// Every part of a document, those inside blocks included, in order.
pub fn walk(document: &[Part]) -> Box<dyn Iterator<Item = &Part> + '_> {
    Box::new(document.iter().flat_map(|part| {
        let inside = match part {
            Part::Block(block) => Some(walk(&block.then).chain(walk(&block.otherwise))),
            Part::Text(_) | Part::Include(_) => None,
        };
        std::iter::once(part).chain(inside.into_iter().flatten())
    }))
}

struct Comment<'a> {
    range: Range<usize>,
    /// What follows `kf:`. `None` if the comment does not end.
    words: Option<&'a str>,
}

/// The comments outside code that start with `kf:`.
fn comments(text: &str) -> Vec<Comment<'_>> {
    let mut code = None;
    let mut found: Vec<Comment<'_>> = Vec::new();
    for start in memchr::memmem::find_iter(text.as_bytes(), "<!--") {
        let Some((prefix, rest)) = text[start + 4..].trim_start_matches(SPACES).split_at_checked(3)
        else {
            continue;
        };
        let is_inside_last = found.last().is_some_and(|last| start < last.range.end);
        if !prefix.eq_ignore_ascii_case("kf:")
            || is_inside_last
            || code.get_or_insert_with(|| Code::of(text)).holds(start)
        {
            continue;
        }
        let line = rest.lines().next().unwrap_or_default();
        let words = line.split_once("-->").map(|(words, _)| words);
        let end = text.len() - rest.len() + words.map_or(line.len(), |words| words.len() + 3);
        found.push(Comment { range: start..end, words });
    }
    found
}

/// The whole line, if the comment is all that it holds.
fn own_line(text: &str, comment: &Range<usize>) -> Option<Range<usize>> {
    let before = text[..comment.start].trim_end_matches(SPACES);
    let after = text[comment.end..].trim_start_matches(SPACES);
    let rest = after.strip_prefix('\n').or(after.is_empty().then_some(after))?;
    (before.is_empty() || before.ends_with('\n')).then_some(before.len()..text.len() - rest.len())
}

fn directive(words: Option<&str>, span: &Span) -> Result<Directive> {
    let error = |message: String, hint: &str| rules::DIRECTIVE.says(message).at(span).hint(hint);
    let words = words
        .ok_or_else(|| {
            error("this directive does not end".into(), "close it with `-->` on the same line")
        })?
        .trim();
    let (verb, argument) = words.split_once(char::is_whitespace).unwrap_or((words, ""));
    let (verb, argument) = (verb.to_ascii_lowercase(), argument.trim().replace('\u{a0}', " "));
    let needs =
        |what: &str| Err(error(format!("`kf:{verb}` needs {what}"), "add it after a space"));
    match (verb.as_str(), argument.is_empty()) {
        ("if", false) => Ok(Directive::Open(Guard::If(argument))),
        ("patch", false) => Ok(Directive::Open(Guard::Patch(argument))),
        ("scaffold", false) => Ok(Directive::Open(Guard::Scaffold(argument))),
        ("include", false) => Ok(Directive::Include(argument)),
        ("detail", true) => Ok(Directive::Open(Guard::Detail)),
        ("else", true) => Ok(Directive::Else),
        ("end" | "endif", true) => Ok(Directive::End),
        ("if", true) => needs("a condition"),
        ("patch", true) => needs("the name of a weakness"),
        ("scaffold", true) => needs("the name of a strength"),
        ("include", true) => needs("a path"),
        ("detail" | "else" | "end" | "endif", false) => Err(error(
            format!("`kf:{verb}` takes nothing after it"),
            &format!("remove `{argument}`"),
        )),
        _ => Err(error(format!("unknown directive `kf:{verb}`"), &suggest(&verb, VERBS))),
    }
}

#[derive(Default)]
struct Builder {
    top: Document,
    open: Vec<OpenBlock>,
}

struct OpenBlock {
    block: Block,
    in_else: bool,
}

impl Builder {
    fn current(&mut self) -> &mut Document {
        match self.open.last_mut() {
            Some(OpenBlock { block, in_else: false }) => &mut block.then,
            Some(OpenBlock { block, in_else: true }) => &mut block.otherwise,
            None => &mut self.top,
        }
    }

    fn text(&mut self, body: &Text, range: Range<usize>) {
        if !range.is_empty() {
            self.current().push(Part::Text(body.slice(range)));
        }
    }

    fn apply(&mut self, directive: Directive, span: Span) -> Result<()> {
        let stray = |message: &str| -> Diagnostic {
            rules::DIRECTIVE.says(message).at(&span).hint("remove it, or open a block above it")
        };
        match (directive, self.open.last_mut()) {
            (Directive::Open(guard), _) => {
                let block = Block { guard, span, then: Vec::new(), otherwise: Vec::new() };
                self.open.push(OpenBlock { block, in_else: false });
            }
            (Directive::Include(target), _) => {
                let target = target.trim_matches(['"', '\'']);
                let (path, heading) = target
                    .split_once('#')
                    .map_or((target, None), |(path, heading)| (path, Some(heading.into())));
                self.current().push(Part::Include(Include {
                    path: path.trim().into(),
                    heading,
                    span,
                }));
            }
            (Directive::Else, Some(open)) if open.in_else => {
                return Err(stray("this block already has a `kf:else`"));
            }
            (Directive::Else, Some(open)) => open.in_else = true,
            (Directive::End, Some(_)) => self.close(),
            (Directive::Else, None) => return Err(stray("`kf:else` is not inside a block")),
            (Directive::End, None) => return Err(stray("`kf:end` has no block to close")),
        }
        Ok(())
    }

    fn close(&mut self) {
        if let Some(open) = self.open.pop() {
            self.current().push(Part::Block(open.block));
        }
    }
}
