//! The relative and aliased imports of JavaScript and TypeScript.

use std::path::Path;

use oxc_resolver::{Resolution, ResolveError, ResolveOptions, Resolver, TsconfigDiscovery};
use tree_sitter::Node;

use super::import::{BrokenImport, CodeImport, Ecosystem, ImportedName};
use super::project::ProjectFiles;
use crate::files::RelPath;
use crate::workflow::code::tree::{CodeTree, ancestors, descendants, parts};

const SOURCE_EXTENSIONS: [&str; 8] = ["ts", "tsx", "js", "jsx", "mts", "cts", "mjs", "cjs"];
const OTHER_EXTENSIONS: [&str; 5] = ["d.ts", "json", "node", "vue", "svelte"];
/// React Native picks `button.ios.tsx` for `./button`.
const PLATFORMS: [&str; 4] = ["ios", "android", "native", "web"];
/// Ways in which a module gets names that it does not spell out.
const IMPLICIT_EXPORTS: [&str; 5] = ["export *", "export type *", "export =", "exports", "define("];
/// By convention these stand for a package's `src`. They may be defined only in a bundler's
/// configuration, which is code that kfc cannot read.
const USUAL_ALIASES: [&str; 2] = ["@/", "~/"];
/// These mark a module that is made elsewhere: SvelteKit's `./$types`, React Router's `./+types`,
/// and the output of a webpack loader, as in `./loader!./a.txt`.
const VIRTUAL_MODULE_SIGNS: [char; 3] = ['$', '+', '!'];

pub struct ScriptResolver {
    resolver: Resolver,
}

pub fn find(tree: &CodeTree) -> Vec<CodeImport> {
    descendants(tree.root()).filter_map(|node| import_at(tree, node)).collect()
}

fn import_at(tree: &CodeTree, node: Node<'_>) -> Option<CodeImport> {
    match node.kind() {
        "import_statement" | "export_statement" | "import_require_clause" => {
            import_by_statement(tree, node)
        }
        "call_expression" => import_by_call(tree, node),
        _ => None,
    }
}

fn import_by_statement(tree: &CodeTree, statement: Node<'_>) -> Option<CodeImport> {
    let module = literal_path(tree, statement.child_by_field_name("source")?)?;
    let members = descendants(statement)
        .filter(|node| node.kind().ends_with("_specifier"))
        .filter_map(|specifier| specifier.child_by_field_name("name"))
        .map(|name| ImportedName::of(tree, name))
        .collect();
    Some(CodeImport { ecosystem: Ecosystem::Script, module, members, is_optional: false })
}

/// `require("./a")` or `import("./a")`.
fn import_by_call(tree: &CodeTree, call: Node<'_>) -> Option<CodeImport> {
    let function = tree.text_of(call.child_by_field_name("function")?);
    if !matches!(function, "require" | "import") {
        return None;
    }
    let arguments = parts(call.child_by_field_name("arguments")?);
    let module = literal_path(tree, *arguments.first()?)?;
    let is_optional = ancestors(call).any(|outer| outer.kind() == "try_statement");
    Some(CodeImport { is_optional, ..CodeImport::of_module(Ecosystem::Script, module) })
}

/// `None` for a path that is computed.
fn literal_path(tree: &CodeTree, expression: Node<'_>) -> Option<ImportedName> {
    match parts(expression)[..] {
        [path] if path.kind() == "string_fragment" => Some(ImportedName::of(tree, path)),
        _ => None,
    }
}

impl ScriptResolver {
    /// It accepts whatever Node.js, TypeScript or a common bundler would resolve.
    pub fn new() -> Self {
        let dotted = |extensions: &[&str]| -> Vec<String> {
            extensions.iter().map(|extension| format!(".{extension}")).collect()
        };
        let mut extensions = [dotted(&SOURCE_EXTENSIONS), dotted(&OTHER_EXTENSIONS)].concat();
        for platform in PLATFORMS {
            extensions.extend(["ts", "tsx", "js"].map(|end| format!(".{platform}.{end}")));
        }
        // In TypeScript, `./a.ts` is imported as `./a.js`.
        let extension_alias = vec![
            (".js".into(), dotted(&["ts", "tsx", "d.ts", "js", "jsx"])),
            (".jsx".into(), dotted(&["jsx", "tsx"])),
            (".mjs".into(), dotted(&["mjs", "mts", "d.mts"])),
            (".cjs".into(), dotted(&["cjs", "cts", "d.cts"])),
        ];
        let resolver = Resolver::new(ResolveOptions {
            tsconfig: Some(TsconfigDiscovery::Auto),
            alias_fields: vec![vec!["browser".into()]],
            main_fields: ["main", "module", "types"].map(Into::into).into(),
            extensions,
            extension_alias,
            ..ResolveOptions::default()
        });
        Self { resolver }
    }

