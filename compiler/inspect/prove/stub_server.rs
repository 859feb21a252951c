//! An MCP server with one tool, which stands in for a project's own.

use std::io::{self, BufRead, Write};

use serde_json::{Value as Json, json};

/// Answers until its input ends.
pub fn serve_stub(tool: &str, input: impl BufRead, mut output: impl Write) -> io::Result<()> {
    for line in input.lines() {
        let request: Json = serde_json::from_str(&line?).unwrap_or_default();
        // A notification has no id, and gets no answer.
        let Some(id) = request.get("id") else { continue };
        let mut reply = json!({"jsonrpc": "2.0", "id": id});
        match request["method"].as_str() {
            Some("initialize") => {
                reply["result"] = json!({
                    "protocolVersion": request["params"]["protocolVersion"],
                    "capabilities": {"tools": {}},
                    "serverInfo": {"name": "stub", "version": "1"},
                });
            }
            Some("tools/list") => {
                let schema = json!({"type": "object", "properties": {}});
                reply["result"] =
                    json!({"tools": [{"name": tool, "description": tool, "inputSchema": schema}]});
            }
            Some("ping") => reply["result"] = json!({}),
            _ => reply["error"] = json!({"code": -32601, "message": "Method not found"}),
        }
        writeln!(output, "{reply}")?;
        output.flush()?;
    }
    Ok(())
}
