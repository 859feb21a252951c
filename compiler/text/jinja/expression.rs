//! Compiles and evaluates one expression, such as a condition or a value in a binding.

use std::collections::BTreeSet;
use std::sync::Arc;

use minijinja::{Environment, Error, ErrorKind, Value};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};

use super::environment::{LENIENT, STRICT, without_globals};
use super::error::describe;
use crate::text::limits::EXPRESSION_BYTES;

/// A compiled expression.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(with = "String", inline)]
pub struct Expression {
    compiled: Arc<minijinja::Expression<'static, 'static>>,
    /// The variables that it reads, as dotted paths such as `can.hooks`.
    pub reads: BTreeSet<String>,
}

impl Expression {
    /// An expression in which an undefined name is an error.
    pub fn strict(source: &str) -> Result<Self, Error> {
        Self::compile(&STRICT, source)
    }

    pub fn evaluate(&self, context: &Value) -> Result<Value, Error> {
        self.compiled.eval(context.clone())
    }

    fn compile(environment: &'static Environment<'static>, source: &str) -> Result<Self, Error> {
        if source.len() > EXPRESSION_BYTES {
            let message = format!("an expression may have at most {EXPRESSION_BYTES} bytes");
            return Err(Error::new(ErrorKind::SyntaxError, message));
        }
        let compiled = environment.compile_expression_owned(source.to_owned())?;
        let reads = without_globals(compiled.undeclared_variables(true));
        Ok(Self { compiled: Arc::new(compiled), reads })
    }
}

/// An expression in YAML belongs to a binding, so an undefined name in it is no error.
impl<'de> Deserialize<'de> for Expression {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        const HINT: &str = "write an expression, with plain text in inner quotes";
        Self::compile(&LENIENT, &String::deserialize(deserializer)?)
            .map_err(|error| de::Error::custom(format!("{}; {HINT}", describe(&error))))
    }
}
