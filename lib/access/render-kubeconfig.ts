import { Fn } from "cdktf";
import { Construct } from "constructs";
import { Endpoint } from "./endpoint";
import { encoded } from "../core/values";
import { kubeconfigDocument } from "../kube/kubeconfig";

export interface KubeconfigContent {
  readonly endpoint: Endpoint;
  /** Names the cluster and, unless they have their own names, the user and the context. */
  readonly name: string;
  readonly userName?: string;
  readonly contextName?: string;
  readonly namespace?: string;
  /** The kubeconfig's `user` entry, such as `{ token }`. */
  readonly user: object;
}

/** A self-contained kubeconfig with one context, as YAML. */
export function renderKubeconfig(scope: Construct, content: KubeconfigContent): string {
  const { endpoint, name, userName = name, contextName = name, namespace, user } = content;
  const cluster = {
    server: endpoint.server,
    "certificate-authority-data": endpoint.caData,
    "tls-server-name": endpoint.tlsServerName,
    "proxy-url": endpoint.proxyUrl,
  };
  const context = { name: contextName, namespace, clusterName: name, cluster, userName, user: { ...user } };
  return encoded(scope, "kubeconfig-content", Fn.yamlencode, kubeconfigDocument(context));
}
