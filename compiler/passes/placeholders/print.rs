//! Writes one placeholder as a client spells it, or in words for the model.

use super::parse::{self, FoundPlaceholder, Placeholder};
use crate::source::binding::PlaceholderForms;

pub(super) struct PlaceholderPrinter<'a> {
    /// The spellings in the source.
    pub from: &'a PlaceholderForms,
    /// The spellings that the client takes.
    pub to: &'a PlaceholderForms,
    /// The names of the arguments, in order.
    pub names: &'a [&'a str],
    /// The output file's folder, as the model must name it.
    pub folder: &'a str,
}

impl PlaceholderPrinter<'_> {
    /// `None` if the client has no spelling for it.
    pub fn in_clients_form(&self, placeholder: Placeholder<'_>) -> Option<String> {
        match placeholder {
            Placeholder::Arguments => self.to.arguments.first().cloned(),
            Placeholder::Argument(index) => {
                let form = self.to.argument.first()?;
                let form = form.replace(PlaceholderForms::INDEX, &index.to_string());
                Some(form.replace(PlaceholderForms::NUMBER, &(index + 1).to_string()))
            }
            Placeholder::Command(command) => {
                let command = self.with_arguments_printed(command, Self::in_clients_form)?;
                self.spell_command(&command)
            }
            Placeholder::File(path) => {
                Some(self.to.file.first()?.replace(PlaceholderForms::PATH, path))
            }
            Placeholder::SkillFolder => Some(self.folder.into()),
        }
    }

    pub fn in_words(&self, placeholder: Placeholder<'_>) -> String {
        match placeholder {
            Placeholder::Arguments => "(what the user asked for)".into(),
            Placeholder::Argument(index) => match self.names.get(index) {
                Some(name) => format!("(the {name} that the user gave)"),
                None => format!("(the user's argument {})", index + 1),
            },
            Placeholder::Command(command) => {
                // Every argument can be put into words, so there is always a result.
                let command = self
                    .with_arguments_printed(command, |printer, inner| Some(printer.in_words(inner)))
                    .unwrap_or_default();
                let needs_fence = command.contains(['\n', '`']);
                if needs_fence {
                    format!("Run this, and use its output here:\n\n```sh\n{command}\n```\n")
                } else {
                    format!("(run `{command}`, and use its output here)")
                }
            }
            Placeholder::File(path) => format!("`{path}`"),
            Placeholder::SkillFolder => self.folder.into(),
        }
    }

    /// The first spelling from which the client would read back the whole command. A stray brace or
    /// backtick in the command cuts some spellings short.
    fn spell_command(&self, command: &str) -> Option<String> {
        for form in &self.to.command {
            let spelt = form.replace(PlaceholderForms::COMMAND, command);
            let read_back = parse::find(&spelt, self.to, &[]);
            if read_back.first().is_some_and(|found| found.range == (0..spelt.len())) {
                return Some(spelt);
            }
        }
        None
    }

    /// Prints the placeholders within a command, as in `git log $1`. `None` if `print` cannot.
    fn with_arguments_printed(
        &self,
        command: &str,
        print: fn(&Self, Placeholder<'_>) -> Option<String>,
    ) -> Option<String> {
        // Within a command, `!` and `@` belong to the shell.
        let forms = PlaceholderForms { command: Vec::new(), file: Vec::new(), ..self.from.clone() };
        let mut printed = String::new();
        let mut copied = 0;
        for FoundPlaceholder { range, placeholder } in parse::find(command, &forms, self.names) {
            printed += &command[copied..range.start];
            printed += &print(self, placeholder)?;
            copied = range.end;
        }
        Some(printed + &command[copied..])
    }
}
