//! Makes modules of the clients' own files. Each module records where it came from, so that a build
//! writes it back there.
//!
//! It never rewrites a file's text: a copy differs from its original only by the key `kf`.

mod copy;
mod drift;
mod list;
mod paths;

use indexmap::IndexMap;

use super::survey::ClientSurvey;
use crate::files::{RelPath, parallel};
use crate::source::module::Kind;
use crate::source::native::Installed;
use crate::text::slug;
pub use copy::ModuleCopy;
pub use drift::Drift;
pub use list::{CopyId, CopyList};
use paths::ModulePaths;

#[derive(Default)]
pub struct FoundCopies {
    pub copies: CopyList,
    pub drift: Vec<Drift>,
}

/// What makes several clients' files versions of one module.
#[derive(PartialEq, Eq, Hash)]
struct ModuleIdentity {
    kind: Kind,
    /// The folder to which it applies.
    scope: Option<RelPath>,
    /// A file outside every client's places has none. Such files all stay, and are never merged.
    name: Option<String>,
}

impl ModuleIdentity {
    fn of(copy: &ModuleCopy) -> Self {
        let spot = copy.spot.as_ref();
        Self {
            kind: copy.kind,
            scope: spot.map(|spot| spot.scope.clone()),
            name: spot.map(|spot| slug(&spot.name)),
        }
    }
}

/// A copy of each surveyed module. Files with one name and equal contents share a copy.
pub fn make_copies(survey: &ClientSurvey<'_>) -> FoundCopies {
    let installed = Installed::in_project(survey.tree);
    let copies =
        parallel::map(&survey.modules, |module| ModuleCopy::read(survey, module, &installed));

    let mut found = FoundCopies::default();
    let mut paths = ModulePaths::default();
    for mut versions in group_versions(copies) {
        found.drift.extend(drift::between(&versions));
        paths.assign(&mut versions);
        found.copies.push_versions(versions);
    }
    found
}

/// Groups the copies by module, in the order in which they come, and merges the equal ones.
fn group_versions(copies: Vec<ModuleCopy>) -> Vec<Vec<ModuleCopy>> {
    let mut groups: IndexMap<_, Vec<ModuleCopy>> = IndexMap::new();
    for copy in copies {
        let versions = groups.entry(ModuleIdentity::of(&copy)).or_default();
        match versions.iter_mut().find(|version| version.can_stand_for(&copy)) {
            Some(equal) => equal.homes.extend(copy.homes),
            None => versions.push(copy),
        }
    }
    groups.into_values().collect()
}
