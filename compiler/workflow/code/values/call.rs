//! Tells what a call does to the text that it is given.

use tree_sitter::Node;

use crate::workflow::code::tree::{CodeTree, parts};

/// A `replace` whose pattern has one of these is taken to escape or to filter the text.
const SIGNS_OF_ESCAPING: [char; 4] = ['<', '&', '\'', '^'];

/// `receiver.name(arguments)`, or `name(arguments)`.
pub struct CodeCall<'t> {
    receiver: Option<Node<'t>>,
    name: Node<'t>,
    arguments: Vec<Node<'t>>,
}

pub enum CallEffect<'c, 't> {
    /// It fills in the placeholders of a template.
    Formats { template: Node<'t>, values: &'c [Node<'t>] },
    /// It gives this text back, with no change that would make it safe.
    PassesOn(Node<'t>),
    /// It makes a path of these parts.
    BuildsPath(&'c [Node<'t>]),
    /// It applies an arrow function to each item of a list.
    Maps { list: Node<'t>, function: Node<'t> },
    /// Nothing is known of it but the function's name.
    Other(&'t str),
}

impl<'t> CodeCall<'t> {
    pub fn of(call: Node<'t>) -> Option<Self> {
        let arguments = call.child_by_field_name("arguments").map_or(Vec::new(), parts);
        // Java has the receiver and the name in the call itself.
        if let Some(name) = call.child_by_field_name("name") {
            return Some(Self { receiver: call.child_by_field_name("object"), name, arguments });
        }
        let function = call.child_by_field_name("function")?;
        Some(match parts(function)[..] {
            [receiver, .., name] => Self { receiver: Some(receiver), name, arguments },
            _ => Self { receiver: None, name: function, arguments },
        })
    }

    pub fn effect(&self, tree: &'t CodeTree) -> CallEffect<'_, 't> {
        let receiver_code = self.receiver.map(|receiver| tree.text_of(receiver));
        let is_format_library = matches!(receiver_code, Some("fmt" | "String" | "util"));
        let is_path_library = matches!(receiver_code, Some("path" | "os.path"));

        match (tree.text_of(self.name), self.receiver, self.arguments.as_slice()) {
            ("Sprintf" | "format", _, [template, values @ ..]) if is_format_library => {
                CallEffect::Formats { template: *template, values }
            }
            ("format" | "formatted", Some(template), values) => {
                CallEffect::Formats { template, values }
            }
            ("join" | "resolve" | "dirname", _, values) if is_path_library => {
                CallEffect::BuildsPath(values)
            }
            ("str" | "String" | "text" | "dedent", _, [text]) => CallEffect::PassesOn(*text),
            // In Python's `", ".join(names)`, the literal is only the separator.
            ("trim" | "strip" | "toString" | "to_string" | "as_str" | "join", Some(text), [])
            | ("join", Some(text), [_])
                if text.kind() != "string" && !is_path_library =>
            {
                CallEffect::PassesOn(text)
            }
            ("replace" | "replaceAll", Some(text), [pattern, _])
                if !tree.text_of(*pattern).contains(SIGNS_OF_ESCAPING) =>
            {
                CallEffect::PassesOn(text)
            }
            ("map", Some(list), [function]) if function.kind() == "arrow_function" => {
                CallEffect::Maps { list, function: *function }
            }
            (name, ..) => CallEffect::Other(name),
        }
    }
}
