//! Tells from a file's path and first lines what part it plays in its project.

use crate::files::RelPath;

const TEST_FOLDERS: [&str; 8] =
    ["test", "tests", "testing", "__tests__", "__mocks__", "spec", "e2e", "cypress"];
const TOOLING_FOLDERS: [&str; 9] = [
    "scripts",
    "tools",
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "example",
    "examples",
    "playground",
];
const FIXTURE_FOLDERS: [&str; 4] = ["fixtures", "__fixtures__", "testdata", "test-data"];
const FOREIGN_FOLDERS: [&str; 10] = [
    "_vendor",
    "_generated",
    "vendors",
    "third_party",
    "third-party",
    "miniprogram_npm",
    "dist",
    "generated",
    ".next",
    ".yarn",
];
const GENERATED_MARKS: [&str; 5] =
    ["do not edit", "@generated", "was generated", "auto-generated", "@license"];
/// How far into a file those marks are looked for, in bytes.
const HEADER_BYTES: usize = 500;
/// A file whose lines are longer than this, on average, was written by a minifier.
const LONGEST_MEAN_LINE: usize = 250;
/// How deep test code usually lies, counting the test folder itself: `tests/unit` is two deep.
const DEEPEST_TEST_FOLDER: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    Source,
    /// Scripts, benchmarks and examples, which are not shipped.
    Tooling,
    Test,
    /// Input for a test, which may be broken on purpose.
    Fixture,
    /// Generated, minified or copied from another project, so that nobody here edits it.
    Foreign,
}

impl FileRole {
    pub fn of(file: &RelPath, text: &str) -> Self {
        let folder = file.parent();
        let is_in = |names: &[&str]| folder.parts().any(|part| names.contains(&part));
        let is_served_library = is_in(&["static", "public", "assets"]) && is_in(&["lib", "libs"]);
        if is_in(&FIXTURE_FOLDERS) || is_input_of_tests(file) {
            Self::Fixture
        } else if is_in(&FOREIGN_FOLDERS) || is_served_library || is_machine_made(file, text) {
            Self::Foreign
        } else if is_in(&TEST_FOLDERS) || is_named_as_a_test(file) {
            Self::Test
        } else if is_tooling(&folder) {
            Self::Tooling
        } else {
            Self::Source
        }
    }

    /// Whether the project's own developers maintain it as working code.
    pub fn is_own_code(self) -> bool {
        matches!(self, Self::Source | Self::Tooling | Self::Test)
    }
}

/// A file that lies deep in a test folder, and is not named as a test, is usually a test's input.
/// Java is the exception, since the folders of its packages put all of its code deep.
fn is_input_of_tests(file: &RelPath) -> bool {
    let folder = file.parent();
    let depth = folder.parts().skip_while(|part| !TEST_FOLDERS.contains(part)).count();
    depth > DEEPEST_TEST_FOLDER && !is_named_as_a_test(file) && !file.has_extension("java")
}

fn is_machine_made(file: &RelPath, text: &str) -> bool {
    let header = text[..text.floor_char_boundary(HEADER_BYTES)].to_lowercase();
    [".min", ".bundle"].iter().any(|end| file.stem().ends_with(end))
        || GENERATED_MARKS.iter().any(|mark| header.contains(mark))
        || has_a_release_banner(&header)
        || is_minified(text)
}

fn is_minified(text: &str) -> bool {
    text.len() > HEADER_BYTES + LONGEST_MEAN_LINE * text.lines().count()
}

/// As in `/*! Vue.js v2.6.1`, which a bundler puts on a library.
fn has_a_release_banner(header: &str) -> bool {
    let is_version = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit());
    header.starts_with("/*!") && header.split(" v").skip(1).any(is_version)
}

/// Below `src`, a folder such as `tools` is part of the product.
fn is_tooling(folder: &RelPath) -> bool {
    let mut outer = folder.parts().take_while(|part| *part != "src");
    outer.any(|part| part.starts_with('.') || TOOLING_FOLDERS.contains(&part))
}

fn is_named_as_a_test(file: &RelPath) -> bool {
    const ENDINGS: [&str; 7] = ["_test", "_tests", ".test", ".spec", ".cy", "Test", "Tests"];
    let stem = file.stem();
    stem.starts_with("test_")
        || matches!(stem, "test" | "tests" | "conftest")
        || ENDINGS.iter().any(|end| stem.ends_with(end))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_path_decides_the_role_unless_a_header_does() {
        for (path, text, role) in [
            ("src/tools/a.py", "", FileRole::Source),
            ("tools/a.py", "", FileRole::Tooling),
            ("src/a.test.js", "", FileRole::Test),
            ("tests/unit/helper.py", "", FileRole::Test),
            ("tests/cases/bad/a.py", "", FileRole::Fixture),
            ("static/lib/a.js", "", FileRole::Foreign),
            ("src/a.go", "// Code generated. DO NOT EDIT.", FileRole::Foreign),
        ] {
            assert_eq!(FileRole::of(&RelPath::fixed(path), text), role, "{path}");
        }
    }
}
