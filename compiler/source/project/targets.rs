//! Works out the targets from kf.yaml and the command line.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{GOLDEN, Project};
use crate::diagnostic::{Diagnostics, Result, Span, rules, suggest};
use crate::files::{RelPath, normalise, real_path};
use crate::source::binding::Binding;
use crate::source::config::{Flag, Flags, PackRef, TargetConfig};
use crate::source::discover::PackId;
use crate::source::pack::{Pack, PackLocator};
use crate::source::profile::{GENERIC, Profile};
use crate::source::target::{Request, Selection, Target};
use crate::text::yaml::{self, Short, Spanned};

const ALL_MODELS: &str = "all";

/// A target before its names are looked up.
struct Draft {
    name: String,
    span: Option<Span>,
    config: TargetConfig,
    configured: bool,
    wanted: bool,
}

pub fn resolve(
    project: &mut Project,
    request: &Request,
    locator: &dyn PackLocator,
    diagnostics: &mut Diagnostics,
) -> Vec<Target> {
    let mut targets = Vec::new();
    for draft in drafts(project, request, diagnostics) {
        let platform = draft.config.platform.as_ref();
        let (name, at) = platform
            .map_or((&draft.name, draft.span.as_ref()), |name| (&name.value, Some(&name.span)));
        let binding = project.library.binding(&project.tree, name, at, diagnostics);
        let packs = packs(project, &draft, request, locator, diagnostics);
        let profiles = profiles(project, &draft, request, diagnostics);
        for (binding, profile) in binding
            .iter()
            .flat_map(|binding| profiles.iter().map(move |profile| (binding, profile)))
        {
            targets.extend(
                diagnostics
                    .ok_or_report(complete(project, &draft, request, binding, profile, &packs)),
            );
        }
    }
    if !diagnostics.has_errors() {
        for (name, value) in &request.set {
            diagnostics.ok_or_report(set_flag(project, &mut targets, name, value));
        }
    }
    targets
}

fn drafts(project: &Project, request: &Request, diagnostics: &mut Diagnostics) -> Vec<Draft> {
    let configured = project.config.targets.iter().map(|(name, config)| Draft {
        name: name.value.clone(),
        span: Some(name.span.clone()),
        config: config.clone(),
        configured: true,
        wanted: false,
    });
    let mut drafts: Vec<Draft> = configured.collect();
    let mut asked: Vec<(&str, Option<&Span>)> =
        request.targets.iter().map(|name| (name.as_str(), None)).collect();
    if request.golden && asked.is_empty() {
        for name in &project.config.golden.targets {
            let names = if name.value == "*" {
                project.library.binding_names()
            } else {
                vec![name.as_str()]
            };
            asked.extend(names.into_iter().map(|each| (each, Some(&name.span))));
        }
    }
    if asked.is_empty() {
        drafts.iter_mut().for_each(|draft| draft.wanted = true);
    }
    let platform = |name: &str| project.library.platform(&project.tree, name);
    for (name, at) in asked {
        let is_alias = |draft: &Draft| {
            draft.config.platform.is_none()
                && platform(name).is_some()
                && platform(&draft.name) == platform(name)
        };
        let position = drafts
            .iter()
            .position(|draft| draft.name == name)
            .or_else(|| drafts.iter().position(is_alias));
        match (position, platform(name)) {
            (Some(position), _) => drafts[position].wanted = true,
            (None, Some(platform)) => drafts.push(Draft {
                name: platform.into(),
                span: at.cloned(),
                config: TargetConfig::default(),
                configured: false,
                wanted: true,
            }),
            (None, None) => {
                let known = drafts
                    .iter()
                    .map(|draft| draft.name.as_str())
                    .chain(project.library.binding_names());
                let rule = if at.is_some() { &rules::UNKNOWN_NAME } else { &rules::USAGE };
                diagnostics.push(
                    rule.says(format!("there is no target `{name}`"))
                        .at_some(at)
                        .hint(suggest(name, known)),
                );
            }
        }
    }
    // Golden output has a folder for each target, so the others cannot matter to it.
    drafts.retain(|draft| draft.wanted || !request.golden);
    drafts
}

fn packs(
    project: &mut Project,
    draft: &Draft,
    request: &Request,
    locator: &dyn PackLocator,
    diagnostics: &mut Diagnostics,
) -> Vec<PackId> {
    let mut ids = Vec::new();
    let extra = request.extra_pack.map(|name| {
        Spanned::new(
            Short(PackRef { name: Some(name.into()), ..PackRef::default() }),
            &Span::default(),
        )
    });
    for wanted in draft.config.packs.as_ref().unwrap_or(&project.config.packs).iter().chain(&extra)
    {
        let Some(folder) = diagnostics.ok_or_report(locator.locate(
            &mut project.tree,
            &project.available_packs,
            wanted,
        )) else {
            continue;
        };
        let id = project.packs.iter().position(|pack| pack.folder == folder).or_else(|| {
            project.packs.push(Pack::load(&project.tree, &folder, diagnostics)?);
            Some(project.packs.len() - 1)
        });
        ids.extend(id.filter(|id| !ids.contains(id)));
    }
    ids
}

