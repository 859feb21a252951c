//! Finds the skills in a repository, a plugin or a marketplace, and picks those that are asked for.

use foldhash::HashSet;

use crate::diagnostic::{Diagnostic, Diagnostics, Result, listed, rules, suggest};
use crate::files::{RelPath, Tree};
use crate::migrate::import::is_sample;
use crate::source::discover::SKILL_FILE;
use crate::source::native::read_json;
use crate::text::yaml::Node;
use crate::text::{Text, front_matter};

const MARKETPLACE: &str = ".claude-plugin/marketplace.json";
/// The parts of a plugin other than its skills.
const OTHER_PARTS: [&str; 5] = ["hooks/hooks.json", ".mcp.json", "agents", "commands", "pack.yaml"];

#[derive(Clone)]
pub struct OfferedSkill {
    pub folder: RelPath,
    pub name: String,
    /// Why it cannot be built, if it cannot.
    fault: Option<String>,
}

pub struct SkillCollection<'t> {
    tree: &'t Tree,
    /// Published skills come first, and among equals those nearest the repository's top.
    skills: Vec<OfferedSkill>,
}

#[derive(Default)]
pub struct ChosenSkills {
    pub skills: Vec<OfferedSkill>,
    /// What is not taken, each in a sentence.
    pub left: Vec<String>,
}

impl OfferedSkill {
    /// A skill named after its folder, or `fallback` if it is at the top of its repository.
    pub fn unread(folder: &RelPath, fallback: &str) -> Self {
        let name = if folder.is_root() { fallback } else { folder.name() };
        Self { folder: folder.clone(), name: name.into(), fault: None }
    }

    /// Like [`Self::unread`], but a `name` in the front matter wins.
    pub fn read(tree: &Tree, folder: &RelPath, fallback: &str) -> Self {
        let mut faults = Diagnostics::default();
        let text = Text::read(tree, &folder.child(SKILL_FILE), &mut faults);
        let keys =
            faults.ok_or_report(text).map(|text| front_matter::parse(&text, &mut faults).keys);
        let stated = keys.as_ref().and_then(|keys| keys.get("name")).and_then(Node::text);
        let mut skill = Self::unread(folder, fallback);
        if let Some(name) = stated {
            skill.name = name.into();
        }
        skill.fault = faults.into_iter().find(Diagnostic::is_error).map(|fault| fault.message);
        skill
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.name == name
            || self.folder.name() == name
            || RelPath::new(name).as_ref() == Some(&self.folder)
    }

    /// A repository's `.claude/skills` are for working on it, and a template is for copying.
    fn is_published(&self) -> bool {
        !self.folder.as_str().starts_with('.') && !is_sample(&self.folder.child(SKILL_FILE))
    }
}

impl ChosenSkills {
    /// Takes the skill, or else says why not. Asking for one skill twice is no fault.
    fn add(&mut self, skill: &OfferedSkill) {
        let folder = &skill.folder;
        if let Some(taken) = self.skills.iter().find(|taken| taken.name == skill.name) {
            if taken.folder != *folder {
                self.left.push(format!("{folder} has the same name as {}", taken.folder));
            }
        } else if let Some(fault) = &skill.fault {
            self.left.push(format!("{folder} cannot be read: {fault}"));
        } else {
            self.skills.push(skill.clone());
        }
    }
}

impl<'t> SkillCollection<'t> {
    pub fn find(tree: &'t Tree, within: &RelPath, fallback: &str) -> Self {
        // What a walk refuses, such as a link that leads out, could not be taken anyway.
        let files = tree.walk(within).into_iter().flatten().map(|entry| entry.path);
        let folders: HashSet<_> =
            files.filter(|path| path.name() == SKILL_FILE).map(|path| path.parent()).collect();
        // A skill within another is part of it, unless the outer one is at the repository's top.
        // That one is more often an index of the rest.
        let outermost = folders.iter().filter(|folder| {
            folder.ancestors().all(|above| above.is_root() || !folders.contains(&above))
        });
        let mut skills: Vec<_> =
            outermost.map(|folder| OfferedSkill::read(tree, folder, fallback)).collect();
        skills.sort_by_cached_key(|skill| {
            (!skill.is_published(), skill.folder.parts().count(), skill.folder.clone())
        });
        Self { tree, skills }
    }

