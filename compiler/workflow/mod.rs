//! The commands that emitted skills run while an agent works: plans, verification, contracts,
//! memory, the wiki and the MCP server. It never calls a model or uses the network.

pub mod anchor;
pub mod clock;
pub mod code;
pub mod contracts;
pub mod database;
pub mod graph;
pub mod installation;
pub mod isolation;
pub mod journeys;
pub mod mcp;
pub mod memory;
pub mod plan;
pub mod prompts;
pub mod reaction;
pub mod route;
pub mod tail;
pub mod transcript;
pub mod verify;
pub mod wiki;
pub mod workspace;
