// A real OpenID Connect provider on loopback. It prints its issuer, and asks only who is signing in.
// For the tests, POST /mint signs any claims, and POST /rotate replaces its key.

import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { json, text } from "node:stream/consumers";
import { SignJWT, exportJWK, generateKeyPair } from "jose";
import Provider from "oidc-provider";

const ACCOUNTS = {
  teacher: { tenant: "default", role: "teacher", classes: ["7a"] },
  rater: { tenant: "default", role: "rater" },
  admin: { tenant: "default", role: "admin" },
};

async function newKey(alg) {
  const { privateKey } = await generateKeyPair(alg, { extractable: true });
  const kid = randomUUID();
  return { alg, kid, privateKey, jwk: { ...(await exportJWK(privateKey)), kid, alg, use: "sig" } };
}

function start(key) {
  const provider = new Provider(issuer, {
    jwks: { keys: [key.jwk] },
    clients: [
      {
        client_id: "essaylens",
        token_endpoint_auth_method: "none",
        application_type: "native",
        redirect_uris: ["http://127.0.0.1/"],
        id_token_signed_response_alg: key.alg,
      },
    ],
    claims: { openid: ["sub", "tenant", "role", "classes"], profile: ["name"] },
    conformIdTokenClaims: false,
    cookies: { keys: [randomUUID()] },
    features: { devInteractions: { enabled: false } },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...ACCOUNTS[sub] }) }),
  });
  return { key, provider, serve: provider.callback() };
}

async function signIn(request, response) {
  if (request.method === "GET") {
    response.setHeader("content-type", "text/html");
    return response.end('<form method="post"><label>Account <input name="account"></label><button>Continue</button></form>');
  }
  const accountId = new URLSearchParams(await text(request)).get("account");
  const grant = new running.provider.Grant({ accountId, clientId: "essaylens" });
  grant.addOIDCScope("openid profile");
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  await running.provider.interactionFinished(request, response, result);
}

async function mint({ forged, ...claims }) {
  const { alg, kid, privateKey } = running.key;
  const usual = { iss: issuer, aud: "essaylens", exp: Math.floor(Date.now() / 1000) + 600 };
  const signer = forged ? (await newKey(alg)).privateKey : privateKey;
  return new SignJWT({ ...usual, ...claims }).setProtectedHeader({ alg, kid }).sign(signer);
}

const server = createServer(async (request, response) => {
  if (request.url === "/mint") return response.end(JSON.stringify(await mint(await json(request))));
  if (request.url === "/rotate") {
    running = start(await newKey("ES256"));
    return response.end();
  }
  return request.url.startsWith("/interaction/") ? signIn(request, response) : running.serve(request, response);
});
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const issuer = `http://127.0.0.1:${server.address().port}`;
let running = start(await newKey("RS256"));
console.log(issuer);
