//! The relative and aliased imports of JavaScript and TypeScript.

use std::path::Path;

use oxc_resolver::{ResolveError, ResolveOptions, Resolver, TsconfigDiscovery};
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
/// By custom these stand for a package's `src`, though only the bundler's settings may say so.
const USUAL_ALIASES: [&str; 2] = ["@/", "~/"];

pub struct ScriptResolver(Resolver);

pub fn find(tree: &CodeTree) -> Vec<CodeImport> {
    descendants(tree.root()).filter_map(|node| import_at(tree, node)).collect()
}

fn import_at(tree: &CodeTree, node: Node<'_>) -> Option<CodeImport> {
    let mut members = Vec::new();
    let mut is_optional = false;
    let source = match node.kind() {
        "import_statement" | "export_statement" | "import_require_clause" => {
            let source = node.child_by_field_name("source")?;
            let specifiers = descendants(node).filter(|each| each.kind().ends_with("_specifier"));
            let names = specifiers.filter_map(|each| each.child_by_field_name("name"));
            members.extend(names.map(|name| ImportedName::of(tree, name)));
            source
        }
        "call_expression" => {
            if !matches!(tree.text_of(node.child_by_field_name("function")?), "require" | "import")
            {
                return None;
            }
            is_optional = ancestors(node).any(|outer| outer.kind() == "try_statement");
            *parts(node.child_by_field_name("arguments")?).first()?
        }
        _ => return None,
    };
    let [path] = parts(source)[..] else { return None };
    if path.kind() != "string_fragment" {
        return None;
    }
    let module = ImportedName::of(tree, path);
    Some(CodeImport { ecosystem: Ecosystem::Script, module, members, is_optional })
}

impl ScriptResolver {
    /// It takes what Node.js, TypeScript or any common bundler would.
    pub fn new() -> Self {
        let dotted = |extensions: &[&str]| -> Vec<String> {
            extensions.iter().map(|extension| format!(".{extension}")).collect()
        };
        let mut extensions = [dotted(&SOURCE_EXTENSIONS), dotted(&OTHER_EXTENSIONS)].concat();
        for platform in PLATFORMS {
            extensions.extend(["ts", "tsx", "js"].map(|end| format!(".{platform}.{end}")));
        }
        // TypeScript has `./a.ts` imported as `./a.js`.
        let extension_alias = vec![
            (".js".into(), dotted(&["ts", "tsx", "d.ts", "js", "jsx"])),
            (".jsx".into(), dotted(&["jsx", "tsx"])),
            (".mjs".into(), dotted(&["mjs", "mts", "d.mts"])),
            (".cjs".into(), dotted(&["cjs", "cts", "d.cts"])),
        ];
        Self(Resolver::new(ResolveOptions {
            tsconfig: Some(TsconfigDiscovery::Auto),
            alias_fields: vec![vec!["browser".into()]],
            main_fields: ["main", "module", "types"].map(Into::into).into(),
            extensions,
            extension_alias,
            ..ResolveOptions::default()
        }))
    }

    pub fn check(
        &self,
        project: &ProjectFiles<'_>,
        file: &RelPath,
        import: &CodeImport,
    ) -> Vec<BrokenImport> {
        let specifier = import.module.text.split(['?', '#']).next().unwrap_or_default();
        let targets = self.targets(project, file, specifier);
        // SvelteKit's `./$types` and React Router's `./+types` are generated elsewhere.
        if targets.is_empty() || specifier.contains(['$', '+', '!']) {
            return Vec::new();
        }

        let importer = file.under(project.root());
        let resolved = self.0.resolve_file(&importer, specifier).or_else(|error| {
            let mut by_path = targets.iter().filter_map(|target| {
                let path = target.under(project.root());
                self.0.resolve(project.root(), &path.to_string_lossy()).ok()
            });
            by_path.next().ok_or(error)
        });
        match resolved {
            Ok(module) => missing_members(project, module.path(), import),
            Err(ResolveError::NotFound(_) | ResolveError::ExtensionAlias(..))
                if !targets.iter().any(|target| may_exist(project, target)) =>
            {
                vec![import.no_such_file()]
            }
            // A `browser` field has turned it off, or some settings could not be read.
            Err(_) => Vec::new(),
        }
    }

    /// The paths in the project that a specifier may stand for. A package has none.
    fn targets(&self, project: &ProjectFiles<'_>, file: &RelPath, specifier: &str) -> Vec<RelPath> {
        if matches!(specifier.split('/').next(), Some("." | "..")) {
            return file.parent().resolve(specifier).into_iter().collect();
        }
        if let Ok(Some(config)) = self.0.find_tsconfig(file.under(project.root()))
            && let Some(paths) = &config.compiler_options.paths
            && paths.keys().any(|pattern| is_alias_for(&pattern.to_string(), specifier))
        {
            let targets = config.resolve_path_alias_or_base_url(specifier);
            return targets
                .iter()
                .filter_map(|path| RelPath::below(project.root(), path))
                .collect();
        }

        let Some(path) = USUAL_ALIASES.iter().find_map(|alias| specifier.strip_prefix(alias))
        else {
            return Vec::new();
        };
        // The folder that the alias stands for is one that has the first part of the path.
        let first = path.split('/').next().unwrap_or(path);
        let folder = file.parent();
        let above = folder.ancestors().chain([RelPath::default()]);
        above
            .flat_map(|folder| [folder.child("src"), folder])
            .filter(|base| project.has_folder(&base.child(first)))
            .filter_map(|base| base.resolve(path))
            .collect()
    }
}

/// A pattern that starts with `*` takes packages too.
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
