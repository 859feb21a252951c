//! The unit of work and of caching: one module in one place.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::world::{Query, Recorder, View};
use crate::diagnostic::{Diagnostic, Diagnostics, Level, Result, rules};
use crate::emit::module::{Rendered, render, render_as_written};
use crate::files::encoding::Saved;
use crate::files::{Digest, Fingerprint, RelPath};
use crate::lint::{self, RenderedForTarget, client_expansion, listing_budget};
use crate::passes::select::PlacementForm;
use crate::passes::{self, Record};
use crate::text::Text;

/// What the cache keeps of a unit. The text of a whole file is not kept: it is in the output.
#[derive(Serialize, Deserialize)]
pub struct Compiled {
    inputs: Vec<(Query, Digest)>,
    pub fingerprint: Fingerprint,
    pub size: usize,
    /// How its text becomes bytes.
    pub saved: Saved,
    /// Its part of a combined file.
    part: Option<String>,
    index_entries: Vec<Option<String>>,
    /// Small files beside it: the owner's position among the owners, the path and the text.
    pub companions: Vec<(usize, RelPath, String)>,
    pub record: Record,
    /// The characters that it takes in a client's list of skills.
    pub listing_cost: usize,
    pub diagnostics: Vec<Diagnostic>,
}

pub struct Unit {
    pub compiled: Arc<Compiled>,
    /// Kept only for a part of a combined file.
    pub text: Option<Text>,
    /// Where a whole file waits to be written.
    pub staged: Option<Range<usize>>,
    /// Its line in each owner's index.
    pub index_entries: Vec<Option<Text>>,
    /// Why it was compiled; empty if it came from the cache.
    pub why: Vec<String>,
}

impl Unit {
    /// Takes the unit from the cache if nothing that it depends on has changed.
    pub fn get(view: View<'_>) -> Result<Self> {
        let cache = view.site.session.cache;
        let key = key(view);
        let known = cache.units.get(&key);
        let why: Vec<String> = match known {
            Some(known) => (known.inputs.iter())
                .filter(|(query, answer)| view.answer(query) != *answer)
                .map(|(query, _)| view.explain(query))
                .collect(),
            None => vec![cache.loss.unwrap_or("it is new here").into()],
        };
        if let Some(known) = known.filter(|_| why.is_empty()) {
            let span = &view.site.candidates[view.placement.module].header.span;
            let text = |text: &Option<String>| text.as_ref().map(|text| Text::derived(text, span));
            let index_entries = known.index_entries.iter().map(text).collect();
            return Ok(Self {
                compiled: known.clone(),
                text: text(&known.part),
                staged: None,
                index_entries,
                why,
            });
        }
        let mut unit = Self { why, ..Self::compile(view)? };
        let whole = unit.text.take_if(|_| !view.placement.is_combined);
        let saved = unit.compiled.saved;
        unit.staged =
            whole.and_then(|text| view.site.session.spool.put(&saved.encode(text.as_str())));
        // An error's hint may draw on names that were not recorded.
        if unit.compiled.diagnostics.iter().all(|diagnostic| diagnostic.level != Level::Error) {
            cache.units.learn(key, unit.compiled.clone());
        }
        Ok(unit)
    }

    pub fn compile(view: View<'_>) -> Result<Self> {
        let View { site, placement } = view;
        let file = site.candidates[placement.module].file;
        let module = &*site.session.catalogue.borrow(placement.module, site.session.project)?;
        let native = module.header.native.as_deref();
        let written =
            module.written.as_ref().filter(|_| placement.form == PlacementForm::AsWritten);
        // What a client had already is not kfc's to hold to that client's limits.
        let owners = if written.is_some() { Vec::new() } else { site.outputs(placement) };
        let world = Recorder::new(view);
        let mut unit = passes::PassContext {
            world: &world,
            source: &file.entry.path,
            home: native.and_then(|native| {
                let own = site.base().join(&placement.path);
                native.homes.iter().find(|home| **home == own).or(native.homes.first())
            }),
            source_base: &file.base,
            path: &placement.path,
            output_base: site.base(),
            keeps_detail: written.is_none() && owners.iter().all(|(_, output)| output.full),
            provenance: Record::default(),
            diagnostics: Diagnostics::default(),
        };
        let Rendered { text, is_as_written, body, keys, index_entries, companions } = match written
        {
            Some(written) => render_as_written(module, written, &mut unit),
            None => render(module, &owners, &mut unit),
        };
        let passes::PassContext { provenance: record, mut diagnostics, .. } = unit;

        for &(target, output) in owners.iter().filter(|_| placement.form != PlacementForm::Listed) {
            let rendered = RenderedForTarget {
                module,
                placement,
                target,
                output,
                keys: &keys,
                body: &body,
                text: &text,
            };
            lint::check_rendered(&rendered, &mut diagnostics);
        }
        if native.is_some() {
            diagnostics = diagnostics.into_iter().map(soften).collect();
        }
        let saved = native.filter(|_| is_as_written).map(|native| native.saved).unwrap_or_default();
        let bytes = saved.encode(text.as_str());
        let compiled = Compiled {
            saved,
            inputs: world.into_inputs(),
            fingerprint: Fingerprint::of(&bytes),
            size: bytes.len(),
            part: placement.is_combined.then(|| text.as_str().into()),
            index_entries: index_entries
                .iter()
                .map(|entry| Some(entry.as_ref()?.as_str().into()))
                .collect(),
            companions,
            record,
            listing_cost: listing_budget::cost(&module.header.name, &keys),
            diagnostics: diagnostics.into_vec(),
        };
        Ok(Self {
            compiled: Arc::new(compiled),
            text: Some(text),
            staged: None,
            index_entries,
            why: Vec::new(),
        })
    }
}

/// A client's own file was not written for the others, so what they cannot use of it is only a note.
fn soften(found: Diagnostic) -> Diagnostic {
    let mild =
        [&rules::DEAD_LINK, &rules::UNSUPPORTED, &rules::UNSUPPORTED_KEY, &client_expansion::RULE];
    if !mild.iter().any(|rule| rule.name == found.rule) {
        return found;
    }
    // The remedies ask for changes to a file that works as it is.
    Diagnostic { hint: None, ..found.into_note().because("a client's own file") }
}

/// The cache key: the inputs that do not go through `World`, and so are not recorded.
fn key(View { site, placement }: View<'_>) -> Digest {
    let module = site.candidates[placement.module];
    let names = |set| site.members(set).map(|target| target.name.as_str()).collect::<Vec<_>>();
    let source = (&module.file.entry.path, &module.file.base, placement.role, &module.header.name);
    Digest::of_value(&(
        source,
        &placement.path,
        placement.form,
        site.base(),
        names(placement.owners),
        names(placement.readers),
    ))
}
