import { setMaxListeners } from "node:events";
import { exchange, type HttpReply } from "../http/transport";

export { NetworkError } from "../http/transport";

const PAGE_SIZE = 500;
const METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1, application/json";

/** Where an API server is, and how to recognise it. */
export interface ApiServer {
  readonly host: string;
  /** PEM. @default - the system's authorities */
  readonly clusterCaCertificate?: string;
  readonly tlsServerName?: string;
  /** An http, https or socks5 URL. @default - HTTPS_PROXY, unless NO_PROXY or a loopback address exempts the host */
  readonly proxyUrl?: string;
  readonly insecure?: boolean;
}

export interface Credential {
  readonly token?: string;
  /** PEM. */
  readonly clientCertificate?: string;
  /** PEM. */
  readonly clientKey?: string;
  /** Such as those that impersonate a user. */
  readonly headers?: Readonly<Record<string, string | string[]>>;
}

export interface KubeClientOptions {
  /** For each request. @default 30000 */
  readonly timeoutMs?: number;
  /** Whether requests may share a connection. @default false */
  readonly keepAlive?: boolean;
  readonly signal?: AbortSignal;
}

export interface ListOptions {
  /** Leaves out all but `metadata`, so that the values of Secrets stay in the cluster. */
  readonly metadataOnly?: boolean;
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
  /** @default 500 */
  readonly pageSize?: number;
}

interface Page<T> {
  readonly items?: T[] | null;
  readonly metadata?: { readonly continue?: string };
}

/** The API server answered, but not with success. When no answer comes, the error is a `NetworkError`. */
export class KubeApiError extends Error {
  override readonly name = "KubeApiError";

  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** Calls one API server with one credential. It never retries, and reads no kubeconfig by itself. */
export class KubeClient {
  constructor(
    readonly server: ApiServer,
    private readonly credential: Credential | (() => Promise<Credential>),
    private readonly options: KubeClientOptions = {},
  ) {
    // Each request in flight listens, and Node would take more than ten for a leak.
    if (options.signal) setMaxListeners(0, options.signal);
  }

  get<T>(path: string): Promise<T> {
    return this.request("GET", path);
  }

  post<T>(path: string, body: object): Promise<T> {
    return this.request("POST", path, body);
  }

  /** `options` are Kubernetes' DeleteOptions, such as `preconditions`. */
  delete<T>(path: string, options?: object): Promise<T> {
    return this.request("DELETE", path, options);
  }

  mergePatch<T>(path: string, patch: object): Promise<T> {
    return this.request("PATCH", path, patch);
  }

  /** Every object of a collection such as `/api/v1/secrets`, fetched in pages. */
  async list<T>(path: string, options: ListOptions = {}): Promise<T[]> {
    const { metadataOnly, labelSelector, fieldSelector, pageSize = PAGE_SIZE } = options;
    const query = new URLSearchParams({
      limit: String(pageSize),
      ...(labelSelector && { labelSelector }),
      ...(fieldSelector && { fieldSelector }),
    });
    const accept = metadataOnly ? METADATA_ONLY : undefined;
    const items: T[] = [];
    for (;;) {
      const page = await this.request<Page<T>>("GET", `${path}?${query}`, undefined, accept);
      for (const item of page.items ?? []) items.push(item);
      if (!page.metadata?.continue) return items;
      query.set("continue", page.metadata.continue);
    }
  }

  /** The uid of the kube-system namespace, which changes only when the cluster is wiped. */
  async contentsId(): Promise<string> {
    const namespace = await this.get<{ metadata: { uid: string } }>("/api/v1/namespaces/kube-system");
    return namespace.metadata.uid;
  }

  private async request<T>(method: string, path: string, body?: object, accept = "application/json"): Promise<T> {
    const { host, clusterCaCertificate, tlsServerName, proxyUrl, insecure } = this.server;
    const { timeoutMs = 30_000, keepAlive = false, signal } = this.options;
    const credential = typeof this.credential === "function" ? await this.credential() : this.credential;
    const text = body && JSON.stringify(body);
    const reply = await exchange({
      method,
      url: new URL(host.replace(/\/$/, "") + path),
      headers: {
        accept,
        ...(text && {
          "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
          // Node sends the body of a DELETE with no length unless it is given one.
          "content-length": String(Buffer.byteLength(text)),
        }),
        ...(credential.token && { authorization: `Bearer ${credential.token}` }),
        ...credential.headers,
      },
      body: text,
      tls: {
        ca: clusterCaCertificate || undefined,
        cert: credential.clientCertificate,
        key: credential.clientKey,
        rejectUnauthorized: !insecure,
        ...(tlsServerName && { servername: tlsServerName }),
      },
      proxyUrl,
      timeoutMs,
      keepAlive,
      signal,
    });
    const answered = `${host} answered ${method} ${path.split("?")[0]} with`;
    const parsed = parse(reply);
    if (reply.status < 200 || reply.status > 299) {
      throw new KubeApiError(`${answered} HTTP ${reply.status}${meaningOf(reply, parsed, credential)}`, reply.status);
    }
    if (parsed === undefined) throw new Error(`${answered} something other than JSON`);
    return parsed as T;
  }
}

function parse({ text }: HttpReply): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function meaningOf({ status }: HttpReply, body: unknown, { clientCertificate }: Credential): string {
  if (status === 401) return `: it refuses the ${clientCertificate ? "client certificate" : "credential"}`;
  const message = (body as { message?: unknown } | null | undefined)?.message;
  return typeof message === "string" ? `: ${message}` : "";
}