    /// Each of `names` is a skill's name or folder, or a plugin. No names means every skill.
    pub fn choose(&self, names: &[String]) -> Result<ChosenSkills> {
        let mut asked = if names.is_empty() { self.by_default() } else { Vec::new() };
        for name in names {
            asked.extend(self.called(name)?);
        }
        let mut chosen = ChosenSkills::default();
        for skill in asked {
            chosen.add(skill);
        }
        chosen.left.extend(self.other_parts_beside(&chosen.skills));
        Ok(chosen)
    }

    /// The published skills, or all of them if the repository publishes none.
    fn by_default(&self) -> Vec<&OfferedSkill> {
        let mut skills: Vec<_> = self.published().collect();
        if skills.is_empty() {
            skills.extend(&self.skills);
        }
        // The skill at the top would bring all the others a second time.
        if skills.len() > 1 {
            skills.retain(|skill| !skill.folder.is_root());
        }
        skills
    }

    fn published(&self) -> impl Iterator<Item = &OfferedSkill> {
        self.skills.iter().filter(|skill| skill.is_published())
    }

    /// The one skill of this name, or else the skills of the plugin of this name.
    fn called(&self, name: &str) -> Result<Vec<&OfferedSkill>> {
        let namesakes: Vec<_> = self.skills.iter().filter(|skill| skill.is_called(name)).collect();
        let Some((&first, others)) = namesakes.split_first() else { return self.in_plugin(name) };
        let is_rival = |other: &&OfferedSkill| {
            other.is_published() && self.text_of(other) != self.text_of(first)
        };
        if !others.iter().any(is_rival) {
            return Ok(vec![first]);
        }
        let folders = listed(namesakes.iter().map(|skill| &skill.folder));
        Err(rules::USAGE
            .says(format!("`{name}` may be {folders}"))
            .hint("give `--skill` one of those folders"))
    }

    /// `None` if the skill cannot be read, which its `fault` says already.
    fn text_of(&self, skill: &OfferedSkill) -> Option<String> {
        let text = Text::read_plain(self.tree, &skill.folder.child(SKILL_FILE)).ok()?;
        Some(text.as_str().to_owned())
    }

    fn in_plugin(&self, name: &str) -> Result<Vec<&OfferedSkill>> {
        // Most repositories are not a marketplace. Then, as with a broken one, no plugin is found.
        let marketplace = read_json(self.tree, &RelPath::fixed(MARKETPLACE)).unwrap_or_default();
        let mut plugins = marketplace["plugins"].as_array().into_iter().flatten();
        let Some(plugin) = plugins.find(|plugin| plugin["name"] == name) else {
            let hint = suggest(name, self.skills.iter().map(|skill| &skill.name));
            return Err(rules::USAGE.says(format!("there is no skill `{name}`")).hint(hint));
        };
        let source = &plugin["source"];
        let Some(folder) = source.as_str().and_then(RelPath::new) else {
            let address =
                source["url"].as_str().or(source["repo"].as_str()).unwrap_or("ITS_ADDRESS");
            return Err(rules::USAGE
                .says(format!("the plugin `{name}` is in another repository"))
                .hint(format!("run `kfc add {address}`")));
        };

        // A plugin that lists no skills has all those in its folder.
        let listed = plugin["skills"].as_array().into_iter().flatten();
        let mut folders: Vec<_> =
            listed.filter_map(|path| folder.resolve(path.as_str()?)).collect();
        if folders.is_empty() {
            folders.push(folder);
        }
        let is_its_own =
            |skill: &&OfferedSkill| folders.iter().any(|it| skill.folder.is_within(it));
        Ok(self.published().filter(is_its_own).collect())
    }

    /// A plugin's skills may count on its hooks or servers, so the user must know of them.
    fn other_parts_beside(&self, skills: &[OfferedSkill]) -> Option<String> {
        // A plugin keeps each skill in `skills/NAME`.
        let mut plugins: Vec<_> =
            skills.iter().map(|skill| skill.folder.parent().parent()).collect();
        plugins.dedup();
        let has = |part: &&str| plugins.iter().any(|plugin| self.tree.exists(&plugin.child(part)));
        let parts: Vec<_> = OTHER_PARTS.into_iter().filter(has).collect();
        (!parts.is_empty()).then(|| format!("only skills are taken, and not {}", listed(parts)))
    }
}
