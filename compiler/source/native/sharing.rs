//! Decides which of one client's own settings another client is given.

use foldhash::{HashMap, HashSet};

use super::settings::typed;
use super::{Item, Section, SettingsFile, Surroundings};
use crate::diagnostic::{Diagnostic, Diagnostics, Span, rules};
use crate::files::RelPath;
use crate::source::binding::Binding;
use crate::source::settings::Settings;
use crate::source::target::Target;
use crate::text::yaml::{Node, Spanned};

/// What a client lacks of the settings in place. Of two rivals, it gets the first file's.
pub fn settings_for(
    target: &Target,
    files: &[SettingsFile],
    here: &Surroundings<'_>,
    diagnostics: &mut Diagnostics,
) -> Settings {
    let (title, mut settings) = (&target.binding.title, Settings::default());
    let all = files.iter().flat_map(|file| file.items.iter().map(move |item| (file, item)));
    let (own, others): (Vec<_>, Vec<_>) =
        all.partition(|(file, item)| is_read_by(file, &target.binding, item.section, here));
    let mut holders: HashMap<_, &RelPath> =
        own.iter().rev().map(|(file, item)| (item.rival_name(), &file.path)).collect();
    // In another folder even a client's own settings are missing.
    for (_, item) in own.iter().filter(|_| !here.holds_sources()) {
        item.plain.iter().for_each(|plain| add(&mut settings, item, plain));
    }
    let has: HashSet<_> = own.iter().map(|(_, item)| (&item.name, &item.written)).collect();
    for (file, item) in others {
        let rival = holders.get(&item.rival_name()).filter(|holder| ***holder != file.path);
        match (rival, &item.plain) {
            _ if has.contains(&(&item.name, &item.written)) => {}
            (Some(_), _) if item.section == Section::Servers => {}
            (_, Some(plain)) if item.is_grant() => diagnostics.push(
                rules::NOT_SHARED
                    .says(format!("{title} is not given what {} allows", file.path))
                    .at(&plain.span)
                    .because("a grant")
                    .hint("to allow it in every client, write it under `permissions` in kf.yaml"),
            ),
            (None, Some(plain)) => {
                add(&mut settings, item, plain);
                holders.insert(item.rival_name(), &file.path);
            }
            (Some(holder), Some(plain)) => {
                diagnostics.push(withheld(target, item, holder).at(&plain.span))
            }
            (Some(_), None) => {}
            (None, None) => {
                let note = rules::NOT_SHARED.says(format!(
                    "`{}` in {} is switched off, limited or in that client's own terms, and stays with it",
                    item.at.join("."),
                    file.path
                ));
                diagnostics.push(note.at(&Span::whole(&file.path)).because(file.path.as_str()));
            }
        }
    }
    settings
}

/// `holder` is the file from which the target has settings of that kind already.
fn withheld(target: &Target, item: &Item, holder: &RelPath) -> Diagnostic {
    let (title, kind) = (&target.binding.title, item.section.key());
    if !item.is_guard() {
        let message = format!("{title} has {kind} from {holder}, and is not given these too");
        return rules::NOT_SHARED.says(message).because("a client has its own settings");
    }
    let what = match item.written.as_str() {
        Some(rule) => format!("`{}: {rule}`", item.name),
        None => format!("this `{}` hook", item.name),
    };
    rules::LOST_GUARD
        .says(format!("{title} would not enforce {what}, since it has its {kind} from {holder}"))
        .because(format!("the settings of {}", target.name))
        .for_target(&target.name)
        .hint(format!(
            "write it there too, or under `{kind}` in kf.yaml; `lints: {{lost-guard: note}}` accepts it"
        ))
}

fn add(settings: &mut Settings, item: &Item, plain: &Node) {
    let name = Spanned::new(item.name.clone(), &plain.span);
    match item.section {
        Section::Servers => settings.mcp.extend(typed(plain).map(|server| (name, server))),
        Section::Hooks => settings.hooks.entry(name).or_default().extend(typed(plain)),
        Section::Permissions => {
            let list = settings.permissions.list_mut(&item.name);
            list.into_iter().for_each(|list| list.extend(typed(plain)));
        }
    }
}

/// Whether a client takes this section from this file.
fn is_read_by(
    settings: &SettingsFile,
    client: &Binding,
    section: Section,
    here: &Surroundings<'_>,
) -> bool {
    let own = match section {
        Section::Servers => client.mcp.as_ref().map(|table| &table.file),
        Section::Hooks => client.hooks.as_ref().map(|table| &table.file),
        Section::Permissions => client.permissions.as_ref().map(|table| &table.file),
    };
    let runs = client.reads.iter().filter(|read| read.role.is_none() && section == Section::Hooks);
    let files = own.into_iter().flat_map(|file| client.names_of(file));
    let servers =
        client.mcp.iter().filter(|_| section == Section::Servers).flat_map(|table| &table.also_in);
    let mut files =
        files.chain(runs.map(|read| &read.path)).chain(servers.map(|other| &other.file));
    files.any(|file| here.links.resolve(file).as_ref() == Some(&settings.path))
}
