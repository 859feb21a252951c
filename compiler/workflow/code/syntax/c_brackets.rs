//! Finds brackets that do not pair in C, and stray signs, without expanding any macro.

use std::sync::LazyLock;

use regex::Regex;

use super::status::SyntaxStatus;
use crate::files::encoding::LineColumn;

/// Each `#if` copies the stack of open brackets, so a deeper stack would take quadratic time.
const MOST_OPEN_AT_AN_IF: usize = 100;

/// Comments, strings and directives are matched so that the brackets in them are passed over.
#[expect(clippy::unwrap_used, reason = "the pattern is a constant")]
static TOKENS: LazyLock<Regex> = LazyLock::new(|| {
    let tokens = [
        r"/\*(?s:.*?)\*/|//(?:\\\n|.)*",
        r#"R"\((?s:.*?)\)"|"(?:\\(?s:.)|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#,
        r"(?m:^)[ \t]*#[ \t]*(?<directive>(?:/\*(?s:.*?)\*/|\\\n|.)*)",
        r"(?<stray>`|(?m:^)(?:<<<<<<<|>>>>>>>))",
        r"(?<bracket>[(){}\[\]])",
    ];
    Regex::new(&tokens.join("|")).unwrap()
});

struct BracketMatcher<'t> {
    text: &'t str,
    /// The offsets of the brackets that are open, innermost last.
    open: Vec<usize>,
    conditionals: Vec<OpenConditional>,
}

/// An `#if` that has not ended yet.
struct OpenConditional {
    /// The brackets that were open at the `#if`. Each of its branches starts from these.
    open_before: Vec<usize>,
    is_never_compiled: bool,
}

/// Why the matching stopped early.
enum BracketStop {
    Fault {
        offset: usize,
        message: String,
    },
    /// The brackets cannot be judged from here on.
    GaveUp,
}

/// `None` if the brackets pair, or cannot be judged.
pub fn first_fault(text: &str) -> Option<SyntaxStatus> {
    let matcher = BracketMatcher { text, open: Vec::new(), conditionals: Vec::new() };
    match matcher.run() {
        Err(BracketStop::Fault { offset, message }) => {
            Some(SyntaxStatus::Broken { place: LineColumn::at(text, offset), message })
        }
        Ok(()) | Err(BracketStop::GaveUp) => None,
    }
}

impl BracketMatcher<'_> {
    fn run(mut self) -> Result<(), BracketStop> {
        for token in TOKENS.captures_iter(self.text) {
            let offset = token.get_match().start();
            if let Some(directive) = token.name("directive") {
                self.follow_directive(directive.as_str())?;
            } else if self.is_in_dead_code() {
                continue;
            } else if let Some(stray) = token.name("stray") {
                let message = format!("unexpected {}", stray.as_str());
                return Err(BracketStop::Fault { offset, message });
            } else if let Some(bracket) = token.name("bracket") {
                self.follow_bracket(bracket.as_str(), offset)?;
            }
        }
        match self.open.last() {
            Some(&innermost) => Err(self.not_closed(innermost)),
            None => Ok(()),
        }
    }

    fn follow_bracket(&mut self, bracket: &str, offset: usize) -> Result<(), BracketStop> {
        let opening = match bracket {
            ")" => '(',
            "]" => '[',
            "}" => '{',
            _ => {
                self.open.push(offset);
                return Ok(());
            }
        };
        match self.open.pop() {
            Some(innermost) if self.text[innermost..].starts_with(opening) => Ok(()),
            Some(innermost) => Err(self.not_closed(innermost)),
            None => Err(BracketStop::Fault { offset, message: format!("unexpected `{bracket}`") }),
        }
    }

    /// The branches of an `#if` are alternatives, so two of them may each open a block that is
    /// closed once, after the `#endif`. Only the last branch's brackets are therefore kept.
    fn follow_directive(&mut self, directive: &str) -> Result<(), BracketStop> {
        let is_else_or_elif = directive.starts_with("el");
        if directive.starts_with("if") {
            if self.open.len() > MOST_OPEN_AT_AN_IF {
                return Err(BracketStop::GaveUp);
            }
            let is_never_compiled = self.is_in_dead_code() || directive.starts_with("if 0");
            let open_before = self.open.clone();
            self.conditionals.push(OpenConditional { open_before, is_never_compiled });
        } else if is_else_or_elif {
            let conditional = self.conditionals.pop().ok_or(BracketStop::GaveUp)?;
            self.open.clone_from(&conditional.open_before);
            let is_never_compiled = self.is_in_dead_code();
            self.conditionals.push(OpenConditional { is_never_compiled, ..conditional });
        } else if directive.starts_with("endif") {
            self.conditionals.pop();
        } else if directive.starts_with("define") {
            // A macro may open a block that the code closes.
            let count = |bracket| directive.matches(bracket).count();
            if count('{') != count('}') {
                return Err(BracketStop::GaveUp);
            }
        }
        Ok(())
    }

    /// Whether the current branch is under an `#if 0`.
    fn is_in_dead_code(&self) -> bool {
        self.conditionals.last().is_some_and(|innermost| innermost.is_never_compiled)
    }

    fn not_closed(&self, offset: usize) -> BracketStop {
        let message = format!("this `{}` is not closed", &self.text[offset..=offset]);
        BracketStop::Fault { offset, message }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(code: &str) -> Option<String> {
        let SyntaxStatus::Broken { place, message } = first_fault(code)? else { return None };
        Some(format!("{}: {message}", place.line))
    }

    #[test]
    fn the_first_bracket_without_a_partner_is_named() {
        assert_eq!(fault("{\nf(1;\n}").unwrap(), "2: this `(` is not closed");
        assert_eq!(fault("{}\n}").unwrap(), "2: unexpected `}`");
    }

    #[test]
    fn brackets_that_the_compiler_never_sees_do_not_count() {
        for code in [
            "f(\"(\", '['); // {",
            "#if 0\n{\n#endif\n",
            "#ifdef A\nif (a) {\n#else\nif (b) {\n#endif\n}",
            "#define BEGIN {\nBEGIN }",
        ] {
            assert_eq!(fault(code), None, "{code}");
        }
    }
}
