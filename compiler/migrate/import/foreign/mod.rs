//! Importers for the formats that no binding describes, such as plugins and other sync tools.
//!
//! To add one, write a file that implements [`Importer`], and list it in [`IMPORTERS`]; `ruler.rs`
//! and `cursor_rules.rs` are small examples. A client needs none: its binding is its importer.
//!
//! An importer makes ordinary modules and keys for kf.yaml. It never writes a file, and never
//! chooses where a module's output goes.

mod cursor_rules;
mod folder;
mod importer;
mod knowledgeforge;
mod module;
mod plugin;
mod ruler;
mod rulesync;
mod settings;
mod setup;
mod sync_tool;

use super::options::ImportOptions;
use super::survey::ClientSurvey;
use crate::files::Tree;
use importer::Importer;
pub use setup::ForeignSetup;

/// In the order in which they read. The last two take a folder only if the others found nothing.
const IMPORTERS: &[&dyn Importer] = &[
    &knowledgeforge::KnowledgeForge,
    &rulesync::RULESYNC,
    &ruler::RULER,
    &plugin::Plugins,
    &cursor_rules::LooseCursorRules,
];

/// Reads every foreign format in the surveyed folder.
pub fn read<'a>(survey: &'a ClientSurvey<'a>, options: &'a ImportOptions) -> ForeignSetup<'a> {
    let mut setup = ForeignSetup::new(survey, options);
    match sole_importer(survey.tree) {
        Some(importer) => importer.read(&mut setup),
        None => {
            for importer in IMPORTERS {
                importer.read(&mut setup);
            }
        }
    }
    setup.leave_unparsable_modules();
    setup
}

/// Whether the folder is all in one format, so that no client's file in it is to be imported.
pub fn owns_whole_folder(tree: &Tree) -> bool {
    sole_importer(tree).is_some()
}

/// What the survey is to look for on the importers' behalf.
pub fn marker_files() -> Vec<&'static str> {
    IMPORTERS.iter().filter_map(|importer| importer.marker_file()).collect()
}

fn sole_importer(tree: &Tree) -> Option<&'static dyn Importer> {
    IMPORTERS.iter().copied().find(|importer| importer.owns_whole_folder(tree))
}
