//! Gives the model a path rule when it first touches a file that the rule is for.

use std::{fs, io};

use super::effects::CallEffects;
use super::installed::InstalledFile;
use super::request::HookRequest;
use crate::diagnostic::Span;
use crate::files::{RelPath, encoding};
use crate::hooks::conversation::ConversationFolder;
use crate::source::globs::FileGlobs;
use crate::source::portable::{ClientReply, PathRule};
use crate::text::yaml::Spanned;

/// Past this, some clients cut a hook's text. A longer rule is pointed to instead.
const LONGEST_CONTEXT: usize = 9_000;

pub fn deliver(request: &HookRequest<'_>, installed: &InstalledFile) -> io::Result<ClientReply> {
    let mut files = Vec::new();
    for call in &request.calls {
        let CallEffects { read, changed, .. } = CallEffects::of(call)?;
        // Most words of a command are no file.
        let existing = read.iter().chain(&changed).filter(|path| path.is_file());
        files.extend(existing.filter_map(|path| RelPath::below(&installed.project, path)));
    }
    let mut due: Vec<_> =
        installed.file.path_rules.iter().filter(|it| applies(it, &files)).collect();
    if due.is_empty() {
        return Ok(ClientReply::Pass);
    }

    let session = request.text("session_id").unwrap_or_default();
    ConversationFolder::new(&installed.project, session).update(|state| {
        due.retain(|rule| !state.path_rules.contains(&rule.file));
        state.path_rules.extend(due.iter().map(|rule| rule.file.clone()));
    })?;

    let mut context = String::new();
    for PathRule { paths, file } in due {
        let bytes = fs::read(file.under(&installed.output_root))?;
        let text = encoding::decode(&bytes).text;
        let paths = paths.join("`, `");
        if context.len() + text.len() > LONGEST_CONTEXT {
            context += &format!("Read {file} now. It applies to `{paths}`.\n\n");
        } else {
            context += &format!("This rule, from {file}, applies to `{paths}`:\n\n{text}\n");
        }
    }
    Ok(if context.is_empty() { ClientReply::Pass } else { ClientReply::Context(context) })
}

/// As in Claude Code, a glob without a slash matches in every folder.
fn applies(rule: &PathRule, files: &[RelPath]) -> bool {
    if files.is_empty() {
        return false;
    }
    let globs = rule.paths.iter().map(|glob| {
        let is_bare = !glob.contains('/') && !glob.starts_with('!');
        let glob = if is_bare { format!("**/{glob}") } else { glob.clone() };
        Spanned::new(glob, &Span::default())
    });
    FileGlobs::new(&Vec::from_iter(globs)).is_ok_and(|globs| files.iter().any(|it| globs.names(it)))
}
