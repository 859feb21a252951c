//! Parses a hook's matcher as Claude Code does.

use fancy_regex::Regex;
use regex_syntax::ast::{self, Ast, GroupKind};

/// A pattern with more branches than this is not taken apart.
const MOST_BRANCHES: usize = 256;

pub enum Matcher {
    /// No matcher, an empty one or `*`.
    Any,
    /// Whole names, separated by `|` or by commas.
    Names(Vec<String>),
    /// Anything else is a regular expression, which may match any part of a name.
    Pattern(Regex),
}

impl Matcher {
    /// The error says what is wrong with the regular expression.
    pub fn parse(written: Option<&str>) -> Result<Self, String> {
        let written = match written {
            None | Some("" | "*" | ".*" | ".+") => return Ok(Self::Any),
            Some(written) => written,
        };
        let is_list = written.chars().all(|c| c.is_ascii_alphanumeric() || "_-|, ".contains(c));
        if is_list {
            let names = written.split(['|', ',']).map(str::trim).filter(|name| !name.is_empty());
            return Ok(Self::Names(names.map(String::from).collect()));
        }
        Regex::new(written).map(Self::Pattern).map_err(|error| error.to_string())
    }

    pub fn matches(&self, name: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Names(names) => names.iter().any(|own| own == name),
            // This fails only after too much backtracking. It is then safer to run the hook.
            Self::Pattern(pattern) => pattern.is_match(name).unwrap_or(true),
        }
    }

    /// Expands the alternatives into separate patterns: `^(a|b.*)$` gives `^a$` and `^b.*$`.
    /// `None` if there would be too many, or if the pattern has a flag or a look-around.
    pub fn branches(&self) -> Option<Vec<String>> {
        match self {
            Self::Any => Some(vec![".*".into()]),
            Self::Names(names) => Some(names.iter().map(|name| format!("^{name}$")).collect()),
            Self::Pattern(pattern) => {
                let source = pattern.as_str();
                // This parser rejects look-arounds and back-references, which `Regex` accepts.
                let tree = ast::parse::Parser::new().parse(source).ok()?;
                branches_of(&tree, source)
            }
        }
    }
}

fn branches_of(node: &Ast, source: &str) -> Option<Vec<String>> {
    let branches = match node {
        Ast::Alternation(choice) => branches_of_choice(&choice.asts, source)?,
        Ast::Concat(sequence) => branches_of_sequence(&sequence.asts, source)?,
        // A flag such as `(?i)` changes what the text around it means.
        Ast::Flags(_) => return None,
        Ast::Group(group) => match &group.kind {
            GroupKind::NonCapturing(flags) if !flags.items.is_empty() => return None,
            _ => branches_of(&group.ast, source)?,
        },
        _ => {
            let span = node.span();
            vec![source.get(span.start.offset..span.end.offset)?.into()]
        }
    };
    (branches.len() <= MOST_BRANCHES).then_some(branches)
}

fn branches_of_choice(alternatives: &[Ast], source: &str) -> Option<Vec<String>> {
    let mut branches = Vec::new();
    for alternative in alternatives {
        branches.extend(branches_of(alternative, source)?);
    }
    Some(branches)
}

/// Every way to pick one branch of each part.
fn branches_of_sequence(parts: &[Ast], source: &str) -> Option<Vec<String>> {
    let mut starts = vec![String::new()];
    for part in parts {
        let ends = branches_of(part, source)?;
        if starts.len() * ends.len() > MOST_BRANCHES {
            return None;
        }
        let mut longer = Vec::new();
        for start in &starts {
            longer.extend(ends.iter().map(|end| format!("{start}{end}")));
        }
        starts = longer;
    }
    Some(starts)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matcher(written: &str) -> Matcher {
        Matcher::parse(Some(written)).unwrap()
    }

    #[test]
    fn a_name_must_match_whole_and_a_pattern_need_not() {
        assert!(matcher("Edit, Write").matches("Write"));
        assert!(!matcher("Edit").matches("NotebookEdit"));
        assert!(matcher("Edit.*").matches("NotebookEdit"));
        assert!(!matcher("^(?!Read)").matches("Read"));
    }

    #[test]
    fn alternatives_are_spelt_out() {
        let branches = matcher("^(Edit|mcp__(a|b)__.*)$").branches().unwrap();
        assert_eq!(branches, ["^Edit$", "^mcp__a__.*$", "^mcp__b__.*$"]);
        assert_eq!(matcher("(?i)bash").branches(), None);
    }

    #[test]
    fn a_pattern_with_too_many_branches_is_left_whole() {
        assert_eq!(matcher(&"(a|b)".repeat(8)).branches().unwrap().len(), MOST_BRANCHES);
        assert_eq!(matcher(&"(a|b)".repeat(9)).branches(), None);
    }
}
