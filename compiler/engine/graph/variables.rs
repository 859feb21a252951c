//! The variables of conditions and templates.

use std::collections::BTreeMap;

use minijinja::Value;
use minijinja::value::Serde;
use serde_json::json;

use crate::diagnostic::{Diagnostic, Span, rules};
use crate::files::RelPath;
use crate::source::binding::Capability;
use crate::source::config::{self, Config};
use crate::source::target::Target;

const BUILT_IN: [&str; 8] =
    ["target", "platform", "model", "profile", "can", "flags", "vars", "project"];

/// A variable's value for `target`, in a file that all of `readers` read.
pub fn value(name: &str, config: &Config, target: &Target, readers: &[&Target]) -> Option<Value> {
    // `--set` can change a var, and does so by way of the flags.
    let setting = |name: &str| target.flags.get(name).map(|flag| &flag.0).or(config.vars.get(name));
    let profile = &target.profile;
    let json = match name {
        "target" => json!(target.name),
        "platform" => json!(target.binding.name),
        "model" => json!(profile.id),
        "profile" => json!({
            "id": profile.id,
            "name": profile.metadata.name.as_ref().unwrap_or(&profile.id),
            "provider": profile.metadata.provider,
            "family": profile.metadata.family,
            "context_window": profile.context_window(),
            "calibration": profile.calibration,
        }),
        "can" => {
            let all_can = |capability| {
                (capability, readers.iter().all(|reader| reader.binding.can.contains(&capability)))
            };
            json!(BTreeMap::from(Capability::ALL.map(all_can)))
        }
        "flags" => json!(target.flags),
        "vars" => config.vars.keys().map(|name| (name, json!(setting(name)))).collect(),
        "project" => {
            json!({"name": config.name, "version": config.version, "description": config.description})
        }
        _ => setting(name)?.clone(),
    };
    Some(Serde(json).into())
}

pub fn check_flags(targets: &[Target]) -> impl Iterator<Item = Diagnostic> {
    let hidden = targets
        .iter()
        .flat_map(|target| target.flags.keys())
        .filter(|name| BUILT_IN.contains(&name.as_str()));
    hidden.map(|name| {
        let error = rules::INVALID_VALUE
            .says(format!("the flag `{name}` has the name of a built-in variable"));
        error.at(&Span::whole(&RelPath::fixed(config::FILE))).hint("rename the flag")
    })
}

pub fn names(config: &Config, target: &Target) -> Vec<String> {
    let own = target.flags.keys().chain(config.vars.keys()).cloned();
    own.chain(BUILT_IN.map(String::from)).collect()
}
