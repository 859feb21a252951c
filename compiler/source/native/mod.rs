//! Reads the files that belong to the clients themselves, such as a hand-written CLAUDE.md.
//!
//! The bindings say where such files are and how to read them, so this code never names a client.
//! It never changes the project's folder.

mod clients;
mod generated;
mod installers;
mod named;
mod settings;
mod settings_data;
mod sharing;
mod sources;
mod surroundings;

pub use super::binding::Spot;
pub use clients::Clients;
pub use generated::Generated;
pub use installers::Installed;
pub use named::{named_files, named_instructions};
pub use settings::{SettingsFile, SettingsItem, SettingsSection};
pub use settings_data::read_json;
pub use sharing::settings_for;
pub use sources::{InPlace, read_sources, stays};
pub use surroundings::Surroundings;
