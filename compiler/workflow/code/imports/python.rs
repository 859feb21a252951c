//! Python's relative imports, and its absolute imports of the project's own packages.

use tree_sitter::Node;

use super::import::{BrokenImport, CodeImport, Ecosystem, ImportedName};
use super::project::ProjectFiles;
use crate::files::RelPath;
use crate::workflow::code::tree::{CodeTree, ancestors, descendants};

/// A stub, or a compiled extension such as `fast.cpython-312-x86_64-linux-gnu.so` and its source.
const OTHER_MODULE_ENDINGS: [&str; 6] = [".pyi", ".pyx", ".so", ".pyd", ".c", ".py.in"];
/// Ways in which a module gets names that it does not spell out.
const IMPLICIT_EXPORTS: [&str; 6] =
    ["import *", "def __getattr__", "globals()", "sys.modules", "__path__", "lazy"];
const PROJECT_FILES: [&str; 3] = ["pyproject.toml", "setup.py", "requirements.txt"];
/// The tools that write these modules run at build time.
const GENERATED_ENDINGS: [&str; 3] = ["_pb2", "_pb2_grpc", "_version"];

enum PythonModule {
    File(RelPath),
    Package(RelPath),
    /// It exists, or may, but its names cannot be read.
    Opaque,
    Missing,
}

pub fn find(tree: &CodeTree) -> Vec<CodeImport> {
    let mut imports = Vec::new();
    let is_import =
        |node: &Node<'_>| matches!(node.kind(), "import_statement" | "import_from_statement");
    for statement in descendants(tree.root()).filter(is_import) {
        let is_optional = ancestors(statement).any(|outer| outer.kind() == "try_statement");
        let import = |module, members| CodeImport {
            ecosystem: Ecosystem::Python,
            module,
            members,
            is_optional,
        };
        let mut cursor = statement.walk();
        let names = statement.children_by_field_name("name", &mut cursor).map(|name| {
            // `a as b` holds `a` as its own name.
            ImportedName::of(tree, name.child_by_field_name("name").unwrap_or(name))
        });
        match statement.child_by_field_name("module_name") {
            Some(module) => imports.push(import(ImportedName::of(tree, module), names.collect())),
            None => imports.extend(names.map(|module| import(module, Vec::new()))),
        }
    }
    imports
}

pub fn check(project: &ProjectFiles<'_>, file: &RelPath, import: &CodeImport) -> Vec<BrokenImport> {
    // A stub may describe part of a package that is installed elsewhere.
    if file.has_extension("pyi") {
        return Vec::new();
    }
    let name = &import.module.text;
    let dotted = name.trim_start_matches('.');
    let bases = match name.len() - dotted.len() {
        0 => search_path(project, file, dotted),
        dots => parent_package(file, dots).into_iter().collect(),
    };

    // Which folder comes first is decided at run time, so any of them will do.
    let by_base = bases.iter().map(|base| match locate(project, base, dotted) {
        PythonModule::Missing => vec![import.no_such_file()],
        module => {
            let members = import.members.iter();
            let missing = members.filter(|member| !may_have(project, &module, &member.text));
            missing.map(|member| import.no_such_member(member)).collect()
        }
    });
    by_base.min_by_key(Vec::len).unwrap_or_default()
}

fn parent_package(file: &RelPath, dots: usize) -> Option<RelPath> {
    let mut folder = file.clone();
    for _ in 0..dots {
        if folder.is_root() {
            return None;
        }
        folder = folder.parent();
    }
    Some(folder)
}

/// The folders from which `dotted` may be imported. With none, the import is of another project.
fn search_path(project: &ProjectFiles<'_>, file: &RelPath, dotted: &str) -> Vec<RelPath> {
    let top = dotted.split('.').next().unwrap_or(dotted);
    let is_package = |folder: &RelPath| project.has_file(&folder.child("__init__.py"));
    let has_module = |base: &RelPath| project.has_file(&base.child(&format!("{top}.py")));

    let mut bases = Vec::new();
    let mut is_own = false;
    for folder in file.ancestors().chain([RelPath::default()]) {
        let source = folder.child("src");
        let own = folder.child(top);
        if folder.is_root()
            || PROJECT_FILES.iter().any(|name| project.has_file(&folder.child(name)))
        {
            // A package need not have an `__init__.py`, but neither has a folder of other things.
            let is_namespace =
                top == "src" || (file.is_within(&own) && dotted.matches('.').count() > 1);
            is_own |= is_package(&own) || is_package(&source.child(top)) || has_module(&folder);
            is_own |= is_namespace && project.has_folder(&own);
        } else if !is_package(&folder) {
            is_own |= is_package(&own) && (file.is_within(&own) || file.parent() == folder);
        }
        bases.extend([source, folder]);
    }
    bases.retain(|base| is_own && (has_module(base) || project.has_folder(&base.child(top))));
    bases
}

fn locate(project: &ProjectFiles<'_>, base: &RelPath, dotted: &str) -> PythonModule {
    let mut module = PythonModule::Package(base.clone());
    for name in dotted.split('.').filter(|name| !name.is_empty()) {
        module = match module {
            PythonModule::Package(folder) => submodule(project, &folder, name),
            // A file can make modules of its own, as `six` makes `six.moves`.
            PythonModule::File(_) if !may_have(project, &module, name) => PythonModule::Missing,
            PythonModule::File(_) | PythonModule::Opaque => PythonModule::Opaque,
            PythonModule::Missing => PythonModule::Missing,
        };
    }
    module
}

fn submodule(project: &ProjectFiles<'_>, folder: &RelPath, name: &str) -> PythonModule {
    let path = folder.child(name);
    let file = folder.child(&format!("{name}.py"));
    if project.has_file(&path.child("__init__.py")) {
        return PythonModule::Package(path);
    }
    if project.has_file(&file) {
        return PythonModule::File(file);
    }
    if project.has_file(&path.child("__init__.pyi")) {
        return PythonModule::Opaque;
    }
    if project.has_folder(&path) {
        return PythonModule::Package(path);
    }

    let is_other_form = |sibling: &String| {
        sibling.strip_prefix(name).is_some_and(|rest| rest.starts_with('.'))
            && OTHER_MODULE_ENDINGS.iter().any(|end| sibling.ends_with(end))
    };
    let init = project.read(&folder.child("__init__.py").under(project.root())).unwrap_or_default();
    let may_exist = project.names_in(folder).iter().any(is_other_form)
        || GENERATED_ENDINGS.iter().any(|end| name.ends_with(end))
        || project.is_made_later(&path, &["py"])
        || ["sys.modules[f", "sys.modules[__name__", "__path__ =", "__path__."]
            .iter()
            .any(|code| init.contains(code));
    if may_exist { PythonModule::Opaque } else { PythonModule::Missing }
}

fn may_have(project: &ProjectFiles<'_>, module: &PythonModule, name: &str) -> bool {
    let file = match module {
        PythonModule::File(file) => file.clone(),
        PythonModule::Package(folder) => {
            if !matches!(submodule(project, folder, name), PythonModule::Missing) {
                return true;
            }
            folder.child("__init__.py")
        }
        PythonModule::Opaque | PythonModule::Missing => return true,
    };
    let is_implicit = matches!(name, "__doc__" | "__file__" | "__name__" | "__path__");
    let words = || project.words_of(&file.under(project.root()), &IMPLICIT_EXPORTS);
    is_implicit || (project.has_file(&file) && words().is_none_or(|words| words.has(name)))
}
