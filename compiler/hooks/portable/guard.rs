//! Enforces deny rules before a tool runs.

use std::io;
use std::path::{Path, PathBuf};

use ignore::gitignore::GitignoreBuilder;

use super::effects::CallEffects;
use super::installed::InstalledFile;
use super::request::HookRequest;
use super::tool_call::ToolCall;
use crate::files::{home, real_path};
use crate::source::portable::ClientReply;
use crate::source::settings::{
    PathPattern, PathStart, PermissionRule, RuleScope, matches_wildcards,
};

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

/// A rule covers a file under any link to it.
fn add_real_paths(paths: &mut Vec<PathBuf>) {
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
    let Some(first) = paths.first() else { return Ok(false) };
    let mut root = match pattern.start {
        PathStart::Root => first.ancestors().last().unwrap_or(first).to_owned(),
        PathStart::Home => home().ok_or_else(|| io::Error::other("there is no home folder"))?,
        PathStart::Project | PathStart::Unanchored => project.to_owned(),
    };
    let mut line = pattern.ignore_line();
    while let Some(rest) = line.trim_start_matches('/').strip_prefix("../") {
        line = format!("/{rest}");
        root.pop();
    }

    let mut builder = GitignoreBuilder::new("");
    // A file system that ignores letter case would open `.ENV` as `.env`.
    builder.case_insensitive(cfg!(any(windows, target_os = "macos"))).map_err(io::Error::other)?;
    builder.add_line(None, &line).map_err(io::Error::other)?;
    // `rm -r secrets` changes all that `secrets/**` covers.
    if let Some(folder) = line.strip_suffix("/**") {
        let anchor = if folder.contains('/') { "" } else { "/" };
        builder.add_line(None, &format!("{anchor}{folder}")).map_err(io::Error::other)?;
    }
    let rules = builder.build().map_err(io::Error::other)?;
    Ok(paths.iter().any(|path| {
        let inside = path.strip_prefix(&root);
        inside.is_ok_and(|inside| {
            rules.matched_path_or_any_parents(inside, path.is_dir()).is_ignore()
        })
    }))
}

fn host(url: &str) -> String {
    let after_scheme = url.split_once("://").map_or(url, |(_, rest)| rest);
    let authority = after_scheme.split(['/', '\\', '?', '#']).next().unwrap_or_default();
    let host_and_port = authority.rsplit('@').next().unwrap_or_default();
    let host = host_and_port.split(':').next().unwrap_or_default();
    host.trim_end_matches('.').to_lowercase()
}
