"""`kfc serve` with a real OpenID Connect provider, and the model client with a private authority."""

import base64
import contextlib
import hmac
import http.server
import json
import os
import socket
import ssl
import subprocess
import threading
import time
import urllib.error
import urllib.parse
import urllib.request

from conftest import HERE, KFC, NODE_MODULES

AUDIENCE = "urn:kfc"
ACCESS = """
oidc:
  issuer: http://127.0.0.1:{port}
  audience: urn:kfc
  role_claim: groups
  roles: {{engineers: developer, auditors: viewer}}
  tenant_claim: org
tenants:
  acme: {{key_env: ACME_KEY}}
"""
NO_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@contextlib.contextmanager
def running(command, first_words, **options):
    """Gives the line of the program's output that says it has started."""
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    try:
        seen = ""
        while not (line := process.stdout.readline()).startswith(first_words):
            assert line, seen
            seen += line
        yield line.strip()
    finally:
        process.kill()
        process.wait()


def provider(port):
    return running(["node", HERE / "oidc_provider.mjs", NODE_MODULES, str(port)], "ready")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def token(port, client, audience=AUDIENCE):
    form = {"grant_type": "client_credentials", "client_id": client, "client_secret": "dummy"}
    body = urllib.parse.urlencode(form | {"resource": audience}).encode()
    return json.load(NO_PROXY.open(f"http://127.0.0.1:{port}/token", body))["access_token"]


def encoded(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def with_algorithm(real, algorithm):
    """The same claims under another header, without a signature."""
    head, claims, _ = real.split(".")
    header = json.loads(base64.urlsafe_b64decode(head + "==")) | {"alg": algorithm}
    return f"{encoded(json.dumps(header).encode())}.{claims}"


def ask(url, bearer, body=None):
    """`ok`, or the message of the refusal."""
    headers = {"Authorization": f"Bearer {bearer}", "Content-Type": "application/json"}
    try:
        NO_PROXY.open(urllib.request.Request(url, body, headers))
    except urllib.error.HTTPError as error:
        return json.load(error)["error"]["message"].removeprefix("the token is refused: ")
    return "ok"


def test_tokens_of_a_real_provider(project):
    port = free_port()
    project.write({"access.yaml": ACCESS.format(port=port)})
    env = os.environ | {"ACME_KEY": base64.b64encode(os.urandom(32)).decode()}
    serve = [KFC, "serve", "--listen=0", "--access=access.yaml"]
    with contextlib.ExitStack() as stack:
        with provider(port):
            url = stack.enter_context(running(serve, "Listening", cwd=project.root, env=env)).split()[-1]
            findings, verify = f"{url}/findings", f"{url}/verify"
            alice, reader = token(port, "alice"), token(port, "reader")
            assert ask(verify, alice, b'{"files": {}}') == ask(findings, reader) == "ok"
            assert ask(verify, reader, b'{"files": {}}') == "your role may not use this route"

            shared = with_algorithm(alice, "HS256")
            signature = encoded(hmac.digest(b"dummy", shared.encode(), "sha256"))
            refusals = {
                token(port, "late"): "it has expired",
                token(port, "alice", "urn:other"): "it is meant for another audience",
                token(port, "guest"): "your role may not use this route",
                token(port, "outsider"): "its tenant is not known here",
                f"{with_algorithm(alice, 'none')}.": "it is not a signed token",
                f"{shared}.{signature}": "its algorithm is not one that this server takes",
                f"{alice.rsplit('.', 1)[0]}.{reader.rsplit('.', 1)[1]}": "its signature is wrong",
            }
            assert [ask(findings, bearer) for bearer in refusals] == list(refusals.values())

        assert ask(findings, alice) == "ok", "the keys are kept while the provider is down"
        with provider(port):
            rotated = token(port, "alice")
            # kfc waits two seconds between fetches of the keys.
            time.sleep(2.5)
            assert ask(findings, rotated) == "ok"
            assert ask(findings, alice) == "the issuer has no such key"
    assert '"caller":"oidc:alice","tenant":"acme"' in project.kfc("admin", "audit", "export")


class Model(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        body = json.dumps({"choices": [{"message": {"content": "6379"}}]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def test_a_private_authority_is_trusted_once_it_is_named(project):
    def certify(name, more=""):
        command = f"openssl req -x509 -newkey rsa:2048 -noenc -keyout {name}.key -out {name}.crt {more}"
        subprocess.run([*command.split(), "-subj", f"/CN={name}"], cwd=project.root, check=True)

    certify("authority")
    leaf = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    certify("server", f"-CA authority.crt -CAkey authority.key {leaf}")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(project.root / "server.crt", project.root / "server.key")

    with http.server.HTTPServer(("127.0.0.1", 0), Model) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env = {"KF_BASE_URL": f"https://127.0.0.1:{server.server_port}/v1", "KF_MODEL": "any"}
        command = [KFC, "run", "what port does redis use"]
        untrusted, trusted = (
            subprocess.run(
                command, cwd=project.root, env=env | more, capture_output=True, text=True, check=False
            )
            for more in ({}, {"SSL_CERT_FILE": "authority.crt"})
        )
        server.shutdown()
    assert "SSL_CERT_FILE" in untrusted.stderr and "again" not in untrusted.stderr
    assert trusted.stdout == "6379\n"
