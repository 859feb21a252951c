//! Chooses where under `modules/` each copy goes.

use foldhash::HashSet;

use super::copy::ModuleCopy;
use crate::files::RelPath;
use crate::migrate::import::survey::target_for;
use crate::source::discover::is_notice;
use crate::source::module::Kind;
use crate::source::native::Spot;
use crate::text::slug;

#[derive(Default)]
pub struct ModulePaths {
    /// In lower case, since some file systems ignore case.
    taken: HashSet<String>,
}

impl ModulePaths {
    /// The first version of a module goes at the top, and each other in a folder for its client.
    pub fn assign(&mut self, versions: &mut [ModuleCopy]) {
        for (index, copy) in versions.iter_mut().enumerate() {
            let Some(spot) = &copy.spot else { continue };
            let folder = if index == 0 { "" } else { target_for(&spot.binding) };
            let extension = if copy.homes[0].has_extension("mdc") { "mdc" } else { "md" };
            copy.path = self.take_free_path(folder, spot, extension);
        }
    }

    fn take_free_path(&mut self, folder: &str, spot: &Spot, extension: &str) -> RelPath {
        let folder = RelPath::default().child(folder);
        let mut name = module_name(spot);
        loop {
            let path = folder.child(&match spot.place.kind {
                Kind::Skill => format!("skills/{name}/SKILL.md"),
                Kind::Instructions => format!("{name}.md"),
                kind => format!("{kind}s/{name}.{extension}"),
            });
            if self.taken.insert(path.as_str().to_lowercase()) {
                return path;
            }
            name += "-2";
        }
    }
}

/// The client's own name for the module. Instructions for a single folder are named after that.
fn module_name(spot: &Spot) -> String {
    let name = if spot.scope.is_root() { spot.name.clone() } else { slug(spot.scope.as_str()) };
    usable_name(&name, spot.place.kind)
}

/// Under `modules/`, a name such as CHANGELOG-update marks a notice for people, which is not built.
fn usable_name(name: &str, kind: Kind) -> String {
    let file_name = name.rsplit_once('/').map_or(name, |(_, last)| last);
    if kind == Kind::Skill || !is_notice(file_name) {
        name.into()
    } else if kind == Kind::Instructions {
        name.to_lowercase() + "-notes"
    } else {
        name.to_lowercase()
    }
}
