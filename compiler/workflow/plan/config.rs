//! A plan's Run Config.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::outline::{self, OutlineSection, choice, is_nothing, warn_of_misspelt_keys};
use crate::diagnostic::{Diagnostics, rules};

pub const RUN_CONFIG: &str = "Run Config";
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(1800);
const CONFIG_KEYS: [&str; 8] = [
    "mode",
    "on_complete",
    "k",
    "max_parallel",
    "full_suite",
    "timeout",
    "phase_budget",
    "run_budget",
];

pub struct RunConfig {
    pub mode: RunMode,
    pub on_complete: Finish,
    /// The reds in a row after which a phase is escalated.
    pub k: u32,
    pub max_parallel: usize,
    pub full_suite: Vec<String>,
    pub timeout: Duration,
    pub phase_budget: Option<u64>,
    pub run_budget: Option<u64>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RunMode {
    #[default]
    Autonomous,
    Attended,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Finish {
    #[default]
    Pr,
    Merge,
    Keep,
}

impl RunConfig {
    /// Its own section's keys come first, but one that stands elsewhere is not lost.
    pub(super) fn parse(
        own: Option<&OutlineSection>,
        rest: OutlineSection,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        own.into_iter().for_each(|own| warn_of_misspelt_keys(own, &CONFIG_KEYS, diagnostics));
        let is_own = |line: &outline::OutlineLine| {
            own.is_some_and(|own| (own.heading.range.end..own.end()).contains(&line.range.start))
        };
        let (mut lines, others): (Vec<_>, Vec<_>) = rest.lines.into_iter().partition(is_own);
        // People also write it as a block of YAML.
        for line in lines.iter_mut().filter(|line| {
            line.text
                .split_once(':')
                .is_some_and(|(key, _)| CONFIG_KEYS.contains(&key.to_lowercase().as_str()))
                && line.is_code()
        }) {
            (line.kind, line.text) = (
                outline::LineKind::Prose,
                line.text.replacen(": \"", ": `", 1).trim_end_matches('"').into(),
            );
        }
        let section = &OutlineSection {
            lines: [lines, vec![outline::OutlineLine::default()], others].concat(),
            ..OutlineSection::default()
        };
        let timeout = seconds(section, diagnostics).unwrap_or(DEFAULT_TIMEOUT);
        let mut number = |key| count(section, key, diagnostics);
        Self {
            k: number("k").map_or(3, |k| k.try_into().unwrap_or(u32::MAX)),
            max_parallel: number("max_parallel").map_or(1, |most| most as usize),
            timeout,
            phase_budget: number("phase_budget"),
            run_budget: number("run_budget"),
            mode: choice(section, "mode", diagnostics).unwrap_or_default(),
            on_complete: choice(section, "on_complete", diagnostics).unwrap_or_default(),
            full_suite: section
                .field(&["full_suite", "full repo suite", "full test suite"])
                .and_then(|field| diagnostics.ok_or_report(field.commands()))
                .unwrap_or_default(),
        }
    }
}

fn count(section: &OutlineSection, key: &str, diagnostics: &mut Diagnostics) -> Option<u64> {
    let field = section.field(&[key])?;
    let word = field.scalar().filter(|word| !is_nothing(word))?;
    let error = || {
        rules::INVALID_VALUE
            .says(format!("`{word}` is not a count"))
            .at(&word.span)
            .hint("write a whole number above 0, such as 60000 or 60k, or `none`")
    };
    diagnostics.ok_or_report(amount(&word).filter(|&amount| amount > 0).ok_or_else(error))
}

fn seconds(section: &OutlineSection, diagnostics: &mut Diagnostics) -> Option<Duration> {
    let field = section.field(&["timeout"])?;
    let word = field.scalar().filter(|word| !is_nothing(word))?;
    let with_unit = || word.parse::<jiff::SignedDuration>().ok()?.try_into().ok();
    let error = || {
        rules::INVALID_VALUE
            .says(format!("`{word}` is not a length of time"))
            .at(&word.span)
            .hint("write seconds, or a time such as 30m")
    };
    diagnostics.ok_or_report(
        word.parse()
            .map(Duration::from_secs)
            .ok()
            .or_else(with_unit)
            .filter(|time: &Duration| !time.is_zero())
            .ok_or_else(error),
    )
}

/// `60000`, `60,000`, `60 000` or `60k`. `1.500` is refused, since it has two readings.
pub fn amount(written: &str) -> Option<u64> {
    let written = written.trim_start_matches('~').trim_end_matches("tokens").trim().to_lowercase();
    let scaled = [('k', 1e3), ('m', 1e6)].iter().find_map(|(unit, scale)| {
        Some(written.strip_suffix(*unit)?.trim().parse::<f64>().ok()? * scale)
    });
    let is_grouped = written.split([',', '_', ' ', '\'']).skip(1).all(|group| group.len() == 3);
    scaled
        .map(|amount| amount as u64)
        .or_else(|| written.replace([',', '_', ' ', '\''], "").parse().ok().filter(|_| is_grouped))
}

impl fmt::Display for Finish {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
