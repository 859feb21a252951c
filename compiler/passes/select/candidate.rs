//! A module as `select` sees it: its file and its header, without its body.

use crate::files::{Digest, RelPath};
use crate::source::discover::ModuleFile;
use crate::source::module::{Header, Native};

#[derive(Clone, Copy)]
pub struct CandidateModule<'a> {
    pub file: &'a ModuleFile,
    pub header: &'a Header,
}

impl<'a> CandidateModule<'a> {
    /// The source file, from the project's folder.
    pub fn path(self) -> &'a RelPath {
        &self.file.entry.path
    }

    /// What is known of it as a client's own file, if it is one.
    pub fn native(self) -> Option<&'a Native> {
        self.header.native.as_deref()
    }

    /// The paths from which its own client loads it. An ordinary module has none.
    pub fn homes(self) -> &'a [RelPath] {
        self.native().map_or(&[], |native| &native.homes)
    }

    /// Whether it is a client's own file with the markers between which kfc may write.
    pub fn has_kfc_block(self) -> bool {
        self.native().is_some_and(|native| native.has_block)
    }

    /// The digest of its body, if it is a client's own file.
    pub(super) fn native_digest(self) -> Option<Digest> {
        self.native().map(|native| native.digest)
    }

    /// Why no other client can be given it, if it is a client's own file.
    pub(super) fn why_unshareable(self) -> Option<&'a str> {
        self.native()?.stays.as_deref()
    }

    /// A sort key. Of several clients' files of one name, the lowest is the one that is shared.
    /// Depth counts because `kfc import` puts that file nearest to the top of `modules/`.
    pub(super) fn precedence(self) -> impl Ord {
        let rank = self.file.in_place.as_ref().map(|source| source.rank);
        (self.header.order, rank, self.path().parts().count())
    }
}
