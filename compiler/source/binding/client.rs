//! Facts about the client itself: what else it loads, how it is found, and where a user's files go.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::files::RelPath;
use crate::source::kind::Role;

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Read {
    /// Spelt as in the binding that writes it.
    pub path: RelPath,
    /// What the client takes it for. A settings file whose hooks it runs has none.
    #[serde(rename = "as")]
    pub role: Option<Role>,
    /// The client skips it when this file is there.
    pub unless: Option<RelPath>,
    /// The client takes only one of two instruction files that are equal, or two skills of one name.
    #[serde(default)]
    pub once: bool,
    /// The place is this client's, so `import` and `sources` read what is there in its format.
    #[serde(default)]
    pub own: bool,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Client {
    /// The command that starts it.
    pub program: Option<String>,
    /// It follows `@path` in its instructions.
    pub imports: bool,
    /// It removes comments and front matter from its instructions.
    pub strips_comments: bool,
    /// It lists a skill without its description.
    pub omits_descriptions: bool,
    /// It leaves a skill with `disable-model-invocation` out of its listing.
    pub hides_manual_skills: bool,
    /// It ignores a settings file that has a comment in it.
    pub strict_json: bool,
    /// The settings in which a project names more instruction files for it, by path or glob.
    pub names_instructions: Vec<Setting>,
    /// From a file that a team shares to the one beside it that is one person's.
    pub personal: BTreeMap<RelPath, RelPath>,
    /// The settings file in which a project turns on Claude Code plugins, whose skills the client then has.
    pub enables_plugins: Option<RelPath>,
    /// From a settings file to the other names that it may have. The first that exists is used.
    pub other_names: BTreeMap<RelPath, Vec<RelPath>>,
    /// What a person must do before it uses all of the project's files.
    pub trust: Vec<Trust>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Setting {
    pub file: RelPath,
    pub at: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Trust {
    pub step: String,
    /// A file under the home folder that names the project once the step is done.
    pub recorded_in: Option<RelPath>,
}
