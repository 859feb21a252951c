//! A set of the targets that share an output folder.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use crate::source::target::Target;
use crate::source::target_id::TargetId;

/// Bit `n` stands for the folder's `n`th target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TargetSet(u64);

impl TargetSet {
    pub fn only(target: TargetId) -> Self {
        Self(1 << target.index())
    }

    /// Every one of a folder's targets.
    pub fn all(targets: &[&Target]) -> Self {
        Self::matching(targets, |_| true)
    }

    /// Those of a folder's targets that pass the test.
    pub fn matching(targets: &[&Target], test: impl Fn(&Target) -> bool) -> Self {
        TargetId::all(targets.len()).filter(|&id| test(targets[id])).collect()
    }

    pub fn insert(&mut self, target: TargetId) {
        *self |= Self::only(target);
    }

    pub fn remove(&mut self, target: TargetId) {
        *self = *self - Self::only(target);
    }

    pub fn intersects(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    pub fn contains(self, target: TargetId) -> bool {
        self.intersects(Self::only(target))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn ids(self) -> impl Iterator<Item = TargetId> + Clone {
        let bits_in_use = u64::BITS - self.0.leading_zeros();
        TargetId::all(bits_in_use as usize).filter(move |&target| self.contains(target))
    }

    /// The lowest id. It is for sets that cannot be empty, such as the owners of a placement.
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
