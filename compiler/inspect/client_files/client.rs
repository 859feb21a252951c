//! One client, and the files that it loads.

use foldhash::HashSet;

use crate::files::{RelPath, Tree};
use crate::inspect::context::{ClientContext, client_context};
use crate::source::project::Project;
use crate::source::target::Target;

pub struct SurveyedClient<'a> {
    pub target: &'a Target,
    pub context: ClientContext,
    /// The real paths of the files that it loads, with links resolved.
    loaded: HashSet<RelPath>,
}

impl<'a> SurveyedClient<'a> {
    pub fn new(project: &Project, target: &'a Target) -> Self {
        let in_place = &project.in_place;
        // The search for sources has walked the subfolders already, so they are not walked again.
        let nested = |_: &Tree, name: &str| {
            in_place.roots.iter().filter(|path| path.name() == name).cloned().collect()
        };
        let context = client_context(target, &project.clients, &nested);
        let files = context.always.iter().chain(&context.on_demand);
        let loaded = files.filter_map(|file| in_place.links.resolve(&file.path)).collect();
        Self { target, context, loaded }
    }

    pub fn loads(&self, real_path: &RelPath) -> bool {
        self.loaded.contains(real_path)
    }

    pub fn title(&self) -> &'a str {
        &self.target.binding.title
    }
}
