//! Gives each expected file its results, from the request in which it should have arrived.

use super::conversation::{Conversation, MockedClient};
use super::delivery::{self, ListedDescription};
use super::expected::{ExpectedFile, LoadTrigger};
use super::options::ProveOptions;
use super::report::{ProofStatus, ProvenItem, ProvenKind};
use super::subject::ProofSubject;

/// The client must be started again for each command that it does not list, which is slow.
const MOST_COMMANDS: usize = 3;
/// The syntax by which a command runs a shell line or brings hooks of its own.
const SIGNS_OF_A_PROGRAM: [&str; 4] = ["!`", "!{", "```!", "hooks:"];

pub fn judge(
    files: &[ExpectedFile],
    talk: &Conversation,
    subject: &ProofSubject<'_>,
    options: &ProveOptions,
    mocked: &MockedClient<'_>,
) -> Vec<ProvenItem> {
    let own: Vec<_> = files.iter().filter(|file| file.trigger != LoadTrigger::Never).collect();
    let description = if mocked.client.binding.client.omits_descriptions {
        ListedDescription::Optional
    } else {
        ListedDescription::Required
    };
    let mut commands = UnlistedCommands { subject, options, mocked, already_run: 0 };
    let mut results: Vec<ProvenItem> = Vec::new();
    for file in files {
        let items = match &file.trigger {
            LoadTrigger::Always if file.kind == ProvenKind::Rule => {
                delivery::of_rule(file, &talk.first, &talk.first)
            }
            LoadTrigger::Always => delivery::of_text(file, &talk.first),
            LoadTrigger::Listed => vec![delivery::of_listing(file, &own, &talk.first, description)],
            LoadTrigger::Read(_) => delivery::of_rule(file, &talk.first, &talk.last),
            LoadTrigger::Command(name) => commands.run_and_judge(file, name),
            LoadTrigger::OutOfReach(why) => vec![not_tried(file, why)],
            LoadTrigger::Never => delivery::of_unexpected(file, &own, &talk.first),
        };
        for mut item in items {
            if contradicts(item.status, file.predicted) {
                item.predicted = Some(file.predicted);
            }
            // A source may have lines in several files, and the table has one row for it.
            let has_row = results.iter().any(|it| it.kind == item.kind && it.name == item.name);
            if !has_row {
                results.push(item);
            }
        }
    }
    results
}

fn contradicts(found: ProofStatus, predicted: ProofStatus) -> bool {
    match (found, predicted) {
        (ProofStatus::NotTried, _) => false,
        // In a file that is cut, one source may arrive whole and another not at all.
        (_, ProofStatus::Cut) => found == ProofStatus::Doubled,
        _ => found != predicted,
    }
}

/// Proves the commands that a client sends only when the user runs them.
struct UnlistedCommands<'a> {
    subject: &'a ProofSubject<'a>,
    options: &'a ProveOptions,
    mocked: &'a MockedClient<'a>,
    already_run: usize,
}

impl UnlistedCommands<'_> {
    fn run_and_judge(&mut self, file: &ExpectedFile, name: &str) -> Vec<ProvenItem> {
        let Some(form) = &self.mocked.client.launch.command else {
            return vec![not_tried(file, "the client runs no command without a terminal")];
        };
        if !self.options.run_hooks && self.runs_a_program(file) {
            return vec![not_tried(file, "it runs a program, which takes `--run-hooks`")];
        }
        if self.already_run == MOST_COMMANDS {
            return vec![not_tried(file, "only the first three commands are run")];
        }
        self.already_run += 1;

        let with_name = |text: &String| text.replace("{name}", name);
        let options: Vec<_> = form.arguments.iter().map(with_name).collect();
        match self.mocked.converse(&with_name(&form.prompt), &options, Vec::new()) {
            Ok(talk) => delivery::of_text(file, &talk.first),
            Err(why) => vec![not_tried(file, &format!("the client failed: {why}"))],
        }
    }

    fn runs_a_program(&self, file: &ExpectedFile) -> bool {
        let text = self.subject.text_of(&file.path);
        text.is_some_and(|text| SIGNS_OF_A_PROGRAM.iter().any(|sign| text.as_str().contains(sign)))
    }
}

fn not_tried(file: &ExpectedFile, why: &str) -> ProvenItem {
    let source = file.lines.first().map_or(&file.path, |line| &line.span.file);
    let name = file.row_name(source);
    ProvenItem::new(file.kind, name, &file.name.span, ProofStatus::NotTried).because(why)
}
