//! The loop between Critic and Builder.
//!
//! The state fingerprint is what is open now, and the dispatch fingerprint what was open when
//! Builder was last sent work. Only what is in the first and not the second is sent.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{BUILDER, CRITIC, Progress};
use crate::diagnostic::Result;
use crate::llm::ModelJob;
use crate::llm::step::{StepRequest, tagged};
use crate::routing::stems;
use crate::source::profile::Role;
use crate::source::runtime::Trigger;
use crate::workflow::reaction::Decision;

#[derive(Deserialize, JsonSchema)]
struct Review {
    /// Empty if there is nothing to find.
    findings: Vec<Finding>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Finding {
    severity: Severity,
    /// By name, since line numbers move.
    location: String,
    defect: String,
    /// The smallest change that would do.
    fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Critical,
    Major,
    Minor,
}

type Fingerprint = BTreeSet<(Severity, BTreeSet<String>, BTreeSet<String>)>;

/// Replaces Builder's result with its revision. Gives the reason to escalate, if findings remain.
pub(super) fn review(
    job: &mut ModelJob<'_>,
    progress: &mut Progress<'_>,
) -> Result<Option<String>> {
    let (mut open, mut dispatched, mut authors) =
        (Vec::new(), Fingerprint::new(), progress.authors());
    for round in 0.. {
        let mut brief =
            StepRequest { tier: Role::Judge, avoid: &authors, ..progress.brief(Some(CRITIC)) };
        if round > 0 {
            let earlier = tagged("findings", &serde_json::json!(open).to_string());
            brief.append(&format!("This is a revision for these findings. Review only what they concern. Repeat word for word each that is still open.\n{earlier}"));
        }
        open = job.ask_for_checked_json(&brief, |review: Review| Ok(review.findings))?;
        open.retain(|finding| finding.severity != Severity::Minor);
        let news: Vec<_> =
            open.iter().filter(|finding| !dispatched.contains(&finding.key())).collect();
        // To send the same findings again would not help, so that counts as having run out of retries.
        let advice = match job.react(
            Trigger::ReviewLoop,
            !open.is_empty(),
            if news.is_empty() { u32::MAX } else { round },
        ) {
            Decision::Continue => break,
            Decision::Escalate(words) => {
                return Ok(Some(format!("{words}\n{}", in_words(open.iter()))));
            }
            Decision::Respond(advice) => advice,
        };
        let Some(draft) = progress.results.pop() else { break };
        let mut brief = progress.brief(Some(BUILDER));
        brief.follow_up(
            &draft.text,
            format!("A review found:\n{}\n\n{advice}", in_words(news.into_iter())),
        );
        dispatched = open.iter().map(Finding::key).collect();
        let revision = crate::llm::chain::work(job, &brief)?;
        authors.push(revision.family.clone());
        progress.results.push(revision);
    }
    Ok(None)
}

impl Finding {
    /// By stems, so that a slight rewording is not a new finding.
    fn key(&self) -> (Severity, BTreeSet<String>, BTreeSet<String>) {
        (self.severity, stems(&self.location), stems(&self.defect))
    }
}

fn in_words<'f>(findings: impl Iterator<Item = &'f Finding>) -> String {
    let line = |finding: &Finding| {
        let severity = if finding.severity == Severity::Critical { "critical" } else { "major" };
        format!(
            "- [{severity}] {}: {}{}",
            finding.location,
            finding.defect,
            finding.fix.as_ref().map(|fix| format!(" Fix: {fix}")).unwrap_or_default()
        )
    };
    findings.map(line).collect::<Vec<_>>().join("\n")
}
