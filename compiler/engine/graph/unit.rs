//! The unit of work and of caching: one module in one place.

use std::ops::Range;
use std::sync::Arc;

use super::cached::CompiledUnit;
use super::world::{PlacementView, RecordingWorld};
use crate::diagnostic::{Diagnostic, Diagnostics, Level, Result, rules};
use crate::emit::module::{
    RenderedModule, TargetOutput, render_for_own_client, render_for_targets,
};
use crate::files::encoding::SavedStyle;
use crate::files::{Digest, Fingerprint};
use crate::lint::{self, RenderedForTarget, client_expansion, listing_budget};
use crate::passes::select::PlacementForm;
use crate::passes::{PassContext, TextProvenance, World};
use crate::source::module::Module;
use crate::text::Text;

pub struct Unit {
    pub compiled: Arc<CompiledUnit>,
    /// [`Unit::get`] keeps it only for a part of a combined file.
    pub text: Option<Text>,
    /// Where a whole file's bytes wait in the spool.
    pub spooled: Option<Range<usize>>,
    /// For each owner in turn, its line in that owner's index.
    pub index_entries: Vec<Option<Text>>,
    /// Why it was compiled; empty if it came from the cache.
    pub why: Vec<String>,
}

impl Unit {
    /// Takes the unit from the cache if nothing that it depends on has changed.
    pub fn get(view: PlacementView<'_>) -> Result<Self> {
        let context = view.layout.context;
        let key = cache_key(view);
        let why = match context.cache.units.get(&key) {
            Some(known) => {
                let changes = view.changes_since(&known.dependencies);
                if changes.is_empty() {
                    return Ok(Self::from_cache(known, view));
                }
                changes
            }
            None => vec![context.cache.why_empty.unwrap_or("it is new here").into()],
        };

        let mut unit = Self { why, ..Self::compile(view)? };
        if !view.placement.is_combined
            && let Some(text) = unit.text.take()
        {
            unit.spooled = context.spool.put(&unit.compiled.saved.encode(text.as_str()));
        }
        // A unit with an error is not cached, as its hint may use names that were not recorded.
        if unit.compiled.diagnostics.iter().all(|diagnostic| diagnostic.level != Level::Error) {
            context.cache.units.learn(key, unit.compiled.clone());
        }
        Ok(unit)
    }

    /// Runs the passes, whatever the cache holds. The result always has its text.
    pub fn compile(view: PlacementView<'_>) -> Result<Self> {
        let context = view.layout.context;
        let module = &*context.catalogue.borrow(view.placement.module, context.project)?;
        let world = RecordingWorld::new(view);
        let mut pass_context = pass_context(view, &world);
        let rendered = render_and_lint(module, view, &mut pass_context);
        let PassContext { provenance, mut diagnostics, .. } = pass_context;

        let mut saved = SavedStyle::default();
        if let Some(native) = &module.header.native {
            diagnostics = diagnostics.into_iter().map(soften_for_native).collect();
            if rendered.is_as_written {
                saved = native.saved;
            }
        }

        let RenderedModule { text, keys, index_entries, companions, .. } = rendered;
        let bytes = saved.encode(text.as_str());
        let to_string = |text: &Text| text.as_str().to_owned();
        let compiled = CompiledUnit {
            dependencies: world.into_dependencies(),
            fingerprint: Fingerprint::of(&bytes),
            size: bytes.len(),
            saved,
            part: view.placement.is_combined.then(|| to_string(&text)),
            index_entries: index_entries.iter().map(|line| line.as_ref().map(to_string)).collect(),
            companions,
            provenance,
            listing_cost: listing_budget::cost(&module.header.name, &keys),
            diagnostics: diagnostics.into_vec(),
        };
        Ok(Self {
            compiled: Arc::new(compiled),
            text: Some(text),
            spooled: None,
            index_entries,
            why: Vec::new(),
        })
    }

    /// The cache keeps no spans, so all of a cached text points at the start of its module.
    fn from_cache(known: &Arc<CompiledUnit>, view: PlacementView<'_>) -> Self {
        let span = &view.candidate().header.span;
        let to_text = |text: &Option<String>| text.as_ref().map(|text| Text::derived(text, span));
        Self {
            compiled: known.clone(),
            text: to_text(&known.part),
            spooled: None,
            index_entries: known.index_entries.iter().map(to_text).collect(),
            why: Vec::new(),
        }
    }
}

fn pass_context<'a>(view: PlacementView<'a>, world: &'a dyn World) -> PassContext<'a> {
    let PlacementView { layout, placement } = view;
    let module = view.candidate();
    // Of several homes, the one that is being written, if any, is where its links work as they are.
    let homes = module.homes();
    let own_home = homes.iter().find(|home| **home == layout.base().join(&placement.path));
    PassContext {
        world,
        source: module.path(),
        home: own_home.or(homes.first()),
        source_base: &module.file.base,
        path: &placement.path,
        output_base: layout.base(),
        // Only a translation can be a full specification, and `render_and_lint` decides that.
        keeps_detail: false,
        provenance: TextProvenance::default(),
        diagnostics: Diagnostics::default(),
    }
}

fn render_and_lint(
    module: &Module,
    PlacementView { layout, placement }: PlacementView<'_>,
    context: &mut PassContext<'_>,
) -> RenderedModule {
    // What a client had already is not linted against that client's limits.
    if placement.form == PlacementForm::AsWritten
        && let Some(written) = &module.written
    {
        return render_for_own_client(module, written, context);
    }

    let owners = layout.outputs(placement);
    context.keeps_detail = owners.iter().all(|owner| owner.output.full);
    let rendered = render_for_targets(module, &owners, context);
    // Of a module that is only listed, nothing but its line in the index is emitted.
    if placement.form != PlacementForm::Listed {
        let RenderedModule { keys, body, text, .. } = &rendered;
        for &TargetOutput { target, output } in &owners {
            let input = RenderedForTarget { module, placement, target, output, keys, body, text };
            lint::check_rendered(&input, &mut context.diagnostics);
        }
    }
    rendered
}

/// A client's own file was not written for the others, so what they cannot use is only a note.
fn soften_for_native(found: Diagnostic) -> Diagnostic {
    let softened =
        [&rules::DEAD_LINK, &rules::UNSUPPORTED, &rules::UNSUPPORTED_KEY, &client_expansion::RULE];
    if softened.iter().all(|rule| rule.name != found.rule) {
        return found;
    }
    // The hints ask for changes to a file that works as it is.
    Diagnostic { hint: None, ..found.into_note().because("a client's own file") }
}

/// The digest of the inputs that do not go through `World`, and so are not recorded.
fn cache_key(view: PlacementView<'_>) -> Digest {
    let PlacementView { layout, placement } = view;
    let module = view.candidate();
    let names = |set| layout.members(set).map(|target| target.name.as_str()).collect::<Vec<_>>();
    let source = (module.path(), &module.file.base, placement.role, &module.header.name);
    let place = (&placement.path, placement.form, layout.base());
    Digest::of_value(&(source, place, names(placement.owners), names(placement.readers)))
}
