//! Finds out a module's header: from the cache if the file is unchanged, or else by parsing it.

use std::sync::Arc;

use super::cache::Cache;
use super::cached::ScannedModule;
use super::identify::{IdentifiedFile, identify, read_unchanged};
use crate::diagnostic::{Diagnostic, Diagnostics, Level, Result, rules};
use crate::files::Digest;
use crate::files::encoding::SavedStyle;
use crate::lint;
use crate::source::discover::ModuleFile;
use crate::source::module::{self, Header, Module, TargetName};
use crate::source::native;
use crate::source::project::Project;
use crate::text::Text;
use crate::text::limits::TEXT_BYTES;

pub struct ModuleScanner<'a> {
    project: &'a Project,
    cache: &'a Cache,
    /// The digest of the ways in which the clients' own files are read.
    clients: Digest,
}

pub struct ModuleScan {
    pub scanned: Arc<ScannedModule>,
    /// The whole module, if it had to be parsed.
    pub parsed: Option<Module>,
}

impl<'a> ModuleScanner<'a> {
    pub fn new(project: &'a Project, cache: &'a Cache) -> Self {
        Self { project, cache, clients: project.clients.digest() }
    }

    pub fn scan(&self, file: &ModuleFile) -> Result<ModuleScan> {
        match self.recall_or_parse(file) {
            // A client's own file does not fail the build. It is only not shared.
            Err(error) if file.in_place.is_some() => Err(native::stays(error)),
            result => result,
        }
    }

    fn recall_or_parse(&self, file: &ModuleFile) -> Result<ModuleScan> {
        let tree = &self.project.tree;
        let IdentifiedFile { identity, bytes } =
            identify(tree, &self.cache.stamps, &file.entry, TEXT_BYTES)?;
        let digest = identity.fingerprint.exact;
        if let Some(known) = self.cache.headers.get(&file.entry.path)
            && known.digest == digest
            && known.parse_inputs == self.parse_inputs(file, &known.header)
        {
            return Ok(ModuleScan { scanned: known.clone(), parsed: None });
        }

        let bytes = match bytes {
            Some(bytes) => bytes,
            None => read_unchanged(tree, &file.entry, digest)?,
        };
        let mut diagnostics = Diagnostics::default();
        let mut module = parse(file, bytes, self.project, lint::check_text, &mut diagnostics)?;
        if file.in_place.is_some() {
            diagnostics = withhold_if_misread(&mut module.header, diagnostics);
        }
        lint::check_module(&module, &mut diagnostics);

        let platforms = module.platforms.pairs().iter();
        let scanned = Arc::new(ScannedModule {
            digest,
            parse_inputs: self.parse_inputs(file, &module.header),
            header: module.header.clone(),
            platforms: platforms
                .map(|(name, _)| TargetName { name: name.value.clone(), span: name.span.clone() })
                .collect(),
            diagnostics: diagnostics.into_vec(),
        });
        self.cache.headers.learn(file.entry.path.clone(), scanned.clone());
        Ok(ModuleScan { scanned, parsed: Some(module) })
    }

    /// Everything but the file's bytes that its header depends on.
    fn parse_inputs(&self, file: &ModuleFile, header: &Header) -> Digest {
        let seen_at = file.in_place.as_ref().map(|source| &source.seen_at);
        let clients = header.native.is_some().then_some(self.clients);
        Digest::of_value(&(file.implied, &file.name, file.is_third_party, seen_at, clients))
    }
}

/// Parses a module that was scanned earlier in this run.
pub fn parse_again(file: &ModuleFile, digest: Digest, project: &Project) -> Result<Module> {
    let bytes = read_unchanged(&project.tree, &file.entry, digest)?;
    // The scan has reported its diagnostics already, from the cache if need be.
    parse(file, bytes, project, |_, _| {}, &mut Diagnostics::default())
}

fn parse(
    file: &ModuleFile,
    bytes: Vec<u8>,
    project: &Project,
    lint_text: fn(&Text, &mut Diagnostics),
    diagnostics: &mut Diagnostics,
) -> Result<Module> {
    let saved = SavedStyle::of(&bytes);
    let text = Text::decode(&file.entry.path, bytes, diagnostics)?;
    lint_text(&text, diagnostics);
    Ok(module::parse(file, text, saved, &|path| project.clients.spot(path), diagnostics))
}

/// The part of a source in place that kfc could not read may hold a guard, so such a file is given
/// to no other client. Its errors become notes that say so.
fn withhold_if_misread(header: &mut Header, found: Diagnostics) -> Diagnostics {
    let is_misread = |found: &Diagnostic| {
        found.level == Level::Error || found.rule == rules::LEGACY_ENCODING.name
    };
    if found.iter().any(is_misread)
        && let Some(native) = &mut header.native
    {
        native.stays = Some("kfc cannot read all of it".into());
    }
    let soften = |found| if is_misread(&found) { native::stays(found) } else { found };
    found.into_iter().map(soften).collect()
}
