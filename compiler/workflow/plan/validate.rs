//! What makes a plan fit to run.

use super::document::{Phase, PlanDocument};
use super::requirements::Requirements;
use crate::diagnostic::{Diagnostics, Span, rules, suggest};
use crate::source::globs;
use crate::text::yaml::Spanned;

pub fn check(plan: &PlanDocument, prd: Option<&Requirements>, diagnostics: &mut Diagnostics) {
    phases(plan, diagnostics);
    groups(plan, diagnostics);
    if let Some(prd) = prd {
        coverage(plan, prd, diagnostics);
    }
    if let Err(cycle) = plan.graph().order() {
        let ids: Vec<_> = cycle.iter().map(|&phase| plan.phases[phase].id.as_str()).collect();
        let error = rules::INVALID_PLAN
            .says(format!("these phases wait for each other: {}", ids.join(" → ")));
        let span = cycle.first().map(|&phase| &plan.phases[phase].id.span);
        diagnostics
            .push(error.at_some(span).hint("remove one of the dependencies, or merge the phases"));
    }
}

fn phases(plan: &PlanDocument, diagnostics: &mut Diagnostics) {
    if plan.phases.is_empty() {
        let error = rules::INVALID_PLAN.says("the plan has no phases").at(&Span::whole(&plan.path));
        diagnostics.push(error.hint("start each with a heading such as `### P1: Parse rows`"));
    }
    for (index, phase) in plan.phases.iter().enumerate() {
        let id = &phase.id;
        if let Some(first) = plan.position(id).filter(|&first| first != index) {
            let error = rules::INVALID_PLAN.says(format!("there are two phases {id}")).at(&id.span);
            diagnostics
                .push(error.also(&plan.phases[first].id.span, "the first").hint("renumber one"));
        }
        if phase.tests.is_empty() {
            let error =
                rules::INVALID_PLAN.says(format!("{id} has no test, so it can never be green"));
            diagnostics
                .push(error.at(&id.span).hint("add a line such as - test: `pytest tests/export`"));
        }
    }
    let named =
        plan.phases.iter().flat_map(|phase| &phase.depends_on).chain(plan.groups.iter().flatten());
    for id in named.filter(|id| plan.position(id).is_none()) {
        let error = rules::INVALID_PLAN.says(format!("there is no phase {id}")).at(&id.span);
        diagnostics.push(error.hint(format!(
            "name one of {}",
            plan.phases.iter().map(|phase| phase.id.as_str()).collect::<Vec<_>>().join(", ")
        )));
    }
}

fn coverage(plan: &PlanDocument, prd: &Requirements, diagnostics: &mut Diagnostics) {
    if prd.criteria().next().is_none() {
        let error = rules::INVALID_PLAN
            .says("the PRD has no acceptance criteria")
            .at(&Span::whole(&prd.path));
        return diagnostics.push(
            error.hint("start each with its id, as in `- AC-1: Given ..., when ..., then ...`"),
        );
    }
    let claims: Vec<(&Phase, &Spanned<String>)> = plan
        .phases
        .iter()
        .flat_map(|phase| phase.covers.iter().map(move |id| (phase, id)))
        .collect();
    for (_, id) in claims.iter().filter(|(_, id)| !prd.defines(id)) {
        let error = rules::INVALID_PLAN.says(format!("{} has no criterion {id}", prd.path));
        diagnostics
            .push(error.at(&id.span).hint(suggest(id, prd.criteria().map(|known| &known.id))));
    }
    for criterion in prd.criteria() {
        let (id, mut claims) =
            (&criterion.id, claims.iter().filter(|(_, id)| **id == criterion.id));
        match claims.next() {
            None if criterion.is_manual => {}
            None => diagnostics.push(
                rules::INVALID_PLAN
                    .says(format!("no phase of {} covers {id}", plan.name()))
                    .at(&id.span)
                    .hint("add it to one phase's `covers`, or tag it `[manual-check]`"),
            ),
            Some((first, claim)) => diagnostics.extend(
                claims.filter(|(other, _)| other.id != first.id).map(|(other, again)| {
                    let error = rules::INVALID_PLAN
                        .says(format!("both {} and {} cover {id}", first.id, other.id));
                    error
                        .at(&again.span)
                        .also(&claim.span, "first here")
                        .hint("keep it in the phase whose test proves it")
                }),
            ),
        }
    }
}

fn groups(plan: &PlanDocument, diagnostics: &mut Diagnostics) {
    let graph = plan.graph();
    for (number, group) in plan.groups.iter().enumerate() {
        let mut fault = |message: String, hint: &str| {
            diagnostics.push(
                rules::INVALID_PLAN
                    .says(message)
                    .at_some(group.first().map(|id| &id.span))
                    .hint(hint),
            );
        };
        let members: std::collections::BTreeSet<usize> =
            group.iter().filter_map(|id| plan.position(id)).collect();
        for &member in &members {
            let phase = &plan.phases[member];
            if plan.groups[..number].iter().any(|earlier| earlier.contains(&phase.id)) {
                fault(format!("{} is in two parallel groups", phase.id), "keep it in one");
            }
            if phase.files.is_empty() {
                fault(
                    format!("{} runs in parallel, but does not say what it changes", phase.id),
                    "list its `files`",
                );
            }
            for &needed in graph.upstream(member).intersection(&members) {
                fault(
                    format!(
                        "{} depends on {}, so they cannot run together",
                        phase.id, plan.phases[needed].id
                    ),
                    "take one out of the group",
                );
            }
            for other in members.range(..member).map(|&other| &plan.phases[other]) {
                if let Some(file) = phase
                    .files
                    .iter()
                    .find(|file| other.files.iter().any(|theirs| globs::may_overlap(file, theirs)))
                {
                    fault(
                        format!("{} and {} may both change `{file}`", other.id, phase.id),
                        "narrow their `files`, or take one out of the group",
                    );
                }
            }
        }
    }
}
