//! `specialise`: keeps the patches for the model's weaknesses, and strips the scaffolding that its
//! strengths make needless.

use super::PassContext;
use super::branches::{self, BranchChoice, Liveness};
use crate::source::module::document::{self, ConditionalBlock, Document, NamedTrait, Part};
use crate::source::taxonomy::TraitKind;
use crate::text::Step;

pub fn run(document: Document, context: &mut PassContext<'_>) -> Document {
    branches::resolve(document, &mut |block: &ConditionalBlock, liveness| {
        let NamedTrait { kind, name } = block.guard.model_trait()?;
        // `check_names` has already reported a trait that does not exist.
        let has_trait = context.world.has_trait(kind, name, &block.span).unwrap_or(false);
        let (applied, directive, take_first) = match kind {
            TraitKind::Weakness => (&mut context.provenance.patched, "patch", has_trait),
            TraitKind::Strength => (&mut context.provenance.stripped, "scaffold", !has_trait),
        };
        if has_trait && liveness == Liveness::Live {
            applied.insert(name.into());
        }
        let branch = if take_first { "" } else { ", else" };
        let step = Step::new("specialise", format!("{directive} {name}{branch}"));
        Some(BranchChoice { take_first, step })
    })
}

/// Changes nothing. It runs before any branch is dropped, so that a misspelt trait is found on
/// every target.
pub fn check_names(document: Document, context: &mut PassContext<'_>) -> Document {
    for part in document::walk(&document) {
        if let Part::Block(block) = part
            && let Some(NamedTrait { kind, name }) = block.guard.model_trait()
            && let Err(unknown) = context.world.has_trait(kind, name, &block.span)
        {
            context.diagnostics.push(unknown);
        }
    }
    document
}
