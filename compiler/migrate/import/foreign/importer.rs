//! What the importer of a foreign format must do.

use super::setup::ForeignSetup;
use crate::files::Tree;

pub trait Importer {
    /// Adds what the folder has in this format to `setup`, and does nothing if it has none.
    ///
    /// It must heed `setup.options`, and tell the user of anything that it drops, by
    /// [`ForeignSetup::leave`].
    fn read(&self, setup: &mut ForeignSetup<'_>);

    /// Whether the folder is wholly this format's. If so, nothing else is imported from it.
    fn owns_whole_folder(&self, _tree: &Tree) -> bool {
        false
    }

    /// A relative path that marks a subfolder as being in this format. The survey looks for it in
    /// every subfolder, and lists what it finds in `marker_files`.
    fn marker_file(&self) -> Option<&'static str> {
        None
    }
}
