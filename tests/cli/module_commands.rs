//! Every `kfc` command that a built-in module gives is one that the binary takes.

use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;

use crate::space::{REPO, Space, files_under};

/// Those in code spans, and those that start a line of a code block.
fn given_commands() -> BTreeSet<String> {
    let in_span = Regex::new(r"`kfc ([^`]+)`").unwrap();
    let on_line = Regex::new(r"(?m)^ *kfc (.+?)(?:  .*| < .*)?$").unwrap();
    let continuation = Regex::new(r"\\\n *").unwrap();
    let mut commands = BTreeSet::new();
    for (_, (bytes, _)) in files_under(&Path::new(REPO).join("modules")) {
        let text = continuation.replace_all(str::from_utf8(&bytes).unwrap(), "").into_owned();
        commands.extend(in_span.captures_iter(&text).map(|found| found[1].to_owned()));
        for block in text.split("```").skip(1).step_by(2) {
            commands.extend(on_line.captures_iter(block).map(|found| found[1].to_owned()));
        }
    }
    commands
}

#[test]
fn no_module_gives_a_command_or_an_option_that_kfc_lacks() {
    let commands = given_commands();
    assert!(commands.len() > 50, "{commands:?}");
    let space = Space::empty();
    for command in commands {
        let arguments = shlex::split(&command).unwrap();
        let mut kfc = space.command("");
        kfc.args(arguments).env_remove("OPENROUTER_API_KEY");
        let run = Space::piped(kfc, "");
        // A command that is only named, as `kfc wiki add` is, may lack its arguments.
        let is_refused = ["unexpected argument", "unrecognized subcommand", "invalid value"];
        assert!(
            !is_refused.iter().any(|words| run.stderr.contains(words)),
            "{command}: {}",
            run.stderr
        );
    }
}

#[test]
fn a_check_that_is_made_as_the_modules_advise_passes() {
    let space = Space::claude();
    space.skill("ops", "Retry a failed call at once.").build();
    space.commit();
    space.skill("ops", "Back off before you retry a call.").build();
    space.ok("research checks");
    space.ok("check");

    let mut add = space.command("wiki add --title Check --domain validation --topic format-checks");
    add.args(["--source", "a diff", "--tags", "retries"]);
    Space::piped(add, "Ask for a retry, and expect a pause first.").says("validation");
    space.ok("check");
}
