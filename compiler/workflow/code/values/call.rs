//! Tells what a call does to the text that it is given.

use tree_sitter::Node;

use crate::workflow::code::tree::parts;

/// What a call calls: `receiver.name(…)`, or `name(…)`.
pub struct Callee<'t> {
    pub receiver: Option<Node<'t>>,
    pub name: Node<'t>,
}

impl<'t> Callee<'t> {
    pub fn of(call: Node<'t>) -> Option<Self> {
        // Java has both parts in the call itself.
        if let Some(name) = call.child_by_field_name("name") {
            return Some(Self { receiver: call.child_by_field_name("object"), name });
        }
        let function = call.child_by_field_name("function")?;
        Some(match parts(function)[..] {
            [receiver, .., name] => Self { receiver: Some(receiver), name },
            _ => Self { receiver: None, name: function },
        })
    }
}
