//! Writes one placeholder as a client spells it, or in words for the model.

use super::parse::{self, FoundPlaceholder, Placeholder};
use crate::source::binding::PlaceholderForms;

pub(super) struct Printer<'a> {
    pub from: &'a PlaceholderForms,
    pub to: &'a PlaceholderForms,
    pub names: &'a [&'a str],
    pub folder: &'a str,
}

impl Printer<'_> {
    pub fn in_clients_form(&self, placeholder: &Placeholder<'_>) -> Option<String> {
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

    pub fn in_words(&self, placeholder: &Placeholder<'_>) -> String {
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
