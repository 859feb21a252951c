//! Text that a command is given in a file, or on stdin.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use super::CommandContext;
use crate::diagnostic::{Diagnostic, Result, rules};
use crate::text::limits::TEXT_BYTES;

/// Reads the file, or stdin if there is none or it is `-`. A terminal counts as empty.
pub(super) fn read(context: &CommandContext, file: Option<&Path>) -> Result<Vec<u8>> {
    let bytes = match file {
        Some(path) if path.as_os_str() != "-" => File::open(context.dir.join(path))
            .and_then(|mut file| read_just_past_limit(&mut file))
            .map_err(|error| {
                Diagnostic::io("read", path.display(), error).hint("check the path")
            })?,
        _ if io::stdin().is_terminal() => Vec::new(),
        _ => read_just_past_limit(&mut io::stdin())
            .map_err(|error| Diagnostic::io("read", "stdin", error))?,
    };
    if bytes.len() as u64 > TEXT_BYTES {
        return Err(rules::LIMIT
            .says(format!("the text is larger than {} MiB", TEXT_BYTES >> 20))
            .hint("give only the part that matters"));
    }
    Ok(bytes)
}

/// One byte more than the limit is enough to tell that the text is too large.
fn read_just_past_limit(from: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    from.take(TEXT_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Whether stdin is a pipe or a file. Anything else, such as an inherited socket, may never end.
#[cfg(unix)]
pub(super) fn is_piped() -> bool {
    use rustix::fs::{FileType, fstat};
    fstat(io::stdin()).is_ok_and(|found| {
        matches!(FileType::from_raw_mode(found.st_mode), FileType::Fifo | FileType::RegularFile)
    })
}

#[cfg(not(unix))]
pub(super) fn is_piped() -> bool {
    !io::stdin().is_terminal()
}