fn profiles(
    project: &Project,
    draft: &Draft,
    request: &Request,
    diagnostics: &mut Diagnostics,
) -> Vec<Arc<Profile>> {
    let mut load = |name: &str, at| project.library.profile(&project.tree, name, at, diagnostics);
    let configured = draft.config.model.as_ref().or(project.config.model.as_ref());
    let (names, at) = match (request.model.as_deref().filter(|_| draft.wanted), configured) {
        (Some(ALL_MODELS), _) => {
            let all =
                project.library.profile_names().into_iter().filter_map(|name| load(name, None));
            return all.filter(|profile| !profile.is_router_only()).collect();
        }
        (Some(names), _) => (names.split(',').collect(), None),
        (None, Some(name)) => (vec![name.as_str()], Some(&name.span)),
        (None, None) => (vec![GENERIC], None),
    };
    let (routers, fit): (Vec<_>, Vec<_>) = names
        .into_iter()
        .filter_map(|name| load(name, at))
        .partition(|profile| profile.is_router_only());
    diagnostics.extend(routers.iter().map(|router| {
        let error = rules::ROUTER_ONLY.says(format!(
            "`{}` is only fit to route, so `{}` cannot be built for it",
            router.id, draft.name
        ));
        error.at_some(at).hint("choose another model; `kfc list models` shows their roles")
    }));
    let adjusted = |profile: Arc<Profile>| {
        request
            .without_trait
            .as_ref()
            .map_or(profile.clone(), |name| Arc::new(profile.lacking(name)))
    };
    fit.into_iter().map(adjusted).collect()
}

fn complete(
    project: &Project,
    draft: &Draft,
    request: &Request,
    binding: &Arc<Binding>,
    profile: &Arc<Profile>,
    packs: &[PackId],
) -> Result<Target> {
    let root = project.tree.root();
    if RelPath::new(&draft.name)
        .is_none_or(|name| name.as_str() != draft.name || name.parts().count() != 1)
    {
        let error = rules::UNSAFE_PATH.says(format!("`{}` cannot name a target", draft.name));
        return Err(error.at_some(draft.span.as_ref()).hint("use letters, digits and hyphens"));
    }
    if request.user && draft.wanted && binding.user.is_none() {
        let error =
            rules::USAGE.says(format!("{} has no place for a whole user's files", binding.title));
        return Err(error.hint("name the targets to install with `--target`"));
    }
    let fill =
        |pattern: &str| pattern.replace("{target}", &draft.name).replace("{model}", &profile.id);
    let stated = draft.config.output.as_ref().or(project.config.output.as_ref());
    let usual =
        || {
            normalise(&root.join(
                fill(stated.map_or(binding.output.as_str(), |output| output)).replace('\\', "/"),
            ))
        };
    let overridden = request.output.as_ref().filter(|_| draft.wanted);
    let named = match overridden {
        Some(folder) => {
            folder.to_str().map_or_else(|| folder.clone(), |pattern| fill(pattern).into())
        }
        None => usual(),
    };
    let base = RelPath::below(root, &real_path(&named)).unwrap_or_default();
    let named = if request.golden {
        project.config.root.child(GOLDEN).child(&draft.name).under(root)
    } else {
        named
    };

    let mut selections = vec![Selection::new(&draft.config.modules)?];
    if request.golden {
        selections.push(Selection::new(&project.config.golden.modules)?);
    }
    let layers =
        [&binding.flags].into_iter().chain(packs.iter().map(|&id| &project.packs[id].flags));
    let flags: Flags =
        layers.chain([&project.config.flags, &draft.config.flags]).flat_map(Flags::clone).collect();
    Ok(Target {
        name: draft.name.clone(),
        span: draft.span.clone(),
        binding: binding.clone(),
        profile: profile.clone(),
        output: if overridden.is_some() {
            real_path(&named)
        } else {
            unlinked(root, &named, stated)?
        },
        base,
        packs: packs.to_vec(),
        selections,
        suited: Selection::new(&binding.modules)?,
        flags,
        configured: request.golden || (draft.configured && overridden.is_none()),
        wanted: draft.wanted,
    })
}

/// A folder that seems to be in the project must really be, or a clone could write anywhere.
fn unlinked(root: &Path, named: &Path, stated: Option<&Spanned<String>>) -> Result<PathBuf> {
    let real = real_path(named);
    match RelPath::below(root, named) {
        Some(inside) if !real.starts_with(root) => Err(rules::UNSAFE_PATH
            .says(format!("the output folder {inside} is a link that leads out of the project"))
            .at_some(stated.map(|output| &output.span))
            .hint("remove the link, or name the real folder with `output` or `--output`")),
        _ => Ok(real),
    }
}

fn set_flag(project: &Project, targets: &mut [Target], name: &str, typed: &str) -> Result<()> {
    let declared = targets
        .iter()
        .find_map(|target| Some(&target.flags.get(name)?.0))
        .or(project.config.vars.get(name));
    let value: serde_json::Value = match declared {
        Some(serde_json::Value::Bool(_)) => {
            let flag = yaml::as_bool(typed).or(["0", "1"].contains(&typed).then_some(typed == "1"));
            flag.ok_or_else(|| {
                rules::USAGE
                    .says(format!("`{name}` is a switch, and `{typed}` is not"))
                    .hint("write true or false")
            })?
            .into()
        }
        Some(serde_json::Value::String(_)) => typed.into(),
        Some(_) => typed.parse().unwrap_or_else(|_| typed.into()),
        None => {
            let known = targets
                .iter()
                .flat_map(|target| target.flags.keys())
                .chain(project.config.vars.keys());
            let hint = format!(
                "{}; flags are declared under `flags` in kf.yaml",
                suggest(name, known).trim_end_matches('?')
            );
            return Err(rules::USAGE.says(format!("there is no flag `{name}`")).hint(hint));
        }
    };
    for target in targets {
        target.flags.insert(name.into(), Flag(value.clone()));
    }
    Ok(())
}
