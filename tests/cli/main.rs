//! Tests of the real binary, each in a project of its own. One crate, so that it links once.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod adopt;
mod bad_input;
mod chains;
mod coding;
mod commands;
mod contracts;
mod crashes;
mod directives;
mod evals;
mod first_commit;
mod formats;
mod generated;
mod hooks;
mod ignored_files;
mod import_choices;
mod import_settings;
mod importing;
mod in_place;
mod incremental;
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
mod ordinary_files;
mod other_writers;
mod packs;
mod personal;
mod plans;
mod platforms;
mod providers;
mod research;
mod routing;
mod serving;
mod settings;
mod several_clients;
mod space;
mod stale_output;
mod storage;
mod structure;
mod tasks;
mod teamwork;
mod two_clones;
mod verifying;
mod wiki;
mod with_git;
