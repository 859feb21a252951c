//! The offline router, which guesses the mode, documents and skills that fit a prompt.
//! It never touches a file or calls a model, and never knows a mode by name.
//!
//! It guesses in two ways:
//!
//! - A mode that has many example prompts is recognised by a classifier trained on them (`svm`).
//!   So are the type of decision that a prompt calls for, and the documents that it needs.
//! - A skill, or a mode with few examples, is ranked by how many rare words the prompt shares with
//!   its description. This is TF-IDF cosine similarity.
//!
//! Both come down to the same sum. A text is cut into *features*, such as word stems and pairs of
//! words (`features`). Each possible answer is a *head*, which has a weight for each feature. A
//! head's score is the sum of its weights for the prompt's features.
//!
//! `train` turns a `corpus` into those `weights`, and `router` scores a prompt with them.

mod aside;
pub mod checklist;
pub mod corpus;
pub mod eval;
mod features;
pub mod index;
mod route;
mod router;
mod signs;
mod svm;
mod train;
mod vocabulary;
mod weights;
mod words;

pub use aside::{command_in, is_aside, is_notice};
pub use route::Route;
pub use router::Router;
pub use train::train;
pub use weights::Weights;
pub use words::{ends, first_words, stems};
