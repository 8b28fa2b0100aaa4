import { setMaxListeners } from "node:events";
import { exchange, type HttpReply, NetworkError } from "../http/transport";
import { type Authenticator, type Call, createAuthenticator, createClock, type OvhClock } from "./authentication";
import type { OvhConfiguration } from "./configuration";
import { InterruptedError, OutcomeUnknownError, OvhApiError } from "./errors";
import { readReply } from "./reply";
import { pause, reportProgress } from "./wait";

export type Method = "GET" | "POST" | "PUT" | "DELETE";

export interface RequestOptions {
  /** Whether sending the call twice does no harm. @default true, except for POST */
  readonly repeatable?: boolean;
}

const DEFAULT_TIMING = {
  firstRetryMs: 200,
  longestRetryMs: 10_000,
  /** No retry starts later than this after the first attempt. */
  retryBudgetMs: 60_000,
  repeatableTimeoutMs: 30_000,
  /** Long, since giving up on such a call leaves its outcome unknown. */
  nonRepeatableTimeoutMs: 180_000,
  /** After an abort, the time left for a non-repeatable call to deliver its reply, which may hold a new id. */
  abortGraceMs: 5_000,
};

/** For the `kubecreds` command. Someone is waiting at a terminal, so it gives up sooner than the provider does. */
export const COMMAND_TIMING = { retryBudgetMs: 10_000 };

export interface ClientOptions {
  readonly signal?: AbortSignal;
  readonly timing?: Partial<typeof DEFAULT_TIMING>;
}

/** If the credentials are still refused after this many renewals, they are taken to be wrong. */
const MAX_RENEWALS = 3;

/** Authenticated calls to the OVH API, sent again whenever that is both useful and safe. */
export class OvhClient {
  readonly signal?: AbortSignal;
  private readonly timing: typeof DEFAULT_TIMING;
  private readonly authenticate: Authenticator;
  private readonly clock: OvhClock;
  private nextTurnAt = 0;

  constructor(
    private readonly configuration: OvhConfiguration,
    { signal, timing }: ClientOptions = {},
  ) {
    this.signal = signal;
    this.timing = { ...DEFAULT_TIMING, ...timing };
    const sendAnonymously = (call: Call): Promise<unknown> => this.send(call.url.pathname, call, true);
    this.clock = createClock(configuration, sendAnonymously);
    this.authenticate = createAuthenticator(configuration, this.clock, sendAnonymously);
    // Every call in flight listens to the one signal.
    if (signal) setMaxListeners(0, signal);
  }

  /** OVH's time in milliseconds, which is asked for once. It may lag by a second, as OVH gives whole ones. */
  async now(): Promise<number> {
    const { driftMs } = await this.clock.get();
    return Date.now() + driftMs;
  }

  /** `path` follows the base URL and is already encoded. A void reply is `null`. */
  async request<T>(method: Method, path: string, body?: unknown, options: RequestOptions = {}): Promise<T> {
    const { baseUrl, headers } = this.configuration;
    const call: Call = {
      method,
      url: new URL(baseUrl + path),
      headers: body === undefined ? headers : { ...headers, "content-type": "application/json;charset=utf-8" },
      body: JSON.stringify(body),
    };
    return (await this.send(path, call, options.repeatable ?? method !== "POST", this.authenticate)) as T;
  }

  private async send(path: string, call: Call, repeatable: boolean, authenticate?: Authenticator): Promise<unknown> {
    const label = `${call.method} ${path}`;
    let giveUpAt: number | undefined;
    for (let retries = 0, renewals = 0; ;) {
      if (authenticate) await this.waitForTurn();
      const authorization = await authenticate?.(call);
      if (this.signal?.aborted) throw new InterruptedError(label);
      giveUpAt ??= performance.now() + this.timing.retryBudgetMs;
      let reply: HttpReply | undefined;
      try {
        reply = await this.attempt(call, authorization?.headers, repeatable);
        return readReply(label, reply);
      } catch (error) {
        if (!(error instanceof OvhApiError || error instanceof NetworkError)) throw error;
        const wasStale = error instanceof OvhApiError && authorization?.discardIfStale(error);
        if (wasStale && renewals++ < MAX_RENEWALS) continue;
        const outcome = outcomeOf(error);
        if (outcome === "unknown" && !repeatable) throw new OutcomeUnknownError(label, error);
        const delayMs = this.retryDelayMs(retries++, reply);
        // After an abort, the next turn of the loop reports the interruption instead.
        const isOutOfTime = performance.now() + delayMs > giveUpAt && !this.signal?.aborted;
        if (outcome === "refused" || isOutOfTime) {
          throw error instanceof NetworkError
            ? new Error(`${label} failed: ${error.message}`, { cause: error })
            : error;
        }
        reportProgress(`Sending ${label} again in ${Math.round(delayMs)}ms. Last seen: ${error.message}`);
        await pause(delayMs, this.signal);
      }
    }
  }

  private attempt(
    call: Call,
    authorization: Record<string, string> | undefined,
    repeatable: boolean,
  ): Promise<HttpReply> {
    return exchange({
      ...call,
      headers: { accept: "application/json", ...call.headers, ...authorization },
      signal: this.signal,
      // A reused connection may turn out to be closed, which looks the same as a lost reply.
      keepAlive: repeatable,
      timeoutMs: repeatable ? this.timing.repeatableTimeoutMs : this.timing.nonRepeatableTimeoutMs,
      abortGraceMs: repeatable ? 0 : this.timing.abortGraceMs,
    });
  }

  private retryDelayMs(retries: number, reply?: HttpReply): number {
    const backoffMs = Math.min(this.timing.firstRetryMs * 2 ** retries, this.timing.longestRetryMs);
    const askedMs = Number(reply?.headers["retry-after"]) * 1000 || 0;
    return Math.max(backoffMs * (0.75 + Math.random() / 2), askedMs);
  }

  private async waitForTurn(): Promise<void> {
    const { apiRateLimit } = this.configuration;
    if (!apiRateLimit) return;
    const now = performance.now();
    const turnAt = Math.max(now, this.nextTurnAt);
    this.nextTurnAt = turnAt + 1000 / apiRateLimit;
    if (turnAt > now) await pause(turnAt - now, this.signal);
  }
}

/** A `refused` call would fail again. The others may succeed later, but an `unknown` one may already have had an effect. */
function outcomeOf(error: OvhApiError | NetworkError): "refused" | "noEffect" | "unknown" {
  if (error instanceof NetworkError) {
    return ({ untrusted: "refused", unsent: "noEffect", sent: "unknown" } as const)[error.stage];
  }
  if (error.status === 429) return "noEffect";
  if (error.status === 401) return "refused";
  const isServerFault = error.status >= 500 || error.status === 408;
  const isFromGateway = error.ovhMessage === undefined;
  return isServerFault || isFromGateway ? "unknown" : "refused";
}
