//! The options that several commands share.
//!
//! The structs have plain comments, since clap would print a doc comment as the help of each
//! command that includes them.

use std::path::PathBuf;

use super::CommandContext;
pub use super::format::Format;
use crate::files::{home, normalise};
use crate::source::target::{FlagAssignment, LoadRequest};

// `--format`, for the commands that print text or JSON.
#[derive(Clone, Copy, clap::Args)]
pub struct FormatOption {
    /// How to print the result
    #[arg(long, value_enum, default_value_t, global = true, display_order = 800)]
    pub format: Format,
}

// What to compile, and for which output folder.
#[derive(clap::Args)]
pub struct TargetOptions {
    /// A target from kf.yaml, or any platform [default: all in kf.yaml]
    #[arg(long = "target", short, value_name = "TARGET", value_delimiter = ',')]
    pub targets: Vec<String>,
    /// Use this model profile, or `all`, instead of the one in kf.yaml
    #[arg(long, short)]
    pub model: Option<String>,
    /// Use this output folder; `{target}` and `{model}` are replaced
    #[arg(long, short, value_name = "DIR")]
    pub output: Option<PathBuf>,
    /// Use your home folder as the output folder, so that every project gets the files
    #[arg(long, conflicts_with = "output")]
    pub user: bool,
    /// Override a flag or a var of kf.yaml
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_assignment)]
    pub set: Vec<FlagAssignment>,
}

impl TargetOptions {
    pub(super) fn request(&self, context: &CommandContext) -> LoadRequest {
        let output = if self.user {
            home()
        } else {
            self.output.as_ref().map(|output| normalise(&context.dir.join(output)))
        };
        LoadRequest {
            targets: self.targets.clone(),
            model: self.model.clone(),
            output,
            user: self.user,
            assignments: self.set.clone(),
            ..LoadRequest::default()
        }
    }
}

fn parse_assignment(text: &str) -> Result<FlagAssignment, &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok(FlagAssignment { name: name.trim().into(), value: value.into() })
}
