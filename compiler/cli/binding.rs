//! `kfc binding` prints a platform's binding as a build sees it.

use serde_json::json;

use super::options::{Format, FormatOption};
use super::print::{self, Report};
use super::{CommandContext, CommandStatus};
use crate::diagnostic::Diagnostics;
use crate::inspect::inventory::Listable;
use crate::inspect::schema;

#[derive(clap::Args)]
pub struct BindingArgs {
    /// A platform's name or alias, as `kfc list platforms` shows them
    platform: String,
    #[command(flatten)]
    output: FormatOption,
}

pub(super) fn run(args: &BindingArgs, context: &CommandContext) -> CommandStatus {
    let format = args.output.format;
    let listable = match Listable::open(&context.dir) {
        Ok(listable) => listable,
        Err(diagnostics) => return context.fail(diagnostics, format),
    };
    let mut diagnostics = Diagnostics::default();
    let binding = listable.resolved_binding(&args.platform, &mut diagnostics);
    if let (Some(binding), Format::Text) = (&binding, format) {
        print::raw(&schema::as_yaml(binding.clone()));
    }
    Report::new(Some(listable.tree()), diagnostics).finish(format, json!({ "binding": binding }))
}
