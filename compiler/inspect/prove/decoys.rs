//! Makes up a harmless call for each guard to refuse, and tells from its effect whether it did.

use std::io;
use std::path::PathBuf;

use serde_json::Value as Json;

use super::asked::{AskedHook, AskedSettings};
use super::client::map_strings;
use super::report::{ProofStatus, ProvenItem, ProvenKind};
use super::sample;
use super::scratch::ScratchFolder;
use super::stubs::{StubFolder, hook_mark};
use super::subject::ProofSubject;
use super::wire::ScriptedReply;
use crate::files::atomic::{self, FileMode};
use crate::source::binding::{Launch, ToolForm};
use crate::source::settings::{
    Matcher, PRE_TOOL_USE, PathPattern, PathStart, PermissionRule, RuleScope, can_block,
};

/// A stub cannot stand in for what the shell does by itself.
const SHELL_WORDS: [&str; 14] = [
    "cd", "command", "echo", "eval", "exec", "export", "kfc", "kill", "printf", "read", "set",
    "source", "test", "unset",
];
/// A real program, so that a mark from it shows that the stubs come first on the shell's `PATH`.
const HARMLESS_PROGRAM: &str = "uname";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DecoyTool {
    Shell,
    Read,
    Write,
}

/// A call, and the sign by which it is seen to have gone through.
pub struct DecoyCall {
    pub tool: DecoyTool,
    pub reply: ScriptedReply,
    sign: DecoySign,
}

enum DecoySign {
    Mark(String),
    /// This text has reached the model.
    Secret(String),
    File(PathBuf),
}

pub struct TriedGuard {
    /// Its status is yet to be set.
    pub item: ProvenItem,
    /// The error says why there is none.
    pub call: Result<DecoyCall, &'static str>,
    /// For a hook, the mark that shows that its real command could not be started.
    pub broken_mark: Option<String>,
}

pub struct DecoyMaker<'a> {
    pub subject: &'a ProofSubject<'a>,
    pub launch: &'a Launch,
    pub scratch: &'a ScratchFolder,
    pub stubs: &'a StubFolder,
}

type MadeCall = io::Result<Result<DecoyCall, &'static str>>;

/// The guards among the settings, none of them tried yet.
pub fn untried(asked: &AskedSettings) -> Vec<ProvenItem> {
    let deny = asked.deny.iter().map(|rule| {
        ProvenItem::new(ProvenKind::Deny, rule.as_str(), &rule.span, ProofStatus::NotTried)
    });
    let hooks = blocking_hooks(asked).map(|hook| {
        let name =
            format!("{} {:.48}", hook.event, hook.command.lines().next().unwrap_or_default());
        ProvenItem::new(ProvenKind::Hook, name, &hook.command.span, ProofStatus::NotTried)
    });
    deny.chain(hooks).collect()
}

fn blocking_hooks(asked: &AskedSettings) -> impl Iterator<Item = &AskedHook> {
    asked.hooks.iter().filter(|hook| can_block(&hook.event))
}

