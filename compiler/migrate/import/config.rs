//! The project that is imported into, and its kf.yaml.

use std::path::Path;

use serde_json::{Value as Json, json};
use yaml_edit::{Document, Mapping, YamlFile};

use super::proposal::Proposal;
use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span, rules};
use crate::files::encoding::encode_like;
use crate::files::{RelPath, Tree};
use crate::source::config::{self, Config};
use crate::source::settings::Keys;
use crate::source::starter;
use crate::text::Text;
use crate::text::yaml::{self, Node, parse};

const ABOUT_LINTS: &str = "# What the repository had before kfc. Mend it and delete its line, to be warned if it comes back.\n";

pub struct Destination {
    pub tree: Tree,
    /// The folder that holds `modules/`.
    pub root: RelPath,
    existing: Option<Existing>,
}

struct Existing {
    config: Config,
    text: String,
}

impl Destination {
    pub fn open(dir: &Path) -> Result<Self> {
        let tree = Tree::new(dir).map_err(|error| Diagnostic::io("open", dir.display(), error))?;
        let file = RelPath::fixed(config::FILE);
        if !tree.exists(&file) {
            return Ok(Self { root: starter::free_root(dir), tree, existing: None });
        }
        let mut faults = Diagnostics::default();
        let config = Config::load(&tree, None, &mut faults).filter(|_| !faults.has_errors()).ok_or_else(|| {
            rules::NOT_OWNED
                .says("the kf.yaml here is not one that kfc can read, and an import changes no original")
                .hint("run `kfc import PATH` from an empty folder, or mend what `kfc check` reports")
        })?;
        let text = Text::read(&tree, &file, &mut faults)?.as_str().into();
        Ok(Self {
            root: config.root.value.clone(),
            tree,
            existing: Some(Existing { config, text }),
        })
    }

    pub fn is_new(&self) -> bool {
        self.existing.is_none()
    }

    /// What kf.yaml lists already.
    pub fn sources(&self) -> Vec<&str> {
        self.existing.iter().flat_map(|old| &old.config.sources).map(|path| path.as_str()).collect()
    }

    /// An import chooses the targets of a new project only.
    pub fn targets(&self, proposal: &Proposal<'_>) -> Vec<String> {
        match &self.existing {
            Some(old) => old.config.targets.keys().map(|name| name.value.clone()).collect(),
            None => proposal.targets.keys().cloned().collect(),
        }
    }

    pub fn first_target(&self, proposal: &Proposal<'_>) -> String {
        self.targets(proposal).into_iter().next().unwrap_or_default()
    }

    pub fn config_text(&self, proposal: &Proposal<'_>) -> Result<String> {
        match &self.existing {
            Some(old) => old.extended(proposal),
            None => Ok(self.new_text(proposal)),
        }
    }

    /// In the encoding and line ends that it had. `None` if there is no change.
    pub fn config_bytes(&self, proposal: &Proposal<'_>) -> Result<Option<Vec<u8>>> {
        let text = self.config_text(proposal)?;
        if self.existing.as_ref().is_some_and(|old| old.text == text) {
            return Ok(None);
        }
        let before = std::fs::read(self.tree.root().join(config::FILE)).unwrap_or_default();
        let bytes = encode_like(&before, &text);
        bytes.map(Some).ok_or_else(|| Diagnostic::not_unicode(&RelPath::fixed(config::FILE)))
    }

    fn new_text(&self, proposal: &Proposal<'_>) -> String {
        let mut keys = proposal.config();
        let folder = self.tree.root().file_name().unwrap_or_default().to_string_lossy();
        let name = keys.shift_remove("name");
        let mut text =
            starter::head(name.as_ref().and_then(Json::as_str).unwrap_or(&folder), &self.root);
        if proposal.targets.values().any(|options| options.keys().any(|key| key != "lints")) {
            text += &block("targets", &json!(proposal.targets));
        } else {
            let item = |(name, options): (&String, &Keys)| match options.is_empty() {
                true => name.clone(),
                false => format!("{{{name}: {}}}", flow(&json!(options))),
            };
            text += &format!(
                "targets: [{}]\n",
                proposal.targets.iter().map(item).collect::<Vec<_>>().join(", ")
            );
        }
        let sources = proposal.sources();
        if !sources.is_empty() {
            text += &block("sources", &json!(sources));
        }
        text.extend(keys.iter().map(|(key, value)| block(key, value)));
        if !proposal.lints.is_empty() {
            text += ABOUT_LINTS;
            text += &block("lints", &json!(proposal.lints));
        }
        text
    }
}

impl Existing {
    /// The old text with what it lacks. Its comments and its layout stay.
    fn extended(&self, proposal: &Proposal<'_>) -> Result<String> {
        let file = RelPath::fixed(config::FILE);
        let read =
            |text: &str| parse(&Text::of_file(&file, text.into())).map(|node| node.to_json());
        let old = read(&self.text)?;
        let new = self.data(&old, proposal);
        let edited = edit(&self.text, &old, &new);
        // The editor is trusted only as far as its result says what it should.
        edited.filter(|text| read(text).is_ok_and(|data| data == new)).ok_or_else(|| {
            let error = rules::NOT_OWNED
                .says("kfc cannot add keys to this kf.yaml")
                .at(&Span::whole(&file));
            error.hint("start each of its top-level keys on a line of its own, without braces")
        })
    }

