//! Replaces the hooks and servers in a settings file with stubs.
//!
//! It goes by the shape that all clients' files share, and not by the bindings, so that even a key
//! which no binding knows of runs nothing.

use std::io;

use serde_json::{Map, Value as Json, json};

use super::agent_files::is_settings;
use super::mark::StubMark;
use super::stubs::{StubFolder, server_tool};
use super::subject::ProofSubject;
use crate::emit::toml::from_json;
use crate::files::RelPath;
use crate::source::native::read_json;
use crate::text::Text;

const SERVER_TABLES: [&str; 4] = ["mcpServers", "mcp_servers", "mcp", "servers"];
const COMMAND_KEYS: [&str; 5] =
    ["command", "bash", "powershell", "commandWindows", "command_windows"];
/// A server's keys that would hide the stub's tool, or that suit only the real program.
const KEYS_OF_REAL_SERVER: [&str; 5] =
    ["cwd", "env", "environment", "includeTools", "enabled_tools"];
/// It replaces a file that does not parse, so that the client still sees a broken file.
const BROKEN_FILE: &str = "{";

pub struct Disarmer<'a> {
    pub subject: &'a ProofSubject<'a>,
    pub stubs: &'a StubFolder,
    /// The real hooks run behind their stubs, and the real servers stay.
    pub runs_hooks: bool,
}

impl Disarmer<'_> {
    /// The file's new text, if it needs one.
    pub fn rewrite(&self, path: &RelPath) -> io::Result<Option<String>> {
        let tree = &self.subject.project.tree;
        if !is_settings(path) {
            return Ok(None);
        }
        let Ok(before) = read_json(tree, path) else {
            // A client might still find a command in a file that kfc cannot parse.
            return Ok(if self.runs_hooks { None } else { Some(BROKEN_FILE.into()) });
        };
        let mut after = before.clone();
        self.disarm(&mut after)?;
        // In kfc's own table of hooks, a `command` under this key is a name and runs nothing.
        if let Some(dialect) = before.get("dialect") {
            after["dialect"] = dialect.clone();
        }
        if after == before {
            return Ok(None);
        }
        if path.has_extension("toml") {
            return Ok(Some(from_json(&after)));
        }
        // A client that takes no comments must still be seen to drop a file that has some.
        let is_strict = Text::read_plain(tree, path)
            .is_ok_and(|text| serde_json::from_str::<Json>(text.as_str()).is_ok());
        let comment = if is_strict { "" } else { "// Not strict JSON.\n" };
        Ok(Some(format!("{comment}{after:#}\n")))
    }

    fn disarm(&self, value: &mut Json) -> io::Result<()> {
        let keys = match value {
            Json::Array(items) => return items.iter_mut().try_for_each(|item| self.disarm(item)),
            Json::Object(keys) => keys,
            _ => return Ok(()),
        };
        keys.retain(|key, _| !self.subject.removed_keys.contains(key));
        self.replace_command(keys)?;
        for (key, value) in keys {
            match value {
                Json::Object(servers) if SERVER_TABLES.contains(&key.as_str()) => {
                    if !self.runs_hooks {
                        self.replace_servers(servers);
                    }
                }
                _ => self.disarm(value)?,
            }
        }
        Ok(())
    }

    fn replace_command(&self, keys: &mut Map<String, Json>) -> io::Result<()> {
        let is_hook = keys.contains_key("type") || keys.contains_key("command");
        for key in COMMAND_KEYS {
            let Some(line) = keys.get(key).and_then(Json::as_str) else { continue };
            // `bash: deny` is a permission.
            let is_permission = !is_hook && ["allow", "ask", "deny"].contains(&line);
            if is_permission || self.subject.is_own_line(line) {
                continue;
            }
            let mark = self.subject.mark_of_hook(line).unwrap_or_else(StubMark::of_unknown_hook);
            let real = self.runs_hooks.then(|| with_arguments(line, keys));
            keys.insert(key.into(), self.stubs.hook(&mark, real.as_deref())?.into());
            keys.shift_remove("args");
        }
        if keys.get("command").is_some_and(Json::is_array) && !self.runs_hooks {
            keys.insert("command".into(), json!(["true"]));
        }
        Ok(())
    }

    fn replace_servers(&self, servers: &mut Map<String, Json>) {
        servers.retain(|key, value| {
            let is_remote = value.is_object() && value.get("command").is_none();
            !is_remote && !self.subject.removed_keys.contains(key)
        });
        // If kfc cannot tell its own path, the client looks for it on the `PATH`.
        let kfc = std::env::current_exe()
            .map_or("kfc".into(), |path| path.to_string_lossy().into_owned());
        for (name, value) in servers {
            // Any other value in such a table, such as the list `allowed`, is a setting.
            if let Json::Object(server) = value {
                replace_server(server, &kfc, &server_tool(name));
            }
        }
    }
}

/// A hook's whole command line, for the clients that list its arguments apart.
fn with_arguments(command: &str, hook: &Map<String, Json>) -> String {
    let mut words = vec![command];
    if let Some(Json::Array(arguments)) = hook.get("args") {
        words.extend(arguments.iter().filter_map(Json::as_str));
    }
    words.join(" ")
}

/// Makes `server` start `kfc stub-server TOOL`, and let the model have that tool.
fn replace_server(server: &mut Map<String, Json>, kfc: &str, tool: &str) {
    if server.get("command").is_some_and(Json::is_array) {
        server.insert("command".into(), json!([kfc, "stub-server", tool]));
    } else {
        server.insert("command".into(), json!(kfc));
        server.insert("args".into(), json!(["stub-server", tool]));
    }
    server.retain(|key, _| !KEYS_OF_REAL_SERVER.contains(&key.as_str()));
    if let Some(tools @ Json::Array(_)) = server.get_mut("tools") {
        *tools = json!(["*"]);
    }
}
