//! Parses shell with tree-sitter, which recovers from errors and so sees all of a broken line too.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Node, ParseOptions, Parser, Tree};

/// Recovering from errors can be slow, and a client lets a tool run when its hook times out.
const TIME_LIMIT: Duration = Duration::from_secs(2);

/// `None` if parsing passes the time limit.
pub fn parse(line: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;

    let started = Instant::now();
    let mut check_time = |_: &_| {
        if started.elapsed() < TIME_LIMIT {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    let mut read = |offset: usize, _| line.as_bytes().get(offset..).unwrap_or_default();
    let options = ParseOptions::new().progress_callback(&mut check_time);
    parser.parse_with_options(&mut read, None, Some(options))
}

/// Every node, each before its children.
pub fn nodes(tree: &Tree) -> Vec<Node<'_>> {
    let mut nodes = Vec::new();
    let mut cursor = tree.walk();
    loop {
        nodes.push(cursor.node());
        if cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return nodes;
            }
        }
    }
}

pub fn text<'a>(node: Node<'_>, line: &'a str) -> &'a str {
    line.get(node.byte_range()).unwrap_or_default()
}

/// The children that the grammar gives this field name.
pub fn field<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).collect()
}
