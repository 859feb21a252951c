//! The options and the printing that the commands which call a model have in common.

use std::ops::ControlFlow;

use serde_json::{Value, json};

use super::options::Format;
use super::print::{self, BOLD, DIM, Report, counted};
use super::{CommandContext, CommandStatus};
use crate::diagnostic::Diagnostics;
use crate::llm::{JobEvent, JobRecord, JobStep, ModelJob, ModelOverrides, ModelSetup, Streaming};

#[derive(clap::Args)]
pub struct ModelOptions {
    /// The model for every step but judging: a profile, or the endpoint's name [env: KF_MODEL]
    #[arg(long, short, display_order = 700)]
    model: Option<String>,
    /// The most to spend on one command or request, in US dollars [default: 5]
    #[arg(long, value_name = "USD", value_parser = dollars, display_order = 700)]
    budget: Option<f64>,
}

/// How a command's job ended, if not with an error.
pub(super) struct JobOutput {
    status: CommandStatus,
    /// The object that `--format json` prints.
    data: Value,
}

/// What a command does with its job. It prints its own results, if the format is text.
type JobWork<'a> = dyn Fn(&mut ModelJob<'_>) -> Result<JobOutput, Diagnostics> + 'a;

impl ModelOptions {
    pub(super) fn overrides(&self) -> ModelOverrides {
        ModelOverrides { model: self.model.clone(), usd: self.budget }
    }

    /// Runs one job, with its progress on stderr. What was paid for is reported even if it fails.
    pub(super) fn run_job(
        &self,
        context: &CommandContext,
        format: Format,
        streaming: Streaming,
        work: &JobWork<'_>,
    ) -> CommandStatus {
        let setup = match ModelSetup::open(&context.dir, &self.overrides()) {
            Ok(setup) => setup,
            Err(diagnostics) => return context.fail(diagnostics, format),
        };
        let mut printer = EventPrinter { format, streaming, is_prose: false, is_mid_line: false };
        let mut listener = |event: JobEvent<'_>| printer.show(event);
        let mut job = ModelJob::new(&setup, streaming, &mut listener);
        let result = work(&mut job);
        let record = job.finish();
        printer.end_line();

        let (mut output, diagnostics) = match result {
            Ok(output) => (output, Diagnostics::default()),
            Err(diagnostics) => (JobOutput::success(json!({})), diagnostics),
        };
        if format == Format::Text {
            print_closing_notes(&record, &diagnostics, streaming);
        }
        output.data["steps"] = json!(record.steps);
        output.data["usage"] = json!(record.usage);
        Report::new(Some(&setup.project().tree), diagnostics)
            .with_status(output.status)
            .finish(format, output.data)
    }
}

impl JobOutput {
    pub fn success(data: Value) -> Self {
        Self { status: CommandStatus::Success, data }
    }

    /// A success, unless there is an `escalation`: a reason why a person has to take over.
    pub fn unless_escalated(data: Value, escalation: Option<&str>, format: Format) -> Self {
        let Some(reason) = escalation else { return Self::success(data) };
        if format == Format::Text {
            print::note(format_args!("\n{BOLD}Escalated.{BOLD:#} {reason}"));
        }
        Self { status: CommandStatus::Findings, data }
    }
}

fn print_closing_notes(record: &JobRecord, diagnostics: &Diagnostics, streaming: Streaming) {
    let JobRecord { steps, usage } = record;
    let Some(last) = steps.last() else { return };
    let has_failed = diagnostics.has_errors();
    if has_failed && streaming == Streaming::Off {
        print_last_prose(steps);
    }
    if last.truncated {
        print::note("The last reply was cut off at `api.max_tokens`.");
    }
    if steps.iter().any(|step| step.input_cut) {
        print::note(
            "The server seems to have read only part of the prompt. For Ollama, raise \
             OLLAMA_CONTEXT_LENGTH.",
        );
    }
    if !has_failed && let Some(fault) = &last.fault {
        print::note(fault);
    }
    print::note(format_args!(
        "{DIM}{}: {} tokens in, {} out, ${:.4}{DIM:#}",
        counted(steps.len(), "step"),
        usage.input_tokens,
        usage.output_tokens,
        usage.usd
    ));
}

/// After a failure, the last answer that was accepted would otherwise be paid for and never seen.
fn print_last_prose(steps: &[JobStep]) {
    // Only a JSON reply has a grounding.
    if let Some(step) = steps.iter().rfind(|step| step.grounding.is_none() && step.fault.is_none())
    {
        print::note(format_args!(
            "{DIM}The last reply before the error, from {}:{DIM:#}\n{}\n",
            step.name,
            step.text.trim_end()
        ));
    }
}

/// Prints a job's progress on stderr, and streamed prose on stdout.
struct EventPrinter {
    format: Format,
    streaming: Streaming,
    /// Whether the current step's reply is for a person to read.
    is_prose: bool,
    is_mid_line: bool,
}

impl EventPrinter {
    fn show(&mut self, event: JobEvent<'_>) -> ControlFlow<()> {
        match event {
            JobEvent::Delta { text } => return self.show_text(text),
            JobEvent::Step { name, structured } => {
                self.is_prose = !structured;
                self.show_note(&format!("{name} ..."));
            }
            JobEvent::Retry { reason } => self.show_note(&format!("again, since {reason}")),
            JobEvent::Drift { gap, correction } => {
                self.show_note(&format!("drift: {gap} {correction}"));
            }
        }
        ControlFlow::Continue(())
    }

    fn show_text(&mut self, text: &str) -> ControlFlow<()> {
        if self.streaming == Streaming::Off || !self.is_prose {
            return ControlFlow::Continue(());
        }
        self.is_mid_line = !text.ends_with('\n');
        // With nobody left to read it, the rest is not worth paying for.
        let is_being_read = print::at_once(text);
        if is_being_read { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    fn show_note(&mut self, note: &str) {
        self.end_line();
        if self.format == Format::Text {
            print::note(format_args!("{DIM}{note}{DIM:#}"));
        }
    }

    fn end_line(&mut self) {
        if self.is_mid_line {
            self.is_mid_line = false;
            print::at_once("\n");
        }
    }
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    match text.trim_start_matches('$').parse::<f64>() {
        Ok(usd) if usd.is_finite() && usd >= 0.0 => Ok(usd),
        _ => Err("write an amount, such as 0.50"),
    }
}
