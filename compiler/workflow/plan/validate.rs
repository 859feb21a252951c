//! Checks that a plan is fit to run: its phases, its parallel groups and its coverage of the PRD.

use std::collections::BTreeSet;

use super::document::{Phase, PhaseIndex, PlanDocument};
use super::outline::ItemId;
use super::requirements::{DefinedRequirement, Requirements};
use crate::diagnostic::{Diagnostic, Diagnostics, Span, rules, suggest};
use crate::source::globs;
use crate::text::yaml::Spanned;

/// A phase's statement that it covers a criterion.
struct CoverageClaim<'a> {
    phase: &'a Phase,
    criterion: &'a Spanned<ItemId>,
}

/// Coverage is not checked if the PRD could not be read.
pub fn check(plan: &PlanDocument, prd: Option<&Requirements>, diagnostics: &mut Diagnostics) {
    check_phases(plan, diagnostics);
    check_references(plan, diagnostics);
    for number in 0..plan.groups.len() {
        check_group(plan, number, diagnostics);
    }
    if let Some(prd) = prd {
        check_coverage(plan, prd, diagnostics);
    }
    check_for_cycle(plan, diagnostics);
}

fn check_phases(plan: &PlanDocument, diagnostics: &mut Diagnostics) {
    if plan.phases.is_empty() {
        let error = invalid("the plan has no phases".into(), &Span::whole(&plan.path));
        diagnostics.push(error.hint("start each with a heading such as `### P1: Parse rows`"));
    }
    for index in plan.indices() {
        let Phase { id, tests, states_success, .. } = plan.phase(index);
        if let Some(first) = plan.index_of(id)
            && first != index
        {
            let error = invalid(format!("there are two phases {id}"), &id.span)
                .also(&plan.phase(first).id.span, "the first")
                .hint("renumber one");
            diagnostics.push(error);
        }
        if tests.is_empty() && !states_success {
            let error = invalid(format!("{id} has no test, so it can never be green"), &id.span);
            diagnostics.push(error.hint("add a line such as - test: `pytest tests/export`"));
        }
    }
}

/// Each phase that a dependency or a group names must exist.
fn check_references(plan: &PlanDocument, diagnostics: &mut Diagnostics) {
    let dependencies = plan.phases.iter().flat_map(|phase| &phase.depends_on);
    for id in dependencies.chain(plan.groups.iter().flatten()) {
        if plan.index_of(id).is_none() {
            let known: Vec<_> = plan.phases.iter().map(|phase| phase.id.as_str()).collect();
            let error = invalid(format!("there is no phase {id}"), &id.span);
            diagnostics.push(error.hint(format!("name one of {}", known.join(", "))));
        }
    }
}

/// The members of a parallel group must neither depend on each other nor change the same file.
fn check_group(plan: &PlanDocument, number: usize, diagnostics: &mut Diagnostics) {
    let group = &plan.groups[number];
    let Some(first) = group.first() else { return };
    let mut report = |message, hint| diagnostics.push(invalid(message, &first.span).hint(hint));

    let members: BTreeSet<PhaseIndex> = group.iter().filter_map(|id| plan.index_of(id)).collect();
    for &member in &members {
        let phase = plan.phase(member);
        let id = &phase.id;
        if plan.groups[..number].iter().any(|earlier| earlier.contains(id)) {
            report(format!("{id} is in two parallel groups"), "keep it in one");
        }
        if phase.files.is_empty() {
            let message = format!("{id} runs in parallel, but does not say what it changes");
            report(message, "list its `files`");
        }
        for &needed in plan.upstream(member).intersection(&members) {
            let needed = &plan.phase(needed).id;
            let message = format!("{id} depends on {needed}, so they cannot run together");
            report(message, "take one out of the group");
        }
        for &earlier in members.range(..member) {
            let other = plan.phase(earlier);
            if let Some(file) = shared_file(phase, other) {
                let message = format!("{} and {id} may both change `{file}`", other.id);
                report(message, "narrow their `files`, or take one out of the group");
            }
        }
    }
}

fn shared_file<'a>(phase: &'a Phase, other: &Phase) -> Option<&'a String> {
    let is_shared = |file: &&String| other.files.iter().any(|glob| globs::may_overlap(file, glob));
    phase.files.iter().find(is_shared)
}

fn check_coverage(plan: &PlanDocument, prd: &Requirements, diagnostics: &mut Diagnostics) {
    if prd.criteria().next().is_none() {
        let error = invalid("the PRD has no acceptance criteria".into(), &Span::whole(&prd.path))
            .hint("start each with its id, as in `- AC-1: Given ..., when ..., then ...`");
        diagnostics.push(error);
        return;
    }

    let mut claims = Vec::new();
    for phase in &plan.phases {
        claims.extend(phase.covers.iter().map(|criterion| CoverageClaim { phase, criterion }));
    }
    for CoverageClaim { criterion, .. } in &claims {
        if !prd.defines(criterion) {
            let known = prd.criteria().map(|known| known.id.as_str());
            let message = format!("{} has no criterion {criterion}", prd.path);
            let hint = suggest(criterion.as_str(), known);
            diagnostics.push(invalid(message, &criterion.span).hint(hint));
        }
    }
    for criterion in prd.criteria() {
        check_covered_once(plan, criterion, &claims, diagnostics);
    }
}

fn check_covered_once(
    plan: &PlanDocument,
    criterion: &DefinedRequirement,
    claims: &[CoverageClaim<'_>],
    diagnostics: &mut Diagnostics,
) {
    let id = &criterion.id;
    let mut claims = claims.iter().filter(|claim| claim.criterion == id);
    let Some(first) = claims.next() else {
        if !criterion.is_manual {
            let error = invalid(format!("no phase of {} covers {id}", plan.name()), &id.span)
                .hint("add it to one phase's `covers`, or tag it `[manual-check]`");
            diagnostics.push(error);
        }
        return;
    };
    for again in claims.filter(|claim| claim.phase.id != first.phase.id) {
        let message = format!("both {} and {} cover {id}", first.phase.id, again.phase.id);
        let error = invalid(message, &again.criterion.span)
            .also(&first.criterion.span, "first here")
            .hint("keep it in the phase whose test proves it");
        diagnostics.push(error);
    }
}

fn check_for_cycle(plan: &PlanDocument, diagnostics: &mut Diagnostics) {
    let Some(cycle) = plan.cycle() else { return };
    let ids: Vec<_> = cycle.iter().map(|phase| phase.id.as_str()).collect();
    let message = format!("these phases wait for each other: {}", ids.join(" → "));
    let error = invalid(message, &cycle[0].id.span);
    diagnostics.push(error.hint("remove one of the dependencies, or merge the phases"));
}

fn invalid(message: String, span: &Span) -> Diagnostic {
    rules::INVALID_PLAN.says(message).at(span)
}
