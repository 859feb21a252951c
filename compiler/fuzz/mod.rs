//! Harnesses for libFuzzer. Each gives arbitrary text to a parser, and checks its invariants.
//!
//! `tests/fuzz/run` builds them into a program of their own. They are never part of kfc itself.

mod documents;
mod projects;
mod prose;
mod settings;

struct Harness {
    /// Also the name of its folder under `tests/fuzz/seeds`.
    name: &'static str,
    check: fn(&str),
}

static HARNESSES: [Harness; 9] = [
    Harness { name: "front-matter", check: documents::front_matter },
    Harness { name: "plans", check: documents::plan },
    Harness { name: "placeholders", check: prose::placeholders },
    Harness { name: "marked-blocks", check: prose::marked_blocks },
    Harness { name: "references", check: prose::references },
    Harness { name: "settings", check: settings::editors },
    Harness { name: "matchers", check: settings::matchers },
    Harness { name: "modules", check: projects::module },
    Harness { name: "lock-files", check: projects::lock_files },
];

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    static CHOSEN: std::sync::LazyLock<&Harness> = std::sync::LazyLock::new(|| {
        let name = std::env::var("KFC_HARNESS").unwrap_or_default();
        HARNESSES.iter().find(|it| it.name == name).expect("KFC_HARNESS names a harness")
    });
    (CHOSEN.check)(&String::from_utf8_lossy(bytes));
});

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::HARNESSES;

    #[test]
    fn every_harness_accepts_its_seeds_whole_and_cut_short() {
        let seeds = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fuzz/seeds");
        for harness in &HARNESSES {
            let files: Vec<_> = fs::read_dir(seeds.join(harness.name)).unwrap().collect();
            assert!(!files.is_empty(), "{} has no seeds", harness.name);
            for file in files {
                let text = fs::read_to_string(file.unwrap().path()).unwrap();
                for eighths in 1..=8 {
                    (harness.check)(&text[..text.floor_char_boundary(text.len() * eighths / 8)]);
                }
            }
        }
    }
}