    /// What kf.yaml is to say.
    fn data(&self, old: &Json, proposal: &Proposal<'_>) -> Json {
        let mut new = old.clone();
        merge(&mut new, &proposal.config().into());
        if !proposal.lints.is_empty() {
            merge(&mut new, &json!({ "lints": proposal.lints }));
        }
        let moved: Vec<_> = proposal.copied().flat_map(|copy| copy.extents()).collect();
        let mut sources: Vec<_> =
            self.config.sources.iter().map(|path| path.value.clone()).collect();
        sources.retain(|path| RelPath::new(path).is_none_or(|path| !moved.contains(&path)));
        for path in proposal.sources() {
            let is_in = |listed: &String| {
                RelPath::new(&path)
                    .zip(RelPath::new(listed))
                    .is_some_and(|(path, listed)| path.is_within(&listed))
            };
            if !sources.iter().any(is_in) {
                sources.push(path);
            }
        }
        if !sources.iter().eq(self.config.sources.iter().map(|path| &path.value)) {
            new["sources"] = json!(sources);
        }
        for (name, options) in proposal.targets.iter().filter(|(_, options)| !options.is_empty()) {
            let is_there = self.config.targets.contains_key(name.as_str());
            if is_there || options.contains_key("platform") {
                add_target_options(&mut new["targets"], name, options);
            }
        }
        new
    }
}

/// Adds what `data` lacks. A value that it has already stays.
fn merge(data: &mut Json, added: &Json) {
    match (data, added) {
        (data @ Json::Null, _) => *data = added.clone(),
        (Json::Object(data), Json::Object(added)) => {
            for (key, value) in added {
                // A server is one value, and half of another would not be a server.
                let is_server = value.get("command").or(value.get("url")).is_some();
                if !(is_server && data.contains_key(key)) {
                    merge(data.entry(key).or_insert(Json::Null), value);
                }
            }
        }
        (Json::Array(items), Json::Array(added)) => {
            let new: Vec<_> = added.iter().filter(|item| !items.contains(item)).cloned().collect();
            items.extend(new);
        }
        (data, Json::Array(_)) => {
            *data = json!([data.take()]);
            merge(data, added);
        }
        _ => {}
    }
}

/// `targets` is a map, a list of names and maps, or names with commas between them.
fn add_target_options(targets: &mut Json, name: &str, options: &Keys) {
    let added = json!({ name: options });
    if let Some(names) = targets.as_str() {
        *targets = json!(crate::text::front_matter::split_list(names));
    }
    let Json::Array(items) = targets else { return merge(targets, &added) };
    match items.iter_mut().find(|item| item.as_str() == Some(name) || item.get(name).is_some()) {
        Some(item) if item.is_string() => *item = added,
        Some(item) => merge(item, &added),
        None => items.push(added),
    }
}

fn edit(text: &str, old: &Json, new: &Json) -> Option<String> {
    let (changed, added): (Keys, Keys) = (new.as_object()?.clone().into_iter())
        .filter(|(key, value)| old.get(key) != Some(value))
        .partition(|(key, _)| old.get(key).is_some());
    let mut text = text.to_owned();
    if !changed.is_empty() {
        let file: YamlFile = text.parse().ok()?;
        edit_map(&file.document()?.as_mapping()?, old, &changed)?;
        text = file.to_string();
    }
    text.extend(added.iter().map(|(key, value)| block(key, value)));
    Some(text)
}

fn edit_map(map: &Mapping, old: &Json, new: &Keys) -> Option<()> {
    let node = |value: &Json| {
        let holder: Document = format!("value: {}", flow(value)).parse().ok()?;
        holder.get("value")
    };
    for (key, value) in new.iter().filter(|(key, value)| old.get(key) != Some(value)) {
        let key = key.as_str();
        match (&old[key], value, map.get_mapping(key), map.get_sequence(key)) {
            (before, Json::Object(keys), Some(inner), _) => edit_map(&inner, before, keys)?,
            (Json::Array(before), Json::Array(items), _, Some(list)) => {
                // What stays keeps its comments, as far as it also keeps its order.
                let mut wanted = items.iter().peekable();
                let going: Vec<_> = (0..before.len())
                    .filter(|&at| wanted.next_if_eq(&&before[at]).is_none())
                    .collect();
                for item in wanted {
                    list.push(node(item)?);
                }
                going.into_iter().rev().for_each(|at| drop(list.remove(at)));
            }
            _ => map.set(key, node(value)?),
        }
    }
    Some(())
}

/// A top-level key, on lines of its own.
fn block(key: &str, value: &Json) -> String {
    yaml::document(Node::from_json(json!({ key: value }), &Span::default()).pairs()).as_str().into()
}

/// A value on one line.
fn flow(value: &Json) -> String {
    let word = |text: &str| match text.contains([',', '[', ']', '{', '}']) {
        true => yaml::quoted(text),
        false => yaml::scalar(text),
    };
    match value {
        Json::String(text) => word(text),
        Json::Array(items) => {
            format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", "))
        }
        Json::Object(keys) => {
            let pairs = keys.iter().map(|(key, value)| format!("{}: {}", word(key), flow(value)));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}
