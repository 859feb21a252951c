//! Fields as typed values, with a word about what is mistyped.

use serde::de::DeserializeOwned;

use super::{OutlineSection, plain};
use crate::diagnostic::{Diagnostics, nearest, rules};
use crate::text::yaml::{self, Node};

/// Other keys are the agent's to read, so only a near miss is worth a word.
pub fn warn_of_slips(section: &OutlineSection, known: &[&str], diagnostics: &mut Diagnostics) {
    for (key, line) in
        section.keys().filter(|(key, _)| known.iter().all(|known| plain(known) != *key))
    {
        if let Some(meant) = nearest(&key, known).filter(|meant| section.field(&[meant]).is_none())
        {
            let warning = rules::MISSPELT_KEY.says("kfc does not read this key").at(&line.span);
            diagnostics.push(warning.hint(format!("did you mean `{meant}`?")));
        }
    }
}

pub fn choice<T: DeserializeOwned>(
    section: &OutlineSection,
    key: &str,
    diagnostics: &mut Diagnostics,
) -> Option<T> {
    let field = section.field(&[key])?;
    let word = field.word()?;
    yaml::typed(Node::string(word.value, &word.span), diagnostics)
}
