// Plays Terraform's part in launching a plugin, for the tests and the launch benchmark.
import { type ChildProcess, spawn } from "node:child_process";
import { KeyObject, webcrypto, X509Certificate } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { Client, credentials } from "@grpc/grpc-js";
import { X509CertificateGenerator } from "@peculiar/x509";
import { unzipSync } from "fflate";

export interface Identity {
  certificate: string;
  privateKey: string;
}

/** A self-signed P-521 certificate, as Terraform makes for each launch. */
export async function createClientIdentity(): Promise<Identity> {
  const algorithm = { name: "ECDSA", namedCurve: "P-521", hash: "SHA-512" };
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
  const certificate = await X509CertificateGenerator.createSelfSigned(
    { name: "CN=localhost", keys, signingAlgorithm: algorithm },
    webcrypto as never,
  );
  const privateKey = KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" }).toString();
  return { certificate: certificate.toString(), privateKey };
}

export function launchEnvironment(identity: Identity) {
  return {
    PATH: process.env.PATH,
    TF_PLUGIN_MAGIC_COOKIE: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
    PLUGIN_PROTOCOL_VERSIONS: "5,6",
    PLUGIN_CLIENT_CERT: identity.certificate,
  };
}

/** Unpacks a provider's zip, and returns the path of its executable. */
export function unpack(archive: Uint8Array, directory: string) {
  mkdirSync(directory, { recursive: true });
  for (const [name, data] of Object.entries(unzipSync(archive))) {
    writeFileSync(join(directory, name), data, { mode: 0o755 });
  }
  return join(directory, "terraform-provider-ovhkube.cjs");
}

export class PluginProcess {
  /** Resolves once the plugin has printed its handshake. */
  static async launch(command: string, env: NodeJS.ProcessEnv, args: string[] = []) {
    const child = spawn(command, args, { env, stdio: ["ignore", "pipe", "inherit"] });
    const closed = once(child, "close");
    for await (const line of createInterface(child.stdout)) {
      child.stdout.resume();
      return new PluginProcess(child, line, closed);
    }
    throw new Error(`The plugin ended without a handshake, with status ${(await closed)[0]}.`);
  }

  private constructor(
    readonly child: ChildProcess,
    readonly handshake: string,
    /** The exit code and the signal, once nothing holds the child's output open. */
    readonly closed: Promise<unknown[]>,
  ) {}

  get socketPath() {
    return this.handshake.split("|")[3];
  }

  /** Makes a call with an empty request, on a new connection. */
  call(path: string, identity?: Identity) {
    const server = new X509Certificate(Buffer.from(this.handshake.split("|")[5], "base64"));
    const tls = credentials.createSsl(
      Buffer.from(server.toString()),
      identity && Buffer.from(identity.privateKey),
      identity && Buffer.from(identity.certificate),
    );
    const client = new Client(`unix:${this.socketPath}`, tls, { "grpc.use_local_subchannel_pool": 1 });
    const unchanged = (bytes: Buffer) => bytes;
    return new Promise<Buffer>((resolve, reject) => {
      client.makeUnaryRequest(path, unchanged, unchanged, Buffer.alloc(0), (error, reply) =>
        error ? reject(error) : resolve(reply!),
      );
    }).finally(() => client.close());
  }

  /** The plugin outlives every signal that it can catch, and a killed one leaves its socket. */
  async stop() {
    this.child.kill("SIGKILL");
    await this.closed;
    rmSync(dirname(this.socketPath), { recursive: true, force: true });
  }
}
