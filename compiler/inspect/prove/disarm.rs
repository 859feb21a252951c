//! Puts stand-ins in the place of the hooks and servers in a settings file.
//!
//! It goes by the shape that all clients' files share, and not by the bindings, so that a key which
//! no binding knows of runs nothing either.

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

pub struct Disarmer<'a> {
    pub subject: &'a ProofSubject<'a>,
    pub stubs: &'a StubFolder,
    /// The real hooks run behind their stand-ins, and the real servers stay.
    pub runs_hooks: bool,
}

impl Disarmer<'_> {
    /// The file's new text, if it needs one.
    pub fn rewrite(&self, path: &RelPath) -> io::Result<Option<String>> {
        let tree = &self.subject.project.tree;
        if !is_settings(path) {
            return Ok(None);
        }
        // A client might make out a command in what kfc cannot parse. A broken file stays broken.
        let Ok(before) = read_json(tree, path) else {
            return Ok((!self.runs_hooks).then(|| "{".into()));
        };
        let mut after = before.clone();
        self.disarm(&mut after)?;
        // In kfc's table for a client, this says what the client calls a command.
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
        let text = Text::read_plain(tree, path).unwrap_or_default();
        let comment = if serde_json::from_str::<Json>(text.as_str()).is_ok() {
            ""
        } else {
            "// Not strict JSON.\n"
        };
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
            match value.as_object_mut().filter(|_| SERVER_TABLES.contains(&key.as_str())) {
                Some(_) if self.runs_hooks => {}
                Some(servers) => self.replace_servers(servers),
                None => self.disarm(value)?,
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
            let arguments = keys.get("args").and_then(Json::as_array).into_iter().flatten();
            let words: Vec<_> =
                [line].into_iter().chain(arguments.filter_map(Json::as_str)).collect();
            let stand_in =
                self.stubs.hook(&mark, self.runs_hooks.then(|| words.join(" ")).as_deref())?;
            keys.insert(key.into(), stand_in.into());
            keys.shift_remove("args");
        }
        if keys.get("command").is_some_and(Json::is_array) && !self.runs_hooks {
            keys.insert("command".into(), json!(["true"]));
        }
        Ok(())
    }

    /// A remote server is left out. Other values in such a table, as `allowed` is, are settings.
    fn replace_servers(&self, servers: &mut Map<String, Json>) {
        let kfc = std::env::current_exe()
            .map_or("kfc".into(), |path| path.to_string_lossy().into_owned());
        servers.retain(|key, value| {
            !self.subject.removed_keys.contains(key)
                && (!value.is_object() || value.get("command").is_some())
        });
        for (name, server) in servers {
            let Some(server) = server.as_object_mut() else { continue };
            let tool = server_tool(name);
            if server["command"].is_array() {
                server.insert("command".into(), json!([kfc, "stub-server", tool]));
            } else {
                server.insert("command".into(), json!(kfc));
                server.insert("args".into(), json!(["stub-server", tool]));
            }
            // These would hide the stand-in's tool, or are for the real program alone.
            let own_keys = ["cwd", "env", "environment", "includeTools", "enabled_tools"];
            server.retain(|key, _| !own_keys.contains(&key.as_str()));
            if let Some(tools) = server.get_mut("tools").filter(|tools| tools.is_array()) {
                *tools = json!(["*"]);
            }
        }
    }
}
