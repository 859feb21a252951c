//! Parses a body into a tree of text, includes and conditional blocks.

use std::ops::Range;

use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span, rules, suggest};
use crate::source::taxonomy::TraitKind;
use crate::text::limits::BLOCK_DEPTH;
use crate::text::markdown::CodeRanges;
use crate::text::{Step, Text};

pub type Document = Vec<Part>;

#[derive(Clone)]
pub enum Part {
    Text(Text),
    Include(Include),
    Block(ConditionalBlock),
}

/// `<!-- kf:include path#heading -->`.
#[derive(Clone)]
pub struct Include {
    pub path: String,
    /// Include only the section under this heading.
    pub heading: Option<String>,
    pub span: Span,
}

/// What stands between an opening directive and its `kf:end`.
#[derive(Clone)]
pub struct ConditionalBlock {
    pub guard: BlockCondition,
    /// The opening directive.
    pub span: Span,
    pub then: Document,
    /// What follows `kf:else`.
    pub otherwise: Document,
}

/// What decides which branch of a block is kept.
#[derive(Clone, PartialEq, Eq)]
pub enum BlockCondition {
    /// `kf:if`: the expression is true.
    If(String),
    /// `kf:patch`: the model has this weakness.
    Patch(String),
    /// `kf:scaffold`: the model lacks this strength.
    Scaffold(String),
    /// `kf:detail`: the output has room for the full text.
    Detail,
}

impl Part {
    pub fn as_text(&self) -> Option<&Text> {
        match self {
            Self::Text(text) => Some(text),
            Self::Include(_) | Self::Block(_) => None,
        }
    }
}

/// The weakness or strength that a block depends on.
pub struct NamedTrait<'a> {
    pub kind: TraitKind,
    pub name: &'a str,
}

impl BlockCondition {
    pub fn model_trait(&self) -> Option<NamedTrait<'_>> {
        match self {
            Self::Patch(name) => Some(NamedTrait { kind: TraitKind::Weakness, name }),
            Self::Scaffold(name) => Some(NamedTrait { kind: TraitKind::Strength, name }),
            Self::If(_) | Self::Detail => None,
        }
    }
}

enum Directive {
    Open(BlockCondition),
    Else,
    End,
    Include(String),
}

/// The white space allowed around a directive. Text pasted from the web has non-breaking spaces.
const SPACES: [char; 3] = [' ', '\t', '\u{a0}'];
const VERBS: [&str; 8] = ["if", "else", "end", "endif", "patch", "scaffold", "detail", "include"];

/// Parses all that it can. A faulty directive is reported, and the rest of the body is still read.
pub fn parse(body: &Text, diagnostics: &mut Diagnostics) -> Document {
    let mut builder = DocumentBuilder::default();
    let mut consumed = 0;
    for comment in directive_comments(body.as_str()) {
        let span = body.span(comment.range.clone());
        let line = own_line(body.as_str(), &comment.range);
        let Some(line) = line.filter(|line| line.start >= consumed) else {
            diagnostics.push(not_alone(&span));
            continue;
        };
        builder.add_text(body, consumed..line.start);
        consumed = line.end;

        let applied = parse_directive(comment.words).and_then(|found| builder.apply(found, &span));
        if let Err(error) = applied {
            diagnostics.push(error.at(&span));
        }
        // The passes recurse into blocks, so the depth must be bounded.
        if builder.open.len() > BLOCK_DEPTH {
            diagnostics.push(too_deep(&span));
            return Document::new();
        }
    }
    builder.add_text(body, consumed..body.len());
    builder.finish(diagnostics)
}

/// Records, on all of a document's text, that a pass has touched it.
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

/// Every part of a document in order, including those in both branches of each block.
pub fn walk(document: &[Part]) -> Box<dyn Iterator<Item = &Part> + '_> {
    Box::new(document.iter().flat_map(|part| {
        let inside = match part {
            Part::Block(block) => Some(walk(&block.then).chain(walk(&block.otherwise))),
            Part::Text(_) | Part::Include(_) => None,
        };
        std::iter::once(part).chain(inside.into_iter().flatten())
    }))
}

/// An HTML comment that starts with `kf:`.
struct DirectiveComment<'a> {
    range: Range<usize>,
    /// What follows `kf:`. `None` if the comment does not end on its line.
    words: Option<&'a str>,
}

/// The directives in `text`, except those in code, which are examples.
fn directive_comments(text: &str) -> Vec<DirectiveComment<'_>> {
    const OPEN: &str = "<!--";
    const CLOSE: &str = "-->";
    // Finding code means parsing Markdown, which is put off until there is a directive.
    let mut code = None;
    let mut found: Vec<DirectiveComment<'_>> = Vec::new();
    for start in memchr::memmem::find_iter(text.as_bytes(), OPEN) {
        let content = text[start + OPEN.len()..].trim_start_matches(SPACES);
        let Some(rest) = after_prefix(content) else { continue };
        let is_inside_last = found.last().is_some_and(|last| start < last.range.end);
        if is_inside_last || code.get_or_insert_with(|| CodeRanges::of(text)).holds(start) {
            continue;
        }

        let rest_of_line = rest.lines().next().unwrap_or_default();
        let words = rest_of_line.split_once(CLOSE).map(|(words, _)| words);
        let length = words.map_or(rest_of_line.len(), |words| words.len() + CLOSE.len());
        let end = text.len() - rest.len() + length;
        found.push(DirectiveComment { range: start..end, words });
    }
    found
}

