//! What kfc refuses to go past. Each is far above real use; `docs/sources.md` states them.

/// A module, an included file or a YAML file.
pub const TEXT_BYTES: u64 = 4 << 20;
/// A file that is shipped as it is.
pub const FILE_BYTES: u64 = 64 << 20;
/// A module once its template and includes are expanded.
pub const EXPANDED_BYTES: usize = 16 << 20;

pub const YAML_DEPTH: usize = 32;
pub const YAML_ALIASES: usize = 200;
/// Counted after aliases are expanded.
pub const YAML_NODES: usize = 20_000;

pub const BLOCK_DEPTH: usize = 32;
pub const INCLUDE_DEPTH: usize = 16;
/// In one module, counting those of included files.
pub const INCLUDES: usize = 1_000;
/// A condition, or one tag of a template. A long chain of operators would overflow the stack.
pub const EXPRESSION_BYTES: usize = 2_000;
/// In one template. Each nests within the one before, so a long chain would overflow the stack.
pub const ELIFS: usize = 200;
pub const JSON_DEPTH: usize = 64;
pub const TEMPLATE_STEPS: u64 = 500_000;
pub const TARGETS_PER_FOLDER: usize = 64;
