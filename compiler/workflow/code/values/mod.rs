//! Works out what text an expression stands for, as far as one file shows it. It never reads
//! another file.
//!
//! The result is the text with each unknown part in `«` and `»`. So after `name = request.user`,
//! both `"id = '" + name + "'"` and `f"id = '{name}'"` give `id = '«request.user»'`, and one
//! regular expression in a rule covers every way in which every language builds a string.

mod call;
mod evaluate;
mod placeholder;
mod text_value;
mod variables;

pub use evaluate::Evaluator;
