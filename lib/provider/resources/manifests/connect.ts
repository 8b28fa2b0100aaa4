import { devNull } from "node:os";
import { KubeClient } from "../../../kube/client";
import { credentialOf } from "../../../kube/connect";
import { execCredential } from "../../../kube/exec-plugin";
import { Kubeconfig } from "../../../kube/kubeconfig";
import { httpsUrlProblem } from "../../../kube/server";
import { Refusal } from "../../../plugin/diagnostics";
import { KubernetesSettings } from "./schema";

/** The stand-in for a deleted cluster has such an address. */
const LOOPBACK_HTTP = /^http:\/\/127\.0\.0\.1:\d+$/;

/** A client for the provider's `kubernetes` argument. Nothing comes from the environment or from a default file. */
export function connect(settings: KubernetesSettings, signal: AbortSignal): KubeClient {
  const options = { keepAlive: true, signal };
  if (settings.config_path && settings.config_path !== devNull) {
    const kubeconfig = Kubeconfig.read(settings.config_path);
    const context = kubeconfig.context(settings.config_context ?? undefined, "`config_context`");
    const inFile = kubeconfig.server(context);
    const server = { ...inFile, host: checkedHost(settings.host ?? inFile.host) };
    return new KubeClient(server, credentialOf(kubeconfig, context, server), options);
  }

  const server = {
    host: checkedHost(settings.host ?? ""),
    clusterCaCertificate: settings.cluster_ca_certificate ?? undefined,
    tlsServerName: settings.tls_server_name ?? undefined,
    proxyUrl: settings.proxy_url ?? undefined,
  };
  if (settings.exec) {
    const { api_version: apiVersion, command, args, env } = settings.exec;
    const variables = Object.entries(env ?? {}).map(([name, value]) => ({ name, value }));
    const exec = { apiVersion, command, args, env: variables };
    return new KubeClient(server, execCredential({ exec, server }), options);
  }
  const credential = {
    token: settings.token || undefined,
    clientCertificate: settings.client_certificate || undefined,
    clientKey: settings.client_key || undefined,
  };
  return new KubeClient(server, credential, options);
}

function checkedHost(host: string): string {
  const fault = LOOPBACK_HTTP.test(host) ? undefined : httpsUrlProblem(host);
  if (fault) throw new Refusal("Invalid cluster", `The provider's kubernetes.host ${fault}.`);
  return host;
}