/// What follows `kf:`, in any letter case, if a comment's content starts with that.
pub(super) fn after_prefix(content: &str) -> Option<&str> {
    const PREFIX: &str = "kf:";
    let (prefix, rest) = content.split_at_checked(PREFIX.len())?;
    prefix.eq_ignore_ascii_case(PREFIX).then_some(rest)
}

/// The comment's whole line, with its line end, if nothing else is on it.
fn own_line(text: &str, comment: &Range<usize>) -> Option<Range<usize>> {
    let before = text[..comment.start].trim_end_matches(SPACES);
    if !before.is_empty() && !before.ends_with('\n') {
        return None;
    }
    let after = text[comment.end..].trim_start_matches(SPACES);
    let next_lines = if after.is_empty() { after } else { after.strip_prefix('\n')? };
    Some(before.len()..text.len() - next_lines.len())
}

/// The error has no span, which the caller adds.
fn parse_directive(words: Option<&str>) -> Result<Directive> {
    let Some(words) = words.map(str::trim) else {
        let error = rules::DIRECTIVE.says("this directive does not end");
        return Err(error.hint("close it with `-->` on the same line"));
    };
    let (verb, argument) = words.split_once(char::is_whitespace).unwrap_or((words, ""));
    let verb = verb.to_ascii_lowercase();
    let argument = argument.trim().replace('\u{a0}', " ");

    let required = |what: &str| {
        if argument.is_empty() {
            let error = rules::DIRECTIVE.says(format!("`kf:{verb}` needs {what}"));
            return Err(error.hint("add it after a space"));
        }
        Ok(argument.clone())
    };
    match verb.as_str() {
        "if" => Ok(Directive::Open(BlockCondition::If(required("a condition")?))),
        "patch" => Ok(Directive::Open(BlockCondition::Patch(required("the name of a weakness")?))),
        "scaffold" => {
            Ok(Directive::Open(BlockCondition::Scaffold(required("the name of a strength")?)))
        }
        "include" => Ok(Directive::Include(required("a path")?)),
        "detail" | "else" | "end" | "endif" if !argument.is_empty() => Err(rules::DIRECTIVE
            .says(format!("`kf:{verb}` takes nothing after it"))
            .hint(format!("remove `{argument}`"))),
        "detail" => Ok(Directive::Open(BlockCondition::Detail)),
        "else" => Ok(Directive::Else),
        "end" | "endif" => Ok(Directive::End),
        _ => Err(rules::DIRECTIVE
            .says(format!("unknown directive `kf:{verb}`"))
            .hint(suggest(&verb, VERBS))),
    }
}

fn parse_include(argument: &str, span: &Span) -> Include {
    let argument = argument.trim_matches(['"', '\'']);
    let (path, heading) = match argument.split_once('#') {
        Some((path, heading)) => (path, Some(heading.into())),
        None => (argument, None),
    };
    Include { path: path.trim().into(), heading, span: span.clone() }
}

#[derive(Default)]
struct DocumentBuilder {
    top: Document,
    /// The blocks that are waiting for their `kf:end`, the innermost last.
    open: Vec<OpenBlock>,
}

struct OpenBlock {
    block: ConditionalBlock,
    in_else: bool,
}

impl DocumentBuilder {
    fn add_text(&mut self, body: &Text, range: Range<usize>) {
        if !range.is_empty() {
            self.add(Part::Text(body.slice(range)));
        }
    }

    /// The error has no span, which the caller adds.
    fn apply(&mut self, directive: Directive, span: &Span) -> Result<()> {
        match directive {
            Directive::Open(guard) => {
                let span = span.clone();
                let block =
                    ConditionalBlock { guard, span, then: Vec::new(), otherwise: Vec::new() };
                self.open.push(OpenBlock { block, in_else: false });
            }
            Directive::Include(argument) => self.add(Part::Include(parse_include(&argument, span))),
            Directive::Else => match self.open.last_mut() {
                None => return Err(stray("`kf:else` is not inside a block")),
                Some(open) if open.in_else => {
                    return Err(stray("this block already has a `kf:else`"));
                }
                Some(open) => open.in_else = true,
            },
            Directive::End => match self.open.pop() {
                None => return Err(stray("`kf:end` has no block to close")),
                Some(open) => self.add(Part::Block(open.block)),
            },
        }
        Ok(())
    }

    /// Reports and closes the blocks that are still open.
    fn finish(mut self, diagnostics: &mut Diagnostics) -> Document {
        while let Some(OpenBlock { block, .. }) = self.open.pop() {
            let error = rules::DIRECTIVE.says("this block is never closed").at(&block.span);
            diagnostics.push(error.hint("end it with `<!-- kf:end -->`"));
            self.add(Part::Block(block));
        }
        self.top
    }

    /// Adds a part to the branch that is being read.
    fn add(&mut self, part: Part) {
        match self.open.last_mut() {
            Some(OpenBlock { block, in_else: false }) => block.then.push(part),
            Some(OpenBlock { block, in_else: true }) => block.otherwise.push(part),
            None => self.top.push(part),
        }
    }
}

fn stray(message: &str) -> Diagnostic {
    rules::DIRECTIVE.says(message).hint("remove it, or open a block above it")
}

fn not_alone(span: &Span) -> Diagnostic {
    rules::DIRECTIVE
        .says("a directive must stand alone on its line")
        .at(span)
        .hint("give it a line of its own, or put it in backticks to show it as text")
}

fn too_deep(span: &Span) -> Diagnostic {
    rules::LIMIT
        .says(format!("blocks are nested more than {BLOCK_DEPTH} deep"))
        .at(span)
        .hint("close the outer ones with `<!-- kf:end -->`")
}
