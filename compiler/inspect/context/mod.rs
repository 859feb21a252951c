//! Works out what each client will load from the files on disk, whoever wrote them.
//!
//! It follows what a binding says of its client. It never looks at what kfc would compile, so it
//! also shows hand-written files and stale output.

mod duplicates;
mod loader;
mod places;
mod report;

use crate::files::{Tree, files_below, parallel};
use crate::source::native::Clients;
use crate::source::project::Project;
use crate::source::target::Target;
use loader::ContextLoader;
use places::NestedSearch;
pub use report::{ClientContext, DuplicateText, LoadedFile, Truncation};

/// The context of each target that was asked for.
pub fn client_contexts(project: &Project) -> Vec<ClientContext> {
    let walk = |tree: &Tree, name: &str| files_below(tree.root(), &[name], &|_| true);
    let wanted: Vec<_> = project.targets.iter().filter(|target| target.wanted).collect();
    parallel::map(&wanted, |target| client_context(target, &project.clients, &walk))
}

pub(super) fn client_context(
    target: &Target,
    clients: &Clients,
    nested: &NestedSearch<'_>,
) -> ClientContext {
    // An output folder that has not been built yet gives its client nothing.
    let Ok(tree) = Tree::new(&target.output) else { return ClientContext::empty(&target.name) };

    let mut loader = ContextLoader::new(&tree, target, clients);
    for file in places::files_to_load(&tree, target, nested) {
        loader.load(&file.path, file.role, file.repeats);
    }
    let mut context = loader.finish();
    context.duplicates = duplicates::find(&context);
    context
}
