//! Go's imports of packages in the same module.

use super::import::{BrokenImport, CodeImport, Ecosystem, ImportedName};
use super::project::ProjectFiles;
use crate::files::RelPath;
use crate::workflow::code::tree::{CodeTree, descendants, parts};

pub struct GoModules(Vec<GoModule>);

struct GoModule {
    folder: RelPath,
    /// What the import of each of its packages starts with.
    path: String,
    required: Vec<String>,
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
        Self(manifests.filter_map(|file| GoModule::read(project, file)).collect())
    }

    pub fn check(
        &self,
        project: &ProjectFiles<'_>,
        file: &RelPath,
        import: &CodeImport,
    ) -> Option<BrokenImport> {
        let around = self.0.iter().filter(|module| file.is_within(&module.folder));
        let module = around.max_by_key(|module| module.folder.as_str().len())?;
        let package = &import.module.text;
        let below = package.strip_prefix(&module.path)?.strip_prefix('/')?;
        // `example.com/shop/v2` may be another module than `example.com/shop`.
        if module.required.iter().any(|other| package.starts_with(other)) {
            return None;
        }
        let folder = module.folder.resolve(below)?;
        let has_code = project.names_in(&folder).iter().any(|name| name.ends_with(".go"));
        if has_code || project.is_made_later(&folder.child("any"), &["go", "pb.go"]) {
            return None;
        }
        Some(import.no_such_file())
    }
}

impl GoModule {
    fn read(project: &ProjectFiles<'_>, file: &RelPath) -> Option<Self> {
        let text = project.read(&file.under(project.root()))?;
        let stated = text.lines().find_map(|line| line.trim().strip_prefix("module "))?;
        let path = stated.split_whitespace().next()?.trim_matches('"');
        let longer = text.split_whitespace().filter(|word| word.starts_with(path) && *word != path);
        let required = longer.map(Into::into).collect();
        Some(Self { folder: file.parent(), path: path.into(), required })
    }
}
