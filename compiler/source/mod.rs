//! Reads a project's sources into typed values with spans: kf.yaml, modules, packs, model profiles,
//! platform bindings, the taxonomy, and the clients' own files.
//!
//! `project` is the entry point. This layer never writes a source or an output file, and never
//! knows what the emitted text looks like.

pub mod api;
pub mod binding;
pub mod config;
pub mod contract;
mod definition_files;
pub mod discover;
pub mod globs;
pub mod hook_client;
mod kind;
mod library;
pub mod module;
pub mod native;
pub mod negation;
pub mod pack;
pub mod portable;
pub mod profile;
pub mod project;
pub mod runtime;
pub mod settings;
pub mod starter;
pub mod target;
pub mod target_id;
pub mod taxonomy;
pub mod tiers;
pub mod validation;
pub mod verify;
pub mod wiki;
