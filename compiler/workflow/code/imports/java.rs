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

/// The packages whose classes are all known.
pub struct JavaPackages<'a> {
    /// By the package's folder below the source root, such as `com/example/shop`.
    classes: HashMap<&'a str, HashSet<&'a str>>,
}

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
        let mut classes: HashMap<_, HashSet<_>> = HashMap::default();
        if project.all().iter().any(is_schema) {
            return Self { classes };
        }
        for file in project.all().iter().filter(|file| file.has_extension("java")) {
            if let Some(package) = package_of(file) {
                classes.entry(package).or_default().insert(file.stem());
            }
        }
        // Kotlin may put any class in any file, so a package that has Kotlin in it is not judged.
        for file in project.all().iter().filter(|file| file.has_extension("kt")) {
            let Some((folder, _)) = file.as_str().rsplit_once('/') else { continue };
            for source_root in ["/java/", "/kotlin/"] {
                if let Some((_, package)) = folder.split_once(source_root) {
                    classes.remove(package);
                }
            }
        }
        Self { classes }
    }

    pub fn check(&self, import: &CodeImport) -> Option<BrokenImport> {
        // The package ends at the first capital letter, as in `shop.cart.Cart.Item`.
        let names: Vec<_> = import.module.text.split('.').collect();
        let class_at = names.iter().position(|name| name.starts_with(char::is_uppercase))?;
        let class = names[class_at];
        let classes = self.classes.get(names[..class_at].join("/").as_str())?;
        if classes.contains(class) || may_be_generated(class, classes) {
            return None;
        }
        Some(import.no_such_file())
    }
}

fn is_schema(file: &RelPath) -> bool {
    SCHEMA_EXTENSIONS.iter().any(|extension| file.has_extension(extension))
}

/// `shop/cart`, for `src/main/java/shop/cart/Cart.java`.
fn package_of(file: &RelPath) -> Option<&str> {
    // The source root may also be named like `java11`, for the classes of one Java release.
    let (_, after_java) = file.as_str().split_once("/java")?;
    let (_, below_root) = after_java.split_once('/')?;
    let (package, _) = below_root.rsplit_once('/')?;
    Some(package)
}

/// Android generates `R`, and Querydsl a `QOrder` in the package of each entity such as `Order`.
fn may_be_generated(class: &str, package: &HashSet<&str>) -> bool {
    class == "R"
        || class.strip_prefix('Q').is_some_and(|entity| package.contains(entity))
        || GENERATED_NAMES.iter().any(|part| class.contains(part))
}
