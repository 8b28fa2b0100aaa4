import { createHash } from "node:crypto";
import { SharedPromise } from "./concurrency";
import type { Credentials, OvhConfiguration } from "./configuration";
import { InterruptedError, messageOf, type OvhApiError } from "./errors";

export interface Call {
  readonly method: string;
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
}

/** The headers that authenticate one attempt at a call. */
export interface Authorization {
  readonly headers: Record<string, string>;
  /** If `error` says that the token or the clock behind them was stale, discards that and returns true. */
  discardIfStale(error: OvhApiError): boolean;
}

export type Authenticator = (call: Call) => Promise<Authorization>;

type Send = (call: Call) => Promise<unknown>;
type CredentialsOf<Kind> = Extract<Credentials, { kind: Kind }>;

/** How far OVH's clock is ahead of this machine's. */
export type OvhClock = SharedPromise<{ driftMs: number }>;

/** A value that every call needs first. `purpose` completes "Cannot". */
function sharedPrerequisite<T>(purpose: string, fetch: () => Promise<T>): SharedPromise<T> {
  return new SharedPromise(() =>
    fetch().catch((error: unknown) => {
      if (error instanceof InterruptedError) throw error;
      // A plain error, so that a 404 or a 409 here is not taken for the answer to the call that needed the value.
      throw new Error(`Cannot ${purpose}: ${messageOf(error)}`, { cause: error });
    }),
  );
}

/** `send` makes an unauthenticated call. */
export function createClock({ baseUrl, headers }: OvhConfiguration, send: Send): OvhClock {
  return sharedPrerequisite("read OVH's clock", async () => {
    const seconds = await send({ method: "GET", url: new URL(`${baseUrl}/auth/time`), headers });
    if (typeof seconds !== "number") throw new Error("the reply is not a time. Check the endpoint.");
    return { driftMs: seconds * 1000 - Date.now() };
  });
}

/** `send` makes the unauthenticated calls for tokens. */
export function createAuthenticator({ credentials }: OvhConfiguration, clock: OvhClock, send: Send): Authenticator {
  switch (credentials.kind) {
    case "applicationKey":
      return signer(credentials, clock);
    case "oauth2":
      return tokenHolder(() => send(tokenCall(credentials)));
    case "accessToken":
      return async () => ({ headers: bearer(credentials.accessToken), discardIfStale: () => false });
  }
}

export function signature(keys: CredentialsOf<"applicationKey">, call: Call, timestamp: number): string {
  const parts = [keys.applicationSecret, keys.consumerKey, call.method, call.url.href, call.body ?? "", timestamp];
  return `$1$${createHash("sha1").update(parts.join("+")).digest("hex")}`;
}

function signer(keys: CredentialsOf<"applicationKey">, clock: OvhClock): Authenticator {
  return async (call) => {
    const reading = await clock.get();
    const timestamp = Math.round((Date.now() + reading.driftMs) / 1000);
    return {
      headers: {
        "x-ovh-application": keys.applicationKey,
        "x-ovh-consumer": keys.consumerKey,
        "x-ovh-timestamp": String(timestamp),
        "x-ovh-signature": signature(keys, call, timestamp),
      },
      discardIfStale: (error) => {
        const blamesTimestamp = error.errorCode === "QUERY_TIME_OUT" || /out of time/i.test(error.ovhMessage ?? "");
        const stale = error.status === 400 && blamesTimestamp;
        if (stale) clock.forgetIf(reading);
        return stale;
      },
    };
  };
}

function tokenHolder(fetchToken: () => Promise<unknown>): Authenticator {
  const tokens = sharedPrerequisite("get an OAuth2 token", async () => {
    const reply = (await fetchToken()) as { access_token?: unknown; expires_in?: unknown } | null;
    if (typeof reply?.access_token !== "string") throw new Error("the reply holds no token.");
    const lifeMs = Number(reply.expires_in) * 1000 || Infinity;
    return { value: reply.access_token, renewAt: Date.now() + Math.max(lifeMs - 30_000, lifeMs / 2) };
  });
  return async () => {
    let token = await tokens.get();
    if (Date.now() >= token.renewAt) {
      tokens.forgetIf(token);
      token = await tokens.get();
    }
    return {
      headers: bearer(token.value),
      discardIfStale: ({ status, ovhMessage = "" }) => {
        const stale = status === 401 || (status === 403 && /\btoken\b/i.test(ovhMessage));
        if (stale) tokens.forgetIf(token);
        return stale;
      },
    };
  };
}

function tokenCall({ clientId, clientSecret, tokenUrl }: CredentialsOf<"oauth2">): Call {
  const basic = Buffer.from(`${encodeURIComponent(clientId)}:${encodeURIComponent(clientSecret)}`).toString("base64");
  return {
    method: "POST",
    url: new URL(tokenUrl),
    headers: { authorization: `Basic ${basic}`, "content-type": "application/x-www-form-urlencoded" },
    body: "grant_type=client_credentials&scope=all",
  };
}

function bearer(token: string): Record<string, string> {
  return { authorization: `Bearer ${token}` };
}
