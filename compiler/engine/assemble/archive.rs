//! A zip file of a target's output, which has the same bytes whenever the output is the same.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use super::{Artifact, Compilation, Content};
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::files::{Fingerprint, RelPath};
use crate::passes::select::TargetSet;
use crate::source::target_id::TargetId;
use crate::text::Text;

/// One for each target whose binding asks for it.
pub fn all<'s>(compilation: &Compilation<'s>, diagnostics: &mut Diagnostics) -> Vec<Artifact<'s>> {
    let mut archives = Vec::new();
    for (id, target) in TargetId::enumerate(&compilation.layout.targets) {
        if let Some(path) = &target.binding.archive {
            archives.extend(diagnostics.ok_or_report(archive(compilation, id, path)));
        }
    }
    archives
}

fn archive<'s>(
    compilation: &Compilation<'s>,
    target: TargetId,
    path: &RelPath,
) -> Result<Artifact<'s>> {
    let targets = TargetSet::only(target);
    let mut files = BTreeMap::new();
    for artifact in compilation.artifacts_of(target) {
        files.insert(artifact.path.clone(), compilation.bytes(artifact)?.into_owned());
    }
    for (path, settings) in compilation.settings_alone(targets) {
        files.insert(path, settings.text.into_bytes());
    }
    let bytes = zip(&files).map_err(|error| Diagnostic::io("make", path, error))?;

    let span = &compilation.layout.targets[target].binding.span;
    Ok(Artifact {
        fingerprint: Fingerprint::of(&bytes),
        size: bytes.len(),
        content: Content::Bytes(bytes),
        sources: vec![span.file.clone()],
        ..Artifact::of_text(path.clone(), Text::default(), targets, span)
    })
}

/// Stored and not compressed, so that no new version of a compressor can change the bytes.
fn zip(files: &BTreeMap<RelPath, Vec<u8>>) -> ZipResult<Vec<u8>> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Stored)
        .last_modified_time(DateTime::default())
        .system(System::Unix);
    for (path, bytes) in files {
        // Not by the source's own executable bit, which a checkout on Windows lacks.
        let mode = if bytes.starts_with(b"#!") { 0o755 } else { 0o644 };
        writer.start_file(path.as_str(), options.unix_permissions(mode))?;
        writer.write_all(bytes)?;
    }
    Ok(writer.finish()?.into_inner())
}
