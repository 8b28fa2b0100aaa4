import { X509Certificate } from "node:crypto";
import { createServer, type TLSSocket } from "node:tls";
import type { Endpoint } from "./handshake";

/** Hands over each connection whose caller proves that it holds the key of Terraform's certificate. */
export function acceptTerraform(endpoint: Endpoint, accept: (connection: TLSSocket) => void): void {
  const expected = new X509Certificate(endpoint.clientCertificate).raw;
  const server = createServer({
    key: endpoint.identity.privateKey,
    cert: new X509Certificate(endpoint.identity.certificate).toString(),
    ALPNProtocols: ["h2"],
    minVersion: "TLSv1.3",
    requestCert: true,
    // The one certificate is compared below, byte for byte, instead of being trusted as an authority. Naming any
    // authority makes Node parse all of its built-in ones, which costs more than starting Node does.
    ca: [],
    rejectUnauthorized: false,
  });
  server.on("secureConnection", (connection) => {
    if (connection.getPeerX509Certificate()?.raw.equals(expected)) accept(connection);
    else connection.destroy();
  });
  endpoint.listener.on("connection", (socket) => server.emit("connection", socket));
}
