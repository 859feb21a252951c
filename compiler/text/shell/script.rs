//! Lists the commands that a line of shell would run, wherever in the line they stand.

use foldhash::HashSet;
use tree_sitter::Node;

use super::syntax;
use super::wrappers::{Wrapped, without_git_options, wrapped};
use crate::text::limits::SHELL_DEPTH;

/// What a line would do, as far as its text shows. Variables are left as they are written.
#[derive(Default)]
pub struct Script {
    /// The words of each command. A wrapper such as `env` is listed, and so is what it runs.
    pub commands: Vec<Vec<String>>,
    /// The programs in `commands` that only lead to another entry: a wrapper such as `env`, or a
    /// path such as `/bin/rm`, which is listed again as `rm`.
    pub wrappers: HashSet<String>,
    /// The files after `<`.
    pub read: Vec<String>,
    /// The files after `>` and `>>`.
    pub written: Vec<String>,
}

/// The line nests too deeply, or takes too long to parse.
#[derive(Debug)]
pub struct TooComplex;

/// A command as it stands in the line, before any wrapper is looked through.
struct WrittenCommand {
    words: Vec<String>,
    /// A here-document or a here-string.
    input: String,
}

impl Script {
    pub fn parse(line: &str) -> Result<Self, TooComplex> {
        let mut script = Self::default();
        script.add_line(line, 0)?;
        Ok(script)
    }

    /// `depth` counts the wrappers around the line.
    fn add_line(&mut self, line: &str, depth: usize) -> Result<(), TooComplex> {
        let tree = syntax::parse(line).ok_or(TooComplex)?;
        // A redirection or a here-document belongs to the last command before it.
        let mut commands: Vec<WrittenCommand> = Vec::new();
        for node in syntax::nodes(&tree) {
            match (node.kind(), commands.last_mut()) {
                ("command", _) => {
                    let mut words = words_of(node, "name", line);
                    words.extend(words_of(node, "argument", line));
                    commands.push(WrittenCommand { words, input: String::new() });
                }
                // The grammar has nodes of their own for `export`, `unset` and the like.
                ("declaration_command" | "unset_command", _) => {
                    let mut cursor = node.walk();
                    let words = node.children(&mut cursor).map(|word| unquoted(word, line));
                    commands.push(WrittenCommand { words: words.collect(), input: String::new() });
                }
                ("file_redirect", command) => self.add_redirect(node, line, command),
                ("heredoc_body", Some(command)) => command.input += syntax::text(node, line),
                ("herestring_redirect", Some(command)) => {
                    command.input.extend(node.named_child(0).map(|word| unquoted(word, line)));
                }
                _ => {}
            }
        }
        for WrittenCommand { words, input } in commands {
            self.add_command(&words, &input, depth)?;
        }
        Ok(())
    }

    fn add_redirect(&mut self, node: Node<'_>, line: &str, command: Option<&mut WrittenCommand>) {
        let mut destinations = words_of(node, "destination", line).into_iter();
        let is_input = node.children(&mut node.walk()).any(|child| child.kind() == "<");
        let files = if is_input { &mut self.read } else { &mut self.written };
        files.extend(destinations.next());
        // The parser gives a redirection all the words after it, as in `git 2>log push`.
        if let Some(command) = command {
            command.words.extend(destinations);
        }
    }

    /// Lists the command in each spelling that a rule may name, and then whatever it runs.
    fn add_command(
        &mut self,
        words: &[String],
        input: &str,
        depth: usize,
    ) -> Result<(), TooComplex> {
        let Some((path, arguments)) = words.split_first() else { return Ok(()) };
        if depth > SHELL_DEPTH {
            return Err(TooComplex);
        }
        self.commands.push(words.to_vec());
        let program = path.rsplit('/').next().unwrap_or(path);
        if program != path {
            self.wrappers.insert(path.clone());
            self.commands.push([&[program.to_owned()], arguments].concat());
        }
        self.commands.extend(without_git_options(program, arguments));

        for inner in wrapped(program, arguments) {
            // A shell without `-c` is more than a wrapper: it reads any script that it is given.
            if !matches!(inner, Wrapped::Input) {
                self.wrappers.insert(program.into());
            }
            match inner {
                Wrapped::Command(words) => self.add_command(words, input, depth + 1)?,
                Wrapped::Line(line) => self.add_line(&line, depth + 1)?,
                Wrapped::Input => self.add_line(input, depth + 1)?,
            }
        }
        Ok(())
    }
}

fn words_of(node: Node<'_>, field: &str, line: &str) -> Vec<String> {
    syntax::field(node, field).into_iter().map(|word| unquoted(word, line)).collect()
}

/// A word without its quotes and escapes.
fn unquoted(node: Node<'_>, line: &str) -> String {
    let written = syntax::text(node, line);
    // Bash's `$'rm'` is `rm`.
    let plain = if written.starts_with("$'") { &written[1..] } else { written };
    match shlex::split(plain) {
        Some(parts) => parts.join(" "),
        // Its quotes do not pair up.
        None => written.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs(line: &str, command: &str) -> bool {
        Script::parse(line).unwrap().commands.iter().any(|words| words.join(" ") == command)
    }

    #[test]
    fn a_command_is_found_however_it_is_reached() {
        for line in [
            "a && rm x",
            "a; b | rm x &",
            "env X=1 rm x",
            "X=1 /bin/rm 'x'",
            r#"sh -c "rm x""#,
            r#"sudo -u me timeout -s KILL 5 bash -lc 'cd a && eval "rm x"'"#,
            r"\rm x",
            "r''m x",
            "$'rm' x",
            "echo \"$(rm x)\" `true`",
            "(cd a; { rm x; })",
            "if true; then for i in 1; do rm x; done; fi",
            "rm 2>/dev/null x",
            "echo | xargs -n 1 rm x",
            r"find . -exec true \; -exec rm x \;",
            "sh <<END\nrm x\nEND\n",
            "bash <<< 'rm x'",
            "rm \\\n  x",
            "rm x\nif (",
        ] {
            assert!(runs(line, "rm x"), "{line}");
        }
    }

    #[test]
    fn text_that_only_mentions_a_command_does_not_run_it() {
        for line in [
            "echo rm x",
            "git commit -m 'a && rm x'",
            "timeout 5 grep rm x",
            "cat <<END\nrm x\nEND\n",
            "true # && rm x",
            "command -v rm x",
        ] {
            assert!(!runs(line, "rm x"), "{line}");
        }
    }

    #[test]
    fn redirections_name_their_files() {
        let script = Script::parse("sort < in >> 'o ut'").unwrap();
        assert_eq!((script.read, script.written), (vec!["in".into()], vec!["o ut".into()]));
    }

    #[test]
    fn endless_wrapping_is_refused() {
        assert!(Script::parse(&("env ".repeat(100) + "rm x")).is_err());
    }
}
