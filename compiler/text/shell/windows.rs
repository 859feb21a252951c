//! Gives a hook's command a form for PowerShell, in which most clients run hooks on Windows.
//!
//! Nothing here uses `&&` or `||`, or passes a double quote to a program, since the PowerShell 5.1
//! that comes with Windows can do neither.

/// The programs for which PowerShell has a different command of the same name.
const POWERSHELL_ALIASES: [&str; 10] =
    ["cat", "cp", "curl", "diff", "echo", "ls", "mv", "rm", "sort", "tee"];
/// The programs that Windows has only within Git's shell.
const ONLY_IN_GITS_SHELL: [&str; 5] = ["bash", "false", "sh", "touch", "true"];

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
        let powershell = if let Some(command) = posix.strip_suffix(" || true")
            && is_plain(command)
        {
            format!("{command}; exit 0")
        } else if is_plain(posix) {
            // PowerShell would otherwise turn every failure into status 1.
            format!("{posix}; exit $LASTEXITCODE")
        } else if is_shared {
            posix.into()
        } else {
            through_git(posix)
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
        let would_end_comment = posix.contains("#>");
        if *is_shared || would_end_comment {
            return posix.clone();
        }
        format!("echo \\'' <#' >/dev/null; {posix}\nexit #> >$null; {powershell}")
    }
}

/// Whether the line is a program on the `PATH`, with arguments that mean the same in both shells.
fn is_plain(line: &str) -> bool {
    let mut words = line.split(' ');
    words.next().is_some_and(is_plain_program) && words.all(is_plain_argument)
}

fn is_plain_program(program: &str) -> bool {
    // PowerShell cannot run a script such as `./guard.sh`.
    let may_be_script = program.contains(['/', '.']);
    needs_no_quotes(program)
        && !may_be_script
        && !POWERSHELL_ALIASES.contains(&program)
        && !ONLY_IN_GITS_SHELL.contains(&program)
}

fn is_plain_argument(word: &str) -> bool {
    // Both shells expand `"$HOME/path"`.
    if let Some(rest) = word.strip_prefix("\"$HOME") {
        return rest.strip_suffix('"').is_some_and(needs_no_quotes);
    }
    // PowerShell splits an option such as `-a.b` in two.
    let would_be_split = word.starts_with('-') && word.contains('.');
    needs_no_quotes(word) && !would_be_split
}

fn needs_no_quotes(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c))
}

/// A line of PowerShell that runs `posix` as an alias of git's.
///
/// git runs an alias that starts with `!` in its POSIX shell. It does so from the top of the
/// repository, so the alias first goes back to `$GIT_PREFIX`.
fn through_git(posix: &str) -> String {
    // PowerShell escapes a single quote by doubling it, and counts typographic ones too.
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
