//! Looks through the programs that only run another one, such as `env`, `xargs` and `sh -c`.

/// What a command goes on to run.
pub enum Wrapped<'a> {
    /// Some of its own arguments, as in `env rm x`.
    Command(&'a [String]),
    /// A line of shell that is still to be parsed, as in `sh -c 'rm x'`.
    Line(String),
    /// Its standard input, as a script.
    Input,
}

struct Wrapper {
    name: &'static str,
    /// The options that take the next word as their value, separated by spaces.
    valued_options: &'static str,
    /// How many words stand between the options and the command. `timeout` has one, its duration.
    operands: usize,
}

const fn wrapper(name: &'static str, valued_options: &'static str, operands: usize) -> Wrapper {
    Wrapper { name, valued_options, operands }
}

const WRAPPERS: [Wrapper; 17] = [
    wrapper("builtin", "", 0),
    wrapper("busybox", "", 0),
    wrapper("command", "", 0),
    wrapper("doas", "-u -C", 0),
    wrapper("env", "-u -C --unset --chdir", 0),
    wrapper("exec", "-a", 0),
    wrapper("flock", "-w -E --timeout", 1),
    wrapper("ionice", "-c -n --class --classdata", 0),
    wrapper("nice", "-n --adjustment", 0),
    wrapper("nohup", "", 0),
    wrapper("setsid", "", 0),
    wrapper("stdbuf", "-i -o -e", 0),
    wrapper("sudo", "-u -g -h -p -C -D -R -T -U --user --group --chdir", 0),
    wrapper("time", "-f -o --format --output", 0),
    wrapper("timeout", "-s -k --signal --kill-after", 1),
    wrapper("watch", "-n --interval", 0),
    wrapper("xargs", "-a -d -E -I -L -n -P -s --arg-file --max-args --max-procs", 0),
];

/// git is no wrapper, but its subcommand follows its options in the same way.
const GIT: Wrapper = wrapper("git", "-C -c --git-dir --work-tree --namespace", 0);

const SHELLS: [&str; 7] = ["sh", "bash", "dash", "ksh", "zsh", "pwsh", "powershell"];

/// The actions after which `find` takes a command.
const FIND_ACTIONS: [&str; 4] = ["-exec", "-execdir", "-ok", "-okdir"];

/// Empty if `program` runs nothing else. It must be a bare name, without a folder.
pub fn wrapped<'a>(program: &str, arguments: &'a [String]) -> Vec<Wrapped<'a>> {
    let first = arguments.first().map(String::as_str);
    match program {
        "eval" => vec![Wrapped::Line(arguments.join(" "))],
        "find" => run_by_find(arguments),
        // This only looks the command up.
        "command" if matches!(first, Some("-v" | "-V")) => Vec::new(),
        "env" if matches!(first, Some("-S" | "--split-string")) => {
            vec![Wrapped::Line(arguments[1..].join(" "))]
        }
        _ if SHELLS.contains(&program) => vec![run_by_shell(arguments)],
        _ => match WRAPPERS.iter().find(|wrapper| wrapper.name == program) {
            Some(wrapper) => vec![Wrapped::Command(wrapper.command(arguments))],
            None => Vec::new(),
        },
    }
}

/// `git push`, for `git -C app push`. `None` for another program, or if there are no such options.
pub fn without_git_options(program: &str, arguments: &[String]) -> Option<Vec<String>> {
    if program != GIT.name {
        return None;
    }
    let subcommand = GIT.command(arguments);
    let has_options = subcommand.len() < arguments.len();
    has_options.then(|| [&[program.to_owned()], subcommand].concat())
}

impl Wrapper {
    /// What is left of `arguments` after the options, any `NAME=value`, and the operands.
    fn command<'a>(&self, arguments: &'a [String]) -> &'a [String] {
        let mut start = 0;
        while let Some(word) = arguments.get(start) {
            if self.valued_options.split_whitespace().any(|option| option == word) {
                start += 2;
            } else if word.starts_with('-') || word.contains('=') {
                start += 1;
            } else {
                break;
            }
        }
        arguments.get(start + self.operands..).unwrap_or_default()
    }
}

/// The line is the first word after `-c` that is no option.
fn run_by_shell(arguments: &[String]) -> Wrapped<'_> {
    let mut from_option = arguments.iter().skip_while(|word| !is_line_option(word));
    match from_option.find(|word| !word.starts_with('-')) {
        Some(line) => Wrapped::Line(line.clone()),
        None => Wrapped::Input,
    }
}

/// Whether it is `-c`, a cluster such as `-lc`, or PowerShell's `-Command`.
fn is_line_option(word: &str) -> bool {
    word.starts_with('-') && !word.starts_with("--") && word.contains(['c', 'C'])
}

/// Each command goes from its action to the next `;` or `+`.
fn run_by_find(arguments: &[String]) -> Vec<Wrapped<'_>> {
    let mut commands = Vec::new();
    for after_action in arguments.split(|word| FIND_ACTIONS.contains(&word.as_str())).skip(1) {
        let end = after_action.iter().position(|word| word == ";" || word == "+");
        commands.push(Wrapped::Command(&after_action[..end.unwrap_or(after_action.len())]));
    }
    commands
}
