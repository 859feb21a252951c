//! Notes what one client has and another lacks.

use super::client::SurveyedClient;
use super::modules::SameName;
use crate::diagnostic::{Diagnostic, Diagnostics, Span, listed, rules};
use crate::files::RelPath;
use crate::source::module::{Kind, ParsedModule};
use crate::source::native::{SettingsFile, SettingsItem, SettingsSection};
use crate::source::project::Project;

pub fn check(
    project: &Project,
    groups: &[SameName<'_>],
    clients: &[SurveyedClient<'_>],
    diagnostics: &mut Diagnostics,
) {
    let wanted: Vec<_> = clients.iter().filter(|client| client.target.wanted).collect();
    diagnostics.extend(groups.iter().filter_map(|group| check_module(group, &wanted)));
    check_settings(&project.in_place.settings, &wanted, diagnostics);
}

/// A client has a module if it loads any of that name.
fn check_module(group: &SameName<'_>, clients: &[&SurveyedClient<'_>]) -> Option<Diagnostic> {
    let first = group.first()?;
    if first.path().stem() == "README" {
        return None;
    }
    let lacks = |client: &SurveyedClient<'_>| {
        let could_have_it =
            !is_nested_instructions(first) || client.target.binding.nests_instructions();
        could_have_it && !group.iter().any(|copy| client.loads(copy.path()))
    };
    gap(first.path().as_str(), first.path(), clients, &lacks)
}

/// Whether these are the instructions for a subfolder, and not a file such as `.claude/CLAUDE.md`.
fn is_nested_instructions(parsed: &ParsedModule<'_>) -> bool {
    let path = parsed.path();
    parsed.module.header.role.kind() == Kind::Instructions
        && !path.parent().is_root()
        && !path.as_str().starts_with('.')
}

fn check_settings(
    files: &[SettingsFile],
    clients: &[&SurveyedClient<'_>],
    diagnostics: &mut Diagnostics,
) {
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
            let lacks = |client: &SurveyedClient<'_>| !has_counterpart(client, item, files);
            diagnostics.extend(gap(&what, &file.path, clients, &lacks));
        }
    }
}

/// Whether the client has a server of this name, a hook for this event, or any permissions.
fn has_counterpart(
    client: &SurveyedClient<'_>,
    item: &SettingsItem,
    files: &[SettingsFile],
) -> bool {
    let binding = &client.target.binding;
    let is_read = |file: &&SettingsFile| {
        binding.all_settings_files().any(|path| *path == file.path)
            || binding.reads.iter().any(|read| read.path == file.path)
    };
    let mut items = files.iter().filter(is_read).flat_map(|file| &file.items);
    items.any(|other| other.rival_name() == item.rival_name())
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
