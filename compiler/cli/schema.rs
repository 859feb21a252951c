use clap::ValueEnum;

use super::{Status, print};
use crate::inspect::schema;

/// Print the JSON Schema of a kind of file, for editors
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_enum, default_value_t)]
    file: File,
    /// How to print the schema
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum File {
    /// kf.yaml
    #[default]
    #[value(alias = "kf.yaml")]
    Config,
    /// A module's front matter
    #[value(alias = "module")]
    FrontMatter,
    /// A file in model-profiles/
    Profile,
    /// A file in platform-bindings/
    Binding,
    /// pack.yaml
    Pack,
    /// A file in .specflow/contracts/
    Contract,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Json,
    Yaml,
}

pub(super) fn run(args: &Args) -> Status {
    let schema = match args.file {
        File::Config => schema::config(),
        File::FrontMatter => schema::front_matter(),
        File::Profile => schema::profile(),
        File::Binding => schema::binding(),
        File::Pack => schema::pack(),
        File::Contract => schema::contract(),
    };
    match args.format {
        Format::Json => print::json(&schema),
        Format::Yaml => print::raw(&schema::as_yaml(schema)),
    }
    Status::Success
}
