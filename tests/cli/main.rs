//! Tests of the real binary, each in a project of its own. One crate, so that it links once.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod access;
mod adopt;
mod audit;
mod bad_input;
mod bindings;
mod chains;
mod code_imports;
mod code_rules;
mod code_syntax;
mod coding;
mod commands;
mod contracts;
mod crashes;
mod directives;
mod evals;
mod first_commit;
mod formats;
mod gate;
mod generated;
mod guards;
mod hooks;
mod ignored_files;
mod import_choices;
mod import_settings;
mod importing;
mod in_place;
mod incremental;
mod journeys;
mod layers;
mod library;
#[cfg(unix)]
mod links;
mod lints;
mod losing_work;
mod manual;
mod mcp;
mod memory;
mod mock;
mod module_commands;
mod more_platforms;
mod ordinary_files;
mod other_writers;
mod packs;
mod personal;
mod placeholders;
mod plan_evidence;
mod plans;
mod platforms;
mod providers;
mod research;
mod routing;
#[cfg(target_os = "linux")]
mod sandbox;
mod server;
mod serving;
mod settings;
mod several_clients;
mod space;
mod stale_output;
mod storage;
mod structure;
mod tasks;
mod team;
mod teamwork;
mod tenants;
mod translation;
mod two_clones;
mod verifying;
mod wiki;
mod with_git;
#[cfg(target_os = "linux")]
mod workspaces;
