//! Works out the targets from kf.yaml and the command line.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::set_flag;
use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span, rules, suggest};
use crate::files::{RelPath, Tree, normalise, real_path};
use crate::source::binding::Binding;
use crate::source::config::{Config, Flags, PackRef, TargetConfig};
use crate::source::library::Library;
use crate::source::pack::{PackId, PackLocator, Packs};
use crate::source::profile::{GENERIC, Profile};
use crate::source::target::{LoadRequest, Selection, Target};
use crate::text::yaml::{Short, Spanned};

/// The folder, under the project's `root`, that holds the approved output.
const GOLDEN: &str = "golden";
/// The `--model` that stands for every profile.
const ALL_MODELS: &str = "all";

pub struct TargetResolver<'a> {
    pub request: &'a LoadRequest,
    pub config: &'a Config,
    pub library: &'a Library,
    pub locator: &'a dyn PackLocator,
    pub available_packs: &'a [RelPath],
    /// The packs that are outside the project get mounted here.
    pub tree: &'a mut Tree,
    /// Receives the packs that the targets use.
    pub packs: &'a mut Packs,
    pub diagnostics: &'a mut Diagnostics,
}

/// A target whose platform, model and packs are still only names.
struct UnresolvedTarget {
    name: String,
    span: Option<Span>,
    config: TargetConfig,
    /// It is under `targets` in kf.yaml.
    is_configured: bool,
    is_wanted: bool,
}

/// A target that the command line or `golden.targets` asks for.
struct RequestedTarget<'a> {
    name: &'a str,
    /// `None` on the command line.
    span: Option<&'a Span>,
}

impl UnresolvedTarget {
    fn platform(&self) -> &str {
        self.config.platform.as_ref().map_or(&self.name, |platform| &platform.value)
    }
}

/// What becomes [`Target::output`] and [`Target::base`].
struct OutputLocation {
    folder: PathBuf,
    base: RelPath,
}

impl<'a> TargetResolver<'a> {
    /// Gives a target for each name and model. One that has a fault is reported and left out.
    pub fn resolve(mut self) -> Vec<Target> {
        let all_unresolved = self.unresolved_targets();
        let platforms: Vec<_> = all_unresolved.iter().map(UnresolvedTarget::platform).collect();
        self.library.prepare_bindings(self.tree, &platforms);

        let mut targets = Vec::new();
        for unresolved in all_unresolved {
            // All three are looked up even if one fails, so that every fault is reported.
            let binding = self.binding(&unresolved);
            let packs = self.load_packs(&unresolved);
            let profiles = self.profiles(&unresolved);
            let Some(binding) = binding else { continue };
            for profile in profiles {
                let target = self.target(&unresolved, &binding, profile, &packs);
                targets.extend(self.diagnostics.ok_or_report(target));
            }
        }

        // A target that failed may be the one that declares a flag, which would then seem unknown.
        if !self.diagnostics.has_errors() {
            for assignment in &self.request.assignments {
                let applied = set_flag::apply(assignment, &self.config.vars, &mut targets);
                self.diagnostics.ok_or_report(applied);
            }
        }
        targets
    }

    /// kf.yaml's targets, wanted or not, and then any other platform that is asked for.
    fn unresolved_targets(&mut self) -> Vec<UnresolvedTarget> {
        let requested = self.requested_targets();
        let mut targets = Vec::new();
        for (name, config) in &self.config.targets {
            targets.push(UnresolvedTarget {
                name: name.value.clone(),
                span: Some(name.span.clone()),
                config: config.clone(),
                is_configured: true,
                is_wanted: requested.is_empty(),
            });
        }

        for requested in requested {
            if let Some(position) = self.position_of(requested.name, &targets) {
                targets[position].is_wanted = true;
            } else if let Some(platform) = self.library.platform(self.tree, requested.name) {
                targets.push(UnresolvedTarget {
                    name: platform.into(),
                    span: requested.span.cloned(),
                    config: TargetConfig::default(),
                    is_configured: false,
                    is_wanted: true,
                });
            } else {
                self.diagnostics.push(unknown_target(&requested, &targets, self.library));
            }
        }

        // Targets that are not wanted are kept because they may share files with those that are.
        // Golden output has a folder for each target, so there they cannot.
        if self.request.golden {
            targets.retain(|target| target.is_wanted);
        }
        targets
    }

