import * as http from "node:http";
import * as https from "node:https";
import type { Socket } from "node:net";
import { createSecureContext, type SecureContext, TLSSocket } from "node:tls";
import { agentFor } from "./agents";

const MAX_REPLY_MIB = 32;

type TlsSettings = Pick<https.RequestOptions, "ca" | "cert" | "key" | "servername" | "rejectUnauthorized">;

export interface HttpRequest {
  readonly method: string;
  readonly url: URL;
  readonly headers: Readonly<Record<string, string | string[]>>;
  readonly body?: string;
  /** For the whole exchange. */
  readonly timeoutMs: number;
  /** Whether an open connection may be reused. */
  readonly keepAlive: boolean;
  readonly tls?: TlsSettings;
  /** An http, https or socks5 URL. @default - what the environment says */
  readonly proxyUrl?: string;
  readonly signal?: AbortSignal;
  /** How long a request already sent may still take once the signal aborts. @default 0 */
  readonly abortGraceMs?: number;
}

export interface HttpReply {
  readonly status: number;
  readonly headers: http.IncomingHttpHeaders;
  readonly text: string;
}

/** No complete reply came. */
export class NetworkError extends Error {
  override readonly name = "NetworkError";

  constructor(
    message: string,
    /** `unsent` and `untrusted` (a bad server certificate) both mean that the server never saw the request. */
    readonly stage: "unsent" | "untrusted" | "sent",
  ) {
    super(message);
  }
}

/** Sends one request, once. */
export function exchange(options: HttpRequest): Promise<HttpReply> {
  const { method, url, headers, body, timeoutMs, signal, abortGraceMs = 0 } = options;
  return new Promise((resolve, reject) => {
    const transport = url.protocol === "https:" ? https : http;
    const request = transport.request(url, {
      method,
      headers,
      agent: agentFor(url, options.keepAlive, options.proxyUrl),
      // The agent tells its open connections apart by these, so they are given beside the context.
      ...options.tls,
      ...(options.tls && { secureContext: secureContextOf(options.tls) }),
    });
    let sent = false;
    let graceTimer: NodeJS.Timeout | undefined;

    const finish = (): void => {
      clearTimeout(timer);
      clearTimeout(graceTimer);
      signal?.removeEventListener("abort", onAbort);
    };
    const fail = (reason: string): void => {
      finish();
      const untrusted = request.socket instanceof TLSSocket && request.socket.authorizationError;
      const stage = sent ? "sent" : untrusted ? "untrusted" : "unsent";
      reject(new NetworkError(`no reply from ${url.host} (${reason})`, stage));
      request.destroy();
    };
    const onError = (error: NodeJS.ErrnoException): void => fail(error.message || String(error.code));
    const onAbort = (): void => {
      if (sent && abortGraceMs > 0) graceTimer = setTimeout(fail, abortGraceMs, "interrupted");
      else fail("interrupted");
    };
    const timer = setTimeout(fail, timeoutMs, `timed out after ${timeoutMs / 1000}s`);

    request.on("error", onError);
    request.on("socket", (socket) => whenConnected(socket, request.reusedSocket, () => (sent = true)));
    request.on("response", (response) => {
      const chunks: Buffer[] = [];
      let size = 0;
      response.on("error", onError);
      response.on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        size += chunk.length;
        if (size > MAX_REPLY_MIB * 2 ** 20) fail(`more than ${MAX_REPLY_MIB} MiB came`);
      });
      response.on("end", () => {
        finish();
        resolve({
          status: response.statusCode ?? 0,
          headers: response.headers,
          text: Buffer.concat(chunks).toString(),
        });
      });
    });
    if (signal?.aborted) return onAbort();
    signal?.addEventListener("abort", onAbort);
    request.end(body);
  });
}

let lastContext: { readonly tls: TlsSettings; readonly context: SecureContext } | undefined;

/** Node would parse the certificates and the key again for each connection, which takes several milliseconds. */
function secureContextOf(tls: TlsSettings): SecureContext {
  const { ca, cert, key } = tls;
  const isSame =
    lastContext && lastContext.tls.ca === ca && lastContext.tls.cert === cert && lastContext.tls.key === key;
  if (!lastContext || !isSame) lastContext = { tls, context: createSecureContext({ ca, cert, key }) };
  return lastContext.context;
}

function whenConnected(socket: Socket, reused: boolean, callback: () => void): void {
  if (!reused && socket instanceof TLSSocket && !socket.authorized) socket.once("secureConnect", callback);
  else if (socket.connecting) socket.once("connect", callback);
  else callback();
}
