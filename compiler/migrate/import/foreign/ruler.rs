//! Imports the sources of ruler, from `.ruler/`.

use serde_json::json;

use super::folder::read_folder;
use super::module::ForeignModule;
use super::settings::add_servers;
use super::setup::{DataFile, ForeignSetup, ListedFile};
use super::sync_tool::SyncTool;
use crate::source::module::Kind;

pub const RULER: SyncTool = SyncTool {
    folder: ".ruler",
    config_file: ".ruler/ruler.toml",
    clients_key: "default_agents",
    in_place: &[".ruler"],
    add_sources,
};

fn add_sources(setup: &mut ForeignSetup<'_>, config: Option<DataFile>) {
    if let Some(config) = config {
        add_servers(setup, &config.path, &config.data["mcp_servers"]);
    }
    if let Some(mcp) = setup.read_data(".ruler/mcp.json") {
        add_servers(setup, &mcp.path, &mcp.data["mcpServers"]);
    }
    for (folder, kind) in [(".ruler/skills", Kind::Skill), (".ruler/agents", Kind::Agent)] {
        let modules = read_folder(setup, folder, kind);
        setup.modules.extend(modules);
    }
    for file in setup.list(".ruler") {
        add_instructions(setup, &file);
    }
}

/// ruler joins all its other Markdown files into one, starting with AGENTS.md.
fn add_instructions(setup: &mut ForeignSetup<'_>, file: &ListedFile) {
    let ListedFile { entry, relative } = file;
    let is_read_already = relative.starts_with("skills/") || relative.starts_with("agents/");
    if is_read_already || !entry.path.has_extension("md") {
        return;
    }
    let Some(text) = setup.read_text(entry) else { return };

    let name = relative[..relative.len() - ".md".len()].replace('/', "-");
    let mut module = ForeignModule::new(&entry.path, Kind::Instructions, &name, text);
    if relative == "AGENTS.md" {
        module.options.insert("order".into(), json!(-1));
    }
    module.disable_directives();
    setup.modules.push(module);
}
