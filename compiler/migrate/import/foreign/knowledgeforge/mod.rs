//! A KnowledgeForge 7 core tree: full specifications, each with cuts for platforms at its end.

use serde_json::{Value as Json, json};

use super::module::ForeignModule;
use super::setup::{CLAUDE, ForeignSetup};
use crate::diagnostic::{Diagnostics, listed};
use crate::files::{File, RelPath, Tree};
use crate::migrate::import::kf_key::with_options;
use crate::source::config;
use crate::source::discover::MODULES;
use crate::source::module::document::{self, Guard, Part};
use crate::source::module::{Kind, may_hold_directives};
use crate::source::project::Library;
use crate::source::settings::Keys;
use crate::source::taxonomy::TraitKind;
use crate::text::markdown::headings;
use crate::text::{Text, slug, yaml};

/// Who gets the cuts for Claude Code.
const CUT_TARGETS: [&str; 2] = [CLAUDE, "claude-plugin"];
const CUTS: [(&str, Kind); 5] = [
    ("CC Skill", Kind::Skill),
    ("CC Doc", Kind::Doc),
    ("CC Agent", Kind::Agent),
    ("CC Rules", Kind::Rule),
    ("ChatGPT Instructions", Kind::Instructions),
];

pub fn is_knowledgeforge(tree: &Tree) -> bool {
    let has_metadata = |path: &RelPath| {
        let text = Text::read(tree, path, &mut Diagnostics::default());
        text.is_ok_and(|text| text.as_str().contains("## Module Metadata"))
    };
    let file = read_yaml(tree, &RelPath::fixed(config::FILE));
    file.is_object() && file.get("targets").is_none() && numbered(tree).iter().any(has_metadata)
}

/// The files `modules/NN_name.md`.
fn numbered(tree: &Tree) -> Vec<RelPath> {
    let folder = RelPath::fixed(MODULES);
    let paths = tree.walk(&folder).into_iter().flatten().map(|entry| entry.path);
    let is_numbered = |path: &RelPath| {
        path.parent() == folder
            && path.has_extension("md")
            && path.name().starts_with(|c: char| c.is_ascii_digit())
    };
    paths.filter(is_numbered).collect()
}

pub fn read(setup: &mut ForeignSetup<'_>) {
    let file = RelPath::fixed(config::FILE);
    let mut unknown = Vec::new();
    for (key, value) in read_yaml(setup.tree, &file).as_object().into_iter().flatten() {
        if ["name", "version", "description"].contains(&key.as_str()) {
            setup.config.insert(key.clone(), value.clone());
        } else {
            unknown.push(format!("`{key}`"));
        }
    }
    if !unknown.is_empty() {
        setup.leave(&file, format!("kfc has no setting like its {}", listed(&unknown)));
    }
    let mut bindings = Keys::new();
    for (entry, _) in setup.under("platform-bindings") {
        bindings.insert(entry.path.stem().into(), read_yaml(setup.tree, &entry.path));
        setup.leave(
            &entry.path,
            "its flags, file names and choice of modules were taken; kfc has bindings of its own",
        );
    }
    setup.add_target(CLAUDE);
    setup.add_target("claude-projects");
    let claude = bindings.get(CLAUDE).cloned().unwrap_or_default();
    for path in numbered(setup.tree) {
        if let Some(text) = setup.tree.find(&path).ok().and_then(|entry| setup.text(&entry)) {
            module(setup, &path, &follow_skills(&text, &claude), &claude["module_outputs"]);
        }
    }
    let first_command = setup.modules.len();
    setup.add_folder("commands", Kind::Command, "");
    for command in &mut setup.modules[first_command..] {
        command.text = follow_skills(&command.text, &claude);
        command.options.insert("targets".into(), json!(CUT_TARGETS));
    }
    add_targets(setup, &bindings);
    replace_hooks(setup);
    profiles(setup);
    setup.copy("wiki", "wiki");
    keep_entries_as_text(setup);
}

fn read_yaml(tree: &Tree, path: &RelPath) -> Json {
    let text = Text::read(tree, path, &mut Diagnostics::default());
    text.and_then(|text| yaml::parse(&text)).map(|file| file.to_json()).unwrap_or_default()
}

/// Its skills were single files, which Claude Code does not load. Each now has a folder, and the
/// text that names one must say so.
fn follow_skills(text: &str, claude: &Json) -> String {
    let Some(folder) = claude["output_structure"]["skills_dir"].as_str() else {
        return text.into();
    };
    let Ok(old) = regex::Regex::new(&format!(r"{}([\w{{}}<>\[\]-]+)\.md", regex::escape(folder)))
    else {
        return text.into();
    };
    old.replace_all(text, ".claude/skills/$1/SKILL.md").replace(folder, ".claude/skills/")
}

