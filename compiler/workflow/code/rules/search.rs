//! Tries the rules on each node of a tree.

use std::time::Instant;

use ast_grep_core::matcher::MatcherExt;
use foldhash::HashSet;
use tree_sitter::Node;

use super::book::{CompiledRule, RuleBook};
use super::rule::CodeRule;
use crate::files::encoding::LineColumn;
use crate::workflow::code::role::FileRole;
use crate::workflow::code::tree::{CodeTree, TreeLimit};
use crate::workflow::code::values::Evaluator;
use crate::workflow::contracts::Excuses;

/// The variable of a rule's pattern that `value` and `repeated` are about.
const SUBJECT: &str = "VALUE";
const NODES_BETWEEN_TIME_CHECKS: usize = 256;

pub struct RuleMatch {
    pub rule: &'static CodeRule,
    pub place: LineColumn,
}

/// Applies the conditions that a rule has besides its structure.
struct Conditions<'t> {
    tree: &'t CodeTree,
    evaluator: Evaluator<'t>,
    seen: HashSet<Sighting<'t>>,
}

/// Something that a rule has matched earlier in the file. `rule` is the rule's id.
#[derive(PartialEq, Eq, Hash)]
enum Sighting<'t> {
    /// An unknown part of a value, by the offset at which it was put into a string.
    Fault { rule: &'t str, origin: usize },
    /// A key or a name among the children of the node whose id is `parent`.
    Name { rule: &'t str, parent: usize, name: &'t str },
}

pub fn find(
    tree: &CodeTree,
    role: FileRole,
    deadline: Instant,
) -> Result<Vec<RuleMatch>, TreeLimit> {
    let book = RuleBook::of(tree.language());
    let excuses = Excuses::of(tree.text());
    let mut conditions =
        Conditions { tree, evaluator: Evaluator::new(tree), seen: HashSet::default() };

    let mut matches = Vec::new();
    for (index, node) in tree.searchable.root().dfs().enumerate() {
        if index % NODES_BETWEEN_TIME_CHECKS == 0 && Instant::now() > deadline {
            return Err(TreeLimit::Time);
        }
        for rule in book.rules_for(node.kind_id()).filter(|rule| rule.stated.applies_in(role)) {
            let Some(found) = rule.structure.match_node(node.clone()) else { continue };
            let subject = found.get_env().get_match(SUBJECT).unwrap_or(&node).get_inner_node();
            let node = node.get_inner_node();
            let lines = node.start_position().row + 1..=node.end_position().row + 1;
            if conditions.hold(rule, node, subject) && !excuses.cover(&rule.stated.id, lines) {
                matches.push(RuleMatch { rule: rule.stated, place: tree.place_of(node) });
                // Rules for the same fault are listed gravest first, and one finding is enough.
                break;
            }
        }
    }
    Ok(matches)
}

impl<'t> Conditions<'t> {
    fn hold(&mut self, rule: &CompiledRule, node: Node<'t>, subject: Node<'t>) -> bool {
        if rule.stated.repeated {
            self.repeats_a_sibling(rule.stated, node, subject)
        } else {
            self.has_faulty_value(rule, subject)
        }
    }

    fn repeats_a_sibling(&mut self, rule: &'t CodeRule, node: Node<'t>, subject: Node<'t>) -> bool {
        let parent = node.parent().map_or(0, |parent| parent.id());
        let name = self.tree.text_of(subject);
        let is_first = self.seen.insert(Sighting::Name { rule: &rule.id, parent, name });
        !is_first
    }

    /// For a rule without `value`, any value is faulty.
    fn has_faulty_value(&mut self, rule: &CompiledRule, subject: Node<'t>) -> bool {
        let Some(pattern) = &rule.value else { return true };
        let value = self.evaluator.value_of(subject);
        let Some(found) = pattern.find(&value.text) else { return false };
        if rule.unless_value.as_ref().is_some_and(|excepted| excepted.is_match(&value.text)) {
            return false;
        }
        // A string that is built in steps matches at every step, but only the first is reported.
        match value.origin_before(found.end()) {
            Some(origin) => self.seen.insert(Sighting::Fault { rule: &rule.stated.id, origin }),
            None => true,
        }
    }
}
