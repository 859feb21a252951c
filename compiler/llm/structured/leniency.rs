//! How much had to be forgiven to read a reply.

/// From the least to the most. A reply is marked with the most that it needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Leniency {
    /// The reply was JSON and nothing else.
    Strict,
    /// The JSON stood among other text.
    Extracted,
    /// Its syntax had to be mended.
    Repaired,
    /// A value had the wrong type, or a name was spelt differently.
    Coerced,
    /// A missing value was filled in.
    Defaulted,
}

impl Leniency {
    /// From 0 to 1: how far a result that was read in this way can be relied on, at best.
    pub fn grounding(self) -> f64 {
        match self {
            Self::Strict | Self::Extracted => 1.0,
            Self::Repaired => 0.8,
            Self::Coerced => 0.6,
            Self::Defaulted => 0.2,
        }
    }
}
