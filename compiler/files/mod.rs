//! File access: paths that cannot escape, content hashes, text decoding and atomic writes.
//!
//! This is the lowest layer. It must never know what a file means, or how a fault is reported.

pub mod atomic;
pub mod builtin;
mod digest;
pub mod encoding;
mod git_view;
pub mod ignore_block;
mod links;
pub mod local;
mod memo;
mod nested;
pub mod parallel;
mod path;
pub mod replace;
mod stamp;
mod tree;

pub use builtin::builtin_root;
pub use digest::{Digest, Fingerprint};
pub use git_view::GitView;
pub use links::Links;
pub use local::LOCAL_DIR;
pub use memo::Memo;
pub use nested::files_below;
pub use path::{RelPath, fold_case, home, normalise, real_path};
pub use stamp::{FileIdentity, Stamp, StampCache};
pub use tree::{DraftFile, DraftFiles, FileError, Tree, TreeEntry, Unreadable};
