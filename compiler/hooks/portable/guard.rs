//! Enforces deny rules before a tool runs.

use std::io;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::effects::CallEffects;
use super::installed::InstalledFile;
use super::request::HookRequest;
use super::tool_call::ToolCall;
use crate::files::{home, real_path};
use crate::source::portable::ClientReply;
use crate::source::settings::{
    PathPattern, PathStart, PermissionRule, RuleScope, matches_wildcards,
};

/// Blocks the tool if a deny rule covers any of its calls.
pub fn judge(request: &HookRequest<'_>, installed: &InstalledFile) -> io::Result<ClientReply> {
    for call in &request.calls {
        let mut effects = CallEffects::of(call)?;
        add_real_paths(&mut effects.read);
        add_real_paths(&mut effects.changed);
        for written in &installed.file.deny {
            let rule = PermissionRule::parse(written)
                .ok_or_else(|| io::Error::other(format!("`{written}` is not a permission rule")))?;
            if denies(&rule, call, &effects, &installed.project)? {
                let reason = format!(
                    "This project denies `{written}`. Do not look for another way to do it; \
                     tell the user if it is needed."
                );
                return Ok(ClientReply::Block(reason));
            }
        }
    }
    Ok(ClientReply::Pass)
}

/// Adds the path that each leads to, so that a link is no way around a rule.
fn add_real_paths(paths: &mut Vec<PathBuf>) {
    // Most words of a command are no path, and resolving one takes several system calls.
    let existing = paths.iter().filter(|path| path.parent().is_some_and(Path::exists));
    let real: Vec<_> = existing.map(|path| real_path(path)).collect();
    paths.extend(real);
}

fn denies(
    rule: &PermissionRule<'_>,
    call: &ToolCall,
    effects: &CallEffects,
    project: &Path,
) -> io::Result<bool> {
    Ok(match &rule.scope {
        // A rule for a path holds against every tool that reads or changes the file.
        RuleScope::Path(pattern) => {
            let paths = if rule.tool == "Read" { &effects.read } else { &effects.changed };
            covers_any(pattern, paths, project)?
        }
        _ if !rule.is_about(&call.name) => false,
        RuleScope::Everything => true,
        RuleScope::Command(pattern) => {
            // A pattern may span several commands, as `curl * | sh` does.
            let whole_line = call.text("command").into_iter().map(str::trim);
            let mut commands = effects.commands.iter().map(String::as_str).chain(whole_line);
            commands.any(|command| pattern.matches(command))
        }
        RuleScope::Domain(pattern) => call
            .text("url")
            .is_some_and(|url| matches_wildcards(&pattern.to_lowercase(), &host(url))),
        RuleScope::Other(_) => false,
    })
}

fn covers_any(pattern: &PathPattern<'_>, paths: &[PathBuf], project: &Path) -> io::Result<bool> {
    // Most calls name no file, and need no pattern to be compiled.
    let Some(first) = paths.first() else { return Ok(false) };
    let start = match pattern.start {
        // Windows has a root for each drive, so the root is taken from a path.
        PathStart::Root => first.ancestors().last().unwrap_or(first).to_owned(),
        PathStart::Home => home().ok_or_else(|| io::Error::other("there is no home folder"))?,
        PathStart::Project | PathStart::Unanchored => project.to_owned(),
    };
    let denied = DeniedPaths::new(start, pattern.ignore_line()).map_err(io::Error::other)?;
    Ok(paths.iter().any(|path| denied.contains(path)))
}

/// A rule's path pattern, compiled as a `.gitignore` in `folder`.
struct DeniedPaths {
    folder: PathBuf,
    patterns: Gitignore,
}

impl DeniedPaths {
    fn new(mut folder: PathBuf, mut line: String) -> Result<Self, ignore::Error> {
        // A `.gitignore` cannot reach above its folder, so each `../` moves the folder up instead.
        while let Some(rest) = line.trim_start_matches('/').strip_prefix("../") {
            line = format!("/{rest}");
            folder.pop();
        }

        let mut builder = GitignoreBuilder::new("");
        // A file system that ignores letter case would open `.ENV` as `.env`.
        builder.case_insensitive(cfg!(any(windows, target_os = "macos")))?;
        builder.add_line(None, &line)?;
        // `rm -r secrets` changes all that `secrets/**` covers, so the folder itself is denied too.
        if let Some(parent) = line.strip_suffix("/**") {
            // Without any slash, it would match a folder of that name at every depth.
            let anchor = if parent.contains('/') { "" } else { "/" };
            builder.add_line(None, &format!("{anchor}{parent}"))?;
        }
        Ok(Self { folder, patterns: builder.build()? })
    }

    fn contains(&self, path: &Path) -> bool {
        let Ok(inside) = path.strip_prefix(&self.folder) else { return false };
        self.patterns.matched_path_or_any_parents(inside, path.is_dir()).is_ignore()
    }
}

/// `a.test`, for `https://user@A.test.:8080/path`.
fn host(url: &str) -> String {
    let after_scheme = url.split_once("://").map_or(url, |(_scheme, rest)| rest);
    // In a web address, a backslash counts as a slash.
    let authority = before_any(after_scheme, &['/', '\\', '?', '#']);
    let host_and_port = authority.rsplit_once('@').map_or(authority, |(_user, rest)| rest);
    before_any(host_and_port, &[':']).trim_end_matches('.').to_lowercase()
}

fn before_any<'a>(text: &'a str, marks: &[char]) -> &'a str {
    text.split_once(marks).map_or(text, |(before, _)| before)
}
