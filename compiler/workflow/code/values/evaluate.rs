//! Evaluates the expressions that build strings, in every language.

use std::cell::OnceCell;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::call::{CallEffect, CodeCall};
use super::placeholder::{FormatPlaceholder, PlaceholderFilling};
use super::text_value::TextValue;
use super::variables::{Assigned, FileVariables};
use crate::workflow::code::tree::{CodeTree, parts};

/// The most nodes that are visited for one value, which keeps the work linear in the file's size.
const MOST_STEPS: usize = 200;
/// Stands for a part that is not known, but can do no harm: a number, a constant or escaped text.
const HARMLESS: &str = "0";

/// The name of a variable, field or function whose value is taken to be [`HARMLESS`].
#[expect(clippy::unwrap_used, reason = "the pattern is a constant")]
static HARMLESS_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let constant = "[A-Z][A-Z0-9_]+|__dirname|__file__|cwd|getcwd";
    let escaping = "(?i:.*(?:escape|sanitiz|sanitis|quote|encodeuri|purif).*|esc|safe.*)";
    let numeric =
        "int|float|len|length|size|Number|parse(?:Int|Float|Long)|Itoa|toFixed|round|floor";
    let dates = "toLocale[A-Za-z]*String|toISOString|isoformat|strftime|now";
    Regex::new(&format!("^(?:{constant}|{escaping}|{numeric}|{dates})$")).unwrap()
});

/// Evaluates the expressions of one file.
pub struct Evaluator<'t> {
    tree: &'t CodeTree,
    /// Gathered on first use, since most files have no value to evaluate.
    variables: OnceCell<FileVariables<'t>>,
}

/// The evaluation of one expression.
struct Evaluation<'e, 't> {
    evaluator: &'e Evaluator<'t>,
    steps_left: usize,
    value: TextValue,
}

impl<'t> Evaluator<'t> {
    pub fn new(tree: &'t CodeTree) -> Self {
        Self { tree, variables: OnceCell::new() }
    }

    pub fn value_of(&self, expression: Node<'t>) -> TextValue {
        let mut evaluation =
            Evaluation { evaluator: self, steps_left: MOST_STEPS, value: TextValue::default() };
        evaluation.add(expression);
        evaluation.value
    }

    fn variables(&self) -> &FileVariables<'t> {
        self.variables.get_or_init(|| FileVariables::of(self.tree))
    }
}