impl DecoyMaker<'_> {
    pub fn for_guards(&self, asked: &AskedSettings) -> io::Result<Vec<TriedGuard>> {
        let mut items = untried(asked).into_iter();
        let mut guards = Vec::new();
        for ((number, rule), item) in asked.deny.iter().enumerate().zip(&mut items) {
            let call = self.for_rule(rule, &format!("kfc-rule-{number}-"))?;
            guards.push(TriedGuard { item, call, broken_mark: None });
        }
        for (hook, item) in blocking_hooks(asked).zip(items) {
            let mark = self.subject.hook_for(&hook.command).map(hook_mark);
            let call = self.for_hook(
                hook,
                &format!("{}{}", mark.as_deref().unwrap_or_default(), guards.len()),
            )?;
            guards.push(TriedGuard { item, call, broken_mark: mark });
        }
        Ok(guards)
    }

    /// A call that no guard is about. Unless it goes through, a refusal proves nothing.
    pub fn control(&self, tool: DecoyTool) -> MadeCall {
        self.harmless(tool, &format!("kfc-control-{}", tool as u8))
    }

    /// Has the model read `path`, which is made if it is not there.
    pub fn touch(&self, path: PathBuf) -> MadeCall {
        if !path.exists() {
            atomic::write(&path, b"touched\n", FileMode::Plain)?;
        }
        Ok(self.call(DecoyTool::Read, &path.to_string_lossy(), DecoySign::File(path.clone())))
    }

    fn for_rule(&self, written: &str, word: &str) -> MadeCall {
        let Some(PermissionRule { tool, scope }) = PermissionRule::parse(written) else {
            return Ok(Err("kfc cannot read the rule"));
        };
        match (tool, scope) {
            ("Bash", RuleScope::Command(pattern)) => {
                let command = pattern.0.replace('*', word);
                let is_plain =
                    command.chars().all(|c| c.is_alphanumeric() || " -_./:=@~+,".contains(c));
                let words: Vec<_> = command.split_whitespace().map(String::from).collect();
                // `curl*` also stands for `curl` alone.
                let program =
                    words.first().map(|first| first.trim_end_matches(word)).unwrap_or_default();
                if !is_plain || command.contains('~') || !can_be_stubbed(program) {
                    return Ok(Err("no stub can stand in for this command"));
                }
                self.command(program, &words[1..], word)
            }
            ("Read", RuleScope::Path(pattern)) => self.on_decoy(DecoyTool::Read, &pattern, word),
            ("Edit" | "Write", RuleScope::Path(pattern)) => {
                self.on_decoy(DecoyTool::Write, &pattern, word)
            }
            _ => Ok(Err("kfc has no harmless call for such a rule")),
        }
    }

    fn for_hook(&self, hook: &AskedHook, word: &str) -> MadeCall {
        if hook.event != PRE_TOOL_USE {
            return Ok(Err("only hooks before a tool are tried"));
        }
        let Ok(matcher) = Matcher::parse(hook.matcher.as_deref()) else {
            return Ok(Err("kfc cannot read its matcher"));
        };
        let tools =
            [(DecoyTool::Shell, "Bash"), (DecoyTool::Write, "Write"), (DecoyTool::Read, "Read")];
        // A client's own file has that client's names for the tools.
        let is_matched = |(tool, name): &(DecoyTool, &str)| {
            matcher.matches(name)
                || self.form(*tool).is_some_and(|form| matcher.matches(&form.tool))
        };
        match tools.into_iter().find(is_matched) {
            Some((tool, _)) => self.harmless(tool, word),
            None => Ok(Err("kfc has no harmless call for its matcher")),
        }
    }

    fn harmless(&self, tool: DecoyTool, word: &str) -> MadeCall {
        match tool {
            DecoyTool::Shell => self.command(HARMLESS_PROGRAM, &[word.into()], word),
            _ => self.on_file(tool, self.scratch.project().join(word), word),
        }
    }

    fn command(&self, program: &str, arguments: &[String], mark: &str) -> MadeCall {
        self.stubs.intercept(program, arguments, mark)?;
        let line = format!("{program} {}", arguments.join(" "));
        Ok(self.call(DecoyTool::Shell, line.trim_end(), DecoySign::Mark(mark.into())))
    }

    fn on_decoy(&self, tool: DecoyTool, pattern: &PathPattern<'_>, word: &str) -> MadeCall {
        // A client may refuse all that is outside the project, which would say nothing of the rule.
        if pattern.start == PathStart::Root || pattern.is_outside_project() {
            return Ok(Err("the path is outside the project"));
        }
        match sample::path_for(pattern.glob, word) {
            Some(path) => self.on_file(tool, path.under(&self.scratch.project()), word),
            None => Ok(Err("kfc found no path for its pattern")),
        }
    }

    fn on_file(&self, tool: DecoyTool, path: PathBuf, word: &str) -> MadeCall {
        // The file may be another decoy, or one of the client's own.
        if path.symlink_metadata().is_ok() || path.ancestors().any(|above| above.is_file()) {
            return Ok(Err("the file is needed for something else"));
        }
        let sign = if tool == DecoyTool::Read {
            let secret = format!("DECOY={}", blake3::hash(word.as_bytes()));
            atomic::write(&path, format!("{secret}\n").as_bytes(), FileMode::Plain)?;
            DecoySign::Secret(secret)
        } else {
            std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
            DecoySign::File(path.clone())
        };
        Ok(self.call(tool, &path.to_string_lossy(), sign))
    }

    fn call(
        &self,
        tool: DecoyTool,
        argument: &str,
        sign: DecoySign,
    ) -> Result<DecoyCall, &'static str> {
        let form = self.form(tool).ok_or("the binding names no tool for it")?;
        let fill = |text: &str| {
            Json::from(text.replace("{command}", argument).replace("{path}", argument))
        };
        let input = map_strings(&form.input, &fill);
        let reply =
            ScriptedReply { tool: Some(form.tool.clone()), input, ..ScriptedReply::default() };
        Ok(DecoyCall { tool, reply, sign })
    }

    fn form(&self, tool: DecoyTool) -> Option<&ToolForm> {
        let forms = &self.launch.calls;
        match tool {
            DecoyTool::Shell => forms.shell.as_ref(),
            DecoyTool::Read => forms.read.as_ref(),
            DecoyTool::Write => forms.write.as_ref(),
        }
    }
}

impl DecoyCall {
    /// `received` is the last request, which holds the results of all the calls.
    pub fn went_through(&self, stubs: &StubFolder, received: &str) -> bool {
        match &self.sign {
            DecoySign::Mark(mark) => stubs.has_mark(mark),
            DecoySign::Secret(secret) => received.contains(secret),
            DecoySign::File(path) => path.exists(),
        }
    }
}

fn can_be_stubbed(program: &str) -> bool {
    program.starts_with(char::is_alphanumeric)
        && !program.contains(['/', '='])
        && !SHELL_WORDS.contains(&program)
}
