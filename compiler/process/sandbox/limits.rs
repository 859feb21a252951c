//! What a sandboxed tool may use, together with all that it starts.

pub const MEMORY_BYTES: u64 = 2 << 30;
pub const PROCESSES: u64 = 256;
/// For each file that it writes.
pub const FILE_BYTES: u64 = 1 << 30;
