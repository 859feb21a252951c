//! Sets up minijinja, once for modules and once for bindings.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, ErrorKind, UndefinedBehavior};

use super::filters;
use crate::text::limits::TEMPLATE_STEPS;

/// For what users write in modules: an undefined name is a mistake.
pub(super) static STRICT: LazyLock<Environment<'static>> =
    LazyLock::new(|| environment(UndefinedBehavior::Strict));

/// For bindings, which ask about keys that a module may not have.
pub(super) static LENIENT: LazyLock<Environment<'static>> =
    LazyLock::new(|| environment(UndefinedBehavior::Chainable));

fn environment(undefined: UndefinedBehavior) -> Environment<'static> {
    const MAX_RECURSION: usize = 100;

    let mut environment = Environment::new();
    environment.set_syntax(syntax());
    environment.set_undefined_behavior(undefined);
    environment.set_fuel(Some(TEMPLATE_STEPS));
    environment.set_recursion_limit(MAX_RECURSION);
    filters::add_to(&mut environment);

    // A boolean is printed as YAML and JSON spell it. Printing none is taken for a mistake.
    environment.set_formatter(|out, state, value| match bool::try_from(value.clone()) {
        Ok(flag) => Ok(write!(out, "{flag}")?),
        Err(_) if value.is_none() => Err(ErrorKind::UndefinedError.into()),
        Err(_) => minijinja::escape_formatter(out, state, value),
    });
    environment
}

fn syntax() -> SyntaxConfig {
    SyntaxConfig::builder()
        // The space keeps a heading's `{#id}` from opening a comment.
        .comment_delimiters("{# ", "#}")
        .trim_blocks(true)
        .lstrip_blocks(true)
        .keep_trailing_newline(true)
        .build()
        // This fails only if two opening delimiters are the same.
        .unwrap_or_default()
}

/// Leaves out minijinja's own functions, such as `range`, which it lists among the variables.
pub(super) fn without_globals(names: HashSet<String>) -> BTreeSet<String> {
    names.into_iter().filter(|name| STRICT.globals().all(|(global, _)| global != name)).collect()
}
