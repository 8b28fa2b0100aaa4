import { type Cached, markChecked, msSinceChecked, readCached } from "./login";

/**
 * kubectl never tells a plugin that a CA has failed, so the plugin asks the API server itself. That costs more than
 * Node's start, so an answer holds for this long. Any rotation keeps the server away for longer.
 */
const CHECK_HOLDS_MS = 5_000;
/** A program that runs for hours, such as k9s, asks again after this long. */
const ASK_AGAIN_MS = 5 * 60_000;

/** What kubectl says about the cluster, from its own kubeconfig. */
interface ClusterInfo {
  readonly server?: string;
  readonly "certificate-authority-data"?: string;
  readonly "tls-server-name"?: string;
  readonly "proxy-url"?: string;
}

/** What `kubecreds credential <login>` prints, in client-go's exec protocol. It runs before every kubectl command. */
export async function execCredential(login: string): Promise<string> {
  const { spec } = JSON.parse(process.env.KUBERNETES_EXEC_INFO || "{}") as { spec?: { cluster?: ClusterInfo } };
  if (!spec) throw new Error('"kubecreds credential" is for kubectl to run. See "kubecreds kubeconfig --help".');
  const { cluster = {} } = spec;
  const cached = readCached(login);
  const credential = cached && msSinceChecked(login) < CHECK_HOLDS_MS ? cached : await checked(login, cached, cluster);

  const trusted = Buffer.from(cluster["certificate-authority-data"] ?? "", "base64").toString();
  if (trusted && trusted !== credential.clusterCaCertificate) {
    console.error(
      credential === cached
        ? "kubecreds: this program has an old copy of the cluster's CA. Start it again. If that does not help, the " +
            'copy is in the kubeconfig: run "kubecreds kubeconfig --merge --exec" for this cluster again.'
        : "kubecreds: the cluster has a new CA, which is now saved. If this command fails, run it again.",
    );
  }
  const status = {
    token: credential.token,
    clientCertificateData: credential.clientCertificate,
    clientKeyData: credential.clientKey,
    expirationTimestamp: new Date(Date.now() + ASK_AGAIN_MS).toISOString(),
  };
  return JSON.stringify({ apiVersion: "client.authentication.k8s.io/v1", kind: "ExecCredential", status });
}

/* eslint-disable @typescript-eslint/no-require-imports -- a cached call must not pay for them */
async function checked(login: string, cached: Cached | undefined, cluster: ClusterInfo): Promise<Cached> {
  if (cached) {
    const { probe } = require("../../kube/probe") as typeof import("../../kube/probe");
    // The user may have put a tunnel or a proxy in the kubeconfig.
    const host = cluster.server ?? cached.host;
    const route = { host, tlsServerName: cluster["tls-server-name"], proxyUrl: cluster["proxy-url"] };
    const { answer } = await probe({ ...route, clusterCaCertificate: cached.clusterCaCertificate }, cached);
    if (answer === "accepted" || answer === "unclear") {
      markChecked(login);
      return cached;
    }
    if (answer === "silent") {
      console.error(`kubecreds: ${host} does not answer. During a rotation it is away for some minutes.`);
      return cached;
    }
  }
  return (require("./renew") as typeof import("./renew")).renew(login);
}