impl<'t> Evaluation<'_, 't> {
    /// Appends a node's value. The kinds of node come from all the grammars at once.
    fn add(&mut self, node: Node<'t>) {
        if !self.take_step() {
            return;
        }
        match node.kind() {
            "string_start" | "string_end" | "type_conversion" | "format_specifier" => {}
            "string_content"
            | "string_fragment"
            | "multiline_string_fragment"
            | "interpreted_string_literal_content"
            | "raw_string_literal_content" => self.value.push_known(self.code(node)),
            "escape_sequence" => self.add_escape(node),
            "string"
            | "template_string"
            | "string_literal"
            | "interpreted_string_literal"
            | "raw_string_literal"
            | "concatenated_string"
            | "interpolation"
            | "template_substitution"
            | "array"
            | "list"
            | "tuple"
            | "object"
            | "dictionary" => self.add_all(parts(node)),
            "parenthesized_expression"
            | "as_expression"
            | "non_null_expression"
            | "await"
            | "await_expression" => self.add_all(parts(node).into_iter().take(1)),
            "pair" | "keyword_argument" | "reference_expression" => self.add_field(node, "value"),
            "number"
            | "integer"
            | "float"
            | "int_literal"
            | "integer_literal"
            | "true"
            | "false"
            | "decimal_integer_literal"
            | "null"
            | "none"
            | "undefined" => {
                self.value.push_known(HARMLESS);
            }
            "binary_expression" | "binary_operator" | "boolean_operator" => {
                self.add_operation(node)
            }
            "ternary_expression" => {
                self.add_field(node, "consequence");
                self.add_field(node, "alternative");
            }
            // In Python the condition stands between the two values.
            "conditional_expression" => self.add_all(parts(node).into_iter().step_by(2)),
            "augmented_assignment" | "augmented_assignment_expression" => {
                self.add_field(node, "left");
                self.add_field(node, "right");
            }
            "identifier" => self.add_variable(self.code(node), node),
            "member_expression"
            | "attribute"
            | "selector_expression"
            | "field_access"
            | "subscript_expression"
            | "subscript" => self.add_member(node),
            "call" | "call_expression" | "method_invocation" => self.add_call(node),
            "macro_invocation" => self.add_macro(node),
            _ => self.add_unknown(node),
        }
    }

    fn take_step(&mut self) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        self.steps_left > 0
    }

    fn code(&self, node: Node<'t>) -> &'t str {
        self.evaluator.tree.text_of(node)
    }

    /// Gives what `add` appends as a value of its own, and leaves the value so far as it was.
    fn aside(&mut self, add: impl FnOnce(&mut Self)) -> TextValue {
        let so_far = std::mem::take(&mut self.value);
        add(self);
        std::mem::replace(&mut self.value, so_far)
    }

    fn add_all(&mut self, nodes: impl IntoIterator<Item = Node<'t>>) {
        for node in nodes {
            self.add(node);
        }
    }

    fn add_field(&mut self, node: Node<'t>, field: &str) {
        if let Some(child) = node.child_by_field_name(field) {
            self.add(child);
        }
    }

    fn add_unknown(&mut self, node: Node<'t>) {
        self.value.push_unknown(self.code(node), node.start_byte());
    }

    /// Only quotes matter to the rules, so any other escape reads as a space.
    fn add_escape(&mut self, node: Node<'t>) {
        let escaped = self.code(node).trim_start_matches('\\');
        self.value.push_known(if matches!(escaped, "'" | "\"") { escaped } else { " " });
    }

    fn add_operation(&mut self, node: Node<'t>) {
        let field = |name| node.child_by_field_name(name);
        let (Some(left), Some(operator), Some(right)) =
            (field("left"), field("operator"), field("right"))
        else {
            return self.add_unknown(node);
        };
        match operator.kind() {
            // Either of two alternatives may be the value, so they are joined like a sum.
            "+" | "||" | "??" | "or" => {
                self.add(left);
                self.add(right);
            }
            "&&" | "and" => self.add(right),
            "%" if right.kind() == "tuple" => self.add_formatted(left, &parts(right)),
            "%" => self.add_formatted(left, &[right]),
            // The other operators give numbers and booleans.
            _ => self.value.push_known(HARMLESS),
        }
    }

    /// `place` is where the variable is read.
    fn add_variable(&mut self, name: &str, place: Node<'t>) {
        let assignments = self.evaluator.variables().reaching(name, place.start_byte());
        let value = self.aside(|this| {
            for assigned in assignments {
                match assigned {
                    Assigned::Whole(value) | Assigned::Appended(value) => this.add(value),
                    Assigned::PartOf(whole) => this.add_part_of(whole, name, place),
                    Assigned::Unknown if HARMLESS_NAME.is_match(name) => {
                        this.value.push_known(HARMLESS);
                    }
                    Assigned::Unknown => this.value.push_unknown(name, place.start_byte()),
                }
            }
        });
        // A variable that only renames an unknown value has put it into no string yet. Its origin
        // is then this use, so that each string that it goes into is reported.
        match value.sole_unknown() {
            Some(code) => self.value.push_unknown(code, place.start_byte()),
            None => self.value.append(value),
        }
    }

    /// A part of a constant, such as an entry in a table of labels, is a constant.
    fn add_part_of(&mut self, whole: Node<'t>, part: &str, place: Node<'t>) {
        let value = self.aside(|this| this.add(whole));
        if value.is_constant() {
            self.value.push_known(HARMLESS);
        } else if let Some(whole) = value.sole_unknown() {
            self.value.push_unknown(&format!("{whole}.{part}"), place.start_byte());
        } else {
            self.value.push_unknown(part, place.start_byte());
        }
    }

    fn add_member(&mut self, node: Node<'t>) {
        let [whole, .., part] = parts(node)[..] else { return self.add_unknown(node) };
        // Django's `request.GET` is named like a constant, but is the user's input.
        if HARMLESS_NAME.is_match(self.code(part)) && !self.code(whole).contains("request") {
            self.value.push_known(HARMLESS);
        } else {
            self.add_part_of(whole, self.code(part), node);
        }
    }

    fn add_call(&mut self, node: Node<'t>) {
        let Some(call) = CodeCall::of(node) else { return self.add_unknown(node) };
        match call.effect(self.evaluator.tree) {
            CallEffect::Formats { template, values } => self.add_formatted(template, values),
            CallEffect::PassesOn(text) => self.add(text),
            CallEffect::BuildsPath(values) => self.add_all(values.iter().copied()),
            CallEffect::Maps { list, function } => self.add_mapped(list, function),
            CallEffect::Other(name) if HARMLESS_NAME.is_match(name) => {
                self.value.push_known(HARMLESS);
            }
            CallEffect::Other(_) => self.add_unknown(node),
        }
    }

    /// Mapping over a constant list gives a constant.
    fn add_mapped(&mut self, list: Node<'t>, function: Node<'t>) {
        let items = self.aside(|this| this.add(list));
        if items.is_constant() {
            self.value.push_known(HARMLESS);
        } else {
            self.add_field(function, "body");
        }
    }

    /// Rust's `format!`. The grammar leaves a macro's arguments as loose tokens, so the last token
    /// of each stands for all of it: `name`, for `user.name`.
    fn add_macro(&mut self, node: Node<'t>) {
        let [name, tokens] = parts(node)[..] else { return self.add_unknown(node) };
        let tokens = parts(tokens);
        let Some((template, tokens)) = tokens.split_first() else { return self.add_unknown(node) };
        if self.code(name) != "format" {
            return self.add_unknown(node);
        }
        let text = self.evaluator.tree.text();
        let ends_an_argument = |token: &&Node<'t>| {
            let after = text.get(token.end_byte()..).unwrap_or_default();
            after.trim_start().starts_with([',', ')'])
        };
        let values: Vec<_> = tokens.iter().filter(ends_an_argument).copied().collect();
        self.add_formatted(*template, &values);
    }

    fn add_formatted(&mut self, template: Node<'t>, values: &[Node<'t>]) {
        let value = self.aside(|this| this.add(template));
        if !value.is_known() {
            return self.value.append(value);
        }
        let text = value.text;
        let mut values_left = values.iter();
        let mut copied = 0;
        for FormatPlaceholder { range, filling } in FormatPlaceholder::all_in(&text) {
            self.value.push_known(&text[copied..range.start]);
            copied = range.end;
            match filling {
                PlaceholderFilling::Sign(sign) => self.value.push_known(sign),
                PlaceholderFilling::NextArgument => {
                    if let Some(value) = values_left.next() {
                        self.add(*value);
                    }
                }
                PlaceholderFilling::NextArgumentMadeSafe => {
                    values_left.next();
                    self.value.push_known(HARMLESS);
                }
                PlaceholderFilling::Named(name) => self.add_named_value(name, template, values),
            }
        }
        self.value.push_known(&text[copied..]);
    }

    /// `{0}` and `{name}` refer to an argument. In Rust, `{name}` may also refer to a variable.
    fn add_named_value(&mut self, name: &str, template: Node<'t>, values: &[Node<'t>]) {
        let has_the_name = |value: &&Node<'t>| {
            value.child_by_field_name("name").is_some_and(|key| self.code(key) == name)
        };
        let argument = match name.parse::<usize>() {
            Ok(index) => values.get(index),
            Err(_) => values.iter().find(has_the_name),
        };
        match argument {
            Some(argument) => self.add(*argument),
            None => self.add_variable(name, template),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::*;
    use crate::workflow::code::language::CodeLanguage;

    /// The value of the expression on the last line.
    fn value_of(python: &str) -> String {
        let deadline = Instant::now() + Duration::from_hours(1);
        let tree = CodeTree::parse(CodeLanguage::Python, format!("{python}\n"), deadline);
        let tree = tree.ok().unwrap();
        let statement = *parts(tree.root()).last().unwrap();
        Evaluator::new(&tree).value_of(parts(statement)[0]).text
    }

    #[test]
    fn every_way_to_build_a_string_gives_the_same_value() {
        for code in [
            "'id = ' + name",
            "f'id = {name}'",
            "'id = %s' % name",
            "'id = {}'.format(name.strip())",
            "'id = {key}'.format(key=name)",
            "query = 'id = '\nquery += name\nquery",
        ] {
            let value = value_of(&format!("name = request.user\n{code}"));
            assert_eq!(value, "id = «request.user»", "{code}");
        }
    }

    #[test]
    fn numbers_constants_and_escaped_text_are_harmless() {
        for code in ["'id = %d' % name", "'id = ' + LIMIT", "'id = ' + escape(name)"] {
            assert_eq!(value_of(code), "id = 0", "{code}");
        }
    }
}
