import { type Cached, readCached } from "./login";
import { probe } from "./probe";

/** A program that runs for hours, such as k9s, asks again after this long. */
const ASK_AGAIN_MS = 5 * 60_000;

/** What kubectl says about the cluster, from its own kubeconfig. */
interface ClusterInfo {
  readonly server?: string;
  readonly "certificate-authority-data"?: string;
  readonly "tls-server-name"?: string;
  readonly "proxy-url"?: string;
}

/**
 * `kubecreds credential <login>`: client-go's exec protocol. It runs before every kubectl command, so it loads little.
 * kubectl never tells a plugin that a CA has failed, which is why each call asks the API server itself.
 */
export async function printCredential(login: string): Promise<void> {
  const request = JSON.parse(process.env.KUBERNETES_EXEC_INFO ?? "{}") as { spec?: { cluster?: ClusterInfo } };
  if (!request.spec)
    throw new Error('"kubecreds credential" is for kubectl to run. See "kubecreds kubeconfig --help".');
  const { cluster = {} } = request.spec;
  const credential = await workingCredential(login, cluster);

  const trusted = Buffer.from(cluster["certificate-authority-data"] ?? "", "base64").toString();
  if (trusted && trusted !== credential.clusterCaCertificate) {
    console.error(
      "kubecreds: the cluster has a new CA, which is now saved. If this command fails, run it again. " +
        'If it fails twice, the kubeconfig has its own copy of the CA: run "kubecreds kubeconfig --merge --exec" again.',
    );
  }
  const status = {
    token: credential.token,
    clientCertificateData: credential.clientCertificate,
    clientKeyData: credential.clientKey,
    expirationTimestamp: new Date(Date.now() + ASK_AGAIN_MS).toISOString(),
  };
  process.stdout.write(
    JSON.stringify({ apiVersion: "client.authentication.k8s.io/v1", kind: "ExecCredential", status }),
  );
}

async function workingCredential(login: string, cluster: ClusterInfo): Promise<Cached> {
  const cached = readCached(login);
  if (cached) {
    // The user may have put a tunnel or a proxy in the kubeconfig.
    const host = cluster.server ?? cached.host;
    const route = { host, tlsServerName: cluster["tls-server-name"], proxyUrl: cluster["proxy-url"] };
    const verdict = await probe({ ...route, clusterCaCertificate: cached.clusterCaCertificate }, cached);
    if (verdict === "silent") {
      console.error(`kubecreds: ${host} does not answer. During a rotation it is away for some minutes.`);
    }
    if (verdict === "accepted" || verdict === "silent") return cached;
  }
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- a cached call must not pay for it
  return (require("./renew") as typeof import("./renew")).renew(login);
}
