//! The loop in which Critic reviews Builder's work and Builder revises it.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::checklist::ask_in_mode;
use super::state::{BUILDER, CRITIC, ChainState};
use crate::diagnostic::Result;
use crate::llm::job::{ModelJob, RETRIES_SPENT};
use crate::llm::step::tagged;
use crate::routing::stems;
use crate::source::runtime::Trigger;
use crate::workflow::reaction::Decision;

// The doc comments on these three types are sent to the model, in the schema.
#[derive(Deserialize, JsonSchema)]
struct ReviewReply {
    /// Empty if there is nothing to find.
    findings: Vec<ReviewFinding>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct ReviewFinding {
    severity: ReviewSeverity,
    /// By name, since line numbers move.
    location: String,
    defect: String,
    /// The smallest change that would do.
    fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ReviewSeverity {
    Critical,
    Major,
    Minor,
}

/// Identifies a finding by the stems of its words, so that a slight rewording is not a new one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FindingKey {
    severity: ReviewSeverity,
    location: BTreeSet<String>,
    defect: BTreeSet<String>,
}

/// Replaces Builder's result, the last in `state`, with revisions until only minor findings remain.
///
/// Builder is sent only the findings that were not open when it was last sent work. The chain is
/// escalated if none is new, or if the retries run out.
pub(super) fn review_and_revise(job: &mut ModelJob<'_>, state: &mut ChainState<'_>) -> Result<()> {
    let mut authors = state.authors();
    let mut open_before = Vec::new();
    let mut revisions = 0;
    loop {
        let open = ask_critic(job, state, &authors, &open_before)?;
        if open.is_empty() {
            return Ok(());
        }

        let known: BTreeSet<_> = open_before.iter().map(ReviewFinding::key).collect();
        let new: Vec<_> = open.iter().filter(|finding| !known.contains(&finding.key())).collect();
        // Sending the same findings again would not help.
        let retries = if new.is_empty() { RETRIES_SPENT } else { revisions };
        let advice = match job.react(Trigger::ReviewLoop, retries) {
            Decision::Continue => return Ok(()),
            Decision::Escalate(words) => {
                state.escalation = Some(format!("{words}\n{}", as_list(&open)));
                return Ok(());
            }
            Decision::Respond(advice) => advice,
        };

        // The draft leaves the results, so that Builder sees it as its own last reply.
        let Some(draft) = state.results.pop() else { return Ok(()) };
        let mut request = state.step_request(Some(BUILDER));
        request.follow_up(&draft.text, &format!("A review found:\n{}\n\n{advice}", as_list(new)));
        let revision = ask_in_mode(job, &request)?;

        // A fallback model may have made the revision, and its family may not judge either.
        authors.push(revision.family.clone());
        state.results.push(revision);
        open_before = open;
        revisions += 1;
    }
}

/// The findings that are more than minor. A later review covers only those of the one before.
fn ask_critic(
    job: &mut ModelJob<'_>,
    state: &ChainState<'_>,
    authors: &[String],
    open_before: &[ReviewFinding],
) -> Result<Vec<ReviewFinding>> {
    let mut request = state.step_request(Some(CRITIC)).for_judge_of(authors);
    if !open_before.is_empty() {
        let findings = tagged("findings", &serde_json::json!(open_before).to_string());
        request.append(&format!(
            "This is a revision for these findings. Review only what they concern. Repeat word for \
             word each that is still open.\n{findings}"
        ));
    }
    let ReviewReply { mut findings } = job.ask_for_json(&request)?;
    findings.retain(|finding| finding.severity != ReviewSeverity::Minor);
    Ok(findings)
}

fn as_list<'f>(findings: impl IntoIterator<Item = &'f ReviewFinding>) -> String {
    findings.into_iter().map(ReviewFinding::as_list_item).collect::<Vec<_>>().join("\n")
}

impl ReviewFinding {
    fn key(&self) -> FindingKey {
        FindingKey {
            severity: self.severity,
            location: stems(&self.location),
            defect: stems(&self.defect),
        }
    }

    fn as_list_item(&self) -> String {
        let severity = match self.severity {
            ReviewSeverity::Critical => "critical",
            ReviewSeverity::Major => "major",
            ReviewSeverity::Minor => "minor",
        };
        let item = format!("- [{severity}] {}: {}", self.location, self.defect);
        match &self.fix {
            Some(fix) => format!("{item} Fix: {fix}"),
            None => item,
        }
    }
}