    pub fn check(
        &self,
        project: &ProjectFiles<'_>,
        file: &RelPath,
        import: &CodeImport,
    ) -> Vec<BrokenImport> {
        let specifier = without_query(&import.module.text);
        let targets = self.targets(project, file, specifier);
        if targets.is_empty() || specifier.contains(VIRTUAL_MODULE_SIGNS) {
            return Vec::new();
        }
        match self.resolve(project, file, specifier, &targets) {
            Ok(module) => missing_members(project, module.path(), import),
            Err(ResolveError::NotFound(_) | ResolveError::ExtensionAlias(..))
                if !targets.iter().any(|target| may_exist(project, target)) =>
            {
                vec![import.no_such_file()]
            }
            // The file may yet be built, a `browser` field has turned it off, or a tsconfig or
            // package.json could not be read. None of these shows that the import is broken.
            Err(_) => Vec::new(),
        }
    }

    /// Tries the specifier as it is written, and then each of its `targets`, which covers the
    /// aliases that the resolver does not know. The error is that of the first attempt.
    fn resolve(
        &self,
        project: &ProjectFiles<'_>,
        file: &RelPath,
        specifier: &str,
        targets: &[RelPath],
    ) -> Result<Resolution, ResolveError> {
        let root = project.root();
        let as_written = self.resolver.resolve_file(file.under(root), specifier);
        if as_written.is_err() {
            for target in targets {
                let path = target.under(root);
                if let Ok(module) = self.resolver.resolve(root, &path.to_string_lossy()) {
                    return Ok(module);
                }
            }
        }
        as_written
    }

    /// The paths in the project that a specifier may stand for. A package has none.
    fn targets(&self, project: &ProjectFiles<'_>, file: &RelPath, specifier: &str) -> Vec<RelPath> {
        let is_relative = matches!(specifier.split('/').next(), Some("." | ".."));
        if is_relative {
            return file.parent().resolve(specifier).into_iter().collect();
        }
        if let Ok(Some(config)) = self.resolver.find_tsconfig(file.under(project.root()))
            && let Some(paths) = &config.compiler_options.paths
            && paths.keys().any(|pattern| is_alias_for(&pattern.to_string(), specifier))
        {
            let targets = config.resolve_path_alias_or_base_url(specifier);
            return targets
                .iter()
                .filter_map(|path| RelPath::below(project.root(), path))
                .collect();
        }
        match USUAL_ALIASES.iter().find_map(|alias| specifier.strip_prefix(alias)) {
            Some(path) => guessed_targets(project, file, path),
            None => Vec::new(),
        }
    }
}

/// `./a.css`, for `./a.css?inline` or `./a.css#icon`.
fn without_query(specifier: &str) -> &str {
    specifier.split_once(['?', '#']).map_or(specifier, |(path, _)| path)
}

/// Where `@/PATH` may lead if no tsconfig says. The alias may stand for any folder above the file's
/// own, or for that folder's `src`, provided that the path's first folder exists there.
fn guessed_targets(project: &ProjectFiles<'_>, file: &RelPath, path: &str) -> Vec<RelPath> {
    let first = path.split('/').next().unwrap_or(path);
    let folder = file.parent();
    let above = folder.ancestors().chain([RelPath::default()]);
    above
        .flat_map(|folder| [folder.child("src"), folder])
        .filter(|base| project.has_folder(&base.child(first)))
        .filter_map(|base| base.resolve(path))
        .collect()
}

/// The patterns `*` and `@*` do not count, since they match the names of packages too.
fn is_alias_for(pattern: &str, specifier: &str) -> bool {
    match pattern.split_once('*') {
        Some(("" | "@", _)) => false,
        Some((prefix, _)) => specifier.starts_with(prefix),
        None => pattern == specifier,
    }
}

/// Whether a target that does not resolve is still likely to, once the project is built.
fn may_exist(project: &ProjectFiles<'_>, target: &RelPath) -> bool {
    project.is_made_later(target, &["ts", "js"])
        || [".gen", "wasm"].iter().any(|part| target.name().contains(part))
        // The package is there, but its `main` has not been built.
        || project.has_file(&target.child("package.json"))
}

fn missing_members(
    project: &ProjectFiles<'_>,
    module: &Path,
    import: &CodeImport,
) -> Vec<BrokenImport> {
    let is_source = SOURCE_EXTENSIONS.iter().any(|end| module.extension() == Some(end.as_ref()));
    // With a query, as in `./a.js?worker`, the bundler makes another module of it.
    if import.members.is_empty() || !is_source || import.module.text.contains('?') {
        return Vec::new();
    }
    let Some(words) = project.words_of(module, &IMPLICIT_EXPORTS) else { return Vec::new() };
    let missing = import.members.iter().filter(|member| !words.has(&member.text));
    missing.map(|member| import.no_such_member(member)).collect()
}
