//! Translates MCP servers, hooks and permissions into entries for a platform's settings files.
//!
//! It says what the files should hold, and never knows what is in them now.

mod emitter;
mod entry;
mod hooks;
mod kfc_call;
mod kfc_search;
mod lost_hooks;
mod lost_permissions;
mod matcher;
mod permissions;
mod portable;
mod registration;
mod rule;
mod servers;
mod stand_ins;
mod stated;

use foldhash::HashSet;

use crate::diagnostic::Diagnostics;
use crate::source::settings::Settings;
use crate::source::target::Target;
use emitter::Emitter;
pub use emitter::SettingsInputs;
pub use entry::{EmittedSettings, EntryIdentity, SettingsEntry, ValueSharing, WholeFile};
pub use kfc_search::KfcSearch;

/// The settings that one target gets. Where two of `layers` set one key, the later one wins.
pub fn emit(
    target: &Target,
    layers: &[&Settings],
    inputs: &SettingsInputs<'_>,
    diagnostics: &mut Diagnostics,
) -> EmittedSettings {
    let mut emitter = Emitter { target, inputs, emitted: EmittedSettings::default(), diagnostics };
    if inputs.has_instructions {
        emitter.add_constants(&target.binding.with_instructions);
    }
    hooks::emit_own(&mut emitter);
    if inputs.features.mcp {
        servers::emit_own(&mut emitter);
    }
    for settings in layers {
        for (name, server) in &settings.mcp {
            servers::emit(&mut emitter, name, server);
        }
        hooks::emit(&mut emitter, &settings.hooks);
    }
    permissions::emit(&mut emitter, layers);
    portable::emit(&mut emitter, layers);

    let mut emitted = emitter.emitted;
    drop_replaced(&mut emitted.entries);
    // The order of keys in kf.yaml means nothing, so it must not show in the output. The sort is
    // stable, which keeps the items of each list in order.
    emitted.entries.sort_by(|a, b| a.slot.cmp(&b.slot));
    emitted
}

/// Keeps only the last of the entries that compete for one position in a file.
fn drop_replaced(entries: &mut Vec<SettingsEntry>) {
    let mut seen = HashSet::default();
    entries.reverse();
    entries.retain(|entry| seen.insert(entry.place()));
    entries.reverse();
}
