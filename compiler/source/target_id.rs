//! The number by which a target is known among those that share an output folder.

use std::ops::Index;

/// A position in one output folder's list of targets. It means nothing in another folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TargetId(usize);

impl TargetId {
    pub const fn new(index: usize) -> Self {
        Self(index)
    }

    pub const fn index(self) -> usize {
        self.0
    }

    /// The ids in a folder that has `count` targets.
    pub fn all(count: usize) -> impl Iterator<Item = Self> + Clone {
        (0..count).map(Self)
    }

    /// Each item of a list that has one for every target, with that target's id.
    pub fn enumerate<T>(list: &[T]) -> impl Iterator<Item = (Self, &T)> + Clone {
        Self::all(list.len()).zip(list)
    }
}

/// For any list that has one item for each of a folder's targets.
impl<T> Index<TargetId> for [T] {
    type Output = T;

    fn index(&self, id: TargetId) -> &T {
        &self[id.0]
    }
}

impl<T> Index<TargetId> for Vec<T> {
    type Output = T;

    fn index(&self, id: TargetId) -> &T {
        &self[id.0]
    }
}
