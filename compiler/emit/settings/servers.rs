//! Emits MCP servers.

use serde_json::json;

use super::emitter::{Emitter, Loss};
use crate::emit::editor::Slot;
use crate::source::settings::ServerDefinition;
use crate::text::yaml::Spanned;

/// Registers `kfc mcp`, if the platform runs servers at all.
pub(super) fn emit_own(emitter: &mut Emitter<'_>) {
    let binding = &emitter.target.binding;
    if binding.mcp.is_some() {
        emit(emitter, &Spanned::new("kf".into(), &binding.span), &ServerDefinition::kfc());
    }
}

pub(super) fn emit(emitter: &mut Emitter<'_>, name: &Spanned<String>, server: &ServerDefinition) {
    let span = &name.span;
    let Some(table) = &emitter.target.binding.mcp else {
        emitter.report(Loss::Feature, &format!("the MCP server `{name}`"), span);
        return;
    };

    let transport = server.effective_transport();
    if let Some(known) = &table.transports
        && !known.iter().any(|own| own == transport)
    {
        emitter.report(Loss::Feature, &format!("the `{transport}` server `{name}`"), span);
        return;
    }

    let variables = vec![("transport", transport.into())];
    let Some(value) = emitter.translate(json!(server), &table.server, variables, span) else {
        return;
    };
    let mut keys = value.as_object().into_iter().flatten();
    if keys.any(|(key, value)| table.keeps_variable(key, value)) {
        let what = format!("the `${{...}}` in the server `{name}`, and would take it literally");
        emitter.report(Loss::Feature, &what, span);
    }
    emitter.add_constants(&table.needs);
    emitter.add(&table.file, Slot::key(&table.at, name), value, span);
}
