//! A plan's Run Config: how a run escalates, what it may spend, and how it ends.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::outline::{
    LineKind, OutlineLine, OutlineSection, choice, is_nothing, warn_of_misspelt_keys,
};
use crate::diagnostic::{Diagnostics, rules};

pub const RUN_CONFIG: &str = "Run Config";
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(1800);
const DEFAULT_REDS_TO_ESCALATE: u32 = 3;
const CONFIG_KEYS: [&str; 10] = [
    "branch",
    "isolation",
    "mode",
    "on_complete",
    "k",
    "max_parallel",
    "full_suite",
    "timeout",
    "phase_budget",
    "run_budget",
];
const FULL_SUITE_KEYS: [&str; 3] = ["full_suite", "full repo suite", "full test suite"];
const DIGIT_SEPARATORS: [char; 4] = [',', '_', ' ', '\''];

pub struct RunConfig {
    /// The run's branch, if the plan names it.
    pub branch: Option<String>,
    pub isolation: RunLocation,
    pub mode: RunMode,
    pub on_complete: Finish,
    /// `K`: the reds in a row after which a phase is escalated.
    pub k: u32,
    pub max_parallel: usize,
    /// Commands that must pass for every phase, after its own tests.
    pub full_suite: Vec<String>,
    /// For one command.
    pub timeout: Duration,
    /// In tokens, for one phase at one level.
    pub phase_budget: Option<u64>,
    /// In tokens.
    pub run_budget: Option<u64>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RunMode {
    #[default]
    Autonomous,
    /// A person approves each escalation.
    Attended,
}

/// Where a run works.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RunLocation {
    #[default]
    Worktree,
    /// In the user's own checkout.
    #[serde(rename = "in-place", alias = "inplace", alias = "in_place")]
    InPlace,
}

/// What becomes of the run's branch.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Finish {
    #[default]
    Pr,
    Merge,
    Keep,
}

impl RunConfig {
    /// `own` is the Run Config section, and `rest` all of the plan that is in no phase.
    ///
    /// A faulty value is reported, and its default stands in so that the others are read too.
    pub(super) fn parse(
        own: Option<&OutlineSection>,
        rest: OutlineSection,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        if let Some(own) = own {
            warn_of_misspelt_keys(own, &CONFIG_KEYS, diagnostics);
        }
        let section = &settings(own, rest);

        let timeout = timeout(section, diagnostics).unwrap_or(DEFAULT_TIMEOUT);
        let k = match count(section, "k", diagnostics) {
            Some(reds) => reds.try_into().unwrap_or(u32::MAX),
            None => DEFAULT_REDS_TO_ESCALATE,
        };
        Self {
            branch: own.and_then(branch),
            isolation: own
                .and_then(|own| choice(own, "isolation", diagnostics))
                .unwrap_or_default(),
            timeout,
            k,
            max_parallel: count(section, "max_parallel", diagnostics).unwrap_or(1) as usize,
            phase_budget: count(section, "phase_budget", diagnostics),
            run_budget: count(section, "run_budget", diagnostics),
            mode: choice(section, "mode", diagnostics).unwrap_or_default(),
            on_complete: choice(section, "on_complete", diagnostics).unwrap_or_default(),
            full_suite: section
                .field(&FULL_SUITE_KEYS)
                .and_then(|field| diagnostics.ok_or_report(field.commands()))
                .unwrap_or_default(),
        }
    }
}

/// The lines to read settings from. Those in Run Config come first, but others count too.
fn settings(own: Option<&OutlineSection>, rest: OutlineSection) -> OutlineSection {
    let own_range = own.map_or(0..0, |own| own.heading.range.end..own.end());
    let (mut lines, elsewhere): (Vec<_>, Vec<_>) =
        rest.lines.into_iter().partition(|line| own_range.contains(&line.range.start));
    for line in &mut lines {
        lift_out_of_yaml(line);
    }
    // An empty line keeps the section's last field from running on into the other lines.
    lines.push(OutlineLine::default());
    lines.extend(elsewhere);
    OutlineSection { lines, ..OutlineSection::default() }
}

/// People also write the settings as a block of YAML. This makes an ordinary field of such a line.
fn lift_out_of_yaml(line: &mut OutlineLine) {
    let Some((key, _)) = line.text.split_once(':') else { return };
    if line.is_code() && CONFIG_KEYS.contains(&key.to_lowercase().as_str()) {
        line.kind = LineKind::Prose;
        // A quoted value becomes a code span, which is left open to run to the end of the line.
        line.text = line.text.replacen(": \"", ": `", 1).trim_end_matches('"').into();
    }
}

fn branch(section: &OutlineSection) -> Option<String> {
    let field = section.field(&["branch"])?;
    let name = field.scalar()?;
    // A template that has not been filled in has something like `forge/NNN-<slug>`.
    let is_placeholder = is_nothing(&name) || name.contains(['<', ' ']);
    if is_placeholder { None } else { Some(name.value.into()) }
}

fn count(section: &OutlineSection, key: &str, diagnostics: &mut Diagnostics) -> Option<u64> {
    let field = section.field(&[key])?;
    let written = field.scalar().filter(|written| !is_nothing(written))?;
    let count = parse_amount(&written).filter(|&count| count > 0);
    if count.is_none() {
        let error = rules::INVALID_VALUE
            .says(format!("`{written}` is not a count"))
            .at(&written.span)
            .hint("write a whole number above 0, such as 60000 or 60k, or `none`");
        diagnostics.push(error);
    }
    count
}

fn timeout(section: &OutlineSection, diagnostics: &mut Diagnostics) -> Option<Duration> {
    let field = section.field(&["timeout"])?;
    let written = field.scalar().filter(|written| !is_nothing(written))?;
    let timeout = parse_duration(&written).filter(|timeout| !timeout.is_zero());
    if timeout.is_none() {
        let error = rules::INVALID_VALUE
            .says(format!("`{written}` is not a length of time"))
            .at(&written.span)
            .hint("write seconds, or a time such as 30m");
        diagnostics.push(error);
    }
    timeout
}

/// Seconds, or a time with a unit.
fn parse_duration(written: &str) -> Option<Duration> {
    if let Ok(seconds) = written.parse() {
        return Some(Duration::from_secs(seconds));
    }
    written.parse::<jiff::SignedDuration>().ok()?.try_into().ok()
}

/// `60000`, `60,000`, `60 000` or `60k`. `1.500` is refused, since it has two readings.
pub fn parse_amount(written: &str) -> Option<u64> {
    let written = written.trim_start_matches('~').trim_end_matches("tokens").trim().to_lowercase();
    for (unit, scale) in [('k', 1e3), ('m', 1e6)] {
        if let Some(number) = written.strip_suffix(unit) {
            return Some((number.trim().parse::<f64>().ok()? * scale) as u64);
        }
    }

    // Separators must part thousands, so that `1,5` is not taken for 15.
    if written.split(DIGIT_SEPARATORS).skip(1).any(|group| group.len() != 3) {
        return None;
    }
    written.replace(DIGIT_SEPARATORS, "").parse().ok()
}

impl fmt::Display for Finish {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_amount_is_read_unless_it_has_two_readings() {
        for written in ["60000", "60,000", "60 000", "60k", "~60K tokens", "0.06m"] {
            assert_eq!(parse_amount(written), Some(60_000), "{written}");
        }
        for written in ["1.500", "1,5", "lots"] {
            assert_eq!(parse_amount(written), None, "{written}");
        }
    }
}
