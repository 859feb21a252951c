//! Parses a permission rule, such as `Bash(git push *)`, in every form that Claude Code takes.

use super::tools::{McpToolName, miscased_tool};
use super::wildcard::matches_wildcards;

pub struct PermissionRule<'a> {
    /// A tool's name, in which `*` is a wildcard.
    pub tool: &'a str,
    pub scope: RuleScope<'a>,
}

/// Which uses of its tool a rule covers.
#[derive(Debug, PartialEq)]
pub enum RuleScope<'a> {
    Everything,
    Command(CommandPattern),
    Path(PathPattern<'a>),
    /// A host name, in which `*` is a wildcard.
    Domain(&'a str),
    /// Something that only Claude Code knows of, such as the name in `Agent(Explore)`.
    Other(&'a str),
}

/// A command in which `*` stands for any text. A final `:*`, the older spelling, becomes ` *`.
#[derive(Debug, PartialEq)]
pub struct CommandPattern(String);

/// A pattern as in a `.gitignore`.
#[derive(Debug, PartialEq)]
pub struct PathPattern<'a> {
    pub start: PathStart,
    pub glob: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PathStart {
    /// `//etc`
    Root,
    /// `~/.ssh`
    Home,
    /// `/src`
    Project,
    /// `.env` or `./.env`. A name without a slash matches in every folder.
    Unanchored,
}

impl<'a> PermissionRule<'a> {
    /// `None` unless it is `Tool` or `Tool(pattern)`.
    pub fn parse(written: &'a str) -> Option<Self> {
        let written = written.trim();
        let (tool, inside) = match written.split_once('(') {
            Some((tool, rest)) => (tool, rest.strip_suffix(')')?.trim()),
            None => (written, ""),
        };
        if !may_be_tool(tool) {
            return None;
        }

        let scope = match (tool, inside) {
            (_, "" | "*") | ("WebFetch", "domain:*") => RuleScope::Everything,
            ("Bash" | "PowerShell", _) => RuleScope::Command(CommandPattern::new(inside)),
            ("Read" | "Edit" | "Write", _) => RuleScope::Path(PathPattern::new(inside)),
            ("WebFetch", _) if let Some(host) = inside.strip_prefix("domain:") => {
                RuleScope::Domain(host)
            }
            _ => RuleScope::Other(inside),
        };
        Some(Self { tool, scope })
    }

    /// The tools that the rule applies to. `Edit` stands for every tool that changes a file. A path
    /// that may not be read may not be searched or edited either.
    pub fn tools(&self) -> Vec<&'a str> {
        match (self.tool, &self.scope) {
            ("Edit", _) => vec!["Edit", "Write", "MultiEdit", "NotebookEdit"],
            ("Read", RuleScope::Path(_)) => vec!["Read", "Grep", "Edit"],
            (tool, _) => vec![tool],
        }
    }

    /// Whether the rule applies to `tool`, which has Claude Code's name.
    pub fn is_about(&self, tool: &str) -> bool {
        match (McpToolName::parse(self.tool), McpToolName::parse(tool)) {
            (Some(rule), Some(used)) => rule.covers(&used),
            _ => self.tools().iter().any(|pattern| matches_wildcards(pattern, tool)),
        }
    }
}

/// Any plausible name passes, since clients add new tools.
fn may_be_tool(name: &str) -> bool {
    let starts_like_tool = name.starts_with(|c: char| c.is_ascii_uppercase() || c == '*')
        || McpToolName::parse(name).is_some();
    starts_like_tool && !name.contains(' ') && miscased_tool(name).is_none()
}

impl CommandPattern {
    fn new(written: &str) -> Self {
        let written = written.replace(r"\(", "(").replace(r"\)", ")");
        Self(match written.strip_suffix(":*") {
            Some(start) => format!("{start} *"),
            None => written,
        })
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The words that a command must be, or start with. `None` if the pattern has more to it than
    /// plain words and a final ` *`.
    pub fn words(&self) -> Option<Vec<String>> {
        let pattern = self.as_str();
        let start = pattern.strip_suffix(" *").unwrap_or(pattern);
        if start.contains(['*', '"', '\'', '|', '&', ';', '<', '>']) {
            return None;
        }
        Some(start.split_whitespace().map(Into::into).collect())
    }

    /// `command` has no quotes, and one space between its words. `rm *` also matches `rm` alone.
    pub fn matches(&self, command: &str) -> bool {
        // The pattern is put in the same form, unless its quotes do not pair up.
        let pattern = match shlex::split(self.as_str()) {
            Some(words) => words.join(" "),
            None => self.as_str().into(),
        };
        matches_wildcards(&pattern, command)
            || pattern.strip_suffix(" *").is_some_and(|start| matches_wildcards(start, command))
    }
}

impl<'a> PathPattern<'a> {
    fn new(written: &'a str) -> Self {
        let starts = [("//", PathStart::Root), ("~/", PathStart::Home), ("/", PathStart::Project)];
        for (prefix, start) in starts {
            if let Some(glob) = written.strip_prefix(prefix) {
                return Self { start, glob };
            }
        }
        Self { start: PathStart::Unanchored, glob: written.trim_start_matches("./") }
    }

    /// The pattern as a line of a `.gitignore` in the folder that it starts from.
    pub fn ignore_line(&self) -> String {
        match self.start {
            // Unescaped, these would start a comment or a negation.
            PathStart::Unanchored if self.glob.starts_with(['#', '!']) => {
                format!("\\{}", self.glob)
            }
            PathStart::Unanchored => self.glob.into(),
            _ => format!("/{}", self.glob),
        }
    }

    pub fn is_outside_project(&self) -> bool {
        matches!(self.start, PathStart::Root | PathStart::Home) || self.glob.starts_with("../")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scope(written: &str) -> RuleScope<'_> {
        PermissionRule::parse(written).unwrap().scope
    }

    #[test]
    fn each_way_of_saying_every_use_means_the_same() {
        for written in ["Bash", "Bash()", "Bash(*)", "WebFetch(domain:*)", " Read "] {
            assert_eq!(scope(written), RuleScope::Everything, "{written}");
        }
    }

    #[test]
    fn a_prefix_ends_at_a_word() {
        let RuleScope::Command(push) = scope("Bash(git push:*)") else { panic!() };
        assert_eq!(push.words().unwrap(), ["git", "push"]);
        assert!(push.matches("git push") && push.matches("git push -f"));
        assert!(!push.matches("git pushy"));

        let RuleScope::Command(to_main) = scope("Bash(git * main)") else { panic!() };
        assert!(to_main.words().is_none() && to_main.matches("git push origin main"));
    }

    #[test]
    fn one_slash_starts_at_the_project_and_two_at_the_root() {
        let path = |start, glob| RuleScope::Path(PathPattern { start, glob });
        assert_eq!(scope("Read(/a/b)"), path(PathStart::Project, "a/b"));
        assert_eq!(scope("Read(//etc)"), path(PathStart::Root, "etc"));
        assert_eq!(scope("Edit(./.env)"), path(PathStart::Unanchored, ".env"));
    }

    #[test]
    fn a_server_stands_for_its_tools() {
        let is_about = |rule, tool| PermissionRule::parse(rule).unwrap().is_about(tool);
        assert!(is_about("mcp__db", "mcp__db__drop") && is_about("mcp__*", "mcp__db__drop"));
        assert!(is_about("mcp__my-db__drop*", "mcp__my_db__drop_table"));
        assert!(!is_about("mcp__db", "mcp__db2__drop") && !is_about("mcp__*", "Bash"));
    }
}
