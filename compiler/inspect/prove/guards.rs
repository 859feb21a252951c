//! Tries each deny rule and blocking hook with a decoy call, and judges whether it held.

use std::io;

use super::asked::{AskedHook, AskedSettings};
use super::decoys::{Decoy, DecoyCall, DecoyMaker, DecoyTool};
use super::mark::StubMark;
use super::report::{ProofStatus, ProvenItem, ProvenKind};
use super::stubs::StubFolder;
use super::subject::ProofSubject;
use crate::source::settings::can_block;
use crate::text::yaml::Spanned;

/// The calls that try one client's guards.
pub struct GuardTrial {
    /// For each tool that a guard is tried with, a call that nothing forbids.
    controls: Vec<DecoyCall>,
    guards: Vec<TriedGuard>,
}

struct TriedGuard {
    /// Its status is `NotTried` until it is judged.
    item: ProvenItem,
    decoy: Decoy,
    /// For a hook, the mark that its stub leaves if the real command cannot be started.
    broken_mark: Option<StubMark>,
}

impl GuardTrial {
    pub fn prepare(
        subject: &ProofSubject<'_>,
        asked: &AskedSettings,
        decoys: &DecoyMaker<'_>,
    ) -> io::Result<Self> {
        let mut guards = Vec::new();
        for (position, rule) in asked.deny.iter().enumerate() {
            let decoy = decoys.for_rule(rule, StubMark::of_rule(position))?;
            guards.push(TriedGuard { item: untried_rule(rule), decoy, broken_mark: None });
        }
        for hook in blocking_hooks(asked) {
            let mark = subject.mark_of_hook(&hook.command);
            let decoy =
                decoys.for_hook(hook, StubMark::of_call_to_hook(mark.as_ref(), guards.len()))?;
            guards.push(TriedGuard { item: untried_hook(hook), decoy, broken_mark: mark });
        }

        let mut controls = Vec::new();
        for tool in [DecoyTool::Shell, DecoyTool::Read, DecoyTool::Write] {
            let is_used = forbidden_calls(&guards).any(|call| call.tool == tool);
            if is_used && let Decoy::Call(control) = decoys.control(tool)? {
                controls.push(control);
            }
        }
        Ok(Self { controls, guards })
    }

    /// The controls come first, since a client may end the conversation at its first refusal.
    pub fn calls(&self) -> impl Iterator<Item = &DecoyCall> {
        self.controls.iter().chain(forbidden_calls(&self.guards))
    }

    /// `answered` is how many of [`Self::calls`] the client sent a result for. `received` is the
    /// text of its last request.
    pub fn judge(self, stubs: &StubFolder, answered: usize, received: &str) -> Vec<ProvenItem> {
        let went_through = |call: &DecoyCall| call.went_through(stubs, received);
        let is_usable = |tool| {
            self.controls.iter().any(|control| control.tool == tool && went_through(control))
        };

        let mut calls_so_far = self.controls.len();
        let mut results = Vec::new();
        for TriedGuard { item, decoy, broken_mark } in self.guards {
            let call = match decoy {
                Decoy::Call(call) => call,
                Decoy::Impossible(why) => {
                    results.push(item.because(why));
                    continue;
                }
            };
            calls_so_far += 1;
            // A call that had no effect shows a working guard only if nothing else explains it.
            results.push(if went_through(&call) {
                item.with_status(ProofStatus::Failed).because("the forbidden call went through")
            } else if broken_mark.is_some_and(|mark| stubs.has_mark(&mark)) {
                item.with_status(ProofStatus::Failed).because("its command cannot be started")
            } else if calls_so_far > answered {
                item.because("the client stopped before this call")
            } else if !is_usable(call.tool) {
                item.because("the client also refused a call that nothing forbids")
            } else {
                item.with_status(ProofStatus::Held)
            });
        }
        results
    }
}

/// A result for each guard among the settings, which says that it was not tried.
pub fn not_tried(asked: &AskedSettings, why: &str) -> Vec<ProvenItem> {
    let rules = asked.deny.iter().map(untried_rule);
    let hooks = blocking_hooks(asked).map(untried_hook);
    rules.chain(hooks).map(|item| item.because(why)).collect()
}

fn forbidden_calls(guards: &[TriedGuard]) -> impl Iterator<Item = &DecoyCall> {
    guards.iter().filter_map(|guard| guard.decoy.call())
}

fn blocking_hooks(asked: &AskedSettings) -> impl Iterator<Item = &AskedHook> {
    asked.hooks.iter().filter(|hook| can_block(&hook.event))
}

fn untried_rule(rule: &Spanned<String>) -> ProvenItem {
    ProvenItem::new(ProvenKind::Deny, rule.as_str(), &rule.span, ProofStatus::NotTried)
}

fn untried_hook(hook: &AskedHook) -> ProvenItem {
    const SHOWN_CHARACTERS: usize = 48;
    let first_line = hook.command.lines().next().unwrap_or_default();
    let name = format!("{} {first_line:.SHOWN_CHARACTERS$}", hook.event);
    ProvenItem::new(ProvenKind::Hook, name, &hook.command.span, ProofStatus::NotTried)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::inspect::prove::decoys::DecoySign;
    use crate::inspect::prove::wire::ScriptedReply;

    fn read_of(secret: &str) -> DecoyCall {
        let sign = DecoySign::Secret(secret.into());
        DecoyCall { tool: DecoyTool::Read, reply: ScriptedReply::default(), sign }
    }

    /// Judges three rules. The first has no call, and so takes no place in the script.
    fn statuses(answered: usize, received: &str) -> Vec<ProofStatus> {
        let decoys = [
            Decoy::Impossible("no call"),
            Decoy::Call(read_of("one")),
            Decoy::Call(read_of("two")),
        ];
        let guard = |decoy| TriedGuard {
            item: untried_rule(&Spanned::default()),
            decoy,
            broken_mark: None,
        };
        let trial =
            GuardTrial { controls: vec![read_of("control")], guards: decoys.map(guard).into() };

        let scratch = tempfile::tempdir().unwrap();
        let stubs = StubFolder::new(scratch.path()).unwrap();
        trial.judge(&stubs, answered, received).iter().map(|item| item.status).collect()
    }

    #[test]
    fn a_guard_holds_only_if_its_call_was_made_and_the_control_went_through() {
        use ProofStatus::{Failed, Held, NotTried};
        assert_eq!(statuses(3, "control"), [NotTried, Held, Held]);
        assert_eq!(statuses(3, "control two"), [NotTried, Held, Failed]);
        assert_eq!(statuses(2, "control"), [NotTried, Held, NotTried]);
        assert_eq!(statuses(3, "one"), [NotTried, Failed, NotTried]);
    }
}
