//! Targets: what kf.yaml and the command line together ask to be built, and where.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet};

use super::binding::Binding;
use super::config::Flags;
use super::discover::ModuleFile;
use super::module::Header;
use super::negation::Negatable;
use super::pack::PackId;
use super::profile::Profile;
use crate::diagnostic::{Result, Span, rules};
use crate::files::{DraftFiles, RelPath};
use crate::text::yaml::Spanned;

/// How a command wants the project loaded. The default is the project as kf.yaml describes it.
#[derive(Clone, Default)]
pub struct LoadRequest {
    /// The targets to build; every configured one, if empty.
    pub targets: Vec<String>,
    /// A model profile, several separated by commas, or `all`.
    pub model: Option<String>,
    /// An absolute path that replaces the targets' output folders.
    pub output: Option<PathBuf>,
    pub assignments: Vec<FlagAssignment>,
    /// Compile what kf.yaml lists under `golden`, into `golden/`.
    pub golden: bool,
    /// `output` is the home folder, and the files are for all of the user's projects.
    pub user: bool,
    /// Add kf.local.yaml and `local/` to the project.
    pub personal: bool,
    /// The project whose fetched packs to use, if not this one's.
    pub fetched_in: Option<PathBuf>,
    /// Text to use in place of kf.yaml.
    pub config: Option<String>,
    /// Files to read from memory and not from the disk, to try a change before making it.
    pub drafts: DraftFiles,
    /// Files to treat as existing, although they are not on the disk.
    pub left_out: Arc<BTreeSet<RelPath>>,
    /// A pack to compile in addition to those that kf.yaml names.
    pub extra_pack: Option<&'static str>,
    /// Compile as if the model lacked this weakness or strength.
    pub without_trait: Option<String>,
}

/// One `--set NAME=VALUE`.
#[derive(Clone)]
pub struct FlagAssignment {
    pub name: String,
    pub value: String,
}

impl LoadRequest {
    /// Whether it asks for kf.yaml's own targets, with their own models and folders.
    pub fn is_plain(&self) -> bool {
        self.targets.is_empty() && self.model.is_none() && self.output.is_none() && !self.golden
    }
}

/// One platform with one model, in one output folder.
pub struct Target {
    pub name: String,
    /// Where kf.yaml names it, if it does.
    pub span: Option<Span>,
    pub binding: Arc<Binding>,
    pub profile: Arc<Profile>,
    /// The output folder: absolute, with links resolved.
    pub output: PathBuf,
    /// The output folder as a path in the project, from which relative links are worked out. It is
    /// the project's root if the output is elsewhere.
    pub base: RelPath,
    pub packs: Vec<PackId>,
    /// The `modules` lists from kf.yaml. A module is emitted only if all of them admit it.
    pub selections: Vec<Selection>,
    /// The binding's `modules`. Unlike kf.yaml's, it may name modules that this project lacks.
    pub suited: Selection,
    pub flags: Flags,
    /// kf.yaml puts it in this folder, so its files are removed once kf.yaml no longer does.
    pub configured: bool,
    /// It is being built. Otherwise it is only planned, as it may share files with one that is.
    pub wanted: bool,
}

impl Target {
    /// Whether `name` is this target's own, its platform's, or an alias of that.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name
            || self.binding.name == name
            || self.binding.aliases.iter().any(|alias| alias == name)
    }

    /// One of the binding's paths, with `{model}` filled in.
    pub fn in_own_terms(&self, pattern: &RelPath) -> Option<RelPath> {
        RelPath::new(&pattern.as_str().replace("{model}", &self.profile.id))
    }

    /// Whether it gets the files of `pack`. Every target gets those that are in no pack.
    pub fn has_pack(&self, pack: Option<PackId>) -> bool {
        pack.is_none_or(|pack| self.packs.contains(&pack))
    }

    /// Whether both the module's `kf.targets` and this target's `modules` let it be emitted.
    pub fn admits(&self, file: &ModuleFile, header: &Header) -> bool {
        let mut filter = ListFilter::default();
        for written in &header.target_names {
            let item = Negatable::parse(&written.name);
            filter.add(item, item.text == "*" || self.is_called(item.text));
        }
        filter.admits()
            && self.selections.iter().all(|selection| selection.admits(file, header))
            && self.suited.admits(file, header)
    }
}

/// A `modules` list: names, ids and globs, each of which a `!` may negate.
pub struct Selection(Vec<ModulePattern>);

impl Selection {
    pub fn new(patterns: &[Spanned<String>]) -> Result<Self> {
        patterns.iter().map(ModulePattern::new).collect::<Result<_>>().map(Self)
    }

    pub fn patterns(&self) -> &[ModulePattern] {
        &self.0
    }

    fn admits(&self, file: &ModuleFile, header: &Header) -> bool {
        let mut filter = ListFilter::default();
        for pattern in self.patterns() {
            filter.add(Negatable::parse(&pattern.written), pattern.matches(file, header));
        }
        filter.admits()
    }
}

pub struct ModulePattern {
    /// With its `!`, if it has one.
    pub written: Spanned<String>,
    /// One glob. Unlike a single glob's matcher, a set does not panic when it is too large.
    glob: GlobSet,
}

impl ModulePattern {
    fn new(written: &Spanned<String>) -> Result<Self> {
        let glob = GlobBuilder::new(Negatable::parse(written).text).literal_separator(true).build();
        let glob = glob.and_then(|glob| GlobSet::new([glob])).map_err(|error| {
            rules::INVALID_VALUE
                .says(error.to_string())
                .at(&written.span)
                .hint("write a module's name, its id or a glob")
        })?;
        Ok(Self { written: written.clone(), glob })
    }

    /// Whether it matches the module's name, id or path, regardless of any `!`.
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

/// Decides whether a list admits something, from which of its items match. A negated match always
/// wins. Otherwise one plain item must match, unless the list has none.
#[derive(Default)]
struct ListFilter {
    is_excluded: bool,
    is_included: bool,
    has_plain_items: bool,
}

impl ListFilter {
    fn add(&mut self, item: Negatable<'_>, matches: bool) {
        if item.is_negated {
            self.is_excluded |= matches;
        } else {
            self.has_plain_items = true;
            self.is_included |= matches;
        }
    }

    fn admits(&self) -> bool {
        !self.is_excluded && (self.is_included || !self.has_plain_items)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(list: &[&str], name: &str) -> bool {
        let mut filter = ListFilter::default();
        for written in list {
            let item = Negatable::parse(written);
            filter.add(item, item.text == name);
        }
        filter.admits()
    }

    #[test]
    fn a_list_without_plain_items_admits_all_but_the_negated() {
        assert!(admits(&[], "a"));
        assert!(admits(&["!b"], "a"));
        assert!(!admits(&["!b"], "b"));
    }

    #[test]
    fn a_plain_item_leaves_out_all_that_is_not_listed() {
        assert!(admits(&["a", "b"], "a"));
        assert!(!admits(&["a", "b"], "c"));
    }

    #[test]
    fn a_negation_wins_wherever_it_stands() {
        assert!(!admits(&["a", "!a"], "a"));
        assert!(!admits(&["!a", "a"], "a"));
    }
}
