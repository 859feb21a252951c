#!/usr/bin/env python3
"""Load `kfc serve` against a mock model on loopback, and print a Markdown table.

    bench/serve.py [--clients 200] [--turns 20] [--delay-ms 500]

It loads a plain server and one with `--enterprise`, in turns. With KF_DATABASE_URL or KF_REDIS_URL set, both
use those stores. Exits with 1 if a request fails.
Needs Linux. Build kfc first with `cargo build --release --features shared-state`.
"""

import argparse
import asyncio
import base64
import json
import os
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from run import KFC, QUIET, shell

ANSWER = "Port 5432."
PROMPT = "what port does postgres use by default?"
ACCESS = """
keys: keys.json
tenants: {{{tenant}: {{key_env: TENANT_KEY, budget: {{usd: 1000000}}}}}}
policy: {{bundle: policy.json, public_key: "{public_key}"}}
"""


async def read_message(reader: asyncio.StreamReader) -> tuple[bytes, bytes]:
    head = await reader.readuntil(b"\r\n\r\n")
    length = re.search(rb"(?i)content-length: *(\d+)", head)
    return head, await reader.readexactly(int(length[1]) if length else 0)


def message(start: str, body: object, key: str = "") -> bytes:
    text = json.dumps(body).encode()
    head = f"{start}\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: {len(text)}"
    return f"{head}\r\nAuthorization: Bearer {key}\r\n\r\n".encode() + text


@dataclass
class Model:
    """Answers each request after a delay, and counts how many it holds at once."""

    delay: float
    held: int = 0
    most_held: int = 0

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        choice = {"message": {"role": "assistant", "content": ANSWER}, "finish_reason": "stop"}
        reply = {"choices": [choice], "usage": {"prompt_tokens": 900, "completion_tokens": 4}}
        try:
            while await read_message(reader):
                self.held += 1
                self.most_held = max(self.most_held, self.held)
                await asyncio.sleep(self.delay)
                self.held -= 1
                writer.write(message("HTTP/1.1 200 OK", reply))
        except (asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            writer.close()


async def converse(port: int, key: str, turns: int) -> list[float | None]:
    """The milliseconds that each turn took, or None for one that failed."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    session = os.urandom(8).hex()
    times: list[float | None] = []
    for _ in range(turns):
        start = time.perf_counter()
        writer.write(message("POST /orchestrate HTTP/1.1", {"prompt": PROMPT, "session": session}, key))
        head, body = await read_message(reader)
        is_answer = head.startswith(b"HTTP/1.1 200") and ANSWER.encode() in body
        times.append((time.perf_counter() - start) * 1000 if is_answer else None)
    writer.close()
    return times


async def load(name: str, port: int, key: str, model: Model, clients: int, turns: int) -> tuple[str, int]:
    """A row of the table up to its memory, and the number of failures."""
    model.most_held = 0
    sessions = [converse(port, key, turns) for _ in range(clients)]
    results = [result for session in await asyncio.gather(*sessions) for result in session]
    times = [result for result in results if result is not None]
    if len(times) < 2:
        sys.exit(f"{name}: nearly every request failed")
    cuts, errors = statistics.quantiles(times, n=100), len(results) - len(times)
    counts = f"{len(results):,} | {model.most_held} | {errors}"
    return f"| {name} | {counts} | {cuts[49]:,.0f} ms | {cuts[98]:,.0f} ms |", errors


async def wait_for(port: int, server: asyncio.subprocess.Process) -> None:
    while server.returncode is None:
        try:
            socket.create_connection(("127.0.0.1", port)).close()
        except ConnectionRefusedError:
            await asyncio.sleep(0.05)
        else:
            return
    sys.exit("kfc serve did not start")


def set_up_access(root: Path) -> str:
    """Writes an access file with a tenant, its budget and a signed policy, and returns an API key."""

    def admin(words: str) -> str:
        return subprocess.check_output([KFC, "admin", *words.split()], cwd=root, text=True).strip()

    tenant = f"bench-{os.getpid()}"
    public_key = admin("policy keygen signing.key")
    (root / "access.yaml").write_text(ACCESS.format(tenant=tenant, public_key=public_key))
    (root / "policy.yaml").write_text("hosts: [127.0.0.1]\n")
    (root / "policy.json").write_text(admin("policy sign policy.yaml --key signing.key"))
    return admin(f"key add bench --role developer --tenant {tenant}")


async def measure(root: Path, clients: int, turns: int, delay: float) -> int:
    model = Model(delay)
    mock = await asyncio.start_server(model.answer, "127.0.0.1", 0, backlog=1024)
    mock_port = mock.sockets[0].getsockname()[1]
    key = set_up_access(root)
    env = os.environ | {
        "KF_BASE_URL": f"http://127.0.0.1:{mock_port}/v1",
        "KF_API_KEY": "dummy",
        "TENANT_KEY": base64.b64encode(os.urandom(32)).decode(),
    }
    print("| Asked | Requests | At once | Errors | Median | 99th percentile | Peak memory |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    print((await load("The mock itself", mock_port, key, model, clients, turns))[0], "|")

    all_errors = 0
    for options in ["serve", "serve --access=access.yaml --enterprise"] * 2:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        server = await asyncio.create_subprocess_exec(
            KFC, *options.split(), f"--listen={port}", cwd=root, env=env, stdout=QUIET, stderr=QUIET
        )
        try:
            await wait_for(port, server)
            row, errors = await load(f"`kfc {options}`", port, key, model, clients, turns)
            peak = Path(f"/proc/{server.pid}/status").read_text().split("VmHWM:")[1].split()[0]
            print(row, f"{int(peak) / 1024:.0f} MiB |")
            all_errors += errors
        finally:
            if server.returncode is None:
                server.terminate()
            await server.wait()
    return all_errors


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--clients", type=int, default=200)
    parser.add_argument("--turns", type=int, default=20)
    parser.add_argument("--delay-ms", type=int, default=500)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        shell(f"{KFC} init --pack reasoning", Path(folder))
        errors = asyncio.run(measure(Path(folder), args.clients, args.turns, args.delay_ms / 1000))
    sys.exit(1 if errors else 0)


if __name__ == "__main__":
    main()
