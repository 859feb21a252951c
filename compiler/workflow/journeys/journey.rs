//! Gathers a table's rows into journeys, and checks that each is whole.

use indexmap::IndexMap;

use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::text::slug;
use crate::text::yaml::Spanned;
use crate::workflow::contracts::journeys::JourneyRow;

pub struct Journey<'a> {
    pub id: &'a Spanned<String>,
    /// The name of its files, such as `journey_checkout`.
    pub stem: String,
    pub name: &'a str,
    pub owner: &'a str,
    pub is_critical: bool,
    /// In order, from step 1.
    pub steps: Vec<&'a JourneyRow>,
}

impl<'a> Journey<'a> {
    pub fn all_in(rows: &'a [JourneyRow], diagnostics: &mut Diagnostics) -> Vec<Self> {
        let mut by_stem: IndexMap<String, Vec<&JourneyRow>> = IndexMap::new();
        for row in rows {
            by_stem.entry(stem_of(&row.id)).or_default().push(row);
        }
        let journeys = by_stem.into_iter().map(|(stem, rows)| Self::of(stem, rows));
        journeys.filter_map(|journey| diagnostics.ok_or_report(journey)).collect()
    }

    /// `steps` is never empty, since a journey is known only by its rows.
    fn of(stem: String, mut steps: Vec<&'a JourneyRow>) -> Result<Self> {
        steps.sort_by_key(|row| step_number(row));
        check_steps(&steps)?;

        // People often fill in a journey's own columns in its first row alone.
        let first_filled = |cell: fn(&JourneyRow) -> &str| {
            steps.iter().map(|row| cell(row)).find(|text| !text.is_empty()).unwrap_or_default()
        };
        Ok(Self {
            id: &steps[0].id,
            stem,
            name: first_filled(|row| &row.name),
            owner: first_filled(|row| &row.owner),
            is_critical: is_critical(&steps)?,
            steps,
        })
    }
}

/// `journey_sign_in`, for `J-SIGN-IN`.
fn stem_of(id: &str) -> String {
    let name = slug(id);
    format!("journey_{}", name.strip_prefix("j-").unwrap_or(&name).replace('-', "_"))
}

/// The sorted steps must count from 1 without a gap, and each must say what happens.
fn check_steps(steps: &[&JourneyRow]) -> Result<()> {
    for (expected, row) in (1..).zip(steps) {
        if step_number(row) != Some(expected) {
            let problem = format!("has `{}` where its step {expected} should be", row.step);
            return Err(fault(row, &problem).hint("number its rows from 1, under `step`"));
        }
        if row.user_does.is_empty() || row.system_shows.is_empty() {
            let problem = format!("does not say what happens in step {expected}");
            return Err(fault(row, &problem).hint("fill in `user_does` and `system_shows`"));
        }
    }
    Ok(())
}

/// A spreadsheet may save 2 as `2.0`.
fn step_number(row: &JourneyRow) -> Option<u32> {
    row.step.trim_end_matches(".0").parse().ok()
}

/// The rows that fill in `critical` must agree. If none does, the journey is not critical.
fn is_critical(rows: &[&JourneyRow]) -> Result<bool> {
    let mut answer = None;
    for row in rows.iter().filter(|row| !row.critical.is_empty()) {
        let own = match row.critical.to_lowercase().as_str() {
            "yes" | "y" | "true" | "1" | "x" | "critical" => true,
            "no" | "n" | "false" | "0" => false,
            other => {
                let error = fault(row, &format!("has `{other}` under `critical`"));
                return Err(error.hint("write yes or no"));
            }
        };
        if answer.is_some_and(|earlier| earlier != own) {
            return Err(fault(row, "is both critical and not").hint("make its rows agree"));
        }
        answer = Some(own);
    }
    Ok(answer == Some(true))
}

fn fault(row: &JourneyRow, problem: &str) -> Diagnostic {
    rules::INVALID_VALUE.says(format!("the journey {} {problem}", row.id)).at(&row.id.span)
}
