//! A module as it was found in another tool's files.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::files::encoding::line_at;
use crate::files::{DraftFile, RelPath};
use crate::source::discover::{MODULES, is_notice};
use crate::source::module::{GLOB_KEYS, Kind, may_hold_directives};
use crate::source::settings::Keys;
use crate::text::front_matter::{self, KeysAndBody};
use crate::text::yaml::{self, Node};
use crate::text::{Text, slug};

pub struct ForeignModule {
    /// The file that it was read from.
    pub origin: RelPath,
    pub kind: Kind,
    /// Its file's or folder's name, with any folders below its kind's, as in `git/sync`.
    pub name: String,
    /// The folder of its pack under `modules/`. Empty if it is in none.
    pub pack: String,
    /// With its front matter.
    pub text: String,
    /// The keys to put under `kf:`.
    pub options: Keys,
    /// A skill's other files, by their paths from its folder.
    pub skill_files: BTreeMap<String, DraftFile>,
}

impl ForeignModule {
    pub fn new(origin: &RelPath, kind: Kind, name: &str, text: String) -> Self {
        Self {
            origin: origin.clone(),
            kind,
            name: name.into(),
            pack: String::new(),
            text,
            options: Keys::new(),
            skill_files: BTreeMap::new(),
        }
    }

    /// For text that was not written for kfc, so that none of it runs as a directive.
    pub fn disable_directives(&mut self) {
        if may_hold_directives(&self.text) {
            self.options.insert("literal".into(), true.into());
        }
    }

    /// Where it goes, from the project's `root`.
    pub fn path(&self) -> RelPath {
        let name = self.usable_name();
        let extension = if self.origin.has_extension("mdc") { "mdc" } else { "md" };
        let file = match self.kind {
            Kind::Skill => format!("skills/{name}/SKILL.md"),
            Kind::Rule | Kind::Agent | Kind::Command | Kind::Doc => {
                format!("{}s/{name}.{extension}", self.kind)
            }
            _ => format!("{name}.md"),
        };
        RelPath::fixed(MODULES).child(&self.pack).child(&file)
    }

    /// Its files, by their paths from the project's `root`.
    pub fn drafts(&self) -> BTreeMap<RelPath, DraftFile> {
        let path = self.path();
        let mut drafts = BTreeMap::new();
        for (name, file) in &self.skill_files {
            drafts.insert(path.parent().child(name), file.clone());
        }
        drafts.insert(path, DraftFile::plain(self.text_with_options()));
        drafts
    }

    /// Its front matter. It is incomplete if there is a [fault](Self::front_matter_fault).
    pub fn keys(&self) -> Keys {
        match self.parse(&mut Diagnostics::default()).keys.to_json() {
            Json::Object(keys) => keys,
            _ => Keys::new(),
        }
    }

    /// The text below its front matter.
    pub fn body(&self) -> String {
        self.parse(&mut Diagnostics::default()).body.as_str().into()
    }

    pub fn set_keys(&mut self, keys: Keys) {
        self.text = self.text_with(keys);
    }

    /// Why its front matter cannot be read whole, if it cannot.
    pub fn front_matter_fault(&self) -> Option<String> {
        let mut diagnostics = Diagnostics::default();
        self.parse(&mut diagnostics);
        let error = diagnostics.into_iter().find(Diagnostic::is_error)?;
        let line = line_at(self.text.as_bytes(), error.span.map_or(0, |span| span.start()));
        Some(format!("at line {line}, {}", error.message))
    }

    fn parse(&self, diagnostics: &mut Diagnostics) -> KeysAndBody {
        front_matter::parse(&Text::of_file(&self.origin, self.text.clone()), diagnostics)
    }

    /// The text with `keys` for its front matter. It stays as written if they are no different. So
    /// it does if there is a fault, which rewriting would hide.
    fn text_with(&self, keys: Keys) -> String {
        if keys == self.keys() || self.front_matter_fault().is_some() {
            return self.text.clone();
        }
        let keys = Node::from_json(keys.into(), &Span::default());
        let mut text = yaml::front_matter(keys.pairs(), &[]);
        text.push_paragraph(&Text::derived(self.body(), &Span::default()));
        text.as_str().into()
    }

    fn text_with_options(&self) -> String {
        let mut keys = self.keys();
        let options = self.all_options(&keys);
        if options.is_empty() {
            return self.text.clone();
        }
        let mut kf = keys.get("kf").and_then(Json::as_object).cloned().unwrap_or_default();
        kf.extend(options);
        keys.insert("kf".into(), kf.into());
        self.text_with(keys)
    }

    /// The importer's options, and those that correct what a build would infer from `keys`.
    fn all_options(&self, keys: &Keys) -> Keys {
        let mut options = self.options.clone();

        // A build names the file of a skill or an agent after its `name`.
        let stated_name = keys.get("name").and_then(Json::as_str).unwrap_or(self.file_name());
        if matches!(self.kind, Kind::Skill | Kind::Agent) && slug(stated_name) != self.file_name() {
            options.insert("file".into(), json!(self.file_name()));
        }

        // No folder says these kinds, and with a rule's keys a module would be taken for a rule.
        let has_rule_keys =
            keys.contains_key("alwaysApply") || GLOB_KEYS.iter().any(|key| keys.contains_key(*key));
        if self.kind == Kind::Reference || (self.kind == Kind::Instructions && has_rule_keys) {
            options.insert("kind".into(), json!(self.kind));
        }
        options
    }

    /// Under `modules/`, a name such as CHANGELOG-update marks a notice, which is not built.
    fn usable_name(&self) -> String {
        if !is_notice(self.file_name()) {
            return self.name.clone();
        }
        match self.kind {
            Kind::Skill => self.name.clone(),
            Kind::Rule | Kind::Agent | Kind::Command => self.name.to_lowercase(),
            _ => self.name.to_lowercase() + "-notes",
        }
    }

    fn file_name(&self) -> &str {
        self.name.rsplit_once('/').map_or(&self.name, |(_, last)| last)
    }
}
