//! The layouts that are no client's own: plugins, other sync tools' sources and KnowledgeForge.
//!
//! What is read here becomes ordinary modules, for which kfc chooses the places.

mod knowledgeforge;
mod module;
mod plugin;
mod settings;
mod setup;
mod sync_tools;

use super::options::ImportOptions;
use super::survey::ClientSurvey;
pub use knowledgeforge::is_knowledgeforge;
pub use plugin::MANIFEST as PLUGIN_MANIFEST;
pub use setup::ForeignSetup;

pub fn read<'a>(survey: &'a ClientSurvey<'a>, options: &ImportOptions) -> ForeignSetup<'a> {
    let mut setup = ForeignSetup::new(survey);
    if is_knowledgeforge(setup.tree) {
        knowledgeforge::read(&mut setup);
    } else {
        sync_tools::read(&mut setup, options);
        plugin::read(&mut setup, options);
    }
    if setup.is_empty() && survey.is_empty() {
        setup.add_loose_rules(options);
    }
    setup.leave_unreadable_modules();
    setup
}
