//! `template`: expands `{{ }}` and `{% %}`, in the modules that ask for it.

use super::PassContext;
use super::variables::Variables;
use crate::diagnostic::Result;
use crate::source::module::Body;
use crate::source::module::document::{self, Document};
use crate::text::jinja::Template;
use crate::text::{Step, Text};

pub fn run(body: &Body, unit: &mut PassContext<'_>) -> Document {
    match body {
        Body::Literal(document) => document.clone(),
        Body::Template(source) => {
            let expanded = expand(source, unit);
            let text = unit.diagnostics.ok_or_report(expanded).unwrap_or_default();
            document::parse(&text, &mut unit.diagnostics)
        }
    }
}

fn expand(source: &Text, unit: &PassContext<'_>) -> Result<Text> {
    let template = Template::strict(source)?;
    let variables = Variables::fetch(unit.world, &template.reads());
    let render = |context| template.render(context, None, &Step::new("template", ""));
    let mut texts = variables.contexts().iter().map(render).collect::<Result<Vec<_>>>()?;
    if let Some(other) = texts.iter().position(|text| text.as_str() != texts[0].as_str()) {
        return Err(variables.conflict(unit.world, other, &source.span(0..0)));
    }
    Ok(texts.swap_remove(0).trimmed())
}
