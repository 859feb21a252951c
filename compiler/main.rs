//! kfc, the KnowledgeForge compiler. `docs/architecture.md` is the map.

mod cli;
mod diagnostic;
mod emit;
mod engine;
mod files;
mod inspect;
mod lint;
mod llm;
mod migrate;
mod passes;
mod routing;
mod runtime;
mod serve;
mod source;

fn main() -> std::process::ExitCode {
    cli::run()
}
