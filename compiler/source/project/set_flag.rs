//! Applies `--set NAME=VALUE` to the targets.

use serde_json::Value as Json;

use crate::diagnostic::{Diagnostic, Result, rules, suggest};
use crate::source::config::Flag;
use crate::source::settings::Keys;
use crate::source::target::{FlagAssignment, Target};
use crate::text::yaml;

/// The name must be declared as a flag of some target, or among `vars`. Every target gets it.
pub fn apply(assignment: &FlagAssignment, vars: &Keys, targets: &mut [Target]) -> Result<()> {
    let name = &assignment.name;
    let flag = targets.iter().find_map(|target| target.flags.get(name));
    let Some(declared) = flag.map(|Flag(value)| value).or(vars.get(name)) else {
        return Err(unknown_flag(name, vars, targets));
    };

    let value = parse_like(declared, assignment)?;
    for target in targets {
        target.flags.insert(name.clone(), Flag(value.clone()));
    }
    Ok(())
}

/// A command line has only text, so the declared value says which type is meant.
fn parse_like(declared: &Json, FlagAssignment { name, value }: &FlagAssignment) -> Result<Json> {
    match declared {
        Json::Bool(_) => match parse_bool(value) {
            Some(flag) => Ok(flag.into()),
            None => Err(rules::USAGE
                .says(format!("the flag `{name}` is a boolean, so it cannot be `{value}`"))
                .hint("write true or false")),
        },
        Json::String(_) => Ok(value.as_str().into()),
        // A number, list or map is written as JSON. What does not parse is meant as text.
        _ => Ok(value.parse().unwrap_or_else(|_| value.as_str().into())),
    }
}

fn parse_bool(text: &str) -> Option<bool> {
    match text {
        "0" => Some(false),
        "1" => Some(true),
        _ => yaml::as_bool(text),
    }
}

fn unknown_flag(name: &str, vars: &Keys, targets: &[Target]) -> Diagnostic {
    let known = targets.iter().flat_map(|target| target.flags.keys()).chain(vars.keys());
    let suggestion = suggest(name, known);
    let suggestion = suggestion.trim_end_matches('?');
    rules::USAGE
        .says(format!("there is no flag `{name}`"))
        .hint(format!("{suggestion}; flags are declared under `flags` in kf.yaml"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_takes_the_type_of_the_declared_one() {
        let parse = |declared: Json, value: &str| {
            parse_like(&declared, &FlagAssignment { name: "x".into(), value: value.into() }).ok()
        };
        assert_eq!(parse(json!(false), "1"), Some(json!(true)));
        assert_eq!(parse(json!("a"), "1"), Some(json!("1")));
        assert_eq!(parse(json!(5), "1"), Some(json!(1)));
        assert_eq!(parse(json!(5), "many"), Some(json!("many")));
        assert_eq!(parse(json!(false), "many"), None);
    }
}
