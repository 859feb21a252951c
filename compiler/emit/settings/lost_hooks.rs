//! Reports the hooks that a client would not run, or would not run as they were meant.

use super::emitter::{Emitter, Loss};
use super::matcher::PrintedMatcher;
use crate::diagnostic::{Span, rules};
use crate::source::settings::can_block;
use crate::text::yaml::Spanned;

pub(super) fn loss_of(event: &str) -> Loss {
    if can_block(event) { Loss::Guard } else { Loss::Feature }
}

/// Reports how a hook that the client runs itself would behave differently than in Claude Code.
pub(super) fn report_differences(
    emitter: &mut Emitter<'_>,
    event: &str,
    matcher: &PrintedMatcher,
    span: &Span,
) {
    report_missed(emitter, event, matcher, span);
    if matcher.is_wider {
        emitter.report(Loss::Feature, "all of this hook's matcher, so it runs more often", span);
    }
    let could_be_portable = emitter.target.binding.portable.is_some();
    if can_block(event) && !emitter.has_claude_payloads() && could_be_portable {
        note_foreign_payload(emitter, event, span);
    }
}

pub(super) fn report_missed(
    emitter: &mut Emitter<'_>,
    event: &str,
    matcher: &PrintedMatcher,
    span: &Span,
) {
    if !matcher.missed.is_empty() {
        let what = format!("this `{event}` hook on {}", matcher.missed.join(", "));
        emitter.report(loss_of(event), &what, span);
    }
}

pub(super) fn report_ignored_here(emitter: &mut Emitter<'_>, loss: Loss, what: &str, span: &Span) {
    let what = format!("{what} here, since it loads hooks only from the top of a repository");
    emitter.report(loss, &what, span);
}

pub(super) fn report_lost_event(emitter: &mut Emitter<'_>, event: &Spanned<String>) {
    let mut lost = emitter.loss(loss_of(event), &format!("`{event}` hooks"), &event.span);
    let portable = emitter.target.binding.portable.as_ref();
    if portable.is_some_and(|table| table.events.contains_key(event.as_str())) {
        lost = lost.hint("add `portable: true` to the hook, and kfc will run it for this client");
    }
    emitter.diagnostics.push(lost);
}

fn note_foreign_payload(emitter: &mut Emitter<'_>, event: &str, span: &Span) {
    let title = &emitter.target.binding.title;
    let note = rules::FOREIGN_PAYLOAD
        .says(format!(
            "{title} gives this `{event}` hook its own payload, so a script that was written for \
             Claude Code may let everything through"
        ))
        .hint("add `portable: true` to the hook in kf.yaml")
        .because("a hook that is not portable");
    emitter.diagnostics.push(note.at(span).for_target(&emitter.target.name));
}
