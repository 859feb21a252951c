//! Changes what kf.yaml says, and keeps its comments, its layout and its encoding.
//!
//! It never decides which keys the file is to have, and never writes it.

mod edit;
pub mod spelling;

use serde_json::Value as Json;

use crate::diagnostic::{Diagnostic, Result, Span, rules};
use crate::files::encoding::encode_like;
use crate::files::{RelPath, Tree};
use crate::source::config;
use crate::text::{Text, yaml};

pub fn parse(text: &str) -> Result<Json> {
    Ok(yaml::parse(&Text::of_file(&RelPath::fixed(config::FILE), text.into()))?.to_json())
}

/// Makes `text`, which says `old`, say `new`.
pub fn edited(text: &str, old: &Json, new: &Json) -> Result<String> {
    let new = &with_requirement(new.clone());
    // The editor does not know all of YAML, so its result is parsed again and compared.
    if let Some(text) = edit::edit(text, old, new)
        && parse(&text).is_ok_and(|data| data == *new)
    {
        return Ok(text);
    }
    Err(rules::NOT_OWNED
        .says("kfc cannot add keys to this kf.yaml")
        .at(&Span::whole(&RelPath::fixed(config::FILE)))
        .hint("start each of its top-level keys on a line of its own, without braces"))
}

/// Raises the `requires: "0.1"` that kfc 0.1.0 wrote, once the file has keys which that version
/// lacks. A colleague who still runs it is then told to upgrade, and not that the keys are wrong.
fn with_requirement(mut config: Json) -> Json {
    let mut packs = config["packs"].as_array().into_iter().flatten();
    let mut levels = config["lints"].as_object().into_iter().flat_map(|lints| lints.values());
    let has_new_keys = config.get("sources").is_some()
        || packs.any(|pack| pack.get("skills").is_some())
        || levels.any(|level| level == "note");
    if has_new_keys && config["requires"] == "0.1" {
        config["requires"] = "0.1.1".into();
    }
    config
}

/// `text` in the encoding and line ends that the project's kf.yaml has.
pub fn encoded(text: &str, tree: &Tree) -> Result<Vec<u8>> {
    let file = RelPath::fixed(config::FILE);
    let before =
        std::fs::read(tree.on_disk(&file)).map_err(|error| Diagnostic::io("read", &file, error))?;
    encode_like(&before, text).ok_or_else(|| Diagnostic::not_unicode(&file))
}
