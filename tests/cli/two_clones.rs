//! Two people share a repository, do what they like, and always do what kfc's hint says.
//!
//! `KFC_ROUNDS=400 cargo test two_clones` plays 10,000 steps.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::space::{Run, Space, files_under};

const STEPS: usize = 25;
const SOURCES: [&str; 3] = ["modules/a.md", "modules/b.md", "modules/ship/SKILL.md"];
const OUTPUTS: [&str; 3] = ["CLAUDE.md", "AGENTS.md", ".claude/skills/ship/SKILL.md"];

/// What a person does next. A number is an index into `SOURCES` or `OUTPUTS`.
#[derive(Clone, Debug)]
enum Step {
    EditSource(usize),
    EditOutput(usize),
    AddBlock(usize),
    Adopt,
    Build,
    Commit,
    Pull,
    /// `git checkout HEAD~1 -- FILE`.
    BringBack(usize),
    SwitchBranch,
    Stash,
    Ignore(usize),
}

fn step() -> impl Strategy<Value = Step> {
    let file = || 0..3_usize;
    prop_oneof![
        4 => file().prop_map(Step::EditSource),
        2 => file().prop_map(Step::EditOutput),
        1 => file().prop_map(Step::AddBlock),
        1 => Just(Step::Adopt),
        6 => Just(Step::Build),
        3 => Just(Step::Commit),
        3 => Just(Step::Pull),
        1 => file().prop_map(Step::BringBack),
        1 => Just(Step::SwitchBranch),
        1 => Just(Step::Stash),
        1 => file().prop_map(Step::Ignore),
    ]
}

struct Team {
    clones: [Space; 2],
    /// It only has to outlive the clones.
    _origin: Space,
    /// Each text that a person writes has a number of its own.
    count: usize,
    /// The lines of each file that a build has left, without other tools' blocks.
    built: BTreeSet<Vec<String>>,
    /// The same for each hand edit. One that is adopted and then built is in both sets.
    by_hand: BTreeSet<Vec<String>>,
}

impl Team {
    fn new() -> Self {
        let origin = Space::with("targets: [claude-code, codex]\n");
        origin
            .write(SOURCES[0], "# A\n\nOne.\n")
            .write(SOURCES[1], "# B\n\nTwo.\n")
            .skill("ship", "Go.");
        origin.ok("build");
        origin.commit();
        assert!(origin.git("config core.bare true"));
        let built = OUTPUTS.iter().map(|path| own_lines(&origin.read(path))).collect();
        Self {
            clones: [origin.clone_with(""), origin.clone_with("")],
            _origin: origin,
            count: 0,
            by_hand: BTreeSet::new(),
            built,
        }
    }

    fn play(&mut self, who: usize, step: &Step) {
        self.count += 1;
        let space = &self.clones[who];
        let number = self.count;
        let append = |path: &str, text: String| {
            if space.has(path) {
                space.write(path, space.read(path) + &text);
            }
        };
        match *step {
            Step::EditSource(file) => append(SOURCES[file], format!("\nSource #{number}.\n")),
            Step::EditOutput(file) if space.has(OUTPUTS[file]) => {
                append(OUTPUTS[file], format!("\nHand #{number}.\n"));
                self.by_hand.insert(own_lines(&space.read(OUTPUTS[file])));
            }
            Step::EditOutput(_) => {}
            Step::AddBlock(file) => append(
                OUTPUTS[file],
                format!(
                    "\n<!-- BEGIN:tool{number} -->\nBlock #{number}.\n<!-- END:tool{number} -->\n"
                ),
            ),
            Step::Adopt => _ = self.kfc(who, "adopt"),
            Step::Build => self.build(who),
            Step::Commit => {
                space.git("add -A");
                space.git("commit -m change");
                space.git("push origin HEAD:main");
            }
            Step::Pull => self.pull(who),
            Step::BringBack(file) => {
                space.git(&format!("checkout HEAD~1 -- {}", OUTPUTS[file]));
            }
            Step::SwitchBranch => {
                if !space.git("checkout -") {
                    space.git("checkout -b other HEAD~1");
                }
            }
            Step::Stash => {
                space.git("stash");
            }
            Step::Ignore(file) => {
                let rules =
                    if space.has(".gitignore") { space.read(".gitignore") } else { String::new() };
                space.write(".gitignore", format!("{rules}/{}\n", OUTPUTS[file]));
                space.git(&format!("rm --cached --force {}", OUTPUTS[file]));
            }
        }
    }

