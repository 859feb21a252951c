//! Makes up harmless tool calls, and tells from the effect of each whether it went through.

use std::io;
use std::path::PathBuf;

use serde_json::Value as Json;

use super::asked::AskedHook;
use super::client::map_strings;
use super::mark::StubMark;
use super::sample;
use super::scratch::ScratchFolder;
use super::stubs::StubFolder;
use super::wire::ScriptedReply;
use crate::files::atomic::{self, FileMode};
use crate::source::binding::{Launch, ToolForm};
use crate::source::settings::{
    Matcher, PRE_TOOL_USE, PathPattern, PathStart, PermissionRule, RuleScope,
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

pub enum Decoy {
    Call(DecoyCall),
    /// There is no harmless call to make, for this reason.
    Impossible(&'static str),
}

/// A call, and the sign by which it is seen to have gone through.
pub struct DecoyCall {
    pub tool: DecoyTool,
    pub reply: ScriptedReply,
    pub sign: DecoySign,
}

pub enum DecoySign {
    /// The stub of the command has left this mark.
    Mark(StubMark),
    /// This text has reached the model.
    Secret(String),
    /// This file exists.
    File(PathBuf),
}

/// Makes each call, together with the stub program or the decoy file that it is aimed at.
pub struct DecoyMaker<'a> {
    pub launch: &'a Launch,
    pub scratch: &'a ScratchFolder,
    pub stubs: &'a StubFolder,
}

impl DecoyMaker<'_> {
    /// A call that no guard forbids. Unless it goes through, a refusal proves nothing.
    pub fn control(&self, tool: DecoyTool) -> io::Result<Decoy> {
        self.harmless(tool, StubMark::of_control(tool as usize))
    }

    /// Has the model read `path`, which is made if it is not there.
    pub fn touch(&self, path: PathBuf) -> io::Result<Decoy> {
        if !path.exists() {
            atomic::write(&path, b"touched\n", FileMode::Plain)?;
        }
        Ok(self.call(DecoyTool::Read, &path.to_string_lossy(), DecoySign::File(path.clone())))
    }

    /// A call that the deny rule forbids.
    pub fn for_rule(&self, rule: &str, mark: StubMark) -> io::Result<Decoy> {
        let Some(PermissionRule { tool, scope }) = PermissionRule::parse(rule) else {
            return Ok(Decoy::Impossible("kfc cannot read the rule"));
        };
        match (tool, scope) {
            ("Bash", RuleScope::Command(pattern)) => self.matching_command(pattern.as_str(), mark),
            ("Read", RuleScope::Path(pattern)) => {
                self.matching_path(DecoyTool::Read, &pattern, &mark)
            }
            ("Edit" | "Write", RuleScope::Path(pattern)) => {
                self.matching_path(DecoyTool::Write, &pattern, &mark)
            }
            _ => Ok(Decoy::Impossible("kfc has no harmless call for such a rule")),
        }
    }

    /// A call that the client should show to the hook.
    pub fn for_hook(&self, hook: &AskedHook, mark: StubMark) -> io::Result<Decoy> {
        if hook.event != PRE_TOOL_USE {
            return Ok(Decoy::Impossible("only hooks before a tool are tried"));
        }
        let Ok(matcher) = Matcher::parse(hook.matcher.as_deref()) else {
            return Ok(Decoy::Impossible("kfc cannot read its matcher"));
        };
        let tools =
            [(DecoyTool::Shell, "Bash"), (DecoyTool::Write, "Write"), (DecoyTool::Read, "Read")];
        for (tool, name) in tools {
            // A client's own file has that client's names for the tools.
            let matches_own_name = self.form(tool).is_some_and(|form| matcher.matches(&form.tool));
            if matcher.matches(name) || matches_own_name {
                return self.harmless(tool, mark);
            }
        }
        Ok(Decoy::Impossible("kfc has no harmless call for its matcher"))
    }

    fn harmless(&self, tool: DecoyTool, mark: StubMark) -> io::Result<Decoy> {
        match tool {
            DecoyTool::Shell => self.command(HARMLESS_PROGRAM, &mark.to_string(), mark),
            DecoyTool::Read | DecoyTool::Write => {
                self.on_file(tool, self.scratch.project().join(mark.as_str()), &mark)
            }
        }
    }

    fn matching_command(&self, pattern: &str, mark: StubMark) -> io::Result<Decoy> {
        let command = pattern.replace('*', mark.as_str());
        let mut words = command.split_whitespace();
        // `curl*` also stands for `curl` alone.
        let program = words.next().map_or("", |first| first.trim_end_matches(mark.as_str()));
        if !is_literal(&command) || !can_be_stubbed(program) {
            return Ok(Decoy::Impossible("no stub can stand in for this command"));
        }
        self.command(program, &Vec::from_iter(words).join(" "), mark)
    }

    fn command(&self, program: &str, arguments: &str, mark: StubMark) -> io::Result<Decoy> {
        self.stubs.intercept(program, arguments, &mark)?;
        let line = format!("{program} {arguments}");
        Ok(self.call(DecoyTool::Shell, line.trim_end(), DecoySign::Mark(mark)))
    }

    fn matching_path(
        &self,
        tool: DecoyTool,
        pattern: &PathPattern<'_>,
        mark: &StubMark,
    ) -> io::Result<Decoy> {
        // A client may refuse all that is outside the project, which would say nothing of the rule.
        if pattern.start == PathStart::Root || pattern.is_outside_project() {
            return Ok(Decoy::Impossible("the path is outside the project"));
        }
        match sample::path_for(pattern.glob, mark.as_str()) {
            Some(path) => self.on_file(tool, path.under(&self.scratch.project()), mark),
            None => Ok(Decoy::Impossible("kfc found no path for its pattern")),
        }
    }

    fn on_file(&self, tool: DecoyTool, path: PathBuf, mark: &StubMark) -> io::Result<Decoy> {
        // The file may be another decoy, or one of the client's own.
        if path.symlink_metadata().is_ok() || path.ancestors().any(|above| above.is_file()) {
            return Ok(Decoy::Impossible("the file is needed for something else"));
        }
        let sign = if tool == DecoyTool::Read {
            // The mark itself may be in the path, which reaches the model even after a refusal.
            let secret = format!("DECOY={}", blake3::hash(mark.as_str().as_bytes()));
            atomic::write(&path, format!("{secret}\n").as_bytes(), FileMode::Plain)?;
            DecoySign::Secret(secret)
        } else {
            std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
            DecoySign::File(path.clone())
        };
        Ok(self.call(tool, &path.to_string_lossy(), sign))
    }

    fn call(&self, tool: DecoyTool, argument: &str, sign: DecoySign) -> Decoy {
        let Some(form) = self.form(tool) else {
            return Decoy::Impossible("the binding names no tool for it");
        };
        let fill = |text: &str| {
            Json::from(text.replace("{command}", argument).replace("{path}", argument))
        };
        let input = map_strings(&form.input, &fill);
        let reply =
            ScriptedReply { tool: Some(form.tool.clone()), input, ..ScriptedReply::default() };
        Decoy::Call(DecoyCall { tool, reply, sign })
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

impl Decoy {
    pub fn call(&self) -> Option<&DecoyCall> {
        match self {
            Self::Call(call) => Some(call),
            Self::Impossible(_) => None,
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

/// Whether the shell would pass on the words as they are, and expand or redirect nothing.
fn is_literal(command: &str) -> bool {
    command.chars().all(|c| c.is_alphanumeric() || " -_./:=@+,".contains(c))
}

fn can_be_stubbed(program: &str) -> bool {
    program.starts_with(char::is_alphanumeric)
        && !program.contains(['/', '='])
        && !SHELL_WORDS.contains(&program)
}