/// Each of its bindings that builds something becomes a target with the same text.
fn add_targets(setup: &mut ForeignSetup<'_>, bindings: &Keys) {
    for (name, binding) in bindings {
        let outputs = &binding["module_outputs"];
        let numbers: Vec<_> =
            outputs.as_object().into_iter().flat_map(|modules| modules.keys()).collect();
        let chosen = setup.modules.iter().filter(|found| {
            numbers.iter().any(|number| found.origin.name().split('_').next() == Some(number))
        });
        let paths: Vec<_> = chosen
            .filter_map(|found| found.path().after(&RelPath::fixed(MODULES)).map(String::from))
            .collect();
        let mut options = match name.as_str() {
            "plugin-bundle" => json!({"platform": "claude-plugin"}),
            // Its extension is given some modules whole, as a project's knowledge is.
            "vscode" => {
                json!({"platform": "claude-projects", "modules": paths})
            }
            "codex" => {
                add_whole_instructions(setup, name, outputs["source"].as_str().unwrap_or_default());
                json!({})
            }
            _ if setup.targets.contains_key(name) => json!({}),
            _ => continue,
        };
        for (flag, default) in binding["flags"].as_object().into_iter().flatten() {
            let value = default.get("default").unwrap_or(default);
            let shared = &mut setup.config.entry("flags").or_insert(json!({}))[flag];
            if name == CLAUDE || shared.is_null() {
                *shared = value.clone();
            }
            if name != CLAUDE {
                options["flags"][flag] = value.clone();
            }
        }
        setup.targets.insert(name.clone(), options.as_object().cloned().unwrap_or_default());
    }
    // Where a binding has no flags at all, its compiler leaves every gated block in.
    let flags = setup
        .config
        .get("flags")
        .and_then(Json::as_object)
        .into_iter()
        .flat_map(|flags| flags.keys());
    let all_on: Keys = flags.map(|flag| (flag.clone(), true.into())).collect();
    for (name, options) in
        setup.targets.iter_mut().filter(|(name, _)| *name != CLAUDE && !all_on.is_empty())
    {
        if bindings.get(name).is_some_and(|binding| binding.get("flags").is_none()) {
            options.insert("flags".into(), all_on.clone().into());
        }
    }
    if setup.targets.contains_key("vscode") {
        let cuts = setup.modules.iter_mut().filter_map(|found| found.options.get_mut("targets"));
        cuts.filter(|targets| **targets == json!(CUT_TARGETS))
            .filter_map(Json::as_array_mut)
            .for_each(|targets| targets.push("vscode".into()));
    }
}

/// Instructions that are one specification, without the changelog that would use up their room.
fn add_whole_instructions(setup: &mut ForeignSetup<'_>, target: &str, source: &str) {
    let Some(specification) = setup.modules.iter().find(|found| found.origin.name() == source)
    else {
        return;
    };
    let mut is_changelog = false;
    let lines = specification.text.split_inclusive('\n').filter(|line| {
        let is_deeper = line.trim().is_empty() || line.starts_with("   ");
        is_changelog = line.trim_end() == "  changelog:" || (is_changelog && is_deeper);
        !is_changelog
    });
    let text = lines.collect();
    let mut found = ForeignModule::new(
        &specification.origin,
        Kind::Instructions,
        &format!("{target}-instructions"),
        text,
    );
    found.options.insert("targets".into(), json!([target]));
    setup.modules.push(found);
}

/// Its hooks are Python scripts that route, gate, nudge and keep an anchor, as kfc's own do.
fn replace_hooks(setup: &mut ForeignSetup<'_>) {
    let hooks = setup.under("hooks");
    if hooks.is_empty() {
        return;
    }
    setup.config.insert("route".into(), true.into());
    setup.config.insert("runtime".into(), json!({"memory": true, "nudge_after": 10}));
    for (entry, _) in hooks {
        setup.leave(
            &entry.path,
            "kfc's own hooks replace these, and `route` and `runtime` in kf.yaml turn them on",
        );
    }
}

