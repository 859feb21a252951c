//! `compliance`: says when contracts, tests and journeys have come apart. It never blocks.

use std::io;
use std::path::Path;

use super::dialect::{Event, Tool};
use super::{Answer, Call};
use crate::files::{Digest, RelPath};
use crate::workflow::contracts::compliance;
use crate::workflow::workspace::Workspace;

const MOST_WARNINGS: usize = 20;

/// The same warnings are not repeated within a conversation.
pub fn warn(call: &Call<'_>) -> io::Result<Answer> {
    let Some(warnings) = warnings(&call.installation.project, call.event) else {
        return Ok(Answer::default());
    };
    let digest = Some(Digest::of(&warnings));
    let is_news = call.event.session.is_empty()
        || call
            .update(|state, _| std::mem::replace(&mut state.compliance, digest) != digest)
            .unwrap_or(true);
    Ok(Answer::context(is_news.then_some(warnings)))
}

/// After an edit that cannot have changed them, the workspace is not even walked.
pub fn warnings(project: &Path, event: &Event) -> Option<String> {
    let concerns = |file: &String| {
        let path = RelPath::below(project, &project.join(file));
        path.is_none_or(|path| compliance::concerns(&path))
    };
    if matches!(&event.tool, Tool::Edit(files) if !files.is_empty() && !files.iter().any(concerns))
    {
        return None;
    }
    let workspace = Workspace::around(project).ok()?;
    let found = compliance::check(&workspace, &workspace.files(&RelPath::default()));
    let lines = found.iter().take(MOST_WARNINGS).map(|warning| {
        format!(
            "\n- {}: {}; {}",
            warning.rule,
            warning.message,
            warning.hint.as_deref().unwrap_or_default()
        )
    });
    let more = found
        .len()
        .checked_sub(MOST_WARNINGS + 1)
        .map(|more| format!("\n`kfc verify --only compliance` lists {} more.", more + 1));
    (!found.is_empty()).then(|| {
        format!(
            "[KF-COMPLIANCE] These warnings block nothing:{}",
            lines.chain(more).collect::<String>()
        )
    })
}
