//! What a binding says of the client itself: what else it loads, and how it behaves.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::settings::SettingAddress;
use crate::files::RelPath;
use crate::source::kind::Role;
use crate::text::yaml::Spanned;

/// A file or pattern that the client loads, although this binding does not write there.
#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
#[schemars(rename = "Read")]
pub struct ExtraRead {
    /// The path, spelt exactly as in the binding that writes it.
    pub path: RelPath,
    /// The role in which the client loads it. Leave out for a settings file whose hooks it runs.
    #[serde(rename = "as")]
    pub role: Option<Role>,
    /// The client skips `path` if this other file exists.
    pub unless: Option<RelPath>,
    /// The client loads only one of two identical instruction files, or of two skills with the same
    /// name.
    #[serde(default)]
    pub once: bool,
    /// The path belongs to this client, so `kfc import` and `sources` read it in this client's
    /// format.
    #[serde(default)]
    pub own: bool,
}

/// How the client behaves.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Client {
    /// The command that starts the client.
    pub program: Option<String>,
    /// The file, from the binding's folder, that says how `kfc prove` starts `program`.
    pub launch: Option<Spanned<RelPath>>,
    /// The client loads the files that its instructions name with `@path`.
    pub imports: bool,
    /// The client replaces an `@word` that names no file with an error message.
    pub garbles_failed_imports: bool,
    /// The client removes comments and front matter from its instructions.
    pub strips_comments: bool,
    /// The client lists skills without their descriptions.
    pub omits_descriptions: bool,
    /// The client does not list a skill that has `disable-model-invocation`.
    pub hides_manual_skills: bool,
    /// The client does not list a skill that has this file.
    pub hides_skills_with: Option<SkillMarker>,
    /// The client ignores a settings file that has a comment in it.
    pub strict_json: bool,
    /// The settings in which a project can name more instruction files, by path or glob.
    pub names_instructions: Vec<SettingAddress>,
    /// Maps a file that the team shares to the one in which each person keeps their own additions.
    pub personal: BTreeMap<RelPath, RelPath>,
    /// The settings file in which a project enables Claude Code plugins. The client loads their
    /// skills.
    pub enables_plugins: Option<RelPath>,
    /// Maps a settings file to the other names that it can have. The first that exists is used.
    pub other_names: BTreeMap<RelPath, Vec<RelPath>>,
    /// A file like `.gitignore` that hides files from the model. Denied `Read` paths go in it.
    pub ignore_file: Option<RelPath>,
    /// The steps that a person must take before the client uses all of a project's files.
    pub trust: Vec<Trust>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Trust {
    /// What the person must do.
    pub step: String,
    /// A file under the home folder that names the project once the step is done.
    pub recorded_in: Option<RelPath>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct SkillMarker {
    /// Its path, from the skill's folder.
    pub file: RelPath,
    /// Some text that is in it.
    pub holds: String,
}
