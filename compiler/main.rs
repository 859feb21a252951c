//! kfc, the KnowledgeForge compiler. `docs/architecture.md` is the map.

#![cfg_attr(fuzzing, no_main)]

mod cli;
mod diagnostic;
mod emit;
mod engine;
mod files;
#[cfg(any(test, fuzzing))]
mod fuzz;
mod hooks;
mod inspect;
mod lint;
mod llm;
mod migrate;
mod packs;
mod passes;
mod process;
mod routing;
mod serve;
mod source;
mod text;
mod workflow;

fn main() -> std::process::ExitCode {
    cli::run()
}
