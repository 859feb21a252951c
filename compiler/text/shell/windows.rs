//! Gives a hook's command a form for PowerShell, in which most clients run hooks on Windows.
//!
//! Nothing here uses `&&` or `||`, or passes a double quote to a program, since the PowerShell 5.1
//! that comes with Windows can do neither.

/// One command, as each shell must be given it.
#[derive(Clone)]
pub struct ShellLines {
    pub posix: String,
    pub powershell: String,
    /// PowerShell can run `posix` too.
    is_shared: bool,
}

impl ShellLines {
    pub fn new(posix: String, powershell: String) -> Self {
        Self { posix, powershell, is_shared: false }
    }

    /// A line that PowerShell cannot read is handed to Git's own POSIX shell, which is where
    /// Claude Code runs it on Windows.
    pub fn of_posix(posix: &str) -> Self {
        let is_shared = is_plain(posix.trim_end_matches("; exit 0"));
        let powershell = match posix.strip_suffix(" || true") {
            Some(command) if is_plain(command) => format!("{command}; exit 0"),
            _ if is_plain(posix) => format!("{posix}; exit $LASTEXITCODE"),
            _ if is_shared => posix.into(),
            _ => through_git(posix),
        };
        Self { posix: posix.into(), powershell, is_shared }
    }

    /// One text that is right in both shells, for a client that has only one key for a command.
    ///
    /// A POSIX shell sees `<#` in quotes, its own line and `exit`, and reads no further. For
    /// PowerShell a backslash escapes nothing, so it sees a comment from `<#` to `#>`, and then its
    /// own line.
    pub fn for_either(&self) -> String {
        let Self { posix, powershell, is_shared } = self;
        if *is_shared || posix.contains("#>") {
            return posix.clone();
        }
        format!("echo \\'' <#' >/dev/null; {posix}\nexit #> >$null; {powershell}")
    }
}

/// Whether it is a program on the PATH with arguments that mean the same in both shells.
fn is_plain(line: &str) -> bool {
    let is_bare =
        |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
    let is_below_home = |word: &str| {
        word.strip_prefix("\"$HOME").and_then(|rest| rest.strip_suffix('"')).is_some_and(is_bare)
    };
    // PowerShell splits an option such as `-a.b` in two.
    let is_split = |word: &str| word.starts_with('-') && word.contains('.');
    // PowerShell has commands of its own by these names.
    const TAKEN: [&str; 10] =
        ["cat", "cp", "curl", "diff", "echo", "ls", "mv", "rm", "sort", "tee"];
    // Windows has no such programs, but Git's shell does.
    const MISSING: [&str; 5] = ["bash", "false", "sh", "touch", "true"];

    let mut words = line.split(' ');
    let program = words.next().unwrap_or_default();
    is_bare(program)
        && !program.contains(['/', '.'])
        && !TAKEN.contains(&program)
        && !MISSING.contains(&program)
        && words.all(|word| (is_bare(word) && !is_split(word)) || is_below_home(word))
}

/// git runs an alias that starts with `!` in its POSIX shell, from the top of the repository.
fn through_git(posix: &str) -> String {
    // PowerShell takes typographic quotes for quotes too.
    let mut literal = String::new();
    for c in posix.chars() {
        if matches!(c, '\'' | '‘' | '’' | '‚' | '‛') {
            literal.push(c);
        }
        literal.push(c);
    }
    format!(
        "$env:KFC_HOOK = '!cd \"./$GIT_PREFIX\"; {literal}'; \
         git --config-env=alias.kfc-hook=KFC_HOOK kfc-hook; exit $LASTEXITCODE"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_command_needs_no_second_shell() {
        let lines = ShellLines::of_posix("kfc hook stop || true");
        assert_eq!(lines.powershell, "kfc hook stop; exit 0");
        let lines = ShellLines::of_posix("npx eslint --fix src");
        assert_eq!(lines.powershell, "npx eslint --fix src; exit $LASTEXITCODE");
        assert_eq!(lines.for_either(), "npx eslint --fix src");
    }

    #[test]
    fn anything_else_goes_to_gits_shell() {
        for line in ["./guard.sh", "guard.sh", "a && b", "lint *.py", "echo 'it'", "bash x.sh"] {
            assert!(ShellLines::of_posix(line).powershell.contains("git --config-env"), "{line}");
        }
    }
}
