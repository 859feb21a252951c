//! Parses code into a syntax tree, within limits of time and depth.

use std::iter;
use std::ops::ControlFlow;
use std::time::Instant;

use ast_grep_core::AstGrep;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc, TsPre};
use tree_sitter::{Node, ParseOptions, ParseState, Parser};

use super::language::CodeLanguage;
use crate::files::encoding::LineColumn;

const DEEPEST: usize = 10_000;
/// The most that a recursive parser or matcher needs for one level of nesting, with room to spare.
const STACK_FOR_A_LEVEL: usize = 32 << 10;
/// Stack for the calls that do not depend on the nesting, counted in levels.
const SPARE_LEVELS: usize = 32;

pub struct CodeTree {
    pub searchable: AstGrep<StrDoc<CodeLanguage>>,
    depth: usize,
}

/// The limit that stopped the work on a file.
pub enum TreeLimit {
    Time,
    Depth,
}

impl CodeTree {
    /// Code with syntax errors has a tree too, in which some nodes are errors.
    pub fn parse(
        language: CodeLanguage,
        text: String,
        deadline: Instant,
    ) -> Result<Self, TreeLimit> {
        let mut parser = Parser::new();
        // This fails only if a grammar is too new for the library, and then nothing parses.
        parser.set_language(&language.get_ts_language()).ok();
        let mut stop_when_late = |_: &ParseState| {
            if Instant::now() < deadline {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let options = ParseOptions::new().progress_callback(&mut stop_when_late);
        // An empty slice tells the parser that the text has ended.
        let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
        let tree = parser.parse_with_options(&mut read, None, Some(options));
        let tree = tree.ok_or(TreeLimit::Time)?;

        let depth = depth_of(tree.root_node());
        if depth > DEEPEST {
            return Err(TreeLimit::Depth);
        }
        Ok(Self { searchable: AstGrep::doc(StrDoc { src: text, lang: language, tree }), depth })
    }

    /// Runs work that may recurse as deeply as this code nests.
    pub fn with_enough_stack<T>(&self, work: impl FnOnce() -> T) -> T {
        let needed = (self.depth + SPARE_LEVELS) * STACK_FOR_A_LEVEL;
        stacker::maybe_grow(needed, needed, work)
    }

    pub fn language(&self) -> CodeLanguage {
        *self.searchable.lang()
    }

    pub fn text(&self) -> &str {
        self.searchable.source()
    }

    pub fn root(&self) -> Node<'_> {
        self.searchable.root().get_inner_node()
    }

    /// Empty if error recovery has given the node a range that splits a character.
    pub fn text_of(&self, node: Node<'_>) -> &str {
        self.text().get(node.byte_range()).unwrap_or_default()
    }

    pub fn place_of(&self, node: Node<'_>) -> LineColumn {
        // tree-sitter counts columns in bytes, and kfc in characters.
        let point = node.start_position();
        let line_start = node.start_byte().saturating_sub(point.column);
        let before = self.text().get(line_start..node.start_byte()).unwrap_or_default();
        LineColumn { line: point.row + 1, column: before.chars().count() + 1 }
    }
}

impl TreeLimit {
    pub fn reason(&self) -> String {
        match self {
            Self::Time => "the time ran out".into(),
            Self::Depth => format!("it nests more than {DEEPEST} levels deep"),
        }
    }
}

/// A node and all below it, in the order of the text.
pub fn descendants(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    TsPre::new(&node)
}

/// The children that are neither punctuation nor comments.
pub fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

pub fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    iter::successors(node.parent(), Node::parent)
}

/// How deeply a recursive parser would have to nest for this code.
///
/// Brackets that never close are siblings under one error node here, but would each be a level
/// there. So every child of an error node counts as a level.
fn depth_of(root: Node<'_>) -> usize {
    let mut cursor = root.walk();
    let mut depths_above = Vec::new();
    let mut deepest = 0;
    loop {
        let node = cursor.node();
        let levels = if node.is_error() { node.child_count() as usize } else { 1 };
        let depth = depths_above.last().unwrap_or(&0) + levels;
        deepest = deepest.max(depth);
        if cursor.goto_first_child() {
            depths_above.push(depth);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return deepest;
            }
            depths_above.pop();
        }
    }
}
