//! Decides which of one client's own settings another client is given.

use foldhash::{HashMap, HashSet};

use super::settings::{ConflictKey, typed};
use super::{SettingsFile, SettingsItem, SettingsSection, Surroundings};
use crate::diagnostic::{Diagnostic, Diagnostics, Span, rules};
use crate::files::RelPath;
use crate::source::binding::Binding;
use crate::source::settings::{PermissionList, Settings};
use crate::source::target::Target;
use crate::text::yaml::Spanned;

/// An item, with the file that it is in.
#[derive(Clone, Copy)]
struct SourcedItem<'a> {
    item: &'a SettingsItem,
    path: &'a RelPath,
}

/// The settings in `files` that a target's client lacks, and can safely be given.
///
/// Of several items that compete, a client keeps its own, or else gets those of the first file.
/// What it is not given is reported.
pub fn settings_for(
    target: &Target,
    files: &[SettingsFile],
    here: &Surroundings<'_>,
    diagnostics: &mut Diagnostics,
) -> Settings {
    let mut own = Vec::new();
    let mut foreign = Vec::new();
    for SettingsFile { path, items } in files {
        for item in items {
            let is_own = reads_section_from(&target.binding, item.section, path, here);
            let list = if is_own { &mut own } else { &mut foreign };
            list.push(SourcedItem { item, path });
        }
    }

    let mut settings = Settings::default();
    // For each key, the one file from which this client has its items.
    let mut providers: HashMap<ConflictKey<'_>, &RelPath> = HashMap::default();
    let mut present = HashSet::default();
    for SourcedItem { item, path } in own {
        providers.entry(item.rival_name()).or_insert(path);
        present.insert((&item.name, &item.written));
        // In another output folder, the client lacks even its own settings.
        if !here.holds_sources() {
            add(&mut settings, item);
        }
    }

    for SourcedItem { item, path } in foreign {
        if present.contains(&(&item.name, &item.written)) {
            continue;
        }
        let key = item.rival_name();
        let rival = providers.get(&key).copied().filter(|provider| *provider != path);
        match (&item.plain, rival) {
            // The client has a server of that name, which is presumably the same one.
            (_, Some(_)) if item.section == SettingsSection::Servers => {}
            // Sharing a grant would let an agent do what nobody has allowed it.
            (Some(plain), _) if item.is_grant() => {
                diagnostics.push(grant_not_shared(target, path).at(&plain.span));
            }
            (Some(plain), Some(rival)) => {
                diagnostics.push(lost_to_rival(target, item, rival).at(&plain.span));
            }
            (Some(_), None) => {
                add(&mut settings, item);
                providers.insert(key, path);
            }
            (None, Some(_)) => {}
            (None, None) => diagnostics.push(not_portable(item, path)),
        }
    }
    settings
}

/// Whether a client takes this section of its settings from the file at `path`.
fn reads_section_from(
    client: &Binding,
    section: SettingsSection,
    path: &RelPath,
    here: &Surroundings<'_>,
) -> bool {
    let mut files = Vec::new();
    match section {
        SettingsSection::Servers => {
            if let Some(table) = &client.mcp {
                files.extend(client.names_of(&table.file));
                files.extend(table.also_in.iter().map(|other| &other.file));
            }
        }
        SettingsSection::Hooks => {
            if let Some(table) = &client.hooks {
                files.extend(client.names_of(&table.file));
            }
            // A file that it reads in no role is another client's, whose hooks it also runs.
            let also_run = client.reads.iter().filter(|read| read.role.is_none());
            files.extend(also_run.map(|read| &read.path));
        }
        SettingsSection::Permissions => {
            if let Some(table) = &client.permissions {
                files.extend(client.names_of(&table.file));
            }
        }
    }
    files.into_iter().any(|file| here.links.resolve(file).as_ref() == Some(path))
}

/// Adds an item if it is portable. Its type was checked when its file was read.
fn add(settings: &mut Settings, item: &SettingsItem) {
    let Some(plain) = &item.plain else { return };
    let name = Spanned::new(item.name.clone(), &plain.span);
    match item.section {
        SettingsSection::Servers => settings.mcp.extend(typed(plain).map(|server| (name, server))),
        SettingsSection::Hooks => settings.hooks.entry(name).or_default().extend(typed(plain)),
        SettingsSection::Permissions => {
            if let Some(list) = PermissionList::from_key(&item.name) {
                settings.permissions.list_mut(list).extend(typed(plain));
            }
        }
    }
}

fn grant_not_shared(target: &Target, path: &RelPath) -> Diagnostic {
    rules::NOT_SHARED
        .says(format!("{} is not given what {path} allows", target.binding.title))
        .because("a grant")
        .hint("to allow it in every client, write it under `permissions` in kf.yaml")
}

/// `rival` is the file from which the target has settings of that kind already.
fn lost_to_rival(target: &Target, item: &SettingsItem, rival: &RelPath) -> Diagnostic {
    let title = &target.binding.title;
    let section = item.section.key();
    if !item.is_guard() {
        return rules::NOT_SHARED
            .says(format!("{title} has {section} from {rival}, and is not given these too"))
            .because("a client has its own settings");
    }

    let what = match item.written.as_str() {
        Some(rule) => format!("`{}: {rule}`", item.name),
        None => format!("this `{}` hook", item.name),
    };
    rules::LOST_GUARD
        .says(format!("{title} would not enforce {what}, since it has its {section} from {rival}"))
        .because(format!("the settings of {}", target.name))
        .for_target(&target.name)
        .hint(format!(
            "write it there too, or under `{section}` in kf.yaml; \
             `lints: {{lost-guard: note}}` accepts it"
        ))
}

fn not_portable(item: &SettingsItem, path: &RelPath) -> Diagnostic {
    let key = item.at.join(".");
    rules::NOT_SHARED
        .says(format!(
            "`{key}` in {path} is not shared with other clients, because it is switched off, \
             restricted, or in a form that only its own client understands"
        ))
        .at(&Span::whole(path))
        .because(path.as_str())
}
