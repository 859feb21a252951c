//! Java's imports of classes from the project's own packages.

use foldhash::{HashMap, HashSet};

use super::import::{BrokenImport, CodeImport, Ecosystem, ImportedName};
use super::project::ProjectFiles;
use crate::files::RelPath;
use crate::workflow::code::tree::{CodeTree, parts};

/// Parts of the names that common generators give their classes.
const GENERATED_NAMES: [&str; 9] =
    ["BuildConfig", "Binding", "Impl", "Builder", "Grpc", "Proto", "Dagger", "Immutable", "_"];

/// With one of these, the build may generate classes of any name.
const SCHEMA_EXTENSIONS: [&str; 5] = ["proto", "avsc", "thrift", "xsd", "g4"];

/// The classes of each package, by the package's folder below a `java` folder.
pub struct JavaPackages<'a>(HashMap<&'a str, HashSet<&'a str>>);

pub fn find(tree: &CodeTree) -> Vec<CodeImport> {
    let declarations = parts(tree.root()).into_iter();
    declarations
        .filter(|node| node.kind() == "import_declaration")
        .filter_map(|node| parts(node).first().copied())
        .map(|name| CodeImport::of_module(Ecosystem::Java, ImportedName::of(tree, name)))
        // A library or a generator can add to a package, so a missing class is never certain.
        .map(|import| CodeImport { is_optional: true, ..import })
        .collect()
}

impl<'a> JavaPackages<'a> {
    pub fn of(project: &ProjectFiles<'a>) -> Self {
        let mut packages: HashMap<_, HashSet<_>> = HashMap::default();
        let is_schema =
            |file: &RelPath| SCHEMA_EXTENSIONS.iter().any(|end| file.has_extension(end));
        if project.all().iter().any(is_schema) {
            return Self(packages);
        }
        for file in project.all().iter().filter(|file| file.has_extension("java")) {
            // The folder may also be `java11`, for one release's classes.
            if let Some((_, rest)) = file.as_str().split_once("/java")
                && let Some((_, path)) = rest.split_once('/')
                && let Some((package, _)) = path.rsplit_once('/')
            {
                packages.entry(package).or_default().insert(file.stem());
            }
        }
        // Kotlin may put any class in any file, so its packages are not judged.
        for file in project.all().iter().filter(|file| file.has_extension("kt")) {
            let folder = file.as_str().rsplit_once('/').map_or("", |(folder, _)| folder);
            for root in ["/java/", "/kotlin/"] {
                packages.remove(folder.split_once(root).map_or("", |(_, package)| package));
            }
        }
        Self(packages)
    }

    pub fn check(&self, import: &CodeImport) -> Option<BrokenImport> {
        let names: Vec<_> = import.module.text.split('.').collect();
        let class_at = names.iter().position(|name| name.starts_with(char::is_uppercase))?;
        let class = names[class_at];
        let classes = self.0.get(names[..class_at].join("/").as_str())?;
        let may_be_generated = class == "R"
            || class.strip_prefix('Q').is_some_and(|entity| classes.contains(entity))
            || GENERATED_NAMES.iter().any(|part| class.contains(part));
        if classes.contains(class) || may_be_generated {
            return None;
        }
        Some(import.no_such_file())
    }
}
