//! The `imports` check: finds imports of the workspace's own files that lead nowhere.
//!
//! Packages and path aliases are left to the type checkers, which know how a project resolves them.

use std::path::Path;
use std::sync::LazyLock;

use regex::{Match, Regex};

use super::packet::{CheckFinding, CheckResult};
use super::scope::CheckScope;
use crate::files::encoding::LineColumn;
use crate::files::{RelPath, parallel};
use crate::source::contract::FindingSeverity;

const SCRIPT_EXTENSIONS: [&str; 8] = ["ts", "tsx", "js", "jsx", "mts", "cts", "mjs", "cjs"];
const ALSO_IMPORTABLE: [&str; 5] = ["d.ts", "json", "node", "vue", "svelte"];
/// Source, a stub or a compiled extension.
const PYTHON_MODULE_ENDINGS: [&str; 5] = [".py", ".pyi", ".pyx", ".so", ".pyd"];

// These match comments and strings too, so that an import inside one is passed over. Only an
// import captures anything: the name, in group 1 or 2.
static SCRIPT_TOKENS: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"//.*",
        r"/\*(?s:.*?)\*/",
        r"`(?s:\\.|[^`\\])*`",
        // A method or a variable, as in `Array.from('./a')`.
        r"[.$]\w+",
        r#"(?-u:\b)(?:from|import|(?:import|require)\s*\()\s*(?:'(\.[^'\n]*)'|"(\.[^"\n]*)")"#,
        QUOTED_STRING,
    ])
});
static PYTHON_TOKENS: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"#.*",
        r#""""(?s:.*?)""""#,
        r"'''(?s:.*?)'''",
        r"(?m:^)[ \t]*(?:from[ \t]+([.\w]+)[ \t]+import\b|import[ \t]+([.\w]+))",
        QUOTED_STRING,
    ])
});
const QUOTED_STRING: &str = r#"'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*""#;

#[expect(clippy::unwrap_used, reason = "the patterns are constants")]
fn any_of(alternatives: &[&str]) -> Regex {
    Regex::new(&alternatives.join("|")).unwrap()
}

/// `None` if no file is JavaScript, TypeScript or Python.
pub fn check(scope: &CheckScope<'_>) -> Option<CheckResult> {
    let files: Vec<_> =
        scope.files.iter().filter(|file| is_script(file) || file.has_extension("py")).collect();
    if files.is_empty() {
        return None;
    }
    let by_file = parallel::map(&files, |file| check_file(scope, file));
    let findings = by_file.into_iter().flatten().collect();
    Some(CheckResult { findings, not_run: None })
}

fn is_script(file: &RelPath) -> bool {
    SCRIPT_EXTENSIONS.iter().any(|extension| file.has_extension(extension))
}

fn check_file(scope: &CheckScope<'_>, file: &RelPath) -> Vec<CheckFinding> {
    let Some(text) = scope.text(file) else { return Vec::new() };
    let root = scope.workspace.root();
    if is_script(file) { check_script(root, file, &text) } else { check_python(root, file, &text) }
}

fn check_script(root: &Path, file: &RelPath, text: &str) -> Vec<CheckFinding> {
    let folder = file.parent().under(root);
    let mut findings = Vec::new();
    for name in imported_names(&SCRIPT_TOKENS, text) {
        // In `require('./' + name)`, the string is only the start of a path.
        let after_quote = &text[name.end() + 1..];
        let is_partial = after_quote.trim_start().starts_with('+');
        if !is_partial && !script_resolves(&folder, name.as_str()) {
            findings.push(broken_import(file, text, name, FindingSeverity::Error));
        }
    }
    findings
}

fn check_python(root: &Path, file: &RelPath, text: &str) -> Vec<CheckFinding> {
    let folder = file.parent().under(root);
    let mut findings = Vec::new();
    for name in imported_names(&PYTHON_TOKENS, text) {
        if python_module_resolves(root, &folder, name.as_str()) {
            continue;
        }
        // An indented import may be an optional one, in a `try`.
        let line_start = text[..name.start()].rfind('\n').map_or(0, |newline| newline + 1);
        let is_indented = text[line_start..].starts_with([' ', '\t']);
        let severity = if is_indented { FindingSeverity::Warning } else { FindingSeverity::Error };
        findings.push(broken_import(file, text, name, severity));
    }
    findings
}

fn imported_names<'t>(tokens: &Regex, text: &'t str) -> Vec<Match<'t>> {
    tokens.captures_iter(text).filter_map(|token| token.get(1).or(token.get(2))).collect()
}

fn broken_import(
    file: &RelPath,
    text: &str,
    name: Match<'_>,
    severity: FindingSeverity,
) -> CheckFinding {
    let LineColumn { line, column } = LineColumn::at(text, name.start());
    CheckFinding {
        severity,
        file: Some(file.clone()),
        line: Some(line),
        column: Some(column),
        rule: Some("broken-import".into()),
        ..CheckFinding::error(format!("`{}` is imported, but there is no such file", name.as_str()))
    }
}

/// A specifier that is not a plain relative path is given the benefit of the doubt.
fn script_resolves(folder: &Path, specifier: &str) -> bool {
    let name = specifier.split_once('?').map_or(specifier, |(name, _query)| name);
    // SvelteKit's `./$types` is generated elsewhere, and `.prisma/client` is a package.
    if name.contains(['$', '+']) || !matches!(name.split('/').next(), Some("." | "..")) {
        return true;
    }
    if folder.join(name).is_file() || folder.join(name).join("package.json").is_file() {
        return true;
    }

    // TypeScript has `./a.ts` imported as `./a.js`.
    let stem = match name.rsplit_once('.') {
        Some((stem, extension)) if SCRIPT_EXTENSIONS.contains(&extension) => stem,
        _ => name,
    };
    [name, stem, &format!("{name}/index")].iter().any(|base| {
        let mut extensions = SCRIPT_EXTENSIONS.iter().chain(&ALSO_IMPORTABLE);
        extensions.any(|extension| folder.join(format!("{base}.{extension}")).is_file())
    })
}

/// A module outside the workspace's own packages is given the benefit of the doubt.
fn python_module_resolves(root: &Path, folder: &Path, name: &str) -> bool {
    let path = name.trim_start_matches('.').replace('.', "/");
    let leading_dots = name.len() - path.len();
    let base = if leading_dots > 0 {
        folder.ancestors().nth(leading_dots - 1).map(Path::to_owned)
    } else {
        let package = path.split_once('/').map_or(path.as_str(), |(package, _)| package);
        [root.to_owned(), root.join("src")]
            .into_iter()
            .find(|base| base.join(package).join("__init__.py").is_file())
    };
    base.is_none_or(|base| python_module_exists(&base.join(&path)))
}

/// `module` is a path without an extension.
fn python_module_exists(module: &Path) -> bool {
    if module.is_dir() || module.with_extension("py").is_file() {
        return true;
    }
    // A compiled extension has a name such as `fast.cpython-312-x86_64-linux-gnu.so`.
    let (Some(folder), Some(name)) = (module.parent(), module.file_name()) else { return false };
    let Ok(siblings) = folder.read_dir() else { return false };
    let prefix = format!("{}.", name.to_string_lossy());
    siblings.flatten().any(|sibling| {
        let sibling = sibling.file_name();
        let sibling = sibling.to_string_lossy();
        sibling.starts_with(&prefix)
            && PYTHON_MODULE_ENDINGS.iter().any(|end| sibling.ends_with(end))
    })
}
