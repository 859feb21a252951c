//! Reads fields as typed values, and warns of keys that look misspelt.

use serde::de::DeserializeOwned;

use super::inline::plain;
use super::section::OutlineSection;
use crate::diagnostic::{Diagnostics, nearest, rules};
use crate::text::yaml::{self, Node};

/// Any other key is for the agent to read, so only one that is nearly a `known` key is reported.
pub fn warn_of_misspelt_keys(
    section: &OutlineSection,
    known: &[&str],
    diagnostics: &mut Diagnostics,
) {
    for line in &section.lines {
        let Some(field) = line.key_value() else { continue };
        let key = plain(field.key);
        if known.iter().any(|known| plain(known) == key) {
            continue;
        }
        if let Some(meant) = nearest(&key, known)
            && section.field(&[meant]).is_none()
        {
            let warning = rules::MISSPELT_KEY.says("kfc does not read this key").at(&line.span);
            diagnostics.push(warning.hint(format!("did you mean `{meant}`?")));
        }
    }
}

/// The value of `key` as an enum, read with the leniency and the messages of kfc's YAML.
pub fn choice<T: DeserializeOwned>(
    section: &OutlineSection,
    key: &str,
    diagnostics: &mut Diagnostics,
) -> Option<T> {
    let field = section.field(&[key])?;
    let value = field.scalar()?;
    yaml::typed(&Node::string(value.value, &value.span), diagnostics)
}
