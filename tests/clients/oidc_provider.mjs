// A real OpenID Connect provider on loopback, with a signing key that is new each time it starts.
// Usage: node oidc_provider.mjs NODE_MODULES PORT

import { generateKeyPairSync, randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import process from "node:process";

const [nodeModules, port] = process.argv.slice(2);
const { Provider } = await import(createRequire(`${nodeModules}/`).resolve("oidc-provider"));

// What each client's tokens say, besides the usual claims.
const CLAIMS = {
  alice: { groups: ["engineers"], org: "acme" },
  reader: { groups: ["auditors"], org: "acme" },
  guest: { groups: ["admin"], org: "acme" },
  outsider: { groups: ["engineers"], org: "elsewhere" },
  late: { groups: ["engineers"], org: "acme", exp: 1 },
};

const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const provider = new Provider(`http://127.0.0.1:${port}`, {
  jwks: { keys: [{ ...privateKey.export({ format: "jwk" }), kid: randomUUID() }] },
  clients: Object.keys(CLAIMS).map((name) => ({
    client_id: name,
    client_secret: "dummy",
    grant_types: ["client_credentials"],
    response_types: [],
    token_endpoint_auth_method: "client_secret_post",
  })),
  features: {
    clientCredentials: { enabled: true },
    devInteractions: { enabled: false },
    resourceIndicators: {
      getResourceServerInfo: (_context, audience) => ({ audience, scope: "", accessTokenFormat: "jwt" }),
    },
  },
  formats: {
    customizers: { jwt: (_context, token, jwt) => Object.assign(jwt.payload, CLAIMS[token.clientId]) },
  },
});
provider.listen(Number(port), "127.0.0.1", () => process.stdout.write("ready\n"));
