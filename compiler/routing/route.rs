//! The router's answer for one prompt.

use serde::Serialize;

/// The probability at which a mode is worth suggesting. It was chosen by cross-validation on the
/// training prompts.
pub(super) const SURE_OF_MODE: f32 = 0.62;

#[derive(Debug, Default, Serialize)]
pub struct Route {
    /// The likeliest mode, however unsure the router is. `None` if the prompt needs no mode.
    pub mode: Option<String>,
    /// The type of decision that the prompt calls for, from the taxonomy.
    pub decision: Option<String>,
    /// The ids of the documents to read with the mode.
    pub load: Vec<String>,
    /// From 0 to 1.
    pub confidence: f64,
    /// Whether the hook would print a hint.
    pub speaks: bool,
    /// The closest skills and modes, best first.
    pub skills: Vec<String>,
    /// The skills and modes that are sure enough to be named in the hint.
    #[serde(skip)]
    pub suggested: Vec<String>,
}

impl Route {
    /// Whether the router is silent for lack of confidence, and not because no mode is needed.
    pub fn is_unsure(&self) -> bool {
        !self.speaks && self.confidence < SURE_OF_MODE.into()
    }
}
