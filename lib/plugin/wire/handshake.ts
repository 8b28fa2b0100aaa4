import { once } from "node:events";
import { mkdtempSync, rmSync, writeSync } from "node:fs";
import { createServer, type Server } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createServerIdentity, type ServerIdentity } from "./certificate";

const MAGIC_COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
const PROTOCOL_VERSION = "6";
const STDOUT = 1;

/** A socket's path may have 103 bytes on macOS, and a few more on Linux. This leaves room for our part of it. */
const MAX_TEMPORARY_DIRECTORY_BYTES = 75;

/** A socket that Terraform has been told about, and what it takes to secure connections to it. */
export interface Endpoint {
  listener: Server;
  identity: ServerIdentity;
  /** The only certificate that a caller may present, in PEM. */
  clientCertificate: string;
}

/** Checks that Terraform started this process, opens a socket, and announces it on standard output. */
export async function shakeHands(environment: NodeJS.ProcessEnv): Promise<Endpoint> {
  if (environment.TF_PLUGIN_MAGIC_COOKIE !== MAGIC_COOKIE) {
    throw new Error(
      "This program is a Terraform provider plugin. Terraform starts it; it is not meant to be run directly.",
    );
  }
  if (!environment.PLUGIN_PROTOCOL_VERSIONS?.split(",").includes(PROTOCOL_VERSION)) {
    throw new Error(`This provider speaks plugin protocol ${PROTOCOL_VERSION}, which needs Terraform 1.0 or later.`);
  }
  const clientCertificate = environment.PLUGIN_CLIENT_CERT;
  if (!clientCertificate) {
    throw new Error(
      "This provider only serves over mutual TLS, but got no client certificate. Unset TF_DISABLE_PLUGIN_TLS.",
    );
  }

  const identity = createServerIdentity();
  const socketPath = createSocketPath();
  const listener = createServer().listen(socketPath);
  await once(listener, "listening");

  const certificate = identity.certificate.toString("base64").replaceAll("=", "");
  writeSync(STDOUT, `1|${PROTOCOL_VERSION}|unix|${socketPath}|grpc|${certificate}\n`);
  return { listener, identity, clientCertificate };
}

/** A path in a directory that only this user can enter, and that is removed on exit. */
function createSocketPath(): string {
  const fits = Buffer.byteLength(tmpdir()) <= MAX_TEMPORARY_DIRECTORY_BYTES && !tmpdir().includes("|");
  const directory = mkdtempSync(join(fits ? tmpdir() : "/tmp", "tf-plugin-"));
  process.on("exit", () => rmSync(directory, { recursive: true, force: true }));
  return join(directory, "socket");
}
