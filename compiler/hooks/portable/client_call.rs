//! Restates a client's use of a tool as the calls that Claude Code would have made.

use std::path::Path;

use serde_json::Value as Json;

use super::dotted_path::values_at;
use super::patch;
use super::tool_call::{ToolCall, argument_names, of_change};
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
        // Some clients send the arguments as JSON inside a string.
        let decoded = input.and_then(Json::as_str).and_then(|it| serde_json::from_str(it).ok());
        let input = decoded.map(Json::Object).or_else(|| input.cloned()).unwrap_or_default();
        Self { name: name.into(), input }
    }

    /// There is always at least one.
    pub fn restated(&self, dialect: &HookDialect, cwd: &Path) -> Vec<ToolCall> {
        let workdir = self.argument("workdir", dialect).into_iter().find_map(Json::as_str);
        let cwd = normalise(&cwd.join(workdir.unwrap_or_default()));
        let name = self.claude_name(dialect);

        let mut calls = if dialect.patch_tools.contains(&self.name) {
            let patch = self.argument("patch", dialect).into_iter().find_map(Json::as_str);
            let changes = patch::changes(patch.or(self.input.as_str()).unwrap_or_default());
            changes.into_iter().map(|change| of_change(change, &cwd)).collect()
        } else {
            self.one_for_each_subject(&name, dialect, &cwd)
        };
        if calls.is_empty() {
            let input = self.input.as_object().cloned().unwrap_or_default();
            calls.push(ToolCall { name, input, cwd });
        }
        calls.iter_mut().for_each(ToolCall::make_path_absolute);
        calls
    }

    /// The client's arguments with a hook's changes to `call`. `None` if they cannot be put back,
    /// as in a patch or a list.
    pub fn rewritten(&self, call: &ToolCall, new: &Keys, dialect: &HookDialect) -> Option<Json> {
        let mut input = self.input.as_object()?.clone();
        if dialect.patch_tools.contains(&self.name) {
            return None;
        }
        for (key, value) in new.iter().filter(|(key, value)| call.input.get(*key) != Some(value)) {
            let mut own_keys = dialect.input.get(key).into_iter().flatten().chain([key]);
            match own_keys.find(|own| self.input.get(own).is_some()) {
                Some(own) if self.input[own].is_array() && !value.is_array() => return None,
                Some(own) => input.insert(own.clone(), value.clone()),
                None if call.input.contains_key(key) => return None,
                None => input.insert(key.clone(), value.clone()),
            };
        }
        Some(input.into())
    }

    fn claude_name(&self, dialect: &HookDialect) -> String {
        let candidates = dialect.tools.iter().filter(|(_, own)| own.contains(&self.name));
        let names: Vec<&str> = candidates.map(|(name, _)| name.as_str()).collect();
        // One tool may both create and edit, and only an edit has old text.
        if names.contains(&"Write") && self.argument("old_string", dialect).is_empty() {
            return "Write".into();
        }
        match names.first() {
            Some(name) => (*name).into(),
            None if dialect.patch_tools.contains(&self.name) => "Edit".into(),
            None => mcp_name(&self.name, dialect).unwrap_or_else(|| self.name.clone()),
        }
    }

    /// The values of one of Claude Code's arguments, wherever the client has them.
    fn argument(&self, name: &str, dialect: &HookDialect) -> Vec<&Json> {
        let other_paths = dialect.input.get(name).into_iter().flatten().map(String::as_str);
        let found = [name].into_iter().chain(other_paths).map(|path| values_at(&self.input, path));
        found.into_iter().find(|values| !values.is_empty()).unwrap_or_default()
    }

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
        // With a list of subjects, each call would otherwise repeat the whole list.
        let own_keys = if subjects.len() == 1 { self.input.as_object() } else { None };

        let mut calls = Vec::new();
        for (position, subject) in subjects.iter().enumerate() {
            let mut input = own_keys.cloned().unwrap_or_default();
            input.insert(subject_key.into(), subject.clone());
            for (key, values) in other_keys.iter().zip(&others) {
                if let Some(&value) = values.get(position).or(values.first()) {
                    input.insert((*key).into(), value.clone());
                }
            }
            calls.push(ToolCall { name: name.into(), input, cwd: cwd.into() });
        }
        calls
    }
}

/// A client may take its addresses within a sentence.
fn urls_in(text: &str) -> Vec<Json> {
    let words = text.split(|c: char| c.is_whitespace() || "\"'<>()".contains(c));
    let urls: Vec<_> = words.filter(|word| word.contains("://")).collect();
    match urls[..] {
        [] | [_] if !text.contains(char::is_whitespace) => vec![text.into()],
        _ => urls.iter().map(|url| url.trim_end_matches(['.', ',', ';']).into()).collect(),
    }
}

/// `mcp__SERVER__TOOL`, if `name` fits the client's pattern for a server's tool.
fn mcp_name(name: &str, dialect: &HookDialect) -> Option<String> {
    let (prefix, after_server) = dialect.mcp_tool.as_ref()?.split_once("{server}")?;
    let (separator, _) = after_server.split_once("{tool}")?;
    let rest = name.strip_prefix(prefix)?;

    // A server's name may hold the separator, and the client may have respelt its punctuation.
    let plain = |text: &str| text.replace(|c: char| c.is_ascii_punctuation(), "_");
    let starts_with =
        |server: &&String| plain(rest).starts_with(&plain(&format!("{server}{separator}")));
    let (server, tool) = match dialect.servers.iter().filter(starts_with).max_by_key(|it| it.len())
    {
        Some(server) => (server.as_str(), rest.get(server.len() + separator.len()..)?),
        None => rest.split_once(separator)?,
    };
    Some(McpToolName { server, tool }.to_string())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn restated(name: &str, input: Json) -> Vec<Json> {
        let dialect = json!({
            "tools": {"Read": ["view"], "Edit": ["editor"], "Write": ["editor"], "WebFetch": ["get"]},
            "mcp_tool": "{server}_{tool}",
            "servers": ["my", "my-db"],
            "input": {"file_path": ["files.path"], "old_string": ["old"], "url": ["prompt"]},
        });
        let dialect = serde_json::from_value(dialect).unwrap();
        let calls = ClientCall::new(name, Some(&input)).restated(&dialect, Path::new("/p"));
        let subject =
            |call: &ToolCall| json!([call.name, call.text("file_path").or(call.text("url"))]);
        calls.iter().map(subject).collect()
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
}
