import { spawn } from "node:child_process";
import { once } from "node:events";
import * as paths from "node:path";
import { text } from "node:stream/consumers";
import type { ApiServer, Credential } from "./client";
import { type Fields, fieldsOf, textOf } from "./kubeconfig";

export interface ExecPlugin {
  /** A user's `exec` entry, as a kubeconfig writes it. */
  readonly exec: Fields;
  /** Where a relative command starts. */
  readonly folder?: string;
  readonly server: ApiServer;
  /** The cluster's `client.authentication.k8s.io/exec` extension. */
  readonly config?: unknown;
}

interface Issued extends Credential {
  readonly expiresAt: number;
}

/** A credential for `KubeClient` from client-go's exec protocol. The plugin runs again only when its answer expires. */
export function execCredential(plugin: ExecPlugin): () => Promise<Credential> {
  let latest: Promise<Issued> | undefined;
  const renewed = (issued: Issued): Issued | Promise<Issued> => (issued.expiresAt > Date.now() ? issued : run(plugin));
  return () => (latest = latest ? latest.then(renewed) : run(plugin));
}

async function run({ exec, folder = ".", server, config }: ExecPlugin): Promise<Issued> {
  const command = textOf(exec.command);
  const failure = (problem: string): Error => new Error(`The credential plugin "${command}" ${problem}`);
  if (!command) throw new Error("The kubeconfig's exec entry has no command.");
  const interactive = process.stdin.isTTY === true && exec.interactiveMode !== "Never";
  if (exec.interactiveMode === "Always" && !interactive) throw failure("needs a terminal, and there is none.");

  const cluster = exec.provideClusterInfo === true ? clusterInfo(server, config) : undefined;
  const request = { apiVersion: exec.apiVersion, kind: "ExecCredential", spec: { interactive, cluster } };
  const variables = listOf(exec.env).map((entry) => [textOf(fieldsOf(entry).name), textOf(fieldsOf(entry).value)]);
  const program = paths.basename(command) === command ? command : paths.resolve(folder, command);
  const child = spawn(program, listOf(exec.args).map(textOf), {
    env: { ...process.env, ...Object.fromEntries(variables), KUBERNETES_EXEC_INFO: JSON.stringify(request) },
    stdio: [interactive ? "inherit" : "ignore", "pipe", "inherit"],
  });
  const [[code, signal], output] = await Promise.all([once(child, "close"), text(child.stdout)]).catch((error) => {
    throw failure(`could not be started (${error.code}). ${textOf(exec.installHint)}`.trim());
  });
  if (code !== 0) throw failure(`failed with ${signal ?? `exit status ${code}`}.`);

  const status = statusIn(output);
  const issued = {
    token: textOf(status.token) || undefined,
    clientCertificate: textOf(status.clientCertificateData) || undefined,
    clientKey: textOf(status.clientKeyData) || undefined,
    expiresAt: status.expirationTimestamp ? Date.parse(textOf(status.expirationTimestamp)) : Infinity,
  };
  if (issued.token || (issued.clientCertificate && issued.clientKey)) return issued;
  throw failure("printed no ExecCredential with a token, or with a certificate and its key.");
}

function clusterInfo(server: ApiServer, config: unknown): Fields {
  return {
    server: server.host,
    "certificate-authority-data": Buffer.from(server.clusterCaCertificate ?? "").toString("base64") || undefined,
    "tls-server-name": server.tlsServerName,
    "proxy-url": server.proxyUrl,
    "insecure-skip-tls-verify": server.insecure || undefined,
    config,
  };
}

/** The parser's error is dropped, because it quotes the output. */
function statusIn(output: string): Fields {
  try {
    return fieldsOf(JSON.parse(output).status);
  } catch {
    return {};
  }
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
