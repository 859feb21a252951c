//! The commands that write sources: `init`, `import` and `adopt`.

pub mod adopt;
pub mod import;
pub mod init;
