//! The passes, which turn a module's source into the text that one place should hold.
//!
//! [`select`] decides where every module lands. Then, for each module and place:
//! `template` → `include` → `condition` → `cut` → `specialise` → `link` → `imports` →
//! `placeholders` → `replace` → `lower`. The last four depend on the binding, so `emit` calls them.
//!
//! A pass never touches a file. It learns of the project only by asking a [`World`].
//!
//! A pass that chooses between branches goes in [`DOCUMENT_PASSES`], and one that edits prose is
//! called in [`body`].

mod branches;
mod condition;
mod context;
mod cut;
pub mod imports;
mod include;
mod link;
pub mod lower;
pub mod placeholders;
pub mod replace;
pub mod select;
mod specialise;
mod template;
mod variables;

use crate::source::module::Module;
use crate::source::module::document::Document;
use crate::text::Text;
pub use context::{ImportSupport, PassContext, ReferencedModule, TextProvenance, World};
pub use link::{encode_link, reference};

type DocumentPass = fn(Document, &mut PassContext<'_>) -> Document;

/// The passes between `template` and `link`, in the order in which they run.
const DOCUMENT_PASSES: &[DocumentPass] =
    &[include::run, specialise::check_names, condition::run, cut::run, specialise::run];

/// The module's body as it should read in one place.
pub fn body(module: &Module, context: &mut PassContext<'_>) -> Text {
    let mut document = template::run(&module.body, context);
    for pass in DOCUMENT_PASSES {
        document = pass(document, context);
    }
    link::run(branches::join(document), module, context)
}
