//! How much is spent on a phase: which model, and how much process.

use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::outline::plain;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct PhaseLevel {
    pub tier: Tier,
    pub process: Process,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    #[default]
    Junior,
    Senior,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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

    pub fn parse(written: &str) -> Option<Self> {
        fn word<T: DeserializeOwned>(text: &str) -> Option<T> {
            serde_json::from_value(plain(text).into()).ok()
        }
        let (tier, process) = written.split_once(['/', '+', ','])?;
        Some(Self { tier: word(tier)?, process: word(process)? })
    }
}

impl fmt::Display for PhaseLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tier.serialize(&mut *f)?;
        f.write_str("/")?;
        self.process.serialize(f)
    }
}
