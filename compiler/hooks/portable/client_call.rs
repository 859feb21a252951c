//! Restates a client's use of a tool as the calls that Claude Code would have made.

use std::iter;
use std::path::Path;

use serde_json::Value as Json;

use super::dotted_path::values_at;
use super::patch;
use super::tool_call::{ToolCall, argument_names};
use crate::files::normalise;
use crate::source::portable::HookDialect;
use crate::source::settings::{Keys, McpToolName};

/// A use of a tool, in the client's own terms.
pub struct ClientCall {
    name: String,
    input: Json,
}

impl ClientCall {
    pub fn new(name: &str, input: Option<&Json>) -> Self {
        let input = match input {
            // Some clients send the arguments as JSON inside a string. Other text may be a patch.
            Some(Json::String(text)) if let Ok(keys) = serde_json::from_str(text) => {
                Json::Object(keys)
            }
            Some(input) => input.clone(),
            None => Json::Null,
        };
        Self { name: name.into(), input }
    }

    /// The calls that Claude Code would have made. There is always at least one.
    pub fn restated(&self, dialect: &HookDialect, cwd: &Path) -> Vec<ToolCall> {
        let workdir = self.text("workdir", dialect).unwrap_or_default();
        let cwd = normalise(&cwd.join(workdir));
        let name = self.claude_name(dialect);

        let mut calls = if self.is_patch(dialect) {
            self.one_for_each_change(dialect, &cwd)
        } else {
            self.one_for_each_subject(&name, dialect, &cwd)
        };
        // A hook must still see a call in which kfc finds no subject, with the client's arguments.
        if calls.is_empty() {
            let input = self.input.as_object().cloned().unwrap_or_default();
            calls.push(ToolCall { name, input, cwd });
        }
        for call in &mut calls {
            call.make_path_absolute();
        }
        calls
    }

    /// The client's arguments, after a hook has replaced those of `call` with `new`. `None` if a
    /// change cannot be put back, as in a patch or a list.
    pub fn rewritten(&self, call: &ToolCall, new: &Keys, dialect: &HookDialect) -> Option<Json> {
        if self.is_patch(dialect) {
            return None;
        }
        let mut input = self.input.as_object()?.clone();
        for (key, value) in new {
            if call.input.get(key) == Some(value) {
                continue;
            }
            let mut own_keys = dialect.input.get(key).into_iter().flatten().chain([key]);
            let own_key = match own_keys.find(|own| self.input.get(own).is_some()) {
                // The hook saw one item of a list.
                Some(own) if self.input[own].is_array() && !value.is_array() => return None,
                Some(own) => own,
                // The hook saw a value from deeper in the client's arguments.
                None if call.input.contains_key(key) => return None,
                // The hook has added an argument.
                None => key,
            };
            input.insert(own_key.clone(), value.clone());
        }
        Some(input.into())
    }

    fn is_patch(&self, dialect: &HookDialect) -> bool {
        dialect.patch_tools.contains(&self.name)
    }

    /// Claude Code's name for the tool. A tool that Claude Code lacks keeps the client's name.
    fn claude_name(&self, dialect: &HookDialect) -> String {
        let candidates = dialect.tools.iter().filter(|(_, own)| own.contains(&self.name));
        let names: Vec<&str> = candidates.map(|(name, _)| name.as_str()).collect();
        // One tool may both create and edit, and only an edit has old text.
        if names.contains(&"Write") && self.argument("old_string", dialect).is_empty() {
            return "Write".into();
        }
        match names.first() {
            Some(name) => (*name).into(),
            None if self.is_patch(dialect) => "Edit".into(),
            None => mcp_name(&self.name, dialect).unwrap_or_else(|| self.name.clone()),
        }
    }

    /// The values of one of Claude Code's arguments, wherever the client has them.
    fn argument(&self, name: &str, dialect: &HookDialect) -> Vec<&Json> {
        let other_paths = dialect.input.get(name).into_iter().flatten().map(String::as_str);
        for path in iter::once(name).chain(other_paths) {
            let values = values_at(&self.input, path);
            if !values.is_empty() {
                return values;
            }
        }
        Vec::new()
    }

    fn text(&self, argument: &str, dialect: &HookDialect) -> Option<&str> {
        self.argument(argument, dialect).into_iter().find_map(Json::as_str)
    }

    fn one_for_each_change(&self, dialect: &HookDialect, cwd: &Path) -> Vec<ToolCall> {
        // Some clients send the patch as the whole input.
        let Some(patch) = self.text("patch", dialect).or(self.input.as_str()) else {
            return Vec::new();
        };
        patch::changes(patch).into_iter().map(|change| ToolCall::of_change(change, cwd)).collect()
    }

    /// Claude Code's tools take one file, command or URL, while a client's may take a list.
    fn one_for_each_subject(&self, name: &str, dialect: &HookDialect, cwd: &Path) -> Vec<ToolCall> {
        let Some((&subject_key, other_keys)) = argument_names(name).split_first() else {
            return Vec::new();
        };
        let mut subjects: Vec<Json> =
            self.argument(subject_key, dialect).into_iter().cloned().collect();
        if subject_key == "url" {
            subjects = subjects.iter().filter_map(Json::as_str).flat_map(urls_in).collect();
        }
        let others: Vec<_> = other_keys.iter().map(|key| self.argument(key, dialect)).collect();
        // The client's own keys are kept only for one subject, or each call would repeat the list.
        let own_keys = if subjects.len() == 1 { self.input.as_object() } else { None };

        let mut calls = Vec::new();
        for (position, subject) in subjects.iter().enumerate() {
            let mut input = own_keys.cloned().unwrap_or_default();
            input.insert(subject_key.into(), subject.clone());
            for (key, values) in other_keys.iter().zip(&others) {
                // A list goes item by item with the subjects, and one value goes with them all.
                if let Some(&value) = values.get(position).or(values.first()) {
                    input.insert((*key).into(), value.clone());
                }
            }
            calls.push(ToolCall { name: name.into(), input, cwd: cwd.into() });
        }
        calls
    }
}

