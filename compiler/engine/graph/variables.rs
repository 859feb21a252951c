//! The values of the variables that conditions and templates can use.

use std::collections::BTreeMap;

use minijinja::Value;
use minijinja::value::Serde;
use serde_json::json;

use crate::diagnostic::{Diagnostics, Span, rules};
use crate::files::RelPath;
use crate::source::binding::Capability;
use crate::source::config::{self, Config};
use crate::source::target::Target;

const BUILT_IN: [&str; 8] =
    ["target", "platform", "model", "profile", "can", "flags", "vars", "project"];

/// A variable's value for `target`, in a file that all of `readers` read.
pub fn value(name: &str, config: &Config, target: &Target, readers: &[&Target]) -> Option<Value> {
    // `--set` puts its values among the flags, where they hide a var of the same name.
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
        "can" => json!(common_capabilities(readers)),
        "flags" => json!(target.flags),
        "vars" => config.vars.keys().map(|name| (name, json!(setting(name)))).collect(),
        "project" => {
            json!({
                "name": config.name,
                "version": config.version,
                "description": config.description,
            })
        }
        _ => setting(name)?.clone(),
    };
    Some(Serde(json).into())
}

/// Every name for which [`value`] has a value.
pub fn names(config: &Config, target: &Target) -> Vec<String> {
    let own = target.flags.keys().chain(config.vars.keys()).cloned();
    own.chain(BUILT_IN.map(String::from)).collect()
}

/// A flag with the name of a built-in variable could never be read by that name.
pub fn check_flags(targets: &[Target], diagnostics: &mut Diagnostics) {
    for name in targets.iter().flat_map(|target| target.flags.keys()) {
        if BUILT_IN.contains(&name.as_str()) {
            let error = rules::INVALID_VALUE
                .says(format!("the flag `{name}` has the name of a built-in variable"))
                .at(&Span::whole(&RelPath::fixed(config::FILE)));
            diagnostics.push(error.hint("rename the flag"));
        }
    }
}

/// A shared file may count on a capability only if all its readers have it.
fn common_capabilities(readers: &[&Target]) -> BTreeMap<Capability, bool> {
    let all_have = |capability| readers.iter().all(|it| it.binding.can.contains(&capability));
    Capability::ALL.into_iter().map(|capability| (capability, all_have(capability))).collect()
}
