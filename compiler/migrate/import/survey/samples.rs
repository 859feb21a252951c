//! Tells a repository's own instructions from those in its fixtures, templates and examples.

use crate::files::RelPath;

/// Whether a file is part of a test's input, a template or someone else's code.
pub fn is_sample(path: &RelPath) -> bool {
    const NEVER_OWN: [&str; 12] = [
        "fixture",
        "testdata",
        "test-data",
        "test_data",
        "template",
        "boilerplate",
        "scaffold",
        "skeleton",
        "snapshot",
        "third_party",
        "third-party",
        "vendored",
    ];
    // `tests/AGENTS.md` is about the tests, while `tests/case/AGENTS.md` is one.
    const HOLDING_OTHERS: [&str; 10] = [
        "test",
        "__tests__",
        "e2e",
        "example",
        "sample",
        "demo",
        "starter",
        "eval",
        "benchmark",
        "playground",
    ];
    let folder = path.parent().as_str().to_lowercase();
    let names: Vec<_> = folder.split('/').map(|name| name.trim_end_matches('s')).collect();
    let is_never_own = |name: &&str| {
        NEVER_OWN.iter().any(|word| name.trim_matches('_').trim_end_matches('s').ends_with(word))
    };
    names.iter().any(is_never_own)
        || names.iter().rev().skip(1).any(|name| HOLDING_OTHERS.contains(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folders_own_instructions_are_told_from_samples() {
        for path in [
            "tests/fixtures/AGENTS.md",
            "a/__fixtures__/b/CLAUDE.md",
            "templates/new/AGENTS.md",
            "examples/x/CLAUDE.md",
        ] {
            assert!(is_sample(&RelPath::fixed(path)), "{path}");
        }
        for path in ["tests/AGENTS.md", "examples/CLAUDE.md", "packages/template-engine/AGENTS.md"]
        {
            assert!(!is_sample(&RelPath::fixed(path)), "{path}");
        }
    }
}
