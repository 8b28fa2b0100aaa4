import { setMaxListeners } from "node:events";
import type { IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { text } from "node:stream/consumers";
import type { Identity } from "../control-plane/authority";

/** The part of every Kubernetes object that the stand-ins read. */
export interface KubeObject {
  readonly metadata: {
    readonly name: string;
    readonly namespace?: string;
    readonly uid: string;
    readonly resourceVersion: string;
    readonly labels?: Record<string, string>;
    readonly annotations?: Record<string, string | undefined>;
    readonly ownerReferences?: { kind: string }[];
    readonly deletionTimestamp?: string;
    readonly deletionGracePeriodSeconds?: number;
  };
}

/** A reply with an error status. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** For `catch`: lets these statuses pass. */
export function tolerate(...statuses: number[]): (error: unknown) => void {
  return (error) => {
    if (!(error instanceof ApiError && statuses.includes(error.status))) throw error;
  };
}

/** The path of an object of the core group. */
export function pathOf(resource: string, { metadata: { namespace, name } }: KubeObject): string {
  return `/api/v1/${namespace ? `namespaces/${namespace}/` : ""}${resource}/${name}`;
}

/** An administrator's lasting connections to one run of an API server. */
export class Api {
  private readonly agent: Agent;
  private readonly closing = new AbortController();
  /** Aborted once it is closed. */
  readonly signal: AbortSignal = this.closing.signal;

  constructor(
    private readonly server: string,
    ca: string,
    client: Identity,
  ) {
    // Idle connections are dropped well before the server would close them.
    this.agent = new Agent({ ca, ...client, keepAlive: true, timeout: 30_000 });
    setMaxListeners(0, this.signal);
  }

  /** Resolves once the reply has begun, and rejects on an error status. A PATCH is a JSON merge patch. */
  async open(method: string, path: string, body?: object): Promise<IncomingMessage> {
    const payload = body ? JSON.stringify(body) : "";
    const headers = {
      "Content-Type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
      "Content-Length": Buffer.byteLength(payload),
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      this.signal.throwIfAborted();
      request(this.server + path, { method, headers, agent: this.agent }, resolve)
        .on("error", reject)
        .end(payload);
    });
    const { statusCode = 0 } = response;
    if (statusCode < 300) return response;
    throw new ApiError(statusCode, `${method} ${path} gave ${statusCode}: ${await text(response)}`);
  }

  async send<T>(method: string, path: string, body?: object): Promise<T> {
    return JSON.parse(await text(await this.open(method, path, body))) as T;
  }

  async list<T>(path: string): Promise<T[]> {
    return (await this.send<{ items: T[] }>("GET", path)).items;
  }

  /** Fails with 409 if the object has changed since it was read. */
  async patchStatus(resource: string, object: KubeObject, status: object): Promise<void> {
    const { resourceVersion } = object.metadata;
    await this.send("PATCH", `${pathOf(resource, object)}/status`, { metadata: { resourceVersion }, status });
  }

  /** Deletes this very object at once, and never a successor of the same name. */
  async remove(resource: string, object: KubeObject): Promise<void> {
    const options = { gracePeriodSeconds: 0, preconditions: { uid: object.metadata.uid } };
    await this.send("DELETE", pathOf(resource, object), options).catch(tolerate(404, 409));
  }

  close(): void {
    this.closing.abort();
    this.agent.destroy();
  }
}
