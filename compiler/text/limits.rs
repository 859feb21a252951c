//! Sets the limits on input. Each is far above normal use, and the manual states them.

/// The size of a module, an included file or a YAML file.
pub const TEXT_BYTES: u64 = 4 << 20;
/// The size of a file that is copied as it is.
pub const FILE_BYTES: u64 = 64 << 20;
/// The size of a module once its template and includes are expanded.
pub const EXPANDED_BYTES: usize = 16 << 20;

pub const YAML_DEPTH: usize = 32;
pub const YAML_ALIASES: usize = 200;
/// The values in one YAML file, counted after its aliases are expanded.
pub const YAML_NODES: usize = 20_000;
pub const JSON_DEPTH: usize = 64;

/// How deeply `kf:if` and the other blocks may nest.
pub const BLOCK_DEPTH: usize = 32;
pub const INCLUDE_DEPTH: usize = 16;
/// The includes in one module, counting those in included files.
pub const INCLUDES: usize = 1_000;

/// The size of a condition or of a template's tag. A long chain of operators overflows the stack.
pub const EXPRESSION_BYTES: usize = 2_000;
/// The `elif` tags in one template. Each nests in the one before, so many overflow the stack.
pub const ELIFS: usize = 200;
/// The instructions that minijinja may run for one template or expression.
pub const TEMPLATE_STEPS: u64 = 500_000;

/// How deeply a guarded command may nest in wrappers such as `env` and `sh -c`.
pub const SHELL_DEPTH: usize = 16;

/// The targets that may share an output folder. A set of them is kept in the bits of a `u64`.
pub const TARGETS_PER_FOLDER: usize = 64;