/// Picks the URLs out of `text`, since a client's fetch tool may take a whole sentence.
fn urls_in(text: &str) -> Vec<Json> {
    let words = text.split(|c: char| c.is_whitespace() || "\"'<>()".contains(c));
    let urls: Vec<_> = words.filter(|word| word.contains("://")).collect();
    // A URL by itself is taken as it is: it may lack a scheme, or have brackets in it.
    let is_one_url = urls.len() <= 1 && !text.contains(char::is_whitespace);
    if is_one_url {
        return vec![text.into()];
    }
    urls.iter().map(|url| url.trim_end_matches(['.', ',', ';']).into()).collect()
}

/// `mcp__SERVER__TOOL`, if `name` matches the client's pattern for a server's tool.
fn mcp_name(name: &str, dialect: &HookDialect) -> Option<String> {
    let (prefix, after_server) = dialect.mcp_tool.as_ref()?.split_once("{server}")?;
    let (separator, _) = after_server.split_once("{tool}")?;
    let rest = name.strip_prefix(prefix)?;

    // A server's name may hold the separator, so the names that the project knows are tried first.
    let (server, tool) = match known_server(rest, separator, dialect) {
        Some(server) => (server, rest.get(server.len() + separator.len()..)?),
        None => rest.split_once(separator)?,
    };
    Some(McpToolName { server, tool }.to_string())
}

/// The longest of the project's servers with which `name` starts, before a `separator`.
fn known_server<'d>(name: &str, separator: &str, dialect: &'d HookDialect) -> Option<&'d str> {
    // The client may have respelt the punctuation in the server's name.
    let respelt = |text: &str| text.replace(|c: char| c.is_ascii_punctuation(), "_");
    let servers = dialect.servers.iter().map(String::as_str);
    servers
        .filter(|server| respelt(name).starts_with(&respelt(&format!("{server}{separator}"))))
        .max_by_key(|server| server.len())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn dialect() -> HookDialect {
        let dialect = json!({
            "tools": {
                "Read": ["view"],
                "Edit": ["editor"],
                "Write": ["editor"],
                "WebFetch": ["get"],
            },
            "mcp_tool": "{server}_{tool}",
            "servers": ["my", "my-db"],
            "input": {"file_path": ["files.path"], "old_string": ["old"], "url": ["prompt"]},
        });
        serde_json::from_value(dialect).unwrap()
    }

    /// Each call's tool and subject.
    fn restated(name: &str, input: Json) -> Vec<Json> {
        let calls = ClientCall::new(name, Some(&input)).restated(&dialect(), Path::new("/p"));
        let subject =
            |call: &ToolCall| json!([call.name, call.text("file_path").or(call.text("url"))]);
        calls.iter().map(subject).collect()
    }

    /// The client's arguments after a hook has set `key` to `new`.
    fn rewritten(name: &str, input: Json, key: &str) -> Option<Json> {
        let client_call = ClientCall::new(name, Some(&input));
        let call = &client_call.restated(&dialect(), Path::new("/p"))[0];
        let mut changed = call.input.clone();
        changed.insert(key.into(), "new".into());
        client_call.rewritten(call, &changed, &dialect())
    }

    #[test]
    #[cfg(unix)]
    fn a_list_of_files_is_a_call_for_each() {
        let files = json!({"files": [{"path": "a"}, {"path": "x/../b"}]});
        assert_eq!(restated("view", files), [json!(["Read", "/p/a"]), json!(["Read", "/p/b"])]);
    }

    #[test]
    fn a_tool_that_both_creates_and_edits_is_told_by_its_arguments() {
        assert_eq!(restated("editor", json!({"old": "a"}))[0][0], "Edit");
        assert_eq!(restated("editor", json!({}))[0][0], "Write");
    }

    #[test]
    fn addresses_are_picked_out_of_a_sentence() {
        let calls =
            restated("get", json!({"prompt": "Compare https://a.test/x, and (http://b.test)."}));
        assert_eq!(
            calls,
            [json!(["WebFetch", "https://a.test/x"]), json!(["WebFetch", "http://b.test"])]
        );
    }

    #[test]
    fn the_longest_known_server_ends_where_the_tool_starts() {
        assert_eq!(restated("my_db_drop_all", json!({}))[0][0], "mcp__my-db__drop_all");
        assert_eq!(restated("other_drop", json!({}))[0][0], "mcp__other__drop");
    }

    #[test]
    fn a_hooks_change_goes_back_under_the_clients_key_if_there_is_just_one_place_for_it() {
        let fetch = rewritten("get", json!({"prompt": "https://a.test"}), "url");
        assert_eq!(fetch, Some(json!({"prompt": "new"})));
        assert_eq!(rewritten("get", json!({"prompt": ["https://a.test"]}), "url"), None);
        assert_eq!(rewritten("view", json!({"files": [{"path": "a"}]}), "file_path"), None);
    }
}
