//! Tries the first build of a proposal in memory, and takes back whatever that build would harm.
//!
//! So an import is harmless by construction, and needs no list of the cases in which it is not. The
//! trial never writes a file.

mod lints;
mod owners;
mod round;

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::sync::Arc;

use super::config::{config_bytes, config_text};
use super::proposal::{ImportProposal, claims, drafts, match_first_build};
use crate::diagnostic::{Diagnostics, Span, rules};
use crate::engine::manifest::Manifest;
use crate::engine::{Action, Plan, Planned, Session};
use crate::files::{DraftFile, DraftFiles, RelPath, Tree};
use crate::source::target::LoadRequest;
use round::{RoundResult, judge};

/// Each revision takes something back for good, so the trial ends long before this.
const MOST_ROUNDS: usize = 12;

/// A proposal that has passed its trial, ready to be written.
pub struct TestedImport {
    /// Every file to write but kf.yaml.
    pub drafts: DraftFiles,
    /// kf.yaml, unless it needs no change.
    pub config: Option<Vec<u8>>,
    pub claimed: Manifest,
    /// The claimed files that the first build will change. The others come back in the same bytes.
    pub to_back_up: Vec<RelPath>,
    /// The files that the first build will create, as messages show them.
    pub created: Vec<String>,
    /// The files that it will add to.
    pub extended: Vec<String>,
}

pub fn revise_until_harmless(
    proposal: &mut ImportProposal<'_>,
) -> Result<TestedImport, Diagnostics> {
    let tree = &proposal.destination.tree;
    let mut errors = Diagnostics::default();
    for _ in 0..MOST_ROUNDS {
        let drafts = not_yet_written(drafts(proposal), tree)?;
        let mut claimed = claims(proposal);
        let request = LoadRequest {
            config: Some(config_text(proposal)?),
            drafts: Arc::new(drafts),
            ..LoadRequest::default()
        };
        let session = Session::trial(tree.root(), &request, claimed.clone())?;
        let build = session.compile();
        let Planned { plans, diagnostics } = build.make_trial_plans();

        match judge(proposal, &session, &build, &plans, diagnostics) {
            RoundResult::Revised(remaining) => errors = remaining,
            RoundResult::Failed(errors) => return Err(cannot_import(errors)),
            RoundResult::Harmless => {
                match_first_build(&mut claimed, &plans);
                return Ok(TestedImport {
                    drafts: request.drafts,
                    config: config_bytes(proposal)?,
                    to_back_up: claimed_and_updated(&claimed, &plans, tree),
                    claimed,
                    created: shown_paths(&plans, Action::Create),
                    extended: shown_paths(&plans, Action::Update),
                });
            }
        }
    }
    Err(cannot_import(errors))
}

/// Drops the drafts that are there already, as they are after an import that was killed. Fails if
/// any other file is in a draft's place.
fn not_yet_written(
    drafts: BTreeMap<RelPath, DraftFile>,
    tree: &Tree,
) -> Result<BTreeMap<RelPath, DraftFile>, Diagnostics> {
    let mut missing = BTreeMap::new();
    let mut errors = Diagnostics::default();
    for (path, draft) in drafts {
        match std::fs::read(tree.on_disk(&path)) {
            Ok(bytes) if bytes == draft.bytes => {}
            Err(error) if error.kind() == ErrorKind::NotFound => {
                missing.insert(path, draft);
            }
            _ => errors.push(
                rules::NOT_OWNED
                    .says(format!("{path} exists, and differs from what would be imported"))
                    .at(&Span::whole(&path))
                    .hint("move it aside, and import again"),
            ),
        }
    }
    errors.or_errors()?;
    Ok(missing)
}

fn cannot_import(mut errors: Diagnostics) -> Diagnostics {
    let error = rules::CANNOT_IMPORT.says("the first build would fail, so nothing was imported");
    errors.push(error.hint("fix the errors above, or leave those files out with `--exclude`"));
    errors
}

fn claimed_and_updated(claimed: &Manifest, plans: &[Plan], tree: &Tree) -> Vec<RelPath> {
    let mut updated = Vec::new();
    for plan in plans {
        for change in plan.changes.iter().filter(|change| change.action == Action::Update) {
            updated.extend(RelPath::below(tree.root(), &change.path.under(&plan.folder.dir)));
        }
    }
    let paths = claimed.files.iter().map(|record| &record.path);
    paths.filter(|path| updated.contains(path)).cloned().collect()
}

fn shown_paths(plans: &[Plan], action: Action) -> Vec<String> {
    let mut paths = Vec::new();
    for plan in plans {
        let changes = plan.changes.iter().filter(|change| change.action == action);
        paths.extend(changes.map(|change| plan.folder.show(&change.path)));
    }
    paths
}
