//! Records what a file assigns to each variable, and finds the assignments that reach a use.

use std::ops::Range;

use foldhash::HashMap;
use tree_sitter::Node;

use crate::workflow::code::tree::{CodeTree, descendants, parts};

/// How many assignments to one name are looked at, on each side of a use.
const MOST_ASSIGNMENTS: usize = 32;
const WHOLE_FILE: Range<usize> = 0..usize::MAX;

pub struct FileVariables<'t> {
    /// Each list is in the order in which its assignments take effect.
    by_name: HashMap<&'t str, Vec<RecordedAssignment<'t>>>,
}

#[derive(Clone, Copy)]
pub enum Assigned<'t> {
    Whole(Node<'t>),
    /// The right side of a `+=`.
    Appended(Node<'t>),
    /// An item or a field of this value, which a loop or a destructuring pattern has taken.
    PartOf(Node<'t>),
    /// A parameter, or a name that this file does not set.
    Unknown,
}

struct RecordedAssignment<'t> {
    /// The offset from which the variable has this value.
    takes_effect: usize,
    /// The function that it is in, or the whole file.
    scope: Range<usize>,
    value: Assigned<'t>,
}

impl<'t> FileVariables<'t> {
    pub fn of(tree: &'t CodeTree) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
        // The functions around the current node, innermost last.
        let mut functions: Vec<Range<usize>> = Vec::new();
        for node in descendants(tree.root()).filter(Node::is_named) {
            while functions.last().is_some_and(|function| function.end <= node.start_byte()) {
                functions.pop();
            }
            if parameters_of(node).is_some() {
                functions.push(node.byte_range());
            }
            let Some(VariableBinding { names, value, takes_effect }) = VariableBinding::of(node)
            else {
                continue;
            };
            let scope = functions.last().cloned().unwrap_or(WHOLE_FILE);
            for name in descendants(names).filter(is_variable_name) {
                let assignment = RecordedAssignment { takes_effect, scope: scope.clone(), value };
                by_name.entry(tree.text_of(name)).or_default().push(assignment);
            }
        }
        for assignments in by_name.values_mut() {
            assignments.sort_by_key(|assignment| assignment.takes_effect);
        }
        Self { by_name }
    }

    /// The last assignment to `name` before `offset`, and then what was appended since. Branches
    /// and loops are not followed.
    pub fn reaching(&self, name: &str, offset: usize) -> Vec<Assigned<'t>> {
        let all = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
        let (before, after) = all.split_at(all.partition_point(|each| each.takes_effect <= offset));

        let mut reaching = Vec::new();
        for assignment in before.iter().rev().take(MOST_ASSIGNMENTS) {
            if let Assigned::Appended(_) = assignment.value {
                reaching.push(assignment.value);
            } else if assignment.scope.contains(&offset) {
                reaching.push(assignment.value);
                reaching.reverse();
                return reaching;
            }
        }
        vec![constant_below(after, offset).unwrap_or(Assigned::Unknown)]
    }
}

/// A function may use a constant that is set further down, at the top level of the file.
fn constant_below<'t>(later: &[RecordedAssignment<'t>], offset: usize) -> Option<Assigned<'t>> {
    for assignment in later.iter().take(MOST_ASSIGNMENTS) {
        // In `a = a + b`, the assignment takes effect after the use, but does not lie below it.
        if let Assigned::Whole(value) = assignment.value
            && assignment.scope.start == WHOLE_FILE.start
            && value.start_byte() > offset
        {
            return Some(assignment.value);
        }
    }
    None
}

/// A node that gives variables a value.
struct VariableBinding<'t> {
    /// A name, or a pattern or list that holds names.
    names: Node<'t>,
    value: Assigned<'t>,
    takes_effect: usize,
}

impl<'t> VariableBinding<'t> {
    fn of(node: Node<'t>) -> Option<Self> {
        if let Some(names) = parameters_of(node) {
            return Some(Self { names, value: Assigned::Unknown, takes_effect: node.start_byte() });
        }
        let is_loop = match node.kind() {
            "for_statement" | "for_in_statement" | "enhanced_for_statement" | "range_clause" => {
                true
            }
            "assignment"
            | "augmented_assignment"
            | "assignment_expression"
            | "augmented_assignment_expression"
            | "assignment_statement"
            | "variable_declarator"
            | "short_var_declaration"
            | "var_spec"
            | "const_spec"
            | "let_declaration" => false,
            _ => return None,
        };
        let field = |names: &[&str]| names.iter().find_map(|name| node.child_by_field_name(name));
        let names = unlisted(field(&["left", "name", "pattern"])?);
        let source = unlisted(field(&["right", "value"])?);

        let is_destructuring = names.kind().contains("pattern") || names.kind().contains("list");
        let value = if is_loop || is_destructuring {
            Assigned::PartOf(source)
        } else if !is_variable_name(&names) {
            return None;
        } else if field(&["operator"]).is_some_and(|operator| operator.kind() == "+=") {
            Assigned::Appended(source)
        } else {
            Assigned::Whole(source)
        };
        Some(Self { names, value, takes_effect: source.end_byte() })
    }
}

fn parameters_of(node: Node<'_>) -> Option<Node<'_>> {
    node.child_by_field_name("parameters").or_else(|| node.child_by_field_name("parameter"))
}

fn is_variable_name(node: &Node<'_>) -> bool {
    matches!(node.kind(), "identifier" | "shorthand_property_identifier_pattern")
}

/// Go puts each side of an assignment in a list, even if it is one expression.
fn unlisted(node: Node<'_>) -> Node<'_> {
    if node.kind() == "expression_list"
        && let [only] = parts(node)[..]
    {
        return only;
    }
    node
}
