//! A phase's level: which tier of model works on it, and with how much process.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::outline::plain;

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct PhaseLevel {
    pub tier: Tier,
    pub process: Process,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    #[default]
    Junior,
    Senior,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Process {
    #[default]
    Light,
    Heavy,
}

impl PhaseLevel {
    /// The next level up: the tier first, then the process.
    pub fn raised(self) -> Option<Self> {
        match (self.tier, self.process) {
            (Tier::Junior, _) => Some(Self { tier: Tier::Senior, ..self }),
            (Tier::Senior, Process::Light) => Some(Self { process: Process::Heavy, ..self }),
            (Tier::Senior, Process::Heavy) => None,
        }
    }

    /// How often this level must be raised to become `later`. It is 0 if that never happens.
    pub fn escalations_to(self, later: Self) -> u64 {
        let mut levels = std::iter::successors(Some(self), |level| level.raised());
        levels.position(|level| level == later).unwrap_or(0) as u64
    }

    /// `senior/heavy`, also with `+` or `,` between the two.
    pub fn parse(written: &str) -> Option<Self> {
        let (tier, process) = written.split_once(['/', '+', ','])?;
        let tier = match plain(tier).as_str() {
            "junior" => Tier::Junior,
            "senior" => Tier::Senior,
            _ => return None,
        };
        let process = match plain(process).as_str() {
            "light" => Process::Light,
            "heavy" => Process::Heavy,
            _ => return None,
        };
        Some(Self { tier, process })
    }
}

impl fmt::Display for PhaseLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tier.serialize(&mut *f)?;
        f.write_str("/")?;
        self.process.serialize(f)
    }
}
