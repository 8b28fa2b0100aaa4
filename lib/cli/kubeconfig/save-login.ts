import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { isSea } from "node:sea";
import writeFileAtomic from "write-file-atomic";
import { type KubeContext, textOf } from "../../kube/kubeconfig";
import { CA_FILE, type Cached, CREDENTIAL_FILE, type Source, SOURCE_FILE } from "./login";

/** Not under `~/.kube/cache`, which people delete: kubectl would stop at the missing CA before it ran the plugin. */
export function loginFolder(name: string): string {
  return join(homedir(), ".kube", "kubecreds", name);
}

/** The same context with no key in it: kubectl asks `kubecreds credential` for one. */
export function execContext(context: KubeContext, login: string): KubeContext {
  const { "certificate-authority-data": ca, ...cluster } = context.cluster;
  const exec = {
    apiVersion: "client.authentication.k8s.io/v1",
    // Full paths, since kubectl runs in any folder, and with any PATH.
    command: process.execPath,
    // The standalone executable has its script inside it.
    args: [...(isSea() ? [] : [process.argv[1]]), "credential", login],
    interactiveMode: "Never",
    provideClusterInfo: true,
  };
  return {
    ...context,
    cluster: ca ? { ...cluster, "certificate-authority": join(login, CA_FILE) } : cluster,
    user: { exec },
  };
}

export function saveLogin(login: string, source: Source, context: KubeContext): void {
  mkdirSync(login, { recursive: true, mode: 0o700 });
  write(login, SOURCE_FILE, JSON.stringify(source, null, 2));
  saveCredential(login, context);
}

export function saveCredential(login: string, { cluster, user }: KubeContext): Cached {
  const decoded = (data: unknown): string => Buffer.from(textOf(data), "base64").toString();
  const cached = {
    host: textOf(cluster.server),
    clusterCaCertificate: decoded(cluster["certificate-authority-data"]),
    clientCertificate: decoded(user["client-certificate-data"]) || undefined,
    clientKey: decoded(user["client-key-data"]) || undefined,
    token: textOf(user.token) || undefined,
  };
  // The CA first: if this stops half-way, the next call finds the old credential dead and does it all again.
  write(login, CA_FILE, cached.clusterCaCertificate);
  write(login, CREDENTIAL_FILE, JSON.stringify(cached));
  return cached;
}

function write(login: string, name: string, text: string): void {
  writeFileAtomic.sync(join(login, name), text, { mode: 0o600 });
}
