//! The `imports` check: imports of the workspace's own files that lead nowhere.
//!
//! Packages and path aliases are left to the type checkers, which know how a project resolves them.

use std::path::Path;
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;

use super::Verifier;
use super::packet::{Finding, Outcome};
use crate::files::{RelPath, encoding};
use crate::source::contract::Severity;

const SCRIPTS: [&str; 8] = ["ts", "tsx", "js", "jsx", "mts", "cts", "mjs", "cjs"];
const ALSO_IMPORTABLE: [&str; 5] = ["d.ts", "json", "node", "vue", "svelte"];

// Comments and strings are matched too, so that an import inside one is passed over.
static SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"//.*|/\*(?s:.*?)\*/|`(?s:\\.|[^`\\])*`|[.$]\w+|(?-u:\b)(?:from|import|(?:import|require)\s*\()\s*(?:'(\.[^'\n]*)'|"(\.[^"\n]*)")|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*""#,
    )
});
static PYTHON: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?m)#.*|"""(?s:.*?)"""|'''(?s:.*?)'''|^[ \t]*(?:from[ \t]+([.\w]+)[ \t]+import\b|import[ \t]+([.\w]+))|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*""#,
    )
});

#[expect(clippy::unwrap_used, reason = "the patterns are constants")]
fn pattern(source: &str) -> Regex {
    Regex::new(source).unwrap()
}

/// `None` if no file is in a language that this knows.
pub fn check(verifier: &Verifier, files: &[RelPath]) -> Option<Outcome> {
    let is_script = |file: &RelPath| SCRIPTS.iter().any(|extension| file.has_extension(extension));
    let known: Vec<_> =
        files.iter().filter(|file| is_script(file) || file.has_extension("py")).collect();
    let broken = |file: &&RelPath| {
        let text = verifier.source(file).ok().flatten().unwrap_or_default();
        let (root, is_script) = (verifier.workspace.root(), is_script(file));
        let folder = file.parent().under(root);
        let imports = if is_script { &SCRIPT } else { &PYTHON }
            .captures_iter(&text)
            .filter_map(|found| found.get(1).or(found.get(2)));
        // `require('./' + name)` is only the start of a path.
        let imports = imports.filter(|name| {
            !text
                .get(name.end() + 1..)
                .is_some_and(|after| is_script && after.trim_start().starts_with('+'))
        });
        let broken = imports.filter(|name| {
            !if is_script {
                script_exists(&folder, name.as_str())
            } else {
                module_exists(root, &folder, name.as_str())
            }
        });
        let finding = |name: regex::Match<'_>| {
            let (line, column) = encoding::position(&text, name.start());
            // An indented import may be an optional one, in a `try`.
            let is_guarded = !is_script
                && text[..name.start()]
                    .rsplit('\n')
                    .next()
                    .is_some_and(|before| before.starts_with([' ', '\t']));
            Finding {
                severity: if is_guarded { Severity::Warning } else { Severity::Error },
                file: Some((*file).clone()),
                line: Some(line),
                column: Some(column),
                rule: Some("broken-import".into()),
                ..Finding::error(format!(
                    "`{}` is imported, but there is no such file",
                    name.as_str()
                ))
            }
        };
        broken.map(finding).collect::<Vec<_>>()
    };
    (!known.is_empty()).then(|| Outcome {
        findings: known.par_iter().flat_map_iter(broken).collect(),
        not_run: None,
    })
}

fn script_exists(folder: &Path, specifier: &str) -> bool {
    // SvelteKit's `./$types` is generated elsewhere, and `.prisma/client` is a package.
    let name = specifier.split('?').next().unwrap_or_default();
    if name.contains(['$', '+']) || !matches!(name.split('/').next(), Some("." | "..")) {
        return true;
    }
    // TypeScript has `./a.ts` imported as `./a.js`.
    let stem = name
        .rsplit_once('.')
        .filter(|(_, extension)| SCRIPTS.contains(extension))
        .map_or(name, |(stem, _)| stem);
    let bases = [name.to_owned(), stem.to_owned(), format!("{name}/index")];
    let with_extensions = bases.iter().flat_map(|base| {
        SCRIPTS.iter().chain(&ALSO_IMPORTABLE).map(move |extension| format!("{base}.{extension}"))
    });
    [name.to_owned(), format!("{name}/package.json")]
        .into_iter()
        .chain(with_extensions)
        .any(|candidate| folder.join(candidate).is_file())
}

fn module_exists(root: &Path, folder: &Path, name: &str) -> bool {
    let path = name.trim_start_matches('.').replace('.', "/");
    let top = path.split('/').next().unwrap_or_default();
    let base = match name.len() - path.len() {
        0 => [root.to_owned(), root.join("src")]
            .into_iter()
            .find(|base| base.join(top).join("__init__.py").is_file()),
        dots => folder.ancestors().nth(dots - 1).map(Path::to_owned),
    };
    base.is_none_or(|base| {
        let module = base.join(&path);
        // Source, a stub or a compiled extension.
        let prefix = format!("{}.", module.file_name().unwrap_or_default().to_string_lossy());
        let is_module = |file: &str| {
            file.starts_with(&prefix)
                && [".py", ".pyi", ".pyx", ".so", ".pyd"].iter().any(|end| file.ends_with(end))
        };
        let mut siblings = module
            .parent()
            .and_then(|parent| parent.read_dir().ok())
            .into_iter()
            .flatten()
            .flatten();
        module.is_dir()
            || module.with_extension("py").is_file()
            || siblings.any(|file| is_module(&file.file_name().to_string_lossy()))
    })
}
