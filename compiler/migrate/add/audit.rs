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
use crate::text::limits::FILE_BYTES;
use crate::text::yaml::{self, Node};
use crate::text::{Text, front_matter, squeezed};

const SCRIPT_EXTENSIONS: [&str; 17] = [
    "bash", "bat", "cjs", "cmd", "exe", "jar", "js", "mjs", "php", "pl", "ps1", "py", "pyc", "rb",
    "sh", "ts", "zsh",
];

/// What the `skills` under `folder` may do. If none is listed, the whole folder is the pack.
pub fn powers_of(folder: &Path, skills: &[RelPath]) -> Result<PackPowers> {
    let tree =
        Tree::new(folder).map_err(|error| Diagnostic::io("read", folder.display(), error))?;
    let is_whole_pack = skills.is_empty();
    let root = [RelPath::default()];
    let folders = if is_whole_pack { &root } else { skills };

    let mut powers = PackPowers::default();
    // What a walk refuses, such as a link that leads out, is never built and so can do nothing.
    for entry in folders.iter().flat_map(|folder| tree.walk(folder)).flatten() {
        // A pack's notices and hidden files are not built, whereas a skill ships every file.
        let is_about_the_repository =
            is_notice(entry.path.name()) || entry.path.as_str().starts_with('.');
        if !(is_whole_pack && is_about_the_repository) {
            add_file(&mut powers, &tree, &entry);
        }
    }
    Ok(powers)
}

fn add_file(powers: &mut PackPowers, tree: &Tree, entry: &TreeEntry) {
    let path = &entry.path;
    // A file that cannot be read within this limit cannot be shipped either.
    let bytes = tree.read(entry, FILE_BYTES).unwrap_or_default();
    if is_script(entry, &bytes) {
        powers.scripts.insert(path.to_string());
    }

    // Faults of encoding or syntax give a pack no power, and are the build's to report.
    let mut faults = Diagnostics::default();
    let Ok(text) = Text::decode(path, bytes, &mut faults) else { return };
    add_suspicious(powers, path, &text);
    powers.hosts.extend(hosts_in(text.as_str()));
    if is_markdown(path) {
        add_settings(powers, &front_matter::parse(&text, &mut faults).keys);
        let commands = client_expansion::commands_in(text.as_str());
        powers.hooks.extend(commands.map(|command| format!("on loading: {command}")));
    } else if path.name() == pack::FILE
        && let Ok(mut keys) = yaml::parse(&text)
    {
        Settings::normalise(&mut keys);
        add_settings(powers, &keys);
    }
}

fn is_script(entry: &TreeEntry, bytes: &[u8]) -> bool {
    let path = &entry.path;
    // Markdown is often marked as executable by accident.
    let is_executable = entry.stamp.is_some_and(|stamp| stamp.executable) && !is_markdown(path);
    is_executable
        || bytes.starts_with(b"#!")
        || SCRIPT_EXTENSIONS.iter().any(|extension| path.has_extension(extension))
}

fn is_markdown(path: &RelPath) -> bool {
    path.has_extension("md") || path.has_extension("mdc")
}

/// Each finding is recorded with its text, so that a change to that text needs approval again.
fn add_suspicious(powers: &mut PackPowers, path: &RelPath, text: &Text) {
    let mut found = Diagnostics::default();
    lint::check_text(text, &mut found);
    for finding in found.iter().filter(|finding| lint::may_be_an_attack(finding)) {
        let range = finding.span.as_ref().and_then(|span| span.range.clone());
        let quoted = range.and_then(|range| text.as_str().get(range)).unwrap_or("");
        powers.suspicious.insert(format!("{path}: {}: {}", finding.message, squeezed(quoted)));
    }
}

/// `keys` are those of a pack.yaml, or the front matter of a skill or an agent.
fn add_settings(powers: &mut PackPowers, keys: &Node) {
    add_hooks(powers, keys);
    add_servers(powers, keys);
    add_tools(powers, keys);
}

fn add_hooks(powers: &mut PackPowers, keys: &Node) {
    let Some(events) = keys.get("hooks") else { return };
    for (event, groups) in events.pairs() {
        for group in groups.items() {
            let when = match group.get("matcher").and_then(Node::text) {
                Some(matcher) => format!("{event} {matcher}"),
                None => event.value.clone(),
            };
            // A single hook may be written in the place of a group.
            let hooks = group.get("hooks").unwrap_or(group).items();
            powers.hooks.extend(hooks.iter().map(|hook| format!("{when}: {}", describe(hook))));
        }
    }
}

fn add_servers(powers: &mut PackPowers, keys: &Node) {
    for servers in ["mcp", "mcpServers"].into_iter().filter_map(|key| keys.get(key)) {
        for (name, server) in servers.items().iter().flat_map(Node::pairs) {
            powers.servers.insert(format!("{name}: {}", describe(server)));
        }
    }
}

fn add_tools(powers: &mut PackPowers, keys: &Node) {
    let allowed = keys.get("permissions").and_then(|permissions| permissions.get("allow"));
    for list in keys.get("allowed-tools").into_iter().chain(allowed) {
        powers.tools.extend(items(list));
    }
    let mode = keys.get("permissionMode").and_then(Node::text);
    powers.tools.extend(mode.map(|mode| format!("permissionMode: {mode}")));
}

/// A hook or a server as its command alone, or as JSON if another key could change what it does.
fn describe(definition: &Node) -> String {
    let mut json = definition.to_json();
    if let Json::Object(keys) = &mut json {
        keys.retain(|key, _| !["type", "timeout", "statusMessage"].contains(&key.as_str()));
        if keys.len() == 1
            && let Some(Json::String(command)) = keys.get("command")
        {
            return command.clone();
        }
    }
    json.to_string()
}

fn hosts_in(text: &str) -> impl Iterator<Item = String> {
    text.split("://").skip(1).filter_map(host_at_start).filter(|host| is_real_host(host))
}

/// The host, given the text that follows a URL's scheme.
fn host_at_start(text: &str) -> Option<String> {
    let authority = text.split(|c: char| c.is_whitespace() || "/?#\"'`<>)".contains(c)).next()?;
    let after_user = authority.rsplit('@').next()?;
    let host = after_user.split(|c: char| !c.is_alphanumeric() && !".-".contains(c)).next()?;
    Some(host.trim_end_matches('.').to_lowercase())
}

/// Examples and the user's own machine are not worth an approval.
fn is_real_host(host: &str) -> bool {
    let is_example = host == "example.com" || host.ends_with(".example.com");
    host.contains('.') && !is_example && host != "127.0.0.1"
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
