//! A zip file of a target's output. The same output always gives the same bytes.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use super::{Artifact, Compilation, Content};
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::files::{Fingerprint, RelPath};
use crate::passes::select::TargetSet;
use crate::source::target::Target;
use crate::source::target_id::TargetId;
use crate::text::Text;

pub fn all<'s>(compilation: &Compilation<'s>, diagnostics: &mut Diagnostics) -> Vec<Artifact<'s>> {
    let archive = |(index, target): (TargetId, &&Target)| {
        let (path, binding) = (target.binding.archive.as_ref()?, &target.binding);
        let bytes = diagnostics
            .ok_or_report(files(compilation, index).and_then(|files| {
                zip(&files).map_err(|error| Diagnostic::io("make", path, error))
            }))?;
        let blank =
            Artifact::of_text(path.clone(), Text::default(), TargetSet::only(index), &binding.span);
        Some(Artifact {
            fingerprint: Fingerprint::of(&bytes),
            size: bytes.len(),
            content: Content::Bytes(bytes),
            sources: vec![binding.span.file.clone()],
            ..blank
        })
    };
    TargetId::enumerate(&compilation.site.targets).filter_map(archive).collect()
}

type Files = BTreeMap<RelPath, Vec<u8>>;

fn files(compilation: &Compilation<'_>, target: TargetId) -> Result<Files> {
    let mut files = Files::new();
    for artifact in
        compilation.artifacts.iter().filter(|artifact| artifact.targets.contains(target))
    {
        files.insert(artifact.path.clone(), compilation.bytes(artifact)?.into_owned());
    }
    files.extend(
        compilation
            .settings_alone(TargetSet::only(target))
            .into_iter()
            .map(|(path, file)| (path, file.text.into())),
    );
    Ok(files)
}

/// Stored and not compressed, so that no new version of a compressor can change the bytes.
fn zip(files: &Files) -> zip::result::ZipResult<Vec<u8>> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Stored)
        .last_modified_time(DateTime::default())
        .system(System::Unix);
    for (path, bytes) in files {
        // Not by the source's own bit, which a checkout on Windows lacks.
        let executable = bytes.starts_with(b"#!");
        writer.start_file(
            path.as_str(),
            options.unix_permissions(if executable { 0o755 } else { 0o644 }),
        )?;
        writer.write_all(bytes)?;
    }
    Ok(writer.finish()?.into_inner())
}
