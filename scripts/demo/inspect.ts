import { parse, stringify } from "yaml";
import { kubernetesRequest } from "../../lib/emulator";

interface KubernetesObject {
  readonly metadata: { readonly uid: string; readonly labels?: Record<string, string> };
  readonly data?: Record<string, string>;
}

export interface Workload {
  /** Of the namespace, the ConfigMap and Helm's record. A recreated object has a new one. */
  readonly uids: string[];
  readonly greeting?: string;
  /** Helm's own record of each revision, such as `1 deployed`. */
  readonly release: string[];
}

async function get<T>(kubeconfig: string, path: string): Promise<T> {
  const { status, body } = await kubernetesRequest<T>(kubeconfig, "GET", path);
  if (status !== 200) throw new Error(`The API server answered GET ${path} with HTTP ${status}.`);
  return body;
}

/** What the API server holds of the example's namespace, ConfigMap and Helm release. */
export async function inspectWorkload(kubeconfig: string): Promise<Workload> {
  const path = "/api/v1/namespaces/app";
  const namespace = await get<KubernetesObject>(kubeconfig, path);
  const settings = await get<KubernetesObject>(kubeconfig, `${path}/configmaps/settings`);
  const { items } = await get<{ items: KubernetesObject[] }>(kubeconfig, `${path}/secrets?labelSelector=owner%3Dhelm`);
  return {
    uids: [namespace, settings, ...items].map(({ metadata }) => metadata.uid),
    greeting: settings.data?.greeting,
    release: items.map(({ metadata: { labels } }) => `${labels?.version} ${labels?.status}`),
  };
}

/** The server's answer to the key in `holder`. It trusts the CA in `current`, so that any refusal is the server's. */
export async function statusFor(holder: string, current: string): Promise<number> {
  const kubeconfig = parse(current);
  kubeconfig.users[0].user = parse(holder).users[0].user;
  return (await kubernetesRequest(stringify(kubeconfig), "GET", "/api")).status;
}

/** The first line of the admin key in each kubeconfig, as PEM has it and as the kubeconfig has it. */
export function keyFragments(kubeconfigs: string[]): string[] {
  return kubeconfigs
    .map((kubeconfig): string => parse(kubeconfig).users[0].user["client-key-data"])
    .flatMap((data) => [data, Buffer.from(data, "base64").toString().split("\n")[1]]);
}
