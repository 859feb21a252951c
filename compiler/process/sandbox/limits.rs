//! What a sandboxed tool may use, together with all that it starts.

use std::path::PathBuf;

pub const MEMORY_BYTES: u64 = 2 << 30;
pub const PROCESSES: u64 = 256;
/// For each file that it writes.
pub const FILE_BYTES: u64 = 1 << 30;

/// What a caller lets its tool have, beyond what every sandboxed tool gets.
#[derive(Clone, Default)]
#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "a container needs none of it"))]
pub struct Allowance {
    /// The TCP ports that it may connect to.
    pub ports: Vec<u16>,
    pub readable: Vec<PathBuf>,
    /// It may reserve any amount of memory, as Bun does. What it uses is still limited.
    pub reserves_memory: bool,
}
