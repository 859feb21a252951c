//! An MCP server on stdin and stdout, which offers the workflow commands as tools and the modules
//! as prompts. It never keeps a project in memory, since the agent is editing it.

mod contract_tools;
mod server;
mod tool;
pub mod tools;
mod transport;

pub use server::serve;