    fn pull(&mut self, who: usize) {
        let space = &self.clones[who];
        space.git("add -A");
        space.git("commit -m change");
        if space.git("pull --no-rebase --no-edit origin main") || !space.has(".git/MERGE_HEAD") {
            return;
        }
        // A person keeps both sides of what people wrote, and leaves the output to kfc.
        for path in SOURCES.iter().chain(&[".gitignore"]).filter(|path| space.has(path)) {
            let is_marker = |line: &&str| {
                ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker))
            };
            let text = space.read(path);
            space.write(
                path,
                text.split_inclusive('\n').filter(|line| !is_marker(line)).collect::<String>(),
            );
        }
        self.build(who);
        assert!(self.clones[who].git("add -A") && self.clones[who].git("commit -m merge"));
    }

    /// Builds, and if that is refused, follows the hint: `adopt` first, and else `--force`.
    fn build(&mut self, who: usize) {
        let first = self.kfc(who, "build --format json");
        if first.code != Some(0) {
            self.assert_only_edits_are_called_edits(who, &first);
            let is_adopted =
                first.stdout.contains("kfc adopt") && self.kfc(who, "adopt").code == Some(0);
            if !is_adopted || self.kfc(who, "build").code != Some(0) {
                self.kfc(who, "build --force").exits(0);
            }
        }
        let space = &self.clones[who];
        space.ok("check");
        self.built.extend(OUTPUTS.iter().map(|path| own_lines(&space.read(path))));
    }

    fn assert_only_edits_are_called_edits(&self, who: usize, build: &Run) {
        for finding in build.json()["diagnostics"].as_array().unwrap() {
            let text = self.clones[who].read(finding["file"].as_str().unwrap());
            let lines = own_lines(&text);
            // git may have merged a hand edit with other changes.
            let is_touched = self.by_hand.contains(&lines)
                || (text.contains("Hand #") && !self.built.contains(&lines));
            assert!(is_touched, "{finding}\n{text}");
        }
    }

    /// Runs kfc, and asserts that any text which it removed is still in git.
    fn kfc(&self, who: usize, args: &str) -> Run {
        let space = &self.clones[who];
        let before = texts(space);
        let run = space.kfc(args);
        assert!(matches!(run.code, Some(0 | 1)), "{}", run.all());
        for lost in before.difference(&texts(space)) {
            let log = std::process::Command::new("git")
                .args(["log", "--all", "--reflog", "-m", "-p"])
                .current_dir(&space.root)
                .output();
            assert!(
                String::from_utf8_lossy(&log.unwrap().stdout).contains(lost),
                "`kfc {args}` lost {lost:?}"
            );
        }
        run
    }
}

/// What people have written, as far as it is in the work tree or the backups.
fn texts(space: &Space) -> BTreeSet<String> {
    let mut files: Vec<_> = space.files().into_values().collect();
    if space.has(".kf/backups") {
        files.extend(files_under(&space.path(".kf/backups")).into_values());
    }
    let all: String =
        files.into_iter().map(|(bytes, _)| String::from_utf8(bytes).unwrap() + "\n").collect();
    all.lines().filter(|line| line.contains(" #")).map(Into::into).collect()
}

/// The lines of a generated file, without empty ones and without other tools' blocks.
fn own_lines(text: &str) -> Vec<String> {
    let is_own =
        |line: &&str| !line.is_empty() && !line.contains(":tool") && !line.starts_with("Block #");
    text.lines().filter(is_own).map(Into::into).collect()
}

proptest! {
    #![proptest_config(Config {
        cases: std::env::var("KFC_ROUNDS").map_or(6, |rounds| rounds.parse().unwrap()),
        rng_seed: RngSeed::Fixed(15),
        failure_persistence: None,
        max_shrink_iters: 80,
        ..Config::default()
    })]

    #[test]
    fn no_text_is_lost_and_no_untouched_file_is_called_edited(
        steps in prop::collection::vec((0..2_usize, step()), STEPS / 2..STEPS * 3 / 2 + 2)
    ) {
        let mut team = Team::new();
        for (who, step) in &steps {
            team.play(*who, step);
        }
    }
}
