//! Reports the front-matter keys and tools that a platform cannot express.

use crate::diagnostic::{Diagnostic, rules};
use crate::passes::lower;
use crate::source::binding::Mapping;
use crate::source::module::{Kind, Module};
use crate::source::target::Target;
use crate::text::yaml::{Node, Spanned};

/// The keys that restrict what an agent may do.
const GUARD_KEYS: [&str; 5] = ["tools", "disallowedTools", "permissionMode", "hooks", "readonly"];
/// The keys whose meaning reaches the platform in other ways, or that only describe the source.
const HARMLESS_KEYS: [&str; 7] =
    ["name", "description", "title", "paths", "license", "metadata", "version"];

/// What to say of a key that the target's binding has dropped, if its loss matters.
pub fn lost_key(key: &Spanned<String>, module: &Module, target: &Target) -> Option<Diagnostic> {
    let kind = module.header.role.kind();
    if HARMLESS_KEYS.contains(&key.as_str()) || kind == Kind::Wiki {
        return None;
    }

    let title = &target.binding.title;
    let name = &target.name;
    let mut diagnostic = if GUARD_KEYS.contains(&key.as_str()) {
        rules::LOST_GUARD
            .says(format!("{title} cannot enforce `{key}` on this {kind} module"))
            .hint(format!(
                "leave it out with `kf: {{targets: [\"!{name}\"]}}`, \
                 or accept this with `lints: {{lost-guard: allow}}`"
            ))
    } else {
        rules::UNSUPPORTED_KEY
            .says(format!("{title} has no place for `{key}` on this {kind} module"))
            .hint(format!(
                "to say that this is fine, add `kf: {{platforms: {{{name}: {{{key}: null}}}}}}`"
            ))
    };
    if let Some(hint) = likely_mistake(key, kind) {
        diagnostic = diagnostic.hint(hint);
    }
    Some(diagnostic.at(&key.span).for_target(name))
}

/// A better hint, for a key that was probably misspelt or misplaced.
fn likely_mistake(key: &str, kind: Kind) -> Option<String> {
    match key {
        "targets" | "kind" | "order" => {
            Some(format!("kfc's own keys go under `kf`, as in `kf: {{{key}: ...}}`"))
        }
        "path" | "glob" => Some(format!("did you mean `{key}s`?")),
        "model" | "tools" | "argument-hint" | "allowed-tools" if kind == Kind::Instructions => {
            let hint = "if this is a subagent or a command, \
                move it into an `agents/` or `commands/` folder";
            Some(hint.into())
        }
        _ => None,
    }
}

/// Warns of the module's tools that the platform lacks. Leaving them out only narrows what the
/// agent can do, so no guard is lost.
pub fn lost_tools(module: &Module, target: &Target) -> Option<Diagnostic> {
    let tools = module.keys.get("tools")?;
    let binding = &target.binding;
    let listed = tools.items().iter().filter_map(Node::text);
    let lost: Vec<&str> = listed.filter(|tool| binding.names.tool(tool).is_empty()).collect();
    if lost.is_empty() {
        return None;
    }

    let title = &binding.title;
    let lost = lost.join("`, `");
    let name = &target.name;
    let warning = rules::UNSUPPORTED
        .says(format!("{title} has no tool like `{lost}`, so the agent goes without"))
        .at(&tools.span)
        .because(format!("{name} lacks tools"))
        .hint(format!("name its tools under `kf.platforms.{name}`"));
    Some(warning.for_target(name))
}

/// Notes that an agent with `disallowedTools` also loses the tools of MCP servers.
///
/// Some platforms can deny a tool only by listing all the others, and kfc cannot list a server's.
pub fn lost_servers(module: &Module, target: &Target, mapping: &Mapping) -> Option<Diagnostic> {
    let denied = module.keys.get("disallowedTools")?;
    let has_own_list = module.keys.get("tools").is_some();
    let becomes_a_list = mapping.reads("tools") && !target.binding.names.tools.is_empty();
    // A mapping that reads one of these variables makes its own provision for such an agent.
    let keeps_servers = mapping.reads("lists_tools")
        || (mapping.reads("keeps_servers") && lower::keeps_servers(&module.keys));
    if has_own_list || !becomes_a_list || keeps_servers {
        return None;
    }
    let Target { name, binding, .. } = target;
    let note = rules::UNSUPPORTED
        .says(format!(
            "{} can only list the tools that remain, so the agent also goes without MCP servers",
            binding.title
        ))
        .at(&denied.span)
        .hint(format!("name its tools under `kf.platforms.{name}`"));
    Some(note.into_note().for_target(name))
}