    /// Empty if all of kf.yaml's targets are wanted.
    fn requested_targets(&self) -> Vec<RequestedTarget<'a>> {
        if !self.request.golden || !self.request.targets.is_empty() {
            let names = self.request.targets.iter();
            return names.map(|name| RequestedTarget { name, span: None }).collect();
        }
        let mut requested = Vec::new();
        for written in &self.config.golden.targets {
            let names = match written.as_str() {
                "*" => self.library.binding_names(),
                name => vec![name],
            };
            let span = Some(&written.span);
            requested.extend(names.into_iter().map(|name| RequestedTarget { name, span }));
        }
        requested
    }

    /// The target with this name, or else one that is named after the same platform.
    fn position_of(&self, name: &str, targets: &[UnresolvedTarget]) -> Option<usize> {
        if let Some(position) = targets.iter().position(|target| target.name == name) {
            return Some(position);
        }
        let platform = self.library.platform(self.tree, name)?;
        targets.iter().position(|target| {
            target.config.platform.is_none()
                && self.library.platform(self.tree, &target.name) == Some(platform)
        })
    }

    fn binding(&mut self, target: &UnresolvedTarget) -> Option<Arc<Binding>> {
        let stated = target.config.platform.as_ref().map(|platform| &platform.span);
        let span = stated.or(target.span.as_ref());
        self.library.binding(self.tree, target.platform(), span, self.diagnostics)
    }

    fn load_packs(&mut self, target: &UnresolvedTarget) -> Vec<PackId> {
        let stated = target.config.packs.as_ref().unwrap_or(&self.config.packs);
        let extra = self.request.extra_pack.map(|name| {
            let reference = PackRef { name: Some(name.into()), ..PackRef::default() };
            Spanned::new(Short(reference), &Span::default())
        });

        let mut ids = Vec::new();
        for reference in stated.iter().chain(&extra) {
            let folder = self.locator.locate(self.tree, self.available_packs, reference);
            if let Some(folder) = self.diagnostics.ok_or_report(folder)
                && let Some(id) =
                    self.packs.load(self.tree, &folder, &reference.skills, self.diagnostics)
                && !ids.contains(&id)
            {
                ids.push(id);
            }
        }
        ids
    }

    /// The models to build a target for. Only `--model` can name more than one.
    fn profiles(&mut self, target: &UnresolvedTarget) -> Vec<Arc<Profile>> {
        let requested = if target.is_wanted { self.request.model.as_deref() } else { None };
        if requested == Some(ALL_MODELS) {
            let mut profiles = self.load_profiles(&self.library.profile_names(), None);
            profiles.retain(|profile| !profile.is_router_only());
            return profiles;
        }

        let configured = target.config.model.as_ref().or(self.config.model.as_ref());
        let (names, span) = match (requested, configured) {
            (Some(names), _) => (names.split(',').collect(), None),
            (None, Some(name)) => (vec![name.as_str()], Some(&name.span)),
            (None, None) => (vec![GENERIC], None),
        };
        let mut profiles = Vec::new();
        for profile in self.load_profiles(&names, span) {
            if profile.is_router_only() {
                self.diagnostics.push(router_only(&profile, &target.name).at_some(span));
            } else if let Some(name) = &self.request.without_trait {
                profiles.push(Arc::new(profile.lacking(name)));
            } else {
                profiles.push(profile);
            }
        }
        profiles
    }

    fn load_profiles(&mut self, names: &[&str], span: Option<&Span>) -> Vec<Arc<Profile>> {
        let load = |name: &&str| self.library.profile(self.tree, name, span, self.diagnostics);
        names.iter().filter_map(load).collect()
    }

    fn target(
        &self,
        unresolved: &UnresolvedTarget,
        binding: &Arc<Binding>,
        profile: Arc<Profile>,
        packs: &[PackId],
    ) -> Result<Target> {
        check_name(unresolved)?;
        if self.request.user && unresolved.is_wanted && binding.user.is_none() {
            return Err(rules::USAGE
                .says(format!("{} does not support `--user`", binding.title))
                .hint("name the targets to install with `--target`"));
        }

        let mut selections = vec![Selection::new(&unresolved.config.modules)?];
        if self.request.golden {
            selections.push(Selection::new(&self.config.golden.modules)?);
        }
        let location = self.output_location(unresolved, binding, &profile)?;
        let is_redirected = self.requested_output(unresolved).is_some();
        Ok(Target {
            name: unresolved.name.clone(),
            span: unresolved.span.clone(),
            binding: binding.clone(),
            profile,
            output: location.folder,
            base: location.base,
            packs: packs.to_vec(),
            selections,
            suited: Selection::new(&binding.modules)?,
            flags: self.flags(unresolved, binding, packs),
            configured: self.request.golden || (unresolved.is_configured && !is_redirected),
            wanted: unresolved.is_wanted,
        })
    }

    /// `--output`, which moves only the targets that are wanted.
    fn requested_output(&self, target: &UnresolvedTarget) -> Option<&Path> {
        if target.is_wanted { self.request.output.as_deref() } else { None }
    }

    fn output_location(
        &self,
        target: &UnresolvedTarget,
        binding: &Binding,
        profile: &Profile,
    ) -> Result<OutputLocation> {
        let root = self.tree.root();
        let relocation = binding.user.as_ref().and_then(|user| user.relocation.as_ref());
        if self.request.user
            && target.is_wanted
            && let Some(folder) = relocation.and_then(|it| it.folder())
        {
            return Ok(OutputLocation { folder, base: RelPath::default() });
        }
        let requested = self.requested_output(target);
        let stated = target.config.output.as_ref().or(self.config.output.as_ref());
        let mut folder = match requested {
            Some(folder) => match folder.to_str() {
                Some(pattern) => fill_placeholders(pattern, target, profile).into(),
                None => folder.to_owned(),
            },
            None => {
                let pattern = stated.map_or(binding.output.as_str(), |output| output);
                let relative = fill_placeholders(pattern, target, profile).replace('\\', "/");
                normalise(&root.join(relative))
            }
        };

        // Golden output has the links that the real output would have, so it keeps that `base`.
        let base = RelPath::below(root, &real_path(&folder)).unwrap_or_default();
        if self.request.golden {
            folder = self.config.root.child(GOLDEN).child(&target.name).under(root);
        }

        // A cloned repository must not be able to make kfc write elsewhere through a link. Only
        // the command line may name such a folder.
        let real = real_path(&folder);
        if requested.is_none()
            && let Some(inside) = RelPath::below(root, &folder)
            && !real.starts_with(root)
        {
            return Err(output_leaves_project(&inside).at_some(stated.map(|output| &output.span)));
        }
        Ok(OutputLocation { folder: real, base })
    }

    /// Each layer overrides those before it: the binding, the packs, the project and the target.
    fn flags(&self, target: &UnresolvedTarget, binding: &Binding, packs: &[PackId]) -> Flags {
        let mut flags = binding.flags.clone();
        for &id in packs {
            flags.extend(self.packs[id].flags.clone());
        }
        flags.extend(self.config.flags.clone());
        flags.extend(target.config.flags.clone());
        flags
    }
}

