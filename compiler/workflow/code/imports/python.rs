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
/// Code by which a package's `__init__.py` gives it submodules that have no file in its folder.
const IMPLICIT_SUBMODULES: [&str; 4] =
    ["sys.modules[f", "sys.modules[__name__", "__path__ =", "__path__."];
/// A folder with one of these is the top of a Python project.
const PROJECT_FILES: [&str; 3] = ["pyproject.toml", "setup.py", "requirements.txt"];
/// How the names end of modules that are generated at build time.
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
            // In `a as b`, the imported name is one level further down.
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

    // The order of the search path is known only at run time, so the best match counts. With no
    // folder to search, the import is of another project, and is not judged.
    let by_base = bases.iter().map(|base| check_from(project, base, dotted, import));
    by_base.min_by_key(Vec::len).unwrap_or_default()
}

/// What would be broken if Python looked for the module in `base`.
fn check_from(
    project: &ProjectFiles<'_>,
    base: &RelPath,
    dotted: &str,
    import: &CodeImport,
) -> Vec<BrokenImport> {
    let module = locate(project, base, dotted);
    if let PythonModule::Missing = module {
        return vec![import.no_such_file()];
    }
    let missing = import.members.iter().filter(|member| !may_have(project, &module, &member.text));
    missing.map(|member| import.no_such_member(member)).collect()
}

/// The folder that the leading dots of a relative import stand for. `None` above the workspace.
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

/// The folders from which an absolute import may resolve. There are none for another project's.
fn search_path(project: &ProjectFiles<'_>, file: &RelPath, dotted: &str) -> Vec<RelPath> {
    let folders = || file.ancestors().chain([RelPath::default()]);
    if !folders().any(|folder| is_own_import(project, file, dotted, &folder)) {
        return Vec::new();
    }
    let top = top_name(dotted);
    folders()
        .flat_map(|folder| [folder.child("src"), folder])
        .filter(|base| has_module(project, base, top) || project.has_folder(&base.child(top)))
        .collect()
}

/// Whether `folder`, which holds `file`, shows that `dotted` names the project's own code.
///
/// A matching name is not enough: `app/logging/` does not make `import logging` the project's.
fn is_own_import(
    project: &ProjectFiles<'_>,
    file: &RelPath,
    dotted: &str,
    folder: &RelPath,
) -> bool {
    let top = top_name(dotted);
    let package = folder.child(top);
    if !is_project_root(project, folder) {
        // Such a folder is on the search path only for its own scripts, and for the package itself.
        let can_see_package = file.is_within(&package) || file.parent() == *folder;
        return can_see_package && !is_package(project, folder) && is_package(project, &package);
    }

    // A namespace package has no `__init__.py`, so it looks like any other folder. It counts only
    // if it is `src`, or if a file inside it imports something at least two levels down in it.
    let may_be_namespace =
        top == "src" || (file.is_within(&package) && dotted.matches('.').count() > 1);
    is_package(project, &package)
        || is_package(project, &folder.child("src").child(top))
        || has_module(project, folder, top)
        || (may_be_namespace && project.has_folder(&package))
}

/// `app`, for `app.db.models`.
fn top_name(dotted: &str) -> &str {
    dotted.split_once('.').map_or(dotted, |(top, _)| top)
}

fn is_project_root(project: &ProjectFiles<'_>, folder: &RelPath) -> bool {
    folder.is_root() || PROJECT_FILES.iter().any(|name| project.has_file(&folder.child(name)))
}

fn is_package(project: &ProjectFiles<'_>, folder: &RelPath) -> bool {
    project.has_file(&folder.child("__init__.py"))
}

fn has_module(project: &ProjectFiles<'_>, folder: &RelPath, name: &str) -> bool {
    project.has_file(&folder.child(&format!("{name}.py")))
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
    if is_package(project, &path) {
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
    if may_exist_without_source(project, folder, name) {
        return PythonModule::Opaque;
    }
    PythonModule::Missing
}

/// Whether a module that has no `.py` file may be compiled, generated or made at run time.
fn may_exist_without_source(project: &ProjectFiles<'_>, folder: &RelPath, name: &str) -> bool {
    let is_other_form = |sibling: &String| {
        sibling.strip_prefix(name).is_some_and(|rest| rest.starts_with('.'))
            && OTHER_MODULE_ENDINGS.iter().any(|end| sibling.ends_with(end))
    };
    project.names_in(folder).iter().any(is_other_form)
        || GENERATED_ENDINGS.iter().any(|end| name.ends_with(end))
        || project.is_made_later(&folder.child(name), &["py"])
        || has_implicit_submodules(project, folder)
}

fn has_implicit_submodules(project: &ProjectFiles<'_>, package: &RelPath) -> bool {
    let init = project.read(&package.child("__init__.py").under(project.root()));
    init.is_some_and(|init| IMPLICIT_SUBMODULES.iter().any(|code| init.contains(code)))
}

/// False only if `module` certainly has no such member or submodule.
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
    let is_in_every_module = matches!(name, "__doc__" | "__file__" | "__name__" | "__path__");
    if is_in_every_module {
        return true;
    }
    // A namespace package has no file, and so no names but those of its submodules.
    if !project.has_file(&file) {
        return false;
    }
    let words = project.words_of(&file.under(project.root()), &IMPLICIT_EXPORTS);
    words.is_none_or(|words| words.has(name))
}
