//! Go's imports of packages in the same module.

use super::import::{BrokenImport, CodeImport, Ecosystem, ImportedName};
use super::project::ProjectFiles;
use crate::files::RelPath;
use crate::workflow::code::tree::{CodeTree, descendants, parts};

pub struct GoModules {
    modules: Vec<GoModule>,
}

struct GoModule {
    folder: RelPath,
    /// The module path, with which the import path of each of its packages starts.
    path: String,
    /// The other modules in its go.mod whose paths start with this one's, as `example.com/shop/v2`
    /// starts with `example.com/shop`.
    lookalikes: Vec<String>,
}

pub fn find(tree: &CodeTree) -> Vec<CodeImport> {
    let declarations = parts(tree.root()).into_iter();
    declarations
        .filter(|node| node.kind() == "import_declaration")
        .flat_map(descendants)
        .filter(|node| node.kind() == "interpreted_string_literal_content")
        .map(|path| CodeImport::of_module(Ecosystem::Go, ImportedName::of(tree, path)))
        .collect()
}

impl GoModules {
    pub fn of(project: &ProjectFiles<'_>) -> Self {
        let manifests = project.all().iter().filter(|file| file.name() == "go.mod");
        Self { modules: manifests.filter_map(|file| GoModule::read(project, file)).collect() }
    }

    pub fn check(
        &self,
        project: &ProjectFiles<'_>,
        file: &RelPath,
        import: &CodeImport,
    ) -> Option<BrokenImport> {
        let module = self.innermost_around(file)?;
        let folder = module.folder_of(&import.module.text)?;
        let has_code = project.names_in(&folder).iter().any(|name| name.ends_with(".go"));
        // An import names no file, so a made-up name stands for the package's generated files.
        if has_code || project.is_made_later(&folder.child("any"), &["go", "pb.go"]) {
            return None;
        }
        Some(import.no_such_file())
    }

    fn innermost_around(&self, file: &RelPath) -> Option<&GoModule> {
        let around = self.modules.iter().filter(|module| file.is_within(&module.folder));
        around.max_by_key(|module| module.folder.as_str().len())
    }
}

impl GoModule {
    fn read(project: &ProjectFiles<'_>, file: &RelPath) -> Option<Self> {
        let text = project.read(&file.under(project.root()))?;
        let stated = text.lines().find_map(|line| line.trim().strip_prefix("module "))?;
        let path = stated.split_whitespace().next()?.trim_matches('"');
        let is_lookalike = |word: &&str| word.starts_with(path) && *word != path;
        let lookalikes = text.split_whitespace().filter(is_lookalike).map(Into::into).collect();
        Some(Self { folder: file.parent(), path: path.into(), lookalikes })
    }

    /// `None` if the package belongs to another module.
    fn folder_of(&self, package: &str) -> Option<RelPath> {
        let below = package.strip_prefix(&self.path)?.strip_prefix('/')?;
        if self.lookalikes.iter().any(|other| package.starts_with(other)) {
            return None;
        }
        self.folder.resolve(below)
    }
}
