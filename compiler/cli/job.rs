//! What the commands that call a model have in common.

use std::ops::ControlFlow;

use serde_json::{Value, json};

use super::options::Format;
use super::print::{self, BOLD, DIM, Report, counted};
use super::{Context, Status};
use crate::diagnostic::Diagnostics;
use crate::llm::{JobEvent, JobRecord, ModelJob, ModelOverrides, ModelSetup, Streaming};

#[derive(clap::Args)]
pub struct Models {
    /// A profile or the endpoint's own name for a model, to do all but the judging [env: KF_MODEL]
    #[arg(long, short, display_order = 700)]
    model: Option<String>,
    /// The most to spend on one command or request, in US dollars [default: 5]
    #[arg(long, value_name = "USD", value_parser = dollars, display_order = 700)]
    budget: Option<f64>,
}

impl Models {
    pub(super) fn open(&self, context: &Context) -> Result<ModelSetup, Diagnostics> {
        ModelSetup::open(
            &context.dir,
            &ModelOverrides { model: self.model.clone(), usd: self.budget },
        )
    }

    /// Runs one job, with its progress on stderr. What was paid for is reported even if it fails.
    pub(super) fn run(
        &self,
        context: &Context,
        format: Format,
        streams: bool,
        work: impl FnOnce(&mut ModelJob<'_>) -> Result<(Status, Value), Diagnostics>,
    ) -> Status {
        let setup = match self.open(context) {
            Ok(setup) => setup,
            Err(diagnostics) => return context.fail(diagnostics, format),
        };
        let mut screen = Screen { is_on: format == Format::Text, streams, ..Screen::default() };
        let mut listener = |event: JobEvent<'_>| screen.show(event);
        let (result, JobRecord { steps, usage }) = {
            let mut job = ModelJob::new(
                &setup,
                if streams { Streaming::On } else { Streaming::Off },
                &mut listener,
            );
            (work(&mut job), job.finish())
        };
        screen.end_line();
        let mut diagnostics = Diagnostics::default();
        let (status, mut data) = result
            .map_err(|errors| diagnostics.extend(errors))
            .unwrap_or((Status::Success, json!({})));
        if let Some(last) = steps.last().filter(|_| format == Format::Text) {
            if let Some(step) = steps
                .iter()
                .rfind(|step| step.grounding.is_none() && step.fault.is_none())
                .filter(|_| diagnostics.has_errors() && !streams)
            {
                print::note(format_args!(
                    "{DIM}The last reply before that, from {}:{DIM:#}\n{}\n",
                    step.name,
                    step.text.trim_end()
                ));
            }
            let notes = last
                .truncated
                .then_some("The last reply was cut off at `api.max_tokens`.")
                .into_iter()
                .chain(last.fault.as_deref().filter(|_| !diagnostics.has_errors()));
            notes.for_each(print::note);
            print::note(format_args!(
                "{DIM}{}: {} tokens in, {} out, ${:.4}{DIM:#}",
                counted(steps.len(), "step"),
                usage.input_tokens,
                usage.output_tokens,
                usage.usd
            ));
        }
        (data["steps"], data["usage"]) = (json!(steps), json!(usage));
        Report::new(Some(&setup.session.project.tree), diagnostics)
            .with_status(status)
            .finish(format, data)
    }
}

pub(super) fn escalated(reason: Option<&str>, format: Format) -> Status {
    if let Some(reason) = reason.filter(|_| format == Format::Text) {
        print::note(format_args!("\n{BOLD}Escalated.{BOLD:#} {reason}"));
    }
    if reason.is_some() { Status::Findings } else { Status::Success }
}

#[derive(Default)]
struct Screen {
    is_on: bool,
    streams: bool,
    is_prose: bool,
    is_mid_line: bool,
}

impl Screen {
    fn show(&mut self, event: JobEvent<'_>) -> ControlFlow<()> {
        let note = match event {
            JobEvent::Delta { text } if self.streams && self.is_prose => {
                self.is_mid_line = !text.ends_with('\n');
                // With nobody left to read it, the rest is not worth paying for.
                return if print::at_once(text) {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                };
            }
            JobEvent::Delta { .. } => return ControlFlow::Continue(()),
            JobEvent::Step { name, structured } => {
                self.is_prose = !structured;
                format!("{name} ...")
            }
            JobEvent::Retry { reason } => format!("again, since {reason}"),
            JobEvent::Drift { gap, correction } => format!("drift: {gap} {correction}"),
        };
        self.end_line();
        if self.is_on {
            print::note(format_args!("{DIM}{note}{DIM:#}"));
        }
        ControlFlow::Continue(())
    }

    fn end_line(&mut self) {
        if std::mem::take(&mut self.is_mid_line) {
            print::at_once("\n");
        }
    }
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    text.trim_start_matches('$')
        .parse()
        .ok()
        .filter(|usd: &f64| usd.is_finite() && *usd >= 0.0)
        .ok_or("write an amount, such as 0.50")
}
