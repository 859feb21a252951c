//! Tells a repository's own instructions from those in its fixtures, templates and examples.

use crate::files::RelPath;

/// Nothing is the repository's own within a folder whose name ends in one of these.
const SAMPLE_FOLDERS: [&str; 12] = [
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

/// Each subfolder of one of these is a sample: `tests/AGENTS.md` is about the tests, while
/// `tests/case/AGENTS.md` is part of one.
const PARENTS_OF_SAMPLES: [&str; 10] = [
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

/// Whether a file is part of a test's input, a template or someone else's code.
pub fn is_sample(path: &RelPath) -> bool {
    let folder = path.parent().as_str().to_lowercase();
    let singular_names: Vec<_> = folder.split('/').map(|name| name.trim_end_matches('s')).collect();
    let mut outer_names = singular_names.iter().rev().skip(1);
    singular_names.iter().any(|name| is_sample_folder(name))
        || outer_names.any(|name| PARENTS_OF_SAMPLES.contains(name))
}

fn is_sample_folder(name: &str) -> bool {
    // `__fixtures__` is `fixture` too.
    let bare = name.trim_matches('_').trim_end_matches('s');
    SAMPLE_FOLDERS.iter().any(|word| bare.ends_with(word))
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
