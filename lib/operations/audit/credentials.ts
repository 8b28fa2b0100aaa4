import { devNull } from "node:os";
import { resolve } from "node:path";
import { resolveUserPath } from "../../core/user-file";
import type { KubeClient } from "../../kube/client";
import { clientFor } from "../../kube/connect";
import { type Fields, fieldsOf, Kubeconfig, kubeconfigDocument, textOf } from "../../kube/kubeconfig";
import type { Project } from "../project";
import type { ListedConnection } from "../project/catalogue";

export interface Access {
  readonly client: KubeClient;
  /** What makes kubectl reach the same cluster. Empty if the credentials are in no file. */
  readonly kubectlFlags: string[];
}

export function throughFile(file: string, contextName?: string, signal?: AbortSignal): Access {
  const kubeconfig = Kubeconfig.read(resolveUserPath(file));
  const context = kubeconfig.context(contextName, "--context");
  return {
    client: clientFor(kubeconfig, context, { signal }),
    kubectlFlags: ["--kubeconfig", resolveUserPath(file), "--context", context.name],
  };
}

/** Signs in as the connection's Kubernetes provider does. */
export async function throughConnection(project: Project, { stack, alias, path }: ListedConnection): Promise<Access> {
  const block = stack.configuration.provider?.kubernetes?.find((provider) => provider.alias === alias) ?? {};
  const settings = await project.terraform(stack).evaluate(block);
  const file = textOf(settings.config_path);
  if (file && file !== devNull) {
    const absolute = file.startsWith("~") ? file : resolve(stack.directory, file);
    return throughFile(absolute, textOf(settings.config_context) || undefined, project.signal);
  }
  const document = kubeconfigDocument({ name: path, clusterName: path, userName: path, ...entriesOf(settings) });
  const kubeconfig = Kubeconfig.parse(JSON.stringify(document), path, stack.directory);
  return { client: clientFor(kubeconfig, undefined, { signal: project.signal }), kubectlFlags: [] };
}

function entriesOf(settings: Fields): { cluster: Fields; user: Fields } {
  const encoded = (name: string): string => Buffer.from(textOf(settings[name])).toString("base64");
  const host = textOf(settings.host);
  const { api_version: apiVersion, command, args, env } = fieldsOf([settings.exec].flat()[0]);
  const variables = Object.entries(fieldsOf(env)).map(([name, value]) => ({ name, value }));
  return {
    cluster: {
      server: host.includes("://") ? host : `https://${host}`,
      "certificate-authority-data": encoded("cluster_ca_certificate"),
      "tls-server-name": settings.tls_server_name,
      "proxy-url": settings.proxy_url,
    },
    user: {
      token: settings.token,
      "client-certificate-data": encoded("client_certificate"),
      "client-key-data": encoded("client_key"),
      exec: command ? { apiVersion, command, args, env: variables, interactiveMode: "IfAvailable" } : undefined,
    },
  };
}
