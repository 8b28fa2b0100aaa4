import type { IncomingMessage } from "node:http";
import { request } from "node:https";
import { text } from "node:stream/consumers";
import { parse } from "yaml";

/** What an API server answered. */
export interface KubernetesReply<T> {
  /** The HTTP status. */
  readonly status: number;
  /** The parsed JSON, or the text of any other reply. */
  readonly body: T;
}

type Fields = Record<string, string | undefined>;
type Entries<Key extends string> = ({ name: string } & Record<Key, Fields>)[];

interface Kubeconfig {
  readonly "current-context"?: string;
  readonly contexts?: Entries<"context">;
  readonly clusters?: Entries<"cluster">;
  readonly users?: Entries<"user">;
}

const silenceLimitMs = 60_000;

function currentEntries(kubeconfig: string): { server: string; cluster: Fields; user: Fields } {
  let file: Kubeconfig | null;
  try {
    file = parse(kubeconfig);
  } catch {
    // The parser's message quotes the file, which holds a key.
    throw new Error("The kubeconfig is not valid YAML.");
  }
  const context = file?.contexts?.find(({ name }) => name === file["current-context"])?.context;
  const cluster = file?.clusters?.find(({ name }) => name === context?.cluster)?.cluster;
  if (!cluster?.server) {
    throw new Error("The kubeconfig has no current context with a server. Pass the file's text, not its path.");
  }
  return { server: cluster.server, cluster, user: file?.users?.find(({ name }) => name === context?.user)?.user ?? {} };
}

function decode(data: string | undefined): Buffer | undefined {
  return data ? Buffer.from(data, "base64") : undefined;
}

/**
 * Calls the API server of a kubeconfig's current context, with its embedded client certificate or token. Any HTTP
 * status is a reply; a failure to connect or to agree on TLS is a rejection. A PATCH is a JSON merge patch.
 */
export async function kubernetesRequest<T = unknown>(
  kubeconfig: string,
  method: string,
  path: string,
  body?: unknown,
): Promise<KubernetesReply<T>> {
  if (!path.startsWith("/")) throw new Error(`The path must start with "/", and "${path}" does not.`);
  const { server, cluster, user } = currentEntries(kubeconfig);
  const payload = body === undefined ? "" : JSON.stringify(body);
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = request(server.replace(/\/$/, "") + path, {
      method,
      agent: false,
      timeout: silenceLimitMs,
      ca: decode(cluster["certificate-authority-data"]),
      cert: decode(user["client-certificate-data"]),
      key: decode(user["client-key-data"]),
      headers: {
        "Content-Type": method.toUpperCase() === "PATCH" ? "application/merge-patch+json" : "application/json",
        "Content-Length": Buffer.byteLength(payload),
        ...(user.token && { Authorization: `Bearer ${user.token}` }),
      },
    });
    outgoing.on("timeout", () => outgoing.destroy(new Error(`${server} did not answer ${method} ${path}.`)));
    outgoing.on("response", resolve).on("error", reject).end(payload);
  });
  const content = await text(response);
  const isJson = response.headers["content-type"]?.includes("json");
  return { status: response.statusCode ?? 0, body: (isJson ? JSON.parse(content) : content) as T };
}
