//! Collects one target's settings entries, and reports what its platform cannot express.

use minijinja::Value;
use serde_json::Value as Json;

use super::entry::{EmittedSettings, SettingsEntry};
use crate::diagnostic::{Diagnostic, Diagnostics, Span, rules};
use crate::emit::editor::Slot;
use crate::files::RelPath;
use crate::passes::lower;
use crate::source::binding::{Constant, HookTable, Mapping};
use crate::source::portable::PathRule;
use crate::source::runtime::RuntimeFeatures;
use crate::source::target::Target;
use crate::text::jinja::{Expression, diagnose};
use crate::text::yaml::{Node, Spanned};

/// What a target's settings depend on, besides the settings themselves.
pub struct SettingsInputs<'a> {
    pub features: RuntimeFeatures,
    pub has_instructions: bool,
    /// The output folder, from the top of its repository.
    pub subfolder: RelPath,
    /// The hook tables of this target's *guests*: the other clients that also run its hooks.
    pub guests: Vec<&'a HookTable>,
    /// The path rules that the client does not load by itself.
    pub path_rules: Vec<PathRule>,
}

pub(super) struct Emitter<'a> {
    pub target: &'a Target,
    pub inputs: &'a SettingsInputs<'a>,
    pub emitted: EmittedSettings,
    pub diagnostics: &'a mut Diagnostics,
}

/// What sort of setting a platform cannot express, which decides how loudly that is reported.
#[derive(Clone, Copy)]
pub(super) enum Loss {
    /// It restrains the agent, so losing it is an error.
    Guard,
    /// It allows something. The client will only ask more often, so a note is enough.
    Grant,
    /// Anything else, which earns a warning.
    Feature,
}

impl Emitter<'_> {
    pub fn add(&mut self, file: &RelPath, slot: Slot, value: Json, span: &Span) {
        self.emitted.entries.push(SettingsEntry::new(file, slot, value, span));
    }

    /// Whether one of a binding's expressions is true. One that fails is reported, and is false.
    pub fn test(&mut self, expression: &Spanned<Expression>, variables: &Value) -> bool {
        let answer = expression.evaluate(variables).map_err(|it| diagnose(&it, &expression.span));
        self.diagnostics.ok_or_report(answer).is_some_and(|answer| answer.is_true())
    }

    pub fn add_constants(&mut self, constants: &[Constant]) {
        for Constant { file, at, value } in constants {
            match value.as_array() {
                Some(items) => {
                    for item in items {
                        let slot = Slot { at: at.clone(), is_item: true };
                        self.add(file, slot, item.clone(), &value.span);
                    }
                }
                None => {
                    let slot = Slot { at: at.clone(), is_item: false };
                    self.add(file, slot, value.value.clone(), &value.span);
                }
            }
        }
    }

    /// Translates the keys of a server or hook. `variables` are what the mapping's expressions can
    /// use besides those keys.
    pub fn translate(
        &mut self,
        source: Json,
        mapping: &Mapping,
        variables: Vec<(&str, Value)>,
        span: &Span,
    ) -> Option<Json> {
        let keys = Node::from_json(source, span);
        let context = lower::context(&keys, variables);
        let lowered = self.diagnostics.ok_or_report(lower::run(&keys, mapping, &context))?;
        for key in &lowered.dropped {
            self.report(Loss::Feature, &format!("`{key}`"), span);
        }
        Some(lowered.keys.iter().map(|(key, node)| (key.as_str(), node.to_json())).collect())
    }

    /// Whether the client sends Claude Code's payloads, and so runs a portable hook without kfc.
    pub fn has_claude_payloads(&self) -> bool {
        self.target.binding.hooks.as_ref().is_some_and(|table| table.claude_payloads)
    }

    /// Whether the client would never load this folder's hooks.
    pub fn ignores_hooks_here(&self) -> bool {
        let binding = &self.target.binding;
        let needs_root = binding.hooks.as_ref().is_some_and(|table| table.only_at_git_root)
            || binding.portable.as_ref().is_some_and(|table| table.only_at_git_root);
        needs_root && !self.inputs.subfolder.is_root()
    }

    /// Reports that the platform cannot express `what`.
    pub fn report(&mut self, loss: Loss, what: &str, span: &Span) {
        self.diagnostics.push(self.loss(loss, what, span));
    }

    /// A note that `enforcer` applies the guard `what`, but not to the cases in `misses`.
    pub fn weakness(&self, enforcer: &str, what: &str, misses: &str, span: &Span) -> Diagnostic {
        let note = rules::WEAK_GUARD.says(format!("{enforcer} does not apply {what} to {misses}"));
        note.because(format!("{enforcer}: {misses}")).at(span).for_target(&self.target.name)
    }

    /// The diagnostic that [`Self::report`] would add.
    pub fn loss(&self, loss: Loss, what: &str, span: &Span) -> Diagnostic {
        let title = &self.target.binding.title;
        let unenforced = || rules::LOST_GUARD.says(format!("{title} would not enforce {what}"));
        let unsupported = || rules::UNSUPPORTED.says(format!("{title} has no place for {what}"));
        let diagnostic = match loss {
            Loss::Guard => self.with_way_to_accept(unenforced()),
            Loss::Feature => self.with_way_to_accept(unsupported()),
            Loss::Grant => unsupported().into_note().because("a grant"),
        };
        diagnostic.at(span).for_target(&self.target.name)
    }

    fn with_way_to_accept(&self, diagnostic: Diagnostic) -> Diagnostic {
        let name = &self.target.name;
        let rule = &diagnostic.rule;
        let hint = format!(
            "to accept this, write the target in kf.yaml as \
             `{name}: {{lints: {{{rule}: allow}}}}`"
        );
        diagnostic.hint(hint).because(format!("the settings of {name}"))
    }
}
