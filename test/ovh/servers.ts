import { KeyObject, webcrypto } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import * as x509 from "@peculiar/x509";
import { type ClientOptions, OvhClient } from "../../lib/ovh/client";
import { loadConfiguration } from "../../lib/ovh/configuration";
import type { OvhArguments } from "../../lib/rules/ovh-credentials";

export type Answer = (response: ServerResponse) => void;

export const json =
  (status: number, body: unknown, headers = {}): Answer =>
  (response) =>
    response.writeHead(status, headers).end(JSON.stringify(body));
export const ok = (body: unknown) => json(200, body);
export const refusal = (status: number, message = "No") => json(status, { message });
export const page =
  (status: number, body = "<html>Sorry</html>"): Answer =>
  (response) =>
    response.writeHead(status).end(body);
export const hangUp: Answer = (response) => response.destroy();
export const silence: Answer = () => undefined;

const servers: Server[] = [];

afterEach(() => {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
});

/** Listens on loopback until the end of the test. */
export async function listen(server: Server) {
  servers.push(server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

/** A server that gives the answers in order, and the last one from then on. */
export async function scripted(...answers: Answer[]) {
  const requests: { call: string; headers: IncomingHttpHeaders; body: string; port?: number; at: number }[] = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers, socket } = request;
    const body = await text(request);
    requests.push({ call: `${method} ${url}`, headers, body, port: socket.remotePort, at: performance.now() });
    answers[Math.min(requests.length, answers.length) - 1](response);
  });
  const endpoint = `http://127.0.0.1:${await listen(server)}/1.0`;
  return { server, endpoint, requests, client: clientOf({ endpoint, accessToken: "token" }) };
}

/** A client that reads no environment and no file, and retries quickly. */
export function clientOf(args: OvhArguments, { signal, timing }: ClientOptions = {}) {
  const configuration = loadConfiguration(args, { env: {}, files: [] });
  return new OvhClient(configuration, { signal, timing: { firstRetryMs: 2, ...timing } });
}

export const failureOf = (promise: Promise<unknown>): Promise<any> =>
  promise.then(
    () => Promise.reject(new Error("Expected a failure")),
    (error) => error,
  );

/** A certificate that can serve as CA, server and client at once. */
export async function selfSigned(notBefore = new Date("2020-01-02T03:04:05Z"), notAfter = new Date("2049-01-01Z")) {
  const signingAlgorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const keys = await webcrypto.subtle.generateKey(signingAlgorithm, true, ["sign", "verify"]);
  const names = new x509.SubjectAlternativeNameExtension([
    { type: "ip", value: "127.0.0.1" },
    { type: "dns", value: "cluster.invalid" },
  ]);
  const certificate = await x509.X509CertificateGenerator.createSelfSigned(
    { name: "CN=test", notBefore, notAfter, keys, signingAlgorithm, extensions: [names] },
    webcrypto,
  );
  const key = KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" }).toString();
  return { cert: certificate.toString("pem"), key, der: Buffer.from(certificate.rawData) };
}
