//! Reports the hooks that a client would not run, or would not run as they were meant.

use super::emitter::{Emitter, Loss};
use super::matcher::PrintedMatcher;
use crate::diagnostic::{Span, rules};
use crate::source::settings::can_block;
use crate::text::yaml::Spanned;

pub(super) fn loss_of(event: &str) -> Loss {
    if can_block(event) { Loss::Guard } else { Loss::Feature }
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

pub(super) fn note_foreign_payload(emitter: &mut Emitter<'_>, event: &str, span: &Span) {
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
