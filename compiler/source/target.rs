//! Targets: what kf.yaml and the command line together ask to be built, and where.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet};

use crate::diagnostic::{Result, Span, rules};
use crate::files::{Drafts, RelPath};
use crate::source::binding::Binding;
use crate::source::config::Flags;
use crate::source::discover::{ModuleFile, PackId};
use crate::source::module::Header;
use crate::source::profile::Profile;
use crate::text::yaml::Spanned;

/// What the command line asks for.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Every configured target, if empty.
    pub targets: Vec<String>,
    /// A profile, several with commas between, or `all`.
    pub model: Option<String>,
    /// Absolute.
    pub output: Option<PathBuf>,
    pub set: Vec<(String, String)>,
    /// Compile the golden slice, into `golden/`.
    pub golden: bool,
    /// `output` is the home folder, and the files are for all of the user's projects.
    pub user: bool,
    /// Lay kf.local.yaml and `local/` over the project.
    pub personal: bool,
    /// The project whose fetched packs to use, if not this one's.
    pub fetched_in: Option<PathBuf>,
    /// Text to use in place of kf.yaml.
    pub config: Option<String>,
    /// Files to take as written.
    pub drafts: Drafts,
    /// Files to take as there, though they are not.
    pub left_out: Arc<BTreeSet<RelPath>>,
    /// A pack to compile beside those that kf.yaml names.
    pub extra_pack: Option<&'static str>,
    /// Compile as if the model lacked this trait.
    pub without_trait: Option<String>,
}

impl Request {
    /// Whether this is the project as kf.yaml describes it.
    pub fn is_plain(&self) -> bool {
        self.targets.is_empty() && self.model.is_none() && self.output.is_none() && !self.golden
    }
}

/// One platform with one model, in one output folder.
#[derive(Debug)]
pub struct Target {
    pub name: String,
    /// Where kf.yaml names it, if it does.
    pub span: Option<Span>,
    pub binding: Arc<Binding>,
    pub profile: Arc<Profile>,
    /// Absolute, with links resolved.
    pub output: PathBuf,
    /// The folder of the project from which its relative links start.
    pub base: RelPath,
    pub packs: Vec<PackId>,
    /// A module is emitted if all of these admit it.
    pub selections: Vec<Selection>,
    /// The binding's own, which may name modules that this project does not have.
    pub suited: Selection,
    pub flags: Flags,
    /// kf.yaml puts it in this folder, so its files go once kf.yaml no longer does.
    pub configured: bool,
    /// It is being built, and is not merely planned because it shares a folder with one that is.
    pub wanted: bool,
}

impl Target {
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name
            || self.binding.name == name
            || self.binding.aliases.iter().any(|alias| alias == name)
    }

    /// One of the binding's paths, with `{model}` filled in.
    pub fn in_own_terms(&self, pattern: &RelPath) -> Option<RelPath> {
        RelPath::new(&pattern.as_str().replace("{model}", &self.profile.id))
    }

    pub fn has_pack(&self, pack: Option<PackId>) -> bool {
        pack.is_none_or(|pack| self.packs.contains(&pack))
    }

    /// Whether both this target and the module itself ask for the module to be emitted.
    pub fn admits(&self, file: &ModuleFile, header: &Header) -> bool {
        let votes = header.targets.iter().map(|(name, _)| {
            let (is_excluded, name) = negation(name);
            (is_excluded, name == "*" || self.is_called(name))
        });
        is_admitted(votes)
            && self
                .selections
                .iter()
                .chain([&self.suited])
                .all(|selection| selection.admits(file, header))
    }
}

/// A list of module names, ids and globs.
#[derive(Debug)]
pub struct Selection(pub Vec<Pattern>);

#[derive(Debug)]
pub struct Pattern {
    pub written: Spanned<String>,
    is_excluded: bool,
    glob: GlobSet,
}

impl Selection {
    pub fn new(patterns: &[Spanned<String>]) -> Result<Self> {
        let compile = |written: &Spanned<String>| {
            let (is_excluded, pattern) = negation(written);
            let glob = GlobBuilder::new(pattern).literal_separator(true).build();
            // Unlike a single glob's matcher, a set does not panic when it is too large.
            let glob = glob.and_then(|glob| GlobSet::new([glob])).map_err(|error| {
                rules::INVALID_VALUE
                    .says(error.to_string())
                    .at(&written.span)
                    .hint("write a module's name, its id or a glob")
            })?;
            Ok(Pattern { written: written.clone(), is_excluded, glob })
        };
        patterns.iter().map(compile).collect::<Result<_>>().map(Self)
    }

    fn admits(&self, file: &ModuleFile, header: &Header) -> bool {
        is_admitted(
            self.0.iter().map(|pattern| (pattern.is_excluded, pattern.matches(file, header))),
        )
    }
}

impl Pattern {
    pub fn matches(&self, file: &ModuleFile, header: &Header) -> bool {
        let path = &file.entry.path;
        let names = [
            Some(header.name.as_str()),
            header.id.as_deref(),
            path.after(&file.base),
            Some(path.as_str()),
        ];
        names.into_iter().flatten().any(|name| self.glob.is_match(name))
    }
}

/// Splits `!name` into whether it excludes, and the name.
pub fn negation(written: &str) -> (bool, &str) {
    written.strip_prefix('!').map_or((false, written), |name| (true, name))
}

/// Each vote is whether an item excludes, and whether it matched. With no item that includes,
/// everything starts out included.
fn is_admitted(votes: impl Iterator<Item = (bool, bool)>) -> bool {
    let mut included = None;
    for vote in votes {
        match vote {
            (true, true) => return false,
            (true, false) => {}
            (false, matched) => included = Some(matched || included == Some(true)),
        }
    }
    included.unwrap_or(true)
}
