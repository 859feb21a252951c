//! Expressions and templates. They see only the values they are handed, and cannot run for long.

use std::collections::BTreeSet;
use std::io;
use std::sync::{Arc, LazyLock};

use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, Error, ErrorKind, OutputSpanKind, UndefinedBehavior, Value};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};

use super::limits::{ELIFS, EXPANDED_BYTES, EXPRESSION_BYTES, TEMPLATE_STEPS};
use super::{Step, Text, filters};
use crate::diagnostic::{Diagnostic, Result, Span, rules};

/// For what users write in modules: an undefined name is a mistake.
static STRICT: LazyLock<Environment<'static>> =
    LazyLock::new(|| environment(UndefinedBehavior::Strict));
/// For bindings, which ask about keys that a module may not have.
static LENIENT: LazyLock<Environment<'static>> =
    LazyLock::new(|| environment(UndefinedBehavior::Chainable));

fn environment(undefined: UndefinedBehavior) -> Environment<'static> {
    let mut environment = Environment::new();
    let mut syntax = SyntaxConfig::builder();
    // The space keeps a heading's `{#id}` from opening a comment.
    syntax
        .comment_delimiters("{# ", "#}")
        .trim_blocks(true)
        .lstrip_blocks(true)
        .keep_trailing_newline(true);
    environment.set_syntax(syntax.build().unwrap_or_default());
    environment.set_undefined_behavior(undefined);
    environment.set_fuel(Some(TEMPLATE_STEPS));
    environment.set_recursion_limit(100);
    filters::add_to(&mut environment);
    environment.set_formatter(|out, state, value| match bool::try_from(value.clone()) {
        Ok(flag) => Ok(write!(out, "{flag}")?),
        Err(_) if value.is_none() => Err(ErrorKind::UndefinedError.into()),
        Err(_) => minijinja::escape_formatter(out, state, value),
    });
    environment
}

/// A compiled expression.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(with = "String", inline)]
pub struct Expression {
    compiled: Arc<minijinja::Expression<'static, 'static>>,
    /// What it reads, as dotted paths such as `can.hooks`.
    pub reads: BTreeSet<String>,
}

impl Expression {
    pub fn strict(source: &str) -> Result<Self, Error> {
        Self::compile(&STRICT, source)
    }

    fn compile(environment: &'static Environment<'static>, source: &str) -> Result<Self, Error> {
        if source.len() > EXPRESSION_BYTES {
            return Err(Error::new(
                ErrorKind::SyntaxError,
                format!("an expression may have {EXPRESSION_BYTES} bytes"),
            ));
        }
        let compiled = environment.compile_expression_owned(source.to_owned())?;
        Ok(Self { reads: free(compiled.undeclared_variables(true)), compiled: Arc::new(compiled) })
    }

    pub fn evaluate(&self, context: &Value) -> Result<Value, Error> {
        self.compiled.eval(context.clone())
    }
}

impl<'de> Deserialize<'de> for Expression {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::compile(&LENIENT, &String::deserialize(deserializer)?).map_err(|error| {
            de::Error::custom(format!(
                "{}; write an expression, with plain text in inner quotes",
                describe(&error)
            ))
        })
    }
}

/// Where the first is, outside comments and `raw`. minijinja would overflow the stack on it.
fn overlong_tag(text: &str) -> Option<usize> {
    let mut done = 0;
    loop {
        let start = done + text[done..].find('{')?;
        let rest = &text[start..];
        let length = match rest.as_bytes() {
            [_, b'#', b' ', ..] => rest.find("#}")?,
            [_, b'{' | b'%', inside @ ..] => match tag_length(inside).unwrap_or(inside.len()) {
                length if length > EXPRESSION_BYTES => return Some(start),
                length if rest[2..2 + length].trim_matches(['%', '-', '+', ' ']) == "raw" => {
                    rest.find("endraw")?
                }
                length => 2 + length,
            },
            _ => 1,
        };
        done = start + length;
    }
}

fn elifs(text: &str) -> impl Iterator<Item = usize> {
    let tags = text.match_indices("{%").map(|(start, _)| start);
    tags.filter(|start| {
        text[start + 2..].trim_start_matches(['-', '+']).trim_start().starts_with("elif")
    })
}

/// Up to the first `}` that is in no string and closes no map.
fn tag_length(inside: &[u8]) -> Option<usize> {
    let (mut quote, mut is_escaped, mut depth) = (None, false, 0);
    inside.iter().position(|&byte| {
        match (quote, byte) {
            (Some(_), _) if std::mem::take(&mut is_escaped) => {}
            (Some(_), b'\\') => is_escaped = true,
            (Some(open), _) => quote = (byte != open).then_some(open),
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'{') => depth += 1,
            (None, b'}') => depth -= 1,
            (None, _) => {}
        }
        depth < 0
    })
}

