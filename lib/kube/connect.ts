import { type ApiServer, type Credential, KubeClient, type KubeClientOptions } from "./client";
import { execCredential } from "./exec-plugin";
import { type Fields, fieldsOf, type Kubeconfig, type KubeContext, textOf } from "./kubeconfig";

const EXEC_EXTENSION = "client.authentication.k8s.io/exec";

/** A client that acts as kubectl would with this context. */
export function clientFor(
  kubeconfig: Kubeconfig,
  context: KubeContext = kubeconfig.context(),
  options: KubeClientOptions = {},
): KubeClient {
  const server = kubeconfig.server(context);
  return new KubeClient(server, credentialOf(kubeconfig, context, server), { keepAlive: true, ...options });
}

/** A context's credential, which can also be presented with another CA than the file's. */
export function credentialOf(
  kubeconfig: Kubeconfig,
  context: KubeContext,
  server: ApiServer = kubeconfig.server(context),
): () => Promise<Credential> {
  const { user, userName, cluster } = context;
  const stored = {
    token: tokenOf(kubeconfig, user),
    clientCertificate: kubeconfig.content(user, "client-certificate"),
    clientKey: kubeconfig.content(user, "client-key"),
    headers: headersOf(user),
  };
  const where = `user "${userName}" in ${kubeconfig.source}`;
  if (!stored.clientCertificate !== !stored.clientKey) {
    throw new Error(`${where} needs both a client certificate and its key, but has only one.`);
  }
  if (stored.token || stored.clientCertificate || user.username) return async () => stored;
  if (!user.exec) {
    throw new Error(`context "${context.name}" in ${kubeconfig.source} has no certificate, token or exec plugin.`);
  }
  const extensions = Array.isArray(cluster.extensions) ? cluster.extensions.map(fieldsOf) : [];
  const config = extensions.find(({ name }) => name === EXEC_EXTENSION)?.extension;
  const issue = execCredential({ exec: fieldsOf(user.exec), folder: kubeconfig.folder, server, config });
  return async () => ({ ...(await issue()), headers: stored.headers });
}

/** An OIDC user's token is sent as stored. Only kubectl refreshes it. */
function tokenOf(kubeconfig: Kubeconfig, user: Fields): string | undefined {
  const idToken = fieldsOf(fieldsOf(user["auth-provider"]).config)["id-token"];
  return kubeconfig.content(user, "tokenFile")?.trim() || textOf(user.token) || textOf(idToken) || undefined;
}

function headersOf(user: Fields): Record<string, string | string[]> {
  const headers: Record<string, string | string[]> = {};
  if (user.username) {
    const pair = `${textOf(user.username)}:${textOf(user.password)}`;
    headers.authorization = `Basic ${Buffer.from(pair).toString("base64")}`;
  }
  if (user.as) headers["impersonate-user"] = textOf(user.as);
  if (user["as-uid"]) headers["impersonate-uid"] = textOf(user["as-uid"]);
  if (user["as-groups"]) headers["impersonate-group"] = [user["as-groups"]].flat().map(textOf);
  for (const [key, values] of Object.entries(fieldsOf(user["as-user-extra"]))) {
    headers[`impersonate-extra-${encodeURIComponent(key)}`] = [values].flat().map(textOf);
  }
  return headers;
}
