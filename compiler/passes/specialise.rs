//! `specialise`: keeps the patches for the model's weaknesses, and strips the scaffolding that its
//! strengths make needless.

use super::PassContext;
use super::resolve::{self, Choice};
use crate::source::module::document::{self, Block, Document, Part};
use crate::source::taxonomy::TraitKind;
use crate::text::Step;

pub fn run(document: Document, unit: &mut PassContext<'_>) -> Document {
    resolve::blocks(document, &mut |block: &Block, is_live| {
        let (kind, name) = block.guard.named_trait()?;
        let has = unit.world.has_trait(kind, name, &block.span).unwrap_or(false);
        let (applied, verb, take_first) = match kind {
            TraitKind::Weakness => (&mut unit.record.patched, "patch", has),
            TraitKind::Strength => (&mut unit.record.stripped, "scaffold", !has),
        };
        if has && is_live {
            applied.insert(name.into());
        }
        let branch = if take_first { "" } else { ", else" };
        Some(Choice { take_first, step: Step::new("specialise", format!("{verb} {name}{branch}")) })
    })
}

/// Runs before any branch is dropped, so that a misspelt trait is found on every target.
pub fn check_names(document: &Document, unit: &mut PassContext<'_>) {
    for part in document::walk(document) {
        if let Part::Block(block) = part
            && let Some((kind, name)) = block.guard.named_trait()
        {
            unit.diagnostics.ok_or_report(unit.world.has_trait(kind, name, &block.span));
        }
    }
}
