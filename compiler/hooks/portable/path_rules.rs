//! Gives the model a path rule when it first touches a file that the rule is for.

use std::path::Path;
use std::{fs, io, slice};

use super::effects::CallEffects;
use super::installed::InstalledFile;
use super::request::HookRequest;
use crate::diagnostic::Span;
use crate::files::{RelPath, encoding};
use crate::hooks::conversation::ConversationFolder;
use crate::source::globs::FileGlobs;
use crate::source::portable::{ClientReply, PathRule};
use crate::text::yaml::Spanned;

/// In bytes. Some clients cut a longer reply, so a rule that would not fit is only pointed to.
const LONGEST_CONTEXT: usize = 9_000;

pub fn deliver(request: &HookRequest<'_>, installed: &InstalledFile) -> io::Result<ClientReply> {
    let files = touched_files(request, &installed.project)?;
    if files.is_empty() {
        return Ok(ClientReply::Pass);
    }
    let rules = &installed.file.path_rules;
    let mut due: Vec<_> = rules.iter().filter(|rule| applies(rule, &files)).collect();
    if due.is_empty() {
        return Ok(ClientReply::Pass);
    }

    // A client that names no conversation counts as having just one.
    let session = request.text("session_id").unwrap_or_default();
    ConversationFolder::new(&installed.project, session).update(|state| {
        due.retain(|rule| !state.path_rules.contains(&rule.file));
        state.path_rules.extend(due.iter().map(|rule| rule.file.clone()));
    })?;
    if due.is_empty() {
        return Ok(ClientReply::Pass);
    }
    Ok(ClientReply::Context(text_for_model(&due, &installed.output_root)?))
}

/// The project's files that the tool has read or changed.
fn touched_files(request: &HookRequest<'_>, project: &Path) -> io::Result<Vec<RelPath>> {
    let mut files = Vec::new();
    for call in &request.calls {
        let CallEffects { read, changed, .. } = CallEffects::of(call)?;
        // Most words of a command are no file.
        let existing = read.iter().chain(&changed).filter(|path| path.is_file());
        files.extend(existing.filter_map(|path| RelPath::below(project, path)));
    }
    Ok(files)
}

fn applies(rule: &PathRule, files: &[RelPath]) -> bool {
    let mut globs = Vec::new();
    for glob in &rule.paths {
        // As in Claude Code, a glob without a slash matches in every folder.
        let is_bare = !glob.contains('/') && !glob.starts_with('!');
        let glob = if is_bare { format!("**/{glob}") } else { glob.clone() };
        globs.push(Spanned::new(glob, &Span::default()));
    }
    // A broken glob matches nothing, and must not cost the rule its other globs.
    let compiled = FileGlobs::new(&globs).or_else(|_| {
        globs.retain(|glob| FileGlobs::new(slice::from_ref(glob)).is_ok());
        FileGlobs::new(&globs)
    });
    compiled.is_ok_and(|globs| files.iter().any(|file| globs.names(file)))
}

fn text_for_model(rules: &[&PathRule], output_root: &Path) -> io::Result<String> {
    let mut context = String::new();
    for PathRule { paths, file } in rules {
        let bytes = fs::read(file.under(output_root))?;
        let text = encoding::decode(&bytes).text;
        let paths = paths.join("`, `");
        if context.len() + text.len() > LONGEST_CONTEXT {
            context += &format!("Read {file} now. It applies to `{paths}`.\n\n");
        } else {
            context += &format!("This rule, from {file}, applies to `{paths}`:\n\n{text}\n");
        }
    }
    Ok(context)
}
