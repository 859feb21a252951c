//! Text that a command is given in a file, or on stdin.

use std::io::{IsTerminal, Read};
use std::path::Path;

use super::Context;
use crate::diagnostic::{Diagnostic, Result, rules};
use crate::text::limits::TEXT_BYTES;

/// Without a file, or with `-`, it is stdin, which at a terminal counts as empty.
pub(super) fn read(context: &Context, file: Option<&Path>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut take = |from: &mut dyn Read| from.take(TEXT_BYTES + 1).read_to_end(&mut bytes);
    match file.filter(|file| file.as_os_str() != "-") {
        Some(file) => std::fs::File::open(context.dir.join(file))
            .and_then(|mut file| take(&mut file))
            .map_err(|error| {
                Diagnostic::io("read", file.display(), error).hint("check the path")
            })?,
        None if std::io::stdin().is_terminal() => 0,
        None => {
            take(&mut std::io::stdin()).map_err(|error| Diagnostic::io("read", "stdin", error))?
        }
    };
    if bytes.len() as u64 > TEXT_BYTES {
        return Err(rules::LIMIT
            .says(format!("the text is larger than {} MiB", TEXT_BYTES >> 20))
            .hint("give only the part that matters"));
    }
    Ok(bytes)
}

/// Whether stdin is a pipe or a file, and not some other thing that was merely inherited and may never end.
#[cfg(unix)]
pub(super) fn is_piped() -> bool {
    use rustix::fs::{FileType, fstat};
    fstat(std::io::stdin()).is_ok_and(|found| {
        matches!(FileType::from_raw_mode(found.st_mode), FileType::Fifo | FileType::RegularFile)
    })
}

#[cfg(not(unix))]
pub(super) fn is_piped() -> bool {
    !std::io::stdin().is_terminal()
}
