//! The results of a parity eval, and the Markdown report of them.

use serde::Serialize;

use crate::files::RelPath;
use crate::text::squeezed;
use crate::workflow::clock::today;
use crate::workflow::workspace::Workspace;

#[derive(Serialize)]
pub struct ParityOutcome {
    pub variants: [String; 2],
    pub results: Vec<ParityResult>,
    /// Why the remaining prompts were not run, if any remain.
    pub stopped: Option<String>,
    pub report: RelPath,
}

#[derive(Serialize)]
pub struct ParityResult {
    pub id: String,
    /// `None` for a tie, which includes a verdict that changed with the order.
    pub winner: Option<String>,
    /// For each variant, in order.
    pub input_tokens: [u64; 2],
    pub reason: String,
}

/// A path for today's report that does not replace an earlier one.
pub(super) fn unused_path(workspace: &Workspace) -> RelPath {
    let folder = RelPath::fixed("reports");
    let date = today();
    let mut path = folder.child(&format!("parity-{date}.md"));
    let mut number = 1;
    while workspace.tree.exists(&path) {
        number += 1;
        path = folder.child(&format!("parity-{date}-{number}.md"));
    }
    path
}

impl ParityOutcome {
    pub fn summary(&self) -> String {
        let [one, other] = &self.variants;
        format!(
            "{one} won {}, {other} won {}, and {} tied.",
            self.count_with_winner(Some(one)),
            self.count_with_winner(Some(other)),
            self.count_with_winner(None)
        )
    }

    pub(super) fn markdown(&self, authors: &str, judges: &str) -> String {
        let [one, other] = &self.variants;
        let mut page = format!("# Parity: {one} and {other}\n\n{}\n\n", self.summary());
        page += &format!(
            "Answered by {}, and judged by {} on {}. The judge saw no names, and each pair in both \
             orders; a win needs both. The verdicts are a model's, from one answer each.\n\n",
            escaped(authors),
            escaped(judges),
            today()
        );
        if let Some(why) = &self.stopped {
            page += &format!("**The run stopped early:** {}\n\n", escaped(why));
        }

        page += &format!(
            "| Prompt | Better | Tokens in, {one} | Tokens in, {other} \
             | The judge's reason, with {one} first |\n\
             |---|---|--:|--:|---|\n"
        );
        for result in &self.results {
            let [ones_tokens, others_tokens] = result.input_tokens;
            page += &format!(
                "| {} | {} | {ones_tokens} | {others_tokens} | {} |\n",
                escaped(&result.id),
                result.winner.as_deref().unwrap_or("tie"),
                escaped(&result.reason)
            );
        }
        page
    }

    fn count_with_winner(&self, winner: Option<&str>) -> usize {
        self.results.iter().filter(|result| result.winner.as_deref() == winner).count()
    }
}

/// A model's words on one line, unable to end a table's cell or to add a link, HTML or code.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for c in squeezed(text).chars() {
        if matches!(c, '\\' | '|' | '<' | '[' | '`') {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
