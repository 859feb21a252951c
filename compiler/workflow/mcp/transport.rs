//! Carries messages between the standard streams and the protocol's library.
//!
//! The library's own transport drops a line that is not JSON, which leaves its sender waiting.
//! This one answers such a line with an error.

use std::io::{self, Write};

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, ReadHalf, WriteHalf};
use tokio::task::JoinHandle;

/// JSON-RPC's code for a message that is not JSON.
const PARSE_ERROR: i32 = -32700;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const BUFFER_BYTES: usize = 64 << 10;

pub struct StdioTransport {
    /// The end that the library reads requests from, and writes replies to.
    pub stream: DuplexStream,
    /// Ends once `stream` has been dropped, and all that was written to it has been sent.
    pub sending: JoinHandle<io::Result<()>>,
}

impl StdioTransport {
    pub fn start() -> Self {
        let (stream, own_end) = tokio::io::duplex(BUFFER_BYTES);
        let (replies, requests) = tokio::io::split(own_end);
        tokio::spawn(receive(requests));
        Self { stream, sending: tokio::spawn(send(replies)) }
    }
}

async fn receive(mut requests: WriteHalf<DuplexStream>) -> io::Result<()> {
    let mut lines = BufReader::new(tokio::io::stdin()).split(b'\n');
    // Whether stdin has closed or has failed, the client is gone and the server should stop.
    while let Ok(Some(line)) = lines.next_segment().await {
        let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&line).trim_ascii();
        if line.is_empty() {
            continue;
        }
        match serde_json::from_slice::<Value>(line) {
            Ok(_) => requests.write_all(&[line, b"\n"].concat()).await?,
            Err(error) => print_line(parse_error_reply(&error).as_bytes())?,
        }
    }
    requests.shutdown().await
}

fn parse_error_reply(error: &serde_json::Error) -> String {
    let error = json!({"code": PARSE_ERROR, "message": format!("Parse error: {error}")});
    json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string()
}

async fn send(replies: ReadHalf<DuplexStream>) -> io::Result<()> {
    let mut lines = BufReader::new(replies).split(b'\n');
    while let Some(line) = lines.next_segment().await? {
        print_line(&line)?;
    }
    Ok(())
}

/// The lock keeps a parse error from landing in the middle of a reply.
fn print_line(line: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(line)?;
    stdout.write_all(b"\n")?;
    stdout.flush()
}
