//! A set of the targets that share an output folder.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use crate::source::target_id::TargetId;

/// Bit `n` stands for the folder's `n`th target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TargetSet(u64);

impl TargetSet {
    pub fn only(target: TargetId) -> Self {
        Self(1 << target.index())
    }

    pub fn contains(self, target: TargetId) -> bool {
        self.0 >> target.index() & 1 == 1
    }

    pub fn without(self, target: TargetId) -> Self {
        Self(self.0 & !(1 << target.index()))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn ids(self) -> impl Iterator<Item = TargetId> + Clone {
        let bits_in_use = u64::BITS - self.0.leading_zeros();
        TargetId::all(bits_in_use as usize).filter(move |&target| self.contains(target))
    }

    /// The first target; every set that a placement holds has one.
    pub fn first(self) -> TargetId {
        self.ids().next().unwrap_or_default()
    }
}

impl BitOr for TargetSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for TargetSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for TargetSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for TargetSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl FromIterator<TargetId> for TargetSet {
    fn from_iter<I: IntoIterator<Item = TargetId>>(targets: I) -> Self {
        targets.into_iter().map(Self::only).fold(Self::default(), BitOr::bitor)
    }
}
