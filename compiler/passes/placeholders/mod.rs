//! `placeholders`: prints a command's or a skill's placeholders as its client spells them.
//!
//! One that the client lacks is put into words for the model. It never runs a command or reads a
//! file in the client's place.

pub mod parse;
mod print;

use std::cell::LazyCell;

use super::PassContext;
use crate::diagnostic::rules;
use crate::source::binding::{Output, PlaceholderForms};
use crate::source::module::{Kind, Module};
use crate::source::target::Target;
use crate::text::markdown::CodeRanges;
use crate::text::yaml::Node;
use crate::text::{Splice, Text};
use parse::{FoundPlaceholder, Placeholder};
use print::Printer;

/// The changes to make in `text`. `folder` is where the file lands, as the model must name it.
pub fn splices(
    text: &Text,
    module: &Module,
    target: &Target,
    output: &Output,
    folder: &str,
    context: &mut PassContext<'_>,
) -> Vec<Splice> {
    let own_forms = module.written.as_ref().and_then(|written| written.forms.as_ref());
    let from = own_forms.unwrap_or(PlaceholderForms::of_sources());
    let to = output.placeholders.as_ref().unwrap_or(PlaceholderForms::of_sources());
    if from == to || !matches!(module.header.role.kind(), Kind::Command | Kind::Skill | Kind::Mode)
    {
        return Vec::new();
    }

    let names = argument_names(module);
    let printer = Printer { from, to, names: &names, folder };
    let code = LazyCell::new(|| CodeRanges::of(text.as_str()));
    let mut splices = Vec::new();
    for FoundPlaceholder { range, placeholder } in parse::find(text.as_str(), from, &names) {
        let written = &text.as_str()[range.clone()];
        // A fenced command is a code block itself.
        let is_in_code = || code.holds(range.start) && !written.starts_with("```");
        if output.replace.contains_key(written)
            || !is_meant(&placeholder, written, module, is_in_code, context)
        {
            continue;
        }

        let printed = printer.in_clients_form(&placeholder).unwrap_or_else(|| {
            if let Some(what) = what_is_lost(&placeholder) {
                let title = &target.binding.title;
                let note = rules::UNSUPPORTED
                    .says(format!("{title} does not fill in {what}, so the model is told in words"))
                    .because(format!("{title}: {what}"));
                let note = note.into_note().at(&text.span(range.clone()));
                context.diagnostics.push(note.for_target(&target.name));
            }
            printer.in_words(&placeholder)
        });
        if printed != written {
            splices.push(Splice::new(range, printed));
        }
    }
    splices
}

/// The names under `arguments`, by which the text may also refer to them.
fn argument_names(module: &Module) -> Vec<&str> {
    let listed = module.keys.get("arguments").into_iter().flat_map(Node::items);
    listed.filter_map(Node::text).flat_map(str::split_whitespace).collect()
}

/// A skill is often about code, in which `$1` is the shell's and `$ARGUMENTS` is an example. Those
/// stay as they are unless the skill says that it takes arguments.
fn is_meant(
    placeholder: &Placeholder<'_>,
    written: &str,
    module: &Module,
    is_in_code: impl Fn() -> bool,
    context: &PassContext<'_>,
) -> bool {
    let takes_arguments = module.header.role.kind() == Kind::Command
        || ["argument-hint", "arguments"].iter().any(|key| module.keys.get(key).is_some());
    match placeholder {
        Placeholder::Arguments | Placeholder::Argument(_) => {
            takes_arguments || (written.starts_with("$ARGUMENTS") && !is_in_code())
        }
        Placeholder::Command(_) => !is_in_code(),
        Placeholder::File(path) => context.has_file(path),
        Placeholder::SkillFolder => true,
    }
}

/// `None` if the words do just as well, since the model has the request and can open a file.
fn what_is_lost(placeholder: &Placeholder<'_>) -> Option<&'static str> {
    match placeholder {
        Placeholder::Argument(_) => Some("a single argument"),
        Placeholder::Command(_) => Some("this command's output"),
        Placeholder::Arguments | Placeholder::File(_) | Placeholder::SkillFolder => None,
    }
}
