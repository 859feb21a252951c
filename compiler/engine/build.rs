//! What a session has compiled, and the way from there to its plans.

use std::borrow::Cow;

use foldhash::HashSet;

use super::Session;
use super::assemble::{Artifact, Compilation};
use super::disk::OutputDisk;
use super::ownership::manifest::TargetRecord;
use super::plan::{self, Change, Payload, Plan, Retire, Wanted};
use crate::diagnostic::{Diagnostic, Diagnostics, Level, Result, rules};
use crate::files::RelPath;

/// What every output folder should hold.
pub struct Build<'s> {
    pub(super) session: &'s Session,
    pub compilations: Vec<Compilation<'s>>,
    pub(super) found: Vec<Diagnostic>,
    /// The targets to clean; all of them, if it is empty.
    pub(super) cleaning: Option<Vec<String>>,
}

impl<'s> Build<'s> {
    pub(super) fn is_cleaning(&self) -> bool {
        self.cleaning.is_some()
    }

    pub fn diagnostics(&self) -> Diagnostics {
        self.session.settle(self.found.iter().cloned().collect())
    }

    /// The plans, and all that was found on the way to them. With an error there are no plans,
    /// since they would remove the output of whatever could not be compiled.
    pub fn plan(&self) -> (Vec<Plan>, Diagnostics) {
        let diagnostics = self.diagnostics();
        if diagnostics.has_errors() {
            return (Vec::new(), diagnostics);
        }
        let (plans, diagnostics) = self.plan_despite(diagnostics);
        (if diagnostics.has_errors() { Vec::new() } else { plans }, diagnostics)
    }

    /// As [`Self::plan`], past the errors that `lints` could lift. These plans are only to be read.
    pub fn plan_for_trial(&self) -> (Vec<Plan>, Diagnostics) {
        let diagnostics = self.diagnostics();
        if diagnostics.iter().any(|found| found.level == Level::Error) {
            return (Vec::new(), diagnostics);
        }
        self.plan_despite(diagnostics)
    }

    fn plan_despite(&self, mut diagnostics: Diagnostics) -> (Vec<Plan>, Diagnostics) {
        let request = &self.session.request;
        let retire = match &self.cleaning {
            Some(names) if names.is_empty() => Retire::Absent,
            Some(names) => Retire::Named(names),
            None if !request.targets.is_empty() => Retire::Nobody,
            None if request.output.is_some() => Retire::Absent,
            None => Retire::Unconfigured,
        };
        let plans: Option<_> = self
            .compilations
            .iter()
            .map(|compilation| plan_folder(compilation, retire, &mut diagnostics))
            .collect();
        (plans.unwrap_or_default(), self.session.settle(diagnostics))
    }

    /// Each plan, with what it was made from.
    pub fn with<'a>(
        &'a self,
        plans: &'a [Plan],
    ) -> impl Iterator<Item = (&'a Compilation<'s>, &'a Plan)> {
        self.compilations.iter().zip(plans)
    }
}

/// What a changed file will hold.
pub fn bytes_after<'a>(
    compilation: &'a Compilation<'_>,
    change: &'a Change,
) -> Result<Cow<'a, [u8]>> {
    match &change.payload {
        Payload::Nothing => Ok(Cow::Borrowed(&[])),
        Payload::Wanted => compilation.bytes_at(&change.path),
        Payload::Bytes(bytes) => Ok(bytes.into()),
        Payload::Link(target) => Ok(target.as_bytes().into()),
    }
}

fn plan_folder(
    compilation: &Compilation<'_>,
    retire: Retire<'_>,
    diagnostics: &mut Diagnostics,
) -> Option<Plan> {
    let site = &compilation.site;
    let targets = site.targets.iter().map(|target| TargetRecord {
        name: target.name.clone(),
        platform: target.binding.name.clone(),
        model: target.profile.id.value.clone(),
        unlisted: !target.configured,
    });
    let wanted = Wanted {
        folder: &site.folder,
        targets: targets.collect(),
        built: site.matching(|target| target.wanted),
        retire,
        installer: site.session.request.user.then(|| site.session.project.tree.root()),
        files: compilation.artifacts.iter().map(Artifact::wanted).collect(),
        entries: &compilation.entries,
        sources: diagnostics.ok_or_report(sources_within(compilation))?,
        in_place: if site.folder.is_projects_own() {
            &site.session.project.in_place.files
        } else {
            &HashSet::default()
        },
        imports: &|source, path| {
            let bases = site.layout.instructions.files.iter().filter_map(|file| file.base);
            let mut natives = bases.filter_map(|base| site.candidates[base].native());
            natives.any(|native| native.homes.contains(source) && native.imports.contains(path))
        },
        styles: &site.session.cache.styles,
        content: &|path| compilation.bytes_at(path).map(Cow::into_owned),
    };
    let disk = OutputDisk {
        folder: &site.folder,
        stamps: &site.session.cache.stamps,
        ignored: site.session.ignored_by_people,
        kept_out_of_git: &compilation.kept_out_of_git,
        history: compilation.history(),
    };
    Some(plan::plan(&wanted, &site.ledger, &disk, diagnostics))
}

/// The sources that lie in the output folder. Fails if the folder itself lies among them.
fn sources_within(compilation: &Compilation<'_>) -> Result<Vec<RelPath>> {
    let (project, folder) = (&compilation.site.session.project, &compilation.site.folder);
    let included = compilation.artifacts.iter().flat_map(|artifact| &artifact.record.included);
    let included: HashSet<_> =
        included.filter(|path| !path.is_within(&project.modules_folder())).collect();
    let mut sources = project.source_paths();
    sources.extend(included.into_iter().map(|path| project.tree.on_disk(path)));
    if sources.iter().any(|source| folder.dir.starts_with(source)) {
        let shown = folder.show(&RelPath::default());
        let error =
            rules::UNSAFE_PATH.says(format!("the output folder {shown} is among the sources"));
        return Err(error.hint("choose an `output` outside them"));
    }
    Ok(sources.iter().filter_map(|source| RelPath::below(&folder.dir, source)).collect())
}
