//! A module as it was found in another tool's files.

use serde_json::{Value as Json, json};

use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::files::encoding::line_at;
use crate::files::{File, RelPath};
use crate::source::discover::{MODULES, is_notice};
use crate::source::module::{GLOB_KEYS, Kind, may_hold_directives};
use crate::source::settings::Keys;
use crate::text::yaml::{self, Node};
use crate::text::{Text, front_matter, slug};

#[derive(Clone)]
pub struct ForeignModule {
    pub origin: RelPath,
    pub kind: Kind,
    /// Its file's or folder's name, with any folders below its kind's.
    pub name: String,
    /// The folder under `modules/` that keeps it apart from others of its name.
    pub group: String,
    pub text: String,
    /// The keys to put under `kf:`.
    pub options: Keys,
    pub files: Vec<(String, File)>,
}

impl ForeignModule {
    pub fn new(origin: &RelPath, kind: Kind, name: &str, text: String) -> Self {
        Self {
            origin: origin.clone(),
            kind,
            name: name.into(),
            group: String::new(),
            text,
            options: Keys::new(),
            files: Vec::new(),
        }
    }

    /// For text that was not written for kfc, so that none of it runs as a directive.
    pub fn keep_as_text(&mut self) {
        if may_hold_directives(&self.text) {
            self.options.insert("literal".into(), true.into());
        }
    }

    /// Where it goes, from the project's `root`.
    pub fn path(&self) -> RelPath {
        // Under its own name it would be taken for a notice about the modules, and not for one.
        let name = match self.kind {
            _ if !is_notice(self.own_name()) => self.name.clone(),
            Kind::Skill => self.name.clone(),
            Kind::Rule | Kind::Agent | Kind::Command => self.name.to_lowercase(),
            _ => self.name.to_lowercase() + "-notes",
        };
        let extension = if self.origin.has_extension("mdc") { "mdc" } else { "md" };
        RelPath::fixed(MODULES).child(&self.group).child(&match self.kind {
            Kind::Skill => format!("skills/{name}/SKILL.md"),
            Kind::Rule | Kind::Agent | Kind::Command | Kind::Doc => {
                format!("{}s/{name}.{extension}", self.kind)
            }
            _ => format!("{name}.md"),
        })
    }

    /// Its files, by their paths from the project's `root`.
    pub fn drafts(&self) -> Vec<(RelPath, File)> {
        let (keys, mut options) = (self.parts().0, self.options.clone());
        let stated_name = keys.get("name").and_then(Json::as_str).unwrap_or(self.own_name());
        if matches!(self.kind, Kind::Skill | Kind::Agent) && slug(stated_name) != self.own_name() {
            options.insert("file".into(), json!(self.own_name()));
        }
        let looks_like_rule =
            GLOB_KEYS.iter().chain(&["alwaysApply"]).any(|key| keys.contains_key(*key));
        if self.kind == Kind::Reference || (self.kind == Kind::Instructions && looks_like_rule) {
            options.insert("kind".into(), json!(self.kind));
        }
        let mut module = self.clone();
        if !options.is_empty() {
            module.edit(|keys, _| {
                let mut own = keys.get("kf").and_then(Json::as_object).cloned().unwrap_or_default();
                own.extend(options);
                keys.insert("kf".into(), own.into());
            });
        }
        let path = self.path();
        let files = module.files.into_iter().map(|(name, file)| (path.parent().child(&name), file));
        files.chain([(path.clone(), File::plain(module.text))]).collect()
    }

    fn own_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }

    pub fn parts(&self) -> (Keys, String) {
        let (keys, body) = front_matter::split(
            &Text::of_file(&self.origin, self.text.clone()),
            &mut Diagnostics::default(),
        );
        (keys.to_json().as_object().cloned().unwrap_or_default(), body.as_str().into())
    }

    /// Why its front matter cannot be read whole, if it cannot.
    pub fn fault(&self) -> Option<String> {
        let mut found = Diagnostics::default();
        front_matter::split(&Text::of_file(&self.origin, self.text.clone()), &mut found);
        let error = found.into_iter().find(Diagnostic::is_error)?;
        let line = line_at(self.text.as_bytes(), error.span.map_or(0, |span| span.start()));
        Some(format!("at line {line}, {}", error.message))
    }

    /// Rewrites the front matter. Where nothing has to change, a file is kept as it was written.
    pub fn edit(&mut self, change: impl FnOnce(&mut Keys, &mut String)) {
        let before = self.parts();
        let (mut keys, mut body) = before.clone();
        change(&mut keys, &mut body);
        if (&keys, &body) != (&before.0, &before.1) && self.fault().is_none() {
            self.text = markdown(keys, &body);
        }
    }
}

pub fn markdown(keys: Keys, body: &str) -> String {
    let mut text = yaml::front_matter(Node::from_json(keys.into(), &Span::default()).pairs(), &[]);
    text.push_paragraph(&Text::derived(body, &Span::default()));
    text.as_str().into()
}
