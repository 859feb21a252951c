//! Parses a hook's matcher as Claude Code does.

use fancy_regex::Regex;
use regex_syntax::ast::{self, Ast, GroupKind};

/// A pattern with more ways to match than this is not taken apart.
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
        if written.chars().all(|c| c.is_ascii_alphanumeric() || "_-|, ".contains(c)) {
            let names = written.split(['|', ',']).map(str::trim).filter(|name| !name.is_empty());
            return Ok(Self::Names(names.map(String::from).collect()));
        }
        Regex::new(written).map(Self::Pattern).map_err(|error| error.to_string())
    }

    pub fn matches(&self, name: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Names(names) => names.iter().any(|own| own == name),
            // This fails only after too much backtracking. Running the hook is then the safe side.
            Self::Pattern(pattern) => pattern.is_match(name).unwrap_or(true),
        }
    }

    /// The patterns, none with an alternative in it, of which one must match: `^(a|b.*)$` gives
    /// `^a$` and `^b.*$`. `None` if there are too many, or if the pattern looks around.
    pub fn branches(&self) -> Option<Vec<String>> {
        match self {
            Self::Any => Some(vec![".*".into()]),
            Self::Names(names) => Some(names.iter().map(|name| format!("^{name}$")).collect()),
            Self::Pattern(pattern) => {
                let source = pattern.as_str();
                branches(&ast::parse::Parser::new().parse(source).ok()?, source)
            }
        }
    }
}

fn branches(node: &Ast, source: &str) -> Option<Vec<String>> {
    let mut found = Vec::new();
    match node {
        Ast::Alternation(choice) => {
            for alternative in &choice.asts {
                found.extend(branches(alternative, source)?);
            }
        }
        Ast::Concat(sequence) => {
            found.push(String::new());
            for part in &sequence.asts {
                let ends = branches(part, source)?;
                let longer =
                    found.iter().flat_map(|start| ends.iter().map(move |end| start.clone() + end));
                found = longer.take(MOST_BRANCHES + 1).collect();
            }
        }
        Ast::Flags(_) => return None,
        Ast::Group(group) => match &group.kind {
            GroupKind::NonCapturing(flags) if !flags.items.is_empty() => return None,
            _ => found = branches(&group.ast, source)?,
        },
        _ => found.push(source.get(node.span().start.offset..node.span().end.offset)?.into()),
    }
    (found.len() <= MOST_BRANCHES).then_some(found)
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
}
