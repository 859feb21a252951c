//! `placeholders`: prints a command's or a skill's placeholders as its client spells them.
//!
//! A placeholder that the client lacks is put into words for the model. The pass never runs a
//! command or reads a file in the client's place.

pub mod parse;
mod print;

use std::cell::LazyCell;

use super::PassContext;
use crate::diagnostic::{Diagnostic, rules};
use crate::source::binding::{Output, PlaceholderForms};
use crate::source::module::{Kind, Module};
use crate::source::target::Target;
use crate::text::markdown::CodeRanges;
use crate::text::yaml::Node;
use crate::text::{Splice, Text};
use parse::{FoundPlaceholder, Placeholder};
use print::PlaceholderPrinter;

/// The changes to make in `text`. `folder` is the output file's folder, as the model must name it.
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
    let has_placeholders =
        matches!(module.header.role.kind(), Kind::Command | Kind::Skill | Kind::Mode);
    if from == to || !has_placeholders {
        return Vec::new();
    }

    let names = argument_names(module);
    let printer = PlaceholderPrinter { from, to, names: &names, folder };
    let code = LazyCell::new(|| CodeRanges::of(text.as_str()));
    let mut splices = Vec::new();
    for FoundPlaceholder { range, placeholder } in parse::find(text.as_str(), from, &names) {
        let written = &text.as_str()[range.clone()];
        // The binding's own replacement wins.
        if output.replace.contains_key(written) {
            continue;
        }
        // A fenced command is a code block itself, and does not count as being inside one.
        let is_in_code = || code.holds(range.start) && !written.starts_with("```");
        if !is_meant(placeholder, written, module, is_in_code, context) {
            continue;
        }

        let printed = match printer.in_clients_form(placeholder) {
            Some(printed) => printed,
            None => {
                if let Some(note) = loss_note(placeholder, target) {
                    context.diagnostics.push(note.at(&text.span(range.clone())));
                }
                printer.in_words(placeholder)
            }
        };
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

/// Whether the author meant a placeholder, and not text that only looks like one.
///
/// A skill is often about code, in which `$1` is the shell's and `$ARGUMENTS` is an example. Those
/// stay as they are unless the skill says that it takes arguments.
fn is_meant(
    placeholder: Placeholder<'_>,
    written: &str,
    module: &Module,
    is_in_code: impl Fn() -> bool,
    context: &PassContext<'_>,
) -> bool {
    match placeholder {
        Placeholder::Arguments | Placeholder::Argument(_) => {
            let is_unmistakable = written.starts_with("$ARGUMENTS");
            takes_arguments(module) || (is_unmistakable && !is_in_code())
        }
        Placeholder::Command(_) => !is_in_code(),
        // `@acme/ui` is a package, unless the project has such a file.
        Placeholder::File(path) => context.has_file(path),
        Placeholder::SkillFolder => true,
    }
}

fn takes_arguments(module: &Module) -> bool {
    module.header.role.kind() == Kind::Command
        || module.keys.get("argument-hint").is_some()
        || module.keys.get("arguments").is_some()
}

/// What to say of a placeholder that is put into words, if anything is lost by that.
fn loss_note(placeholder: Placeholder<'_>, target: &Target) -> Option<Diagnostic> {
    let what = match placeholder {
        Placeholder::Argument(_) => "a single argument",
        Placeholder::Command(_) => "this command's output",
        // Words do just as well here, since the model has the request and can open a file.
        Placeholder::Arguments | Placeholder::File(_) | Placeholder::SkillFolder => return None,
    };
    let title = &target.binding.title;
    let note = rules::UNSUPPORTED
        .says(format!("{title} does not fill in {what}, so the model is told in words"))
        .because(format!("{title}: {what}"));
    Some(note.into_note().for_target(&target.name))
}