fn fill_placeholders(pattern: &str, target: &UnresolvedTarget, profile: &Profile) -> String {
    pattern.replace("{target}", &target.name).replace("{model}", &profile.id)
}

/// A target's name becomes a folder's, through `{target}` and under `golden/`.
fn check_name(target: &UnresolvedTarget) -> Result<()> {
    let is_one_folder = RelPath::new(&target.name)
        .is_some_and(|path| path.as_str() == target.name && path.parts().count() == 1);
    if is_one_folder {
        return Ok(());
    }
    Err(rules::UNSAFE_PATH
        .says(format!("`{}` cannot name a target", target.name))
        .at_some(target.span.as_ref())
        .hint("use letters, digits and hyphens"))
}

fn unknown_target(
    requested: &RequestedTarget<'_>,
    targets: &[UnresolvedTarget],
    library: &Library,
) -> Diagnostic {
    let known = targets.iter().map(|target| target.name.as_str()).chain(library.binding_names());
    let rule = if requested.span.is_some() { &rules::UNKNOWN_NAME } else { &rules::USAGE };
    rule.says(format!("there is no target `{}`", requested.name))
        .at_some(requested.span)
        .hint(suggest(requested.name, known))
}

fn router_only(profile: &Profile, target: &str) -> Diagnostic {
    let model = &profile.id;
    rules::ROUTER_ONLY
        .says(format!("`{model}` has only the role `router`, so `{target}` cannot be built for it"))
        .hint("choose another model; `kfc list models` shows their roles")
}

fn output_leaves_project(folder: &RelPath) -> Diagnostic {
    rules::UNSAFE_PATH
        .says(format!("the output folder {folder} is a link that leads out of the project"))
        .hint("remove the link, or name the real folder with `output` or `--output`")
}
