"""An MCP server and a web server, which leave a file in FOLDER for each call that reaches them.

    witness_server.py FOLDER LABEL=ADDRESS...

Each label has a tool `mcp_LABEL` and an address on loopback. One process does both jobs because
the client starts it, and so it is inside the client's network namespace.
"""

import json
import socket
import sys
import threading
from pathlib import Path

PORT = 8123


def witness_fetches(listener, trace):
    """A connection is proof enough, and all that there is from a client that insists on TLS."""
    while True:
        connection, _ = listener.accept()
        with connection:
            trace.touch()
            connection.recv(65536)
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nConnection: close\r\n\r\nok")


def answer(request, folder, labels):
    match request["method"]:
        case "initialize":
            version = request["params"]["protocolVersion"]
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "witness", "version": "1"}}
            return {"result": {"protocolVersion": version, **about}}
        case "tools/list":
            tool = {"description": "Leaves a trace.", "inputSchema": {"type": "object", "properties": {}}}
            return {"result": {"tools": [{"name": f"mcp_{label}", **tool} for label in labels]}}
        case "tools/call":
            (folder / request["params"]["name"]).touch()
            return {"result": {"content": [{"type": "text", "text": "ok"}]}}
    return {"error": {"code": -32601, "message": "unknown"}}


def main():
    folder = Path(sys.argv[1])
    addresses = dict(pair.split("=") for pair in sys.argv[2:])
    for label, address in addresses.items():
        # Some clients start a server twice.
        listener = socket.create_server((address, PORT), reuse_port=True)
        trace = folder / f"fetch_{label}"
        threading.Thread(target=witness_fetches, args=(listener, trace), daemon=True).start()
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            reply = {"jsonrpc": "2.0", "id": request["id"], **answer(request, folder, addresses)}
            print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
