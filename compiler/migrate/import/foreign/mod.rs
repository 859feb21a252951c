//! The layouts that are no client's own: plugins, other sync tools' sources and KnowledgeForge.
//!
//! What is read here becomes ordinary modules, for which kfc chooses the places.

mod knowledgeforge;
mod module;
mod plugin;
mod settings;
mod setup;
mod sync_tools;

use super::options::Options;
use super::survey::Survey;
pub use knowledgeforge::is_knowledgeforge;
pub use plugin::MANIFEST as PLUGIN_MANIFEST;
pub use setup::Harvest;

pub fn read<'a>(survey: &'a Survey<'a>, options: &Options) -> Harvest<'a> {
    let mut harvest = Harvest::new(survey);
    if is_knowledgeforge(harvest.tree) {
        knowledgeforge::read(&mut harvest);
    } else {
        sync_tools::read(&mut harvest, options);
        plugin::read(&mut harvest, options);
    }
    if harvest.is_empty() && survey.is_empty() {
        harvest.add_loose_rules(options);
    }
    harvest.leave_unreadable_modules();
    harvest
}
