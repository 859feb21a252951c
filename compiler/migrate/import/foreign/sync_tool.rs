//! What the importers of sync tools have in common.
//!
//! Such a tool generates the clients' files from a folder of its own, as kfc does. If those files
//! are there too, they are what is imported, and the tool's folder only supplies what they lack.

use foldhash::HashSet;
use serde_json::Value as Json;

use super::importer::Importer;
use super::module::ForeignModule;
use super::setup::{CLAUDE, DataFile, ForeignSetup};
use crate::files::RelPath;
use crate::source::native::SettingsSection;
use crate::text::limits::TEXT_BYTES;

pub struct SyncTool {
    /// The folder of its sources.
    pub folder: &'static str,
    /// Its JSON or TOML configuration.
    pub config_file: &'static str,
    /// The key in that file which lists its clients.
    pub clients_key: &'static str,
    /// What an import in place lists under `sources`.
    pub in_place: &'static [&'static str],
    /// Reads its sources as modules and settings, given its configuration if it has any.
    pub add_sources: fn(&mut ForeignSetup<'_>, Option<DataFile>),
}

/// The tools' names for the clients, each with kfc's.
pub const CLIENT_NAMES: [(&str, &str); 20] = [
    ("claudecode", CLAUDE),
    ("claude", CLAUDE),
    ("codexcli", "codex"),
    ("codex", "codex"),
    ("cursor", "cursor"),
    ("copilot", "copilot"),
    ("geminicli", "gemini"),
    ("gemini-cli", "gemini"),
    ("opencode", "opencode"),
    ("windsurf", "windsurf"),
    ("cline", "cline"),
    ("kiro", "kiro"),
    ("pi", "pi"),
    ("qwencode", "qwen"),
    ("kilo", "kilo"),
    ("junie", "junie"),
    ("zed", "zed"),
    ("amp", "amp"),
    ("augmentcode", "augment"),
    ("agentsmd", "agents-md"),
];

/// kfc's platform for what a tool calls `name`.
pub fn platform_for(name: &str) -> Option<&'static str> {
    CLIENT_NAMES.iter().find(|(theirs, _)| *theirs == name).map(|(_, ours)| *ours)
}

impl Importer for SyncTool {
    fn read(&self, setup: &mut ForeignSetup<'_>) {
        if !self.is_wanted(setup) {
            return;
        }
        let has_output = !setup.survey.modules.is_empty();
        if has_output {
            let reason = format!(
                "the clients' files that were made from it were imported, and of this only what \
                 they lack; `--only {}` imports it instead",
                self.folder
            );
            setup.leave(&RelPath::fixed(self.folder), reason);
        }

        if !setup.options.in_place {
            let config = self.add_targets(setup);
            (self.add_sources)(setup, config);
            setup.replaces_output = true;
            if has_output {
                drop_what_the_clients_have(setup);
            }
        } else if !has_output {
            self.add_targets(setup);
            for path in self.in_place {
                setup.keep_in_place(path);
            }
        }
    }
}

impl SyncTool {
    fn is_wanted(&self, setup: &ForeignSetup<'_>) -> bool {
        let folder = RelPath::fixed(self.folder);
        // An earlier import has taken what it needed, and the clients' files are kfc's by now.
        let was_imported = !setup.survey.generated.owned.is_empty();
        setup.has(self.folder)
            && setup.options.admits(&folder)
            && (!was_imported || setup.options.only.names(&folder))
    }

    /// Adds a target for each client in the tool's configuration, and gives that configuration.
    fn add_targets(&self, setup: &mut ForeignSetup<'_>) -> Option<DataFile> {
        let config = setup.read_data(self.config_file)?;
        let names: Vec<_> = match &config.data[self.clients_key] {
            Json::Array(names) => names.iter().filter_map(Json::as_str).collect(),
            Json::Object(options) => options.keys().map(String::as_str).collect(),
            _ => Vec::new(),
        };
        for name in names {
            match platform_for(name) {
                Some(platform) => setup.add_target(platform),
                None => setup.leave(&config.path, format!("kfc has no platform for `{name}`")),
            }
        }
        Some(config)
    }
}

fn drop_what_the_clients_have(setup: &mut ForeignSetup<'_>) {
    if setup.modules.is_empty() && setup.config.is_empty() {
        return;
    }
    let survey = setup.survey;

    // A client's file that cannot be read is reported where it is copied.
    let files =
        survey.modules.iter().filter_map(|module| survey.tree.read(&module.entry, TEXT_BYTES).ok());
    let texts: Vec<_> = files.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect();
    let known_lines: HashSet<_> =
        texts.iter().flat_map(|text| text.lines().map(str::trim)).collect();
    setup.modules.retain(|module| !is_among(module, &known_lines));

    // The clients have the tool's hooks and permissions in its spelling, and would get them again
    // in kfc's. Servers have names, and were compared by those.
    for item in survey.in_place.settings.iter().flat_map(|file| &file.items) {
        if item.section != SettingsSection::Servers {
            setup.config.shift_remove(item.section.key());
        }
    }
    setup.files.clear();
}

/// A tool rewrites some lines on the way out, so one long line is proof enough.
fn is_among(module: &ForeignModule, known_lines: &HashSet<&str>) -> bool {
    const LONG_LINE: usize = 20;
    let body = module.body();
    let lines: Vec<_> = body.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    lines.iter().all(|line| known_lines.contains(line))
        || lines.iter().any(|line| line.len() >= LONG_LINE && known_lines.contains(line))
}
