//! The number by which a module is known during one run.

use std::ops::{Index, IndexMut};

/// A position in the list of candidates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModuleId(usize);

impl ModuleId {
    /// The ids in a project that has `count` modules.
    pub fn all(count: usize) -> impl Iterator<Item = Self> + Clone {
        (0..count).map(Self)
    }

    /// Each item of a list that has one for every module, with that module's id.
    pub fn enumerate<T>(list: &[T]) -> impl Iterator<Item = (Self, &T)> + Clone {
        Self::all(list.len()).zip(list)
    }
}

/// For any list that has one item for each module.
impl<T> Index<ModuleId> for [T] {
    type Output = T;

    fn index(&self, id: ModuleId) -> &T {
        &self[id.0]
    }
}

impl<T> Index<ModuleId> for Vec<T> {
    type Output = T;

    fn index(&self, id: ModuleId) -> &T {
        &self[id.0]
    }
}

impl<T> IndexMut<ModuleId> for Vec<T> {
    fn index_mut(&mut self, id: ModuleId) -> &mut T {
        &mut self[id.0]
    }
}
