//! The clients' own files, read through the bindings: sources in place, and what else is there.
//!
//! Nothing here names a client or a path of one. It reads, and never changes, the project's folder.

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
pub use settings::{Item, Section, SettingsFile};
pub use settings_data::read_json;
pub use sharing::settings_for;
pub use sources::{InPlace, stays};
pub use surroundings::Surroundings;
