//! Works out the front matter of a file that several targets may share.

use minijinja::Value;

use super::lost_keys::{lost_key, lost_servers, lost_tools};
use crate::diagnostic::{Diagnostic, Diagnostics, rules};
use crate::passes::lower;
use crate::source::binding::Output;
use crate::source::module::Module;
use crate::source::target::Target;
use crate::text::yaml::{Node, Pair, Value as Yaml};

/// A target that puts a module at the path being rendered, with its binding's output for it.
#[derive(Clone, Copy)]
pub struct TargetOutput<'a> {
    pub target: &'a Target,
    pub output: &'a Output,
}

/// The front matter on which all the owners agree, with the module's `kf.platforms` laid over it.
pub fn common_keys(
    module: &Module,
    owners: &[TargetOutput<'_>],
    contexts: &[Value],
    diagnostics: &mut Diagnostics,
) -> Vec<Pair> {
    let mut common: Option<Vec<Pair>> = None;
    let mut overrides = Node::new(Yaml::Map(Vec::new()), &module.header.span);
    for (&TargetOutput { target, output }, context) in owners.iter().zip(contexts) {
        let lowered = lower::run(&module.keys, &output.front_matter, context);
        let Some(lowered) = diagnostics.ok_or_report(lowered) else { continue };
        for keys in overrides_for(module, target) {
            overrides.overlay(keys.clone());
        }

        // If the author sets or removes a key for this platform, there is nothing to warn of.
        for key in &lowered.dropped {
            if overrides.get(key).is_none() {
                diagnostics.extend(lost_key(key, module, target));
            }
        }
        let drops_tools = lowered.dropped.iter().any(|key| key.value == "tools");
        if !drops_tools && overrides.get("tools").is_none() {
            diagnostics.extend(lost_tools(module, target));
            diagnostics.extend(lost_servers(module, target, &output.front_matter));
        }

        match &mut common {
            Some(common) => common.retain(|pair| contains_pair(&lowered.keys, pair)),
            None => common = Some(lowered.keys),
        }
    }

    let mut keys = Node::new(Yaml::Map(common.unwrap_or_default()), &module.header.span);
    // A client's own keys are put there by kfc, and mean nothing to the others.
    if module.header.native.is_none() {
        for pair in overrides.pairs() {
            diagnostics.extend(leaked_override(pair, &keys, module, owners));
        }
    }
    keys.overlay(overrides);
    // An override of `null` removes its key.
    keys.pairs().iter().filter(|(_, node)| !matches!(node.value, Yaml::Null)).cloned().collect()
}

fn overrides_for<'m>(module: &'m Module, target: &Target) -> impl Iterator<Item = &'m Node> {
    let platforms = module.platforms.pairs().iter();
    platforms.filter(|(platform, _)| target.is_called(platform)).map(|(_, keys)| keys)
}

fn contains_pair(pairs: &[Pair], (key, node): &Pair) -> bool {
    pairs.iter().any(|(other_key, other)| other_key == key && other.to_json() == node.to_json())
}

/// Warns if one target's override changes what another owner of the file gets.
fn leaked_override(
    (key, value): &Pair,
    common: &Node,
    module: &Module,
    owners: &[TargetOutput<'_>],
) -> Option<Diagnostic> {
    let TargetOutput { target, .. } = owners.iter().find(|owner| {
        let own = overrides_for(module, owner.target).filter_map(|keys| keys.get(key)).last();
        own.or_else(|| common.get(key)).map(Node::to_json).unwrap_or_default() != value.to_json()
    })?;
    let name = &target.name;
    let warning = rules::SHARED_CONDITION
        .says(format!("this `{key}` also reaches `{name}`, which reads the same file"))
        .at(&value.span)
        .hint(format!(
            "set the same under `kf.platforms.{name}`, or give it an `output` of its own"
        ));
    Some(warning)
}
