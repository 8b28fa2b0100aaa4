import { setMaxListeners } from "node:events";
import { unicodeEscape } from "../rules/text";
import { exchange, type HttpReply } from "../http/transport";

export { NetworkError } from "../http/transport";

/** The server reads an applied object as YAML, which refuses these characters or takes them for line breaks. */
const NOT_PLAIN_IN_YAML = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;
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

/** One thing that is wrong with an object that the server refused. */
export interface StatusCause {
  readonly field?: string;
  readonly message?: string;
}

interface Status {
  readonly message?: unknown;
  readonly details?: { readonly causes?: StatusCause[] };
}

interface Payload {
  readonly type: string;
  readonly text: string;
}

/** The API server answered, but not with success. When no answer comes, the error is a `NetworkError`. */
export class KubeApiError extends Error {
  override readonly name = "KubeApiError";
  /** The server's own words, without the request. */
  readonly serverMessage?: string;
  readonly causes: StatusCause[];

  constructor(
    message: string,
    readonly status: number,
    reply: Status = {},
    /** From the `Retry-After` header, as with HTTP 429. */
    readonly retryAfterSeconds?: number,
  ) {
    super(message);
    this.serverMessage = typeof reply.message === "string" ? reply.message : undefined;
    this.causes = Array.isArray(reply.details?.causes) ? reply.details.causes : [];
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
    return this.request("POST", path, json(body));
  }

  /** `options` are Kubernetes' DeleteOptions, such as `preconditions`. */
  delete<T>(path: string, options?: object): Promise<T> {
    return this.request("DELETE", path, options && json(options));
  }

  mergePatch<T>(path: string, patch: object): Promise<T> {
    return this.request("PATCH", path, json(patch, "application/merge-patch+json"));
  }

  /** Server-side apply. `path` must give a `fieldManager`. */
  applyPatch<T>(path: string, object: object): Promise<T> {
    const text = JSON.stringify(object).replace(NOT_PLAIN_IN_YAML, unicodeEscape);
    return this.request("PATCH", path, { type: "application/apply-patch+yaml", text });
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

  private async request<T>(method: string, path: string, body?: Payload, accept = "application/json"): Promise<T> {
    const { host, clusterCaCertificate, tlsServerName, proxyUrl, insecure } = this.server;
    const { timeoutMs = 30_000, keepAlive = false, signal } = this.options;
    const credential = typeof this.credential === "function" ? await this.credential() : this.credential;
    const reply = await exchange({
      method,
      url: new URL(host.replace(/\/$/, "") + path),
      headers: {
        accept,
        ...(body && {
          "content-type": body.type,
          // Node sends the body of a DELETE with no length unless it is given one.
          "content-length": String(Buffer.byteLength(body.text)),
        }),
        ...(credential.token && { authorization: `Bearer ${credential.token}` }),
        ...credential.headers,
      },
      body: body?.text,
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
      const message = `${answered} HTTP ${reply.status}${meaningOf(reply, parsed, credential)}`;
      const retryAfter = Number(reply.headers["retry-after"]) || undefined;
      throw new KubeApiError(message, reply.status, (parsed ?? {}) as Status, retryAfter);
    }
    if (parsed === undefined) throw new Error(`${answered} something other than JSON`);
    return parsed as T;
  }
}

function json(body: object, type = "application/json"): Payload {
  return { type, text: JSON.stringify(body) };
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
