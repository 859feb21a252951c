//! `template`: expands `{{ }}` and `{% %}`, in the modules that ask for it.

use super::PassContext;
use super::variables::Variables;
use crate::diagnostic::Result;
use crate::source::module::Body;
use crate::source::module::document::{self, Document};
use crate::text::jinja::Template;
use crate::text::{Step, Text};

pub fn run(body: &Body, context: &mut PassContext<'_>) -> Document {
    match body {
        Body::Literal(document) => document.clone(),
        Body::Template(source) => {
            let expanded = expand(source, context);
            let text = context.diagnostics.ok_or_report(expanded).unwrap_or_default();
            document::parse(&text, &mut context.diagnostics)
        }
    }
}

/// A file has one text, so the template must expand alike for all the targets that read it.
fn expand(source: &Text, context: &PassContext<'_>) -> Result<Text> {
    let template = Template::strict(source)?;
    let variables = Variables::fetch(context.world, &template.reads());
    let mut texts = Vec::new();
    for values in variables.for_each_reader() {
        texts.push(template.render(&values, None, &Step::new("template", ""))?);
    }
    if let Some(dissenter) = texts.iter().position(|text| text.as_str() != texts[0].as_str()) {
        return Err(variables.conflict(context.world, dissenter, &source.span(0..0)));
    }
    Ok(texts.swap_remove(0).trimmed())
}
