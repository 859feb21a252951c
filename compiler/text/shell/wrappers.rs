//! Looks through the programs that only run another one, such as `env`, `xargs` and `sh -c`.

/// What a command goes on to run.
pub enum Wrapped<'a> {
    Command(&'a [String]),
    Line(String),
    /// The script that it is given as its input.
    Input,
}

struct Wrapper {
    name: &'static str,
    /// The options that take the next word as their value, separated by spaces.
    valued_options: &'static str,
    /// The words between the options and the command, such as the duration of `timeout`.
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

const GIT: Wrapper = wrapper("git", "-C -c --git-dir --work-tree --namespace", 0);

const SHELLS: [&str; 7] = ["sh", "bash", "dash", "ksh", "zsh", "pwsh", "powershell"];

/// `program` has no folder.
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
        _ => {
            let wrapper = WRAPPERS.iter().find(|wrapper| wrapper.name == program);
            Vec::from_iter(wrapper.map(|wrapper| Wrapped::Command(wrapper.command(arguments))))
        }
    }
}

/// `git push`, for `git -C app push`. `None` for another program, or if there are no such options.
pub fn without_git_options(program: &str, arguments: &[String]) -> Option<Vec<String>> {
    let subcommand = GIT.command(arguments);
    let has_options = program == GIT.name && subcommand.len() < arguments.len();
    has_options.then(|| [&[program.to_owned()], subcommand].concat())
}

impl Wrapper {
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

fn run_by_shell(arguments: &[String]) -> Wrapped<'_> {
    let takes_line = |word: &&String| {
        word.starts_with('-') && !word.starts_with("--") && word.contains(['c', 'C'])
    };
    let from_option = arguments.iter().skip_while(|word| !takes_line(word));
    match from_option.into_iter().find(|word| !word.starts_with('-')) {
        Some(line) => Wrapped::Line(line.clone()),
        None => Wrapped::Input,
    }
}

fn run_by_find(arguments: &[String]) -> Vec<Wrapped<'_>> {
    let actions = arguments.split(|word| ["-exec", "-execdir", "-ok", "-okdir"].contains(&&**word));
    let commands =
        actions.skip(1).filter_map(|rest| rest.split(|it| it == ";" || it == "+").next());
    commands.map(Wrapped::Command).collect()
}
