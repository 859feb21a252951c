//! Carries messages between the standard streams and the protocol's library, which would drop a
//! line that is not JSON and leave its sender waiting.

use std::io::{self, Write};

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, ReadHalf, WriteHalf};
use tokio::task::JoinHandle;

const PARSE_ERROR: i32 = -32700;
const BUFFER_BYTES: usize = 64 << 10;

pub struct StdioTransport {
    /// The library's end.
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
    while let Ok(Some(line)) = lines.next_segment().await {
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        match serde_json::from_slice::<Value>(line) {
            Ok(_) => requests.write_all(&[line, b"\n"].concat()).await?,
            Err(_) if line.is_empty() => {}
            Err(error) => {
                let error =
                    json!({"code": PARSE_ERROR, "message": format!("Parse error: {error}")});
                print_line(
                    json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string().as_bytes(),
                )?;
            }
        }
    }
    requests.shutdown().await
}

async fn send(replies: ReadHalf<DuplexStream>) -> io::Result<()> {
    let mut lines = BufReader::new(replies).split(b'\n');
    while let Some(line) = lines.next_segment().await? {
        print_line(&line)?;
    }
    Ok(())
}

fn print_line(line: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(line)?;
    stdout.write_all(b"\n")?;
    stdout.flush()
}
