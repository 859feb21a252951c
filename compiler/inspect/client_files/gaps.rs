//! Notes what one client has and another lacks.

use std::collections::BTreeMap;

use super::client::SurveyedClient;
use crate::diagnostic::{Diagnostic, Diagnostics, Span, listed, rules};
use crate::files::RelPath;
use crate::source::discover::ModuleFile;
use crate::source::module::{Kind, Module};
use crate::source::native::{SettingsFile, SettingsItem, SettingsSection};
use crate::source::project::Project;

pub fn check(
    project: &Project,
    modules: &[(&ModuleFile, &Module)],
    clients: &[SurveyedClient<'_>],
    diagnostics: &mut Diagnostics,
) {
    let wanted: Vec<_> = clients.iter().filter(|client| client.target.wanted).collect();
    check_modules(modules, &wanted, diagnostics);
    check_settings(&project.in_place.settings, &wanted, diagnostics);
}

/// A client has a module if it loads any of that name, since one's command may be another's skill.
fn check_modules(
    modules: &[(&ModuleFile, &Module)],
    clients: &[&SurveyedClient<'_>],
    diagnostics: &mut Diagnostics,
) {
    let mut namesakes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (file, module) in modules {
        let header = &module.header;
        let name = if header.role.kind() == Kind::Instructions { "" } else { &header.name };
        namesakes
            .entry((name, &header.place))
            .or_default()
            .push((&file.entry.path, header.role.kind()));
    }
    for copies in namesakes.values() {
        let Some(&(path, kind)) = copies.first().filter(|(path, _)| path.stem() != "README") else {
            continue;
        };
        let lacks = |client: &SurveyedClient<'_>| {
            let has_no_subfolders =
                kind == Kind::Instructions && !client.target.binding.nests_instructions();
            let is_nested = !path.parent().is_root() && !path.as_str().starts_with('.');
            let could_have_it = !(has_no_subfolders && is_nested);
            could_have_it && !copies.iter().any(|(path, _)| client.loads(path))
        };
        diagnostics.extend(gap(path.as_str(), path, clients, &lacks));
    }
}

fn check_settings(
    files: &[SettingsFile],
    clients: &[&SurveyedClient<'_>],
    diagnostics: &mut Diagnostics,
) {
    let has = |client: &SurveyedClient<'_>, is_like: &dyn Fn(&SettingsItem) -> bool| {
        let binding = &client.target.binding;
        let paths: Vec<_> = binding
            .all_settings_files()
            .chain(binding.reads.iter().map(|read| &read.path))
            .collect();
        files
            .iter()
            .filter(|file| paths.contains(&&file.path))
            .flat_map(|file| &file.items)
            .any(is_like)
    };
    for file in files {
        for item in &file.items {
            let what = match item.section {
                SettingsSection::Servers => format!("the server `{}` in {}", item.name, file.path),
                SettingsSection::Hooks => format!("the `{}` hook in {}", item.name, file.path),
                SettingsSection::Permissions if item.name == "deny" => {
                    format!("the deny list in {}", file.path)
                }
                SettingsSection::Permissions => continue,
            };
            let lacks = |client: &SurveyedClient<'_>| {
                !has(client, &|other| other.rival_name() == item.rival_name())
            };
            diagnostics.extend(gap(&what, &file.path, clients, &lacks));
        }
    }
}

fn gap(
    what: &str,
    path: &RelPath,
    clients: &[&SurveyedClient<'_>],
    lacks: &dyn Fn(&SurveyedClient<'_>) -> bool,
) -> Option<Diagnostic> {
    let lacking: Vec<_> =
        clients.iter().filter(|client| lacks(client)).map(|client| client.title()).collect();
    if lacking.is_empty() {
        return None;
    }
    let names = listed(lacking);
    let note =
        rules::UNMANAGED.says(format!("{what} does not reach {names}")).at(&Span::whole(path));
    Some(note.because(names).hint("share it with `kfc import --in-place`"))
}