fn free(names: impl IntoIterator<Item = String>) -> BTreeSet<String> {
    names.into_iter().filter(|name| STRICT.globals().all(|(global, _)| global != name)).collect()
}

/// A compiled template, whose output is traced back to its source.
pub struct Template<'a> {
    source: &'a Text,
    compiled: minijinja::Template<'a, 'a>,
}

impl<'a> Template<'a> {
    pub fn strict(source: &'a Text) -> Result<Self> {
        Self::compile(&STRICT, source)
    }

    pub fn lenient(source: &'a Text) -> Result<Self> {
        Self::compile(&LENIENT, source)
    }

    fn compile(environment: &'a Environment<'a>, source: &'a Text) -> Result<Self> {
        if let Some(start) = overlong_tag(source.as_str()) {
            let error = rules::LIMIT
                .says(format!("a tag may have {EXPRESSION_BYTES} bytes"))
                .at(&source.span(start..start + 2));
            return Err(error.hint("close it, split it, or move its data to `vars`"));
        }
        if let Some(start) = elifs(source.as_str()).nth(ELIFS) {
            let error = rules::LIMIT.says(format!("a template may have {ELIFS} `elif` tags"));
            return Err(error
                .at(&source.span(start..start + 2))
                .hint("look the value up in a map under `vars`"));
        }
        let compiled = environment
            .template_from_str(source.as_str())
            .map_err(|error| located(&error, source))?;
        Ok(Self { source, compiled })
    }

    /// What it reads, as dotted paths.
    pub fn reads(&self) -> BTreeSet<String> {
        free(self.compiled.undeclared_variables(true))
    }

    /// Renders the template. Where it prints `{{ body }}`, `body` goes in with its own origins.
    pub fn render(&self, context: &Value, body: Option<&Text>, step: &Step) -> Result<Text> {
        let fail = |error| located(&error, self.source);
        // Rendering with spans cannot be capped, so a rehearsal proves that the output is bounded.
        self.compiled.render_captured_to(context.clone(), Capped(EXPANDED_BYTES)).map_err(fail)?;
        let (output, spans) = self.compiled.render_with_spans(context.clone()).map_err(fail)?;
        let mut text = Text::default();
        for span in spans {
            let (written, source) = (&output[span.output_range()], span.source_range());
            let source_text = self.source.as_str().get(source.clone()).unwrap_or_default();
            match (span.kind(), source_text.find(written), body) {
                (OutputSpanKind::Expression, _, Some(body)) if source_text == "body" => {
                    text.push(body)
                }
                (OutputSpanKind::Raw, Some(skipped), _) => {
                    let start = source.start + skipped;
                    text.push(&self.source.slice(start..start + written.len()).marked(step));
                }
                _ => text.push(&self.source.replacing(source, written).marked(step)),
            }
        }
        Ok(text)
    }
}

/// Discards what it is given, up to a number of bytes.
struct Capped(usize);

impl io::Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 = self.0.checked_sub(bytes.len()).ok_or(io::ErrorKind::FileTooLarge)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn located(error: &Error, source: &Text) -> Diagnostic {
    let range =
        error.range().filter(|range| source.as_str().get(range.clone()).is_some()).unwrap_or(0..0);
    let diagnostic = diagnose(error, &source.span(range.clone()));
    if error.kind() != ErrorKind::UndefinedError {
        return diagnostic;
    }
    let message = format!("`{}` is not defined", &source.as_str()[range]);
    Diagnostic { message, ..diagnostic }.hint(
        "define it under `vars` in kf.yaml, or keep it as text between {% raw %} and {% endraw %}",
    )
}

pub fn diagnose(error: &Error, span: &Span) -> Diagnostic {
    let limit = |message: String| {
        rules::LIMIT.says(message).at(span).hint("look for a loop that runs away")
    };
    match error.kind() {
        ErrorKind::OutOfFuel => {
            limit(format!("this takes more than {TEMPLATE_STEPS} template steps"))
        }
        ErrorKind::WriteFailure => {
            limit(format!("this expands to more than {} MiB", EXPANDED_BYTES >> 20))
        }
        _ => rules::TEMPLATE
            .says(describe(error))
            .at(span)
            .hint("see `kfc explain invalid-template`"),
    }
}

fn describe(error: &Error) -> String {
    error
        .detail()
        .map_or_else(|| error.kind().to_string(), |detail| format!("{}: {detail}", error.kind()))
}
