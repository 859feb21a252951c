//! `kfc schema` prints the JSON Schema of a kind of source file.

use clap::ValueEnum;

use super::{CommandStatus, print};
use crate::inspect::schema;

#[derive(clap::Args)]
pub struct SchemaArgs {
    /// The kind of file
    #[arg(value_enum, default_value_t)]
    file: SchemaFile,
    /// How to print the schema
    #[arg(long, value_enum, default_value_t)]
    format: SchemaFormat,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum SchemaFile {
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
enum SchemaFormat {
    #[default]
    Json,
    Yaml,
}

pub(super) fn run(args: &SchemaArgs) -> CommandStatus {
    let schema = match args.file {
        SchemaFile::Config => schema::config(),
        SchemaFile::FrontMatter => schema::front_matter(),
        SchemaFile::Profile => schema::profile(),
        SchemaFile::Binding => schema::binding(),
        SchemaFile::Pack => schema::pack(),
        SchemaFile::Contract => schema::contract(),
    };
    match args.format {
        SchemaFormat::Json => print::json(&schema),
        SchemaFormat::Yaml => print::raw(&schema::as_yaml(schema)),
    }
    CommandStatus::Success
}
