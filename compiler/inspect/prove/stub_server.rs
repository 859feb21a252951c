//! An MCP server with one tool, which takes the place of a project's own.

use std::io::{self, BufRead, Write};

use serde_json::{Value as Json, json};

const METHOD_NOT_FOUND: i32 = -32601;

/// Answers until its input ends.
pub fn serve_stub(tool: &str, input: impl BufRead, mut output: impl Write) -> io::Result<()> {
    for line in input.lines() {
        // Neither a line that is not JSON nor a notification has an id to answer to.
        let Ok(request) = serde_json::from_str::<Json>(&line?) else { continue };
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
            _ => reply["error"] = json!({"code": METHOD_NOT_FOUND, "message": "Method not found"}),
        }
        writeln!(output, "{reply}")?;
        output.flush()?;
    }
    Ok(())
}
