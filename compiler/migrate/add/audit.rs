//! Reads from a pack's files what it may do.

use std::path::Path;

use serde_json::Value as Json;

use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::files::{RelPath, Tree, TreeEntry};
use crate::lint::{self, client_expansion};
use crate::packs::PackPowers;
use crate::source::discover::is_notice;
use crate::source::module::items;
use crate::source::pack;
use crate::source::settings::Settings;
use crate::text::limits::TEXT_BYTES;
use crate::text::yaml::{self, Node};
use crate::text::{Text, front_matter, squeezed};

const SCRIPT_EXTENSIONS: [&str; 17] = [
    "bash", "bat", "cjs", "cmd", "exe", "jar", "js", "mjs", "php", "pl", "ps1", "py", "pyc", "rb",
    "sh", "ts", "zsh",
];

/// Of the `skills` under `folder`, or of all that is there if there are none.
pub fn powers_of(folder: &Path, skills: &[RelPath]) -> Result<PackPowers> {
    let tree =
        Tree::new(folder).map_err(|error| Diagnostic::io("read", folder.display(), error))?;
    let whole = [RelPath::default()];
    let folders = if skills.is_empty() { &whole } else { skills };

    let mut powers = PackPowers::default();
    for entry in folders.iter().flat_map(|folder| tree.walk(folder)).flatten() {
        // These are not built, but in a skill every file is shipped.
        let is_about_the_repository =
            is_notice(entry.path.name()) || entry.path.as_str().starts_with('.');
        if !skills.is_empty() || !is_about_the_repository {
            add_file(&mut powers, &tree, &entry);
        }
    }
    Ok(powers)
}

fn add_file(powers: &mut PackPowers, tree: &Tree, entry: &TreeEntry) {
    let path = &entry.path;
    // A file that is too large or is no text can only be a program, or an asset.
    let bytes = tree.read(entry, TEXT_BYTES).unwrap_or_default();
    let is_markdown = path.has_extension("md") || path.has_extension("mdc");
    let is_executable = entry.stamp.is_some_and(|stamp| stamp.executable) && !is_markdown;
    if is_executable
        || bytes.starts_with(b"#!")
        || SCRIPT_EXTENSIONS.iter().any(|it| path.has_extension(it))
    {
        powers.scripts.insert(path.to_string());
    }
    let mut found = Diagnostics::default();
    let Ok(text) = Text::decode(path, bytes, &mut found) else { return };

    lint::check_text(&text, &mut found);
    for finding in found.iter().filter(|finding| lint::may_be_an_attack(finding)) {
        let range = finding.span.as_ref().and_then(|span| span.range.clone()).unwrap_or_default();
        let quoted = squeezed(text.as_str().get(range).unwrap_or_default());
        powers.suspicious.insert(format!("{path}: {}: {quoted}", finding.message));
    }
    powers.hosts.extend(hosts_in(text.as_str()));

    if is_markdown {
        let keys = front_matter::parse(&text, &mut found).keys;
        add_settings(powers, &keys);
        let commands = client_expansion::commands_in(text.as_str());
        powers.hooks.extend(commands.map(|command| format!("on loading: {command}")));
    } else if path.name() == pack::FILE
        && let Ok(mut keys) = yaml::parse(&text)
    {
        Settings::normalise(&mut keys);
        add_settings(powers, &keys);
    }
}

/// The keys of a pack.yaml, and those that Claude Code takes in front matter.
fn add_settings(powers: &mut PackPowers, keys: &Node) {
    for (event, groups) in keys.get("hooks").map_or(&[][..], Node::pairs) {
        for group in groups.items() {
            let matcher = group.get("matcher").and_then(Node::text);
            let when = matcher.map_or_else(|| event.value.clone(), |it| format!("{event} {it}"));
            let hooks = group.get("hooks").unwrap_or(group).items();
            powers.hooks.extend(hooks.iter().map(|hook| format!("{when}: {}", describe(hook))));
        }
    }
    for servers in ["mcp", "mcpServers"].into_iter().filter_map(|key| keys.get(key)) {
        for (name, server) in servers.items().iter().flat_map(Node::pairs) {
            powers.servers.insert(format!("{name}: {}", describe(server)));
        }
    }

    let allowed = keys.get("permissions").and_then(|permissions| permissions.get("allow"));
    for list in keys.get("allowed-tools").into_iter().chain(allowed) {
        powers.tools.extend(items(list));
    }
    let mode = keys.get("permissionMode").and_then(Node::text);
    powers.tools.extend(mode.map(|mode| format!("permissionMode: {mode}")));
}

/// A plain command stands for itself. Any other key could change what it does, and so is shown.
fn describe(definition: &Node) -> String {
    let mut json = definition.to_json();
    if let Json::Object(keys) = &mut json {
        keys.retain(|key, _| !["type", "timeout", "statusMessage"].contains(&key.as_str()));
        if let (1, Some(Json::String(command))) = (keys.len(), keys.get("command")) {
            return command.clone();
        }
    }
    json.to_string()
}

fn hosts_in(text: &str) -> impl Iterator<Item = String> {
    text.split("://").skip(1).filter_map(|rest| {
        let authority =
            rest.split(|c: char| c.is_whitespace() || "/?#\"'`<>)".contains(c)).next()?;
        let after_user = authority.rsplit('@').next()?;
        let host = after_user.split(|c: char| !c.is_alphanumeric() && !".-".contains(c)).next()?;
        let host = host.trim_end_matches('.').to_lowercase();
        let is_reserved = format!(".{host}").ends_with(".example.com") || host == "127.0.0.1";
        (host.contains('.') && !is_reserved).then_some(host)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_host_is_what_a_program_would_connect_to() {
        let text =
            "https://good.org@Evil.net:8/a, (http://a.io.) http://api.example.com http://localhost";
        assert_eq!(hosts_in(text).collect::<Vec<_>>(), ["evil.net", "a.io"]);
    }
}
