import { once } from "node:events";
import { createServer } from "node:https";
import { AddressInfo } from "node:net";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { Authority } from "../../lib/emulator/control-plane/authority";

/** An OpenID Connect issuer on loopback. `settings` are what a cluster needs to trust it. */
export async function startIssuer(alg = "RS256") {
  const authority = new Authority("issuer");
  const { publicKey, privateKey } = await generateKeyPair(alg);
  const server = createServer(await authority.issueServer());
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const issuerUrl = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  // One document serves as both the discovery document and the key set.
  const document = JSON.stringify({ issuer: issuerUrl, jwks_uri: issuerUrl, keys: [await exportJWK(publicKey)] });
  server.on("request", (_request, response) => {
    response.writeHead(200, { "Content-Type": "application/json", Connection: "close" }).end(document);
  });
  return {
    settings: { issuerUrl, clientId: "kubectl", caContent: await authority.certificate() },
    idToken: (sub: string, claims: object = {}) =>
      new SignJWT({ iss: issuerUrl, aud: "kubectl", sub, ...claims })
        .setProtectedHeader({ alg })
        .setExpirationTime("1h")
        .sign(privateKey),
    stop: () => server.close(),
  };
}
