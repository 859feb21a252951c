//! Runs a tool so that it can touch only its workspace, and cannot use the network.
//!
//! It never falls back to running a tool unconfined.

#[cfg(target_os = "linux")]
mod confine;
mod container;
mod limits;
mod runner;
#[cfg(target_os = "linux")]
mod syscalls;
#[cfg(target_os = "linux")]
mod toolchain;
#[cfg(target_os = "linux")]
mod watch;

#[cfg(target_os = "linux")]
pub use confine::Confinement;
pub use limits::Allowance;
pub use runner::{Isolation, Sandbox};
