//! `placeholders`: prints a command's or a skill's placeholders as its client spells them.
//!
//! One that the client lacks is put into words for the model. It never runs a command or reads a
//! file in the client's place.

pub mod parse;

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

struct Printer<'a> {
    from: &'a PlaceholderForms,
    to: &'a PlaceholderForms,
    names: &'a [&'a str],
    folder: &'a str,
}

impl Printer<'_> {
    fn in_clients_form(&self, placeholder: &Placeholder<'_>) -> Option<String> {
        match placeholder {
            Placeholder::Arguments => self.to.arguments.first().cloned(),
            Placeholder::Argument(index) => {
                let form = self.to.argument.first()?;
                let form = form.replace(PlaceholderForms::INDEX, &index.to_string());
                Some(form.replace(PlaceholderForms::NUMBER, &(index + 1).to_string()))
            }
            Placeholder::Command(command) => {
                let command = self.within(command, Self::in_clients_form)?;
                // The client must read back the very command, which a stray brace would cut short.
                let mut spellings = self
                    .to
                    .command
                    .iter()
                    .map(|it| it.replace(PlaceholderForms::COMMAND, &command));
                spellings.find(|spelt| {
                    let found = parse::find(spelt, self.to, &[]);
                    found.first().is_some_and(|found| found.range == (0..spelt.len()))
                })
            }
            Placeholder::File(path) => {
                Some(self.to.file.first()?.replace(PlaceholderForms::PATH, path))
            }
            Placeholder::SkillFolder => Some(self.folder.into()),
        }
    }

    fn in_words(&self, placeholder: &Placeholder<'_>) -> String {
        match placeholder {
            Placeholder::Arguments => "(what the user asked for)".into(),
            Placeholder::Argument(index) => match self.names.get(*index) {
                Some(name) => format!("(the {name} that the user gave)"),
                None => format!("(the user's argument {})", index + 1),
            },
            Placeholder::Command(command) => {
                let command = self.within(command, |it, inner| Some(it.in_words(inner)));
                let command = command.unwrap_or_default();
                if command.contains(['\n', '`']) {
                    format!("Run this, and use its output here:\n\n```sh\n{command}\n```\n")
                } else {
                    format!("(run `{command}`, and use its output here)")
                }
            }
            Placeholder::File(path) => format!("`{path}`"),
            Placeholder::SkillFolder => self.folder.into(),
        }
    }

    /// A command with the arguments in it printed. `None` if one of them cannot be.
    fn within(
        &self,
        command: &str,
        print: fn(&Self, &Placeholder<'_>) -> Option<String>,
    ) -> Option<String> {
        let forms = PlaceholderForms { command: Vec::new(), file: Vec::new(), ..self.from.clone() };
        let mut printed = String::new();
        let mut copied = 0;
        for FoundPlaceholder { range, placeholder } in parse::find(command, &forms, self.names) {
            printed += &command[copied..range.start];
            printed += &print(self, &placeholder)?;
            copied = range.end;
        }
        Some(printed + &command[copied..])
    }
}