fn module(setup: &mut ForeignSetup<'_>, path: &RelPath, text: &str, outputs: &Json) {
    let (number, words) = path.stem().split_once('_').unwrap_or((path.stem(), path.stem()));
    let cut_of = |title: &str| CUTS.into_iter().find(|(start, _)| title.starts_with(start));
    let cuts: Vec<_> = headings(text)
        .into_iter()
        .filter(|heading| heading.level == 2 && cut_of(&heading.title).is_some())
        .collect();
    // The metadata block is often not valid YAML, so it is read by the line.
    let stated = |key: &str| {
        text.lines()
            .take(60)
            .find_map(|line| line.trim().strip_prefix(key))
            .map(|value| value.trim().trim_matches('"'))
    };
    let purpose = stated("purpose:").filter(|purpose| purpose.len() > 2);

    let mut specification = ForeignModule::new(
        path,
        Kind::Reference,
        path.stem(),
        text[..cuts.first().map_or(text.len(), |cut| cut.start)].into(),
    );
    specification.options.insert("id".into(), json!(format!("M{number}")));
    specification
        .options
        .extend(stated("version:").map(|version| ("version".into(), json!(version))));
    setup.modules.push(specification);

    for (index, cut) in cuts.iter().enumerate() {
        let Some((start, kind)) = cut_of(&cut.title) else { continue };
        let body = text[cut.start..cuts.get(index + 1).map_or(text.len(), |next| next.start)]
            .split_once('\n')
            .map_or("", |(_, body)| body);
        let listed = outputs[number]["outputs"].as_array().into_iter().flatten();
        let file = listed.filter(|output| {
            output["section"]
                .as_str()
                .is_some_and(|section| section.trim_start_matches(['#', ' ']) == cut.title)
        });
        let file = file.filter_map(|output| RelPath::new(output["path"].as_str()?)).next();
        let stated_name = file.as_ref().map(|file| {
            if file.name() == "SKILL.md" {
                file.parent().name().into()
            } else if let Some(below) = file.as_str().strip_prefix(".claude/docs/") {
                // Other modules name a document by this path.
                below.trim_end_matches(".md").into()
            } else {
                file.stem().to_owned()
            }
        });
        let name =
            stated_name.unwrap_or_else(|| slug(&format!("{words} {}", &cut.title[start.len()..])));
        let mut found = ForeignModule::new(path, kind, &name, body.trim_start().into());
        if let Some(purpose) =
            purpose.filter(|_| matches!(kind, Kind::Skill | Kind::Doc | Kind::Agent))
        {
            found.edit(|keys, _| {
                keys.entry("description").or_insert(json!(purpose));
            });
        }
        let targets =
            if kind == Kind::Instructions { json!(["chatgpt"]) } else { json!(CUT_TARGETS) };
        found.options.insert("targets".into(), targets);
        if kind == Kind::Instructions {
            setup.add_target("chatgpt");
        }
        setup.modules.push(found);
    }
    // A flag that no binding gives a default was off.
    for part in document::walk(&document::parse(
        &Text::of_file(path, text.into()),
        &mut Diagnostics::default(),
    )) {
        if let Part::Block(block) = part
            && let Guard::If(flag) = &block.guard
            && flag.chars().all(|c| c.is_alphanumeric() || c == '_')
        {
            let known = &mut setup.config.entry("flags").or_insert(json!({}))[flag];
            *known = if known.is_null() { false.into() } else { known.take() };
        }
    }
}

/// These are prose and not YAML. The traits that the taxonomy knows are found by their words, and
/// the whole text is kept as a comment.
fn profiles(setup: &mut ForeignSetup<'_>) {
    let taxonomy = Library::built_in(setup.tree).taxonomy;
    for (entry, rest) in setup
        .under("model-profiles")
        .into_iter()
        .filter(|(_, rest)| !rest.starts_with('_') && rest.ends_with("ml"))
    {
        let Some(text) = setup.text(&entry) else { continue };
        let mut profile = String::from("format: 1\n");
        for (key, kind) in [("weaknesses", TraitKind::Weakness), ("strengths", TraitKind::Strength)]
        {
            let below = text.lines().skip_while(|line| !line.trim_start().starts_with(key)).skip(1);
            let words = slug(
                &below
                    .take_while(|line| line.is_empty() || line.starts_with([' ', '-']))
                    .collect::<Vec<_>>()
                    .join(" "),
            );
            let mut names: Vec<&str> = Vec::new();
            for name in taxonomy.traits(kind).keys().filter(|name| words.contains(*name)) {
                names.extend(
                    names
                        .iter()
                        .all(|other| !taxonomy.are_opposites(other, name))
                        .then_some(name.as_str()),
                );
            }
            profile += &format!("{key}: [{}]\n", names.join(", "));
        }
        profile.extend(text.lines().map(|line| format!("\n# {line}")).chain(["\n".into()]));
        setup.files.insert(RelPath::fixed("model-profiles").child(&rest), File::plain(profile));
        setup.leave(&entry.path, "its prose and `kf_patch` lines were kept only as a comment; write them as `kf:patch` blocks");
    }
}

/// Entries were not written for kfc, so nothing in one may run as a directive.
fn keep_entries_as_text(setup: &mut ForeignSetup<'_>) {
    let is_entry =
        |path: &RelPath| path.is_within(&RelPath::fixed("wiki")) && path.has_extension("md");
    for (_, file) in setup.files.iter_mut().filter(|(path, _)| is_entry(path)) {
        if let Some(text) =
            str::from_utf8(&file.bytes).ok().filter(|text| may_hold_directives(text))
        {
            file.bytes = with_options(text, "literal: true").into();
        }
    }
}
