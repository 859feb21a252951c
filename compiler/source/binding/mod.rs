//! Platform bindings: everything that kfc knows about a platform, as data.
//!
//! The code here describes what any binding may say. It never names a platform.

mod capability;
mod check;
mod client;
mod definition;
mod import;
mod launch;
mod mapping;
mod names;
mod output;
mod place;
mod placeholders;
mod portable;
mod read;
mod runtime;
mod settings;
mod spot;
mod user;

pub use capability::Capability;
pub use client::{ExtraRead, Trust};
pub use definition::{Binding, EvidenceStatus, FOLDER, has_banner};
pub use import::Import;
pub use launch::{Launch, ToolForm};
pub use mapping::Mapping;
pub use names::Names;
pub use output::{Expansion, Limits, Output, OutputFormat, OutputIndex};
pub use place::Place;
pub use placeholders::PlaceholderForms;
pub use portable::{HookEffect, OtherPaths, PortableTable, ReplyForms};
pub(super) use read::read;
pub use runtime::RuntimeTable;
pub use settings::{
    Constant, HookShape, HookTable, MatcherRules, PermissionTable, ServerTable, SettingAddress,
};
pub use spot::Spot;
pub(super) use user::InstallScope;
