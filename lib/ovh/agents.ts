import * as http from "node:http";
import * as https from "node:https";
import { getProxyForUrl } from "proxy-from-env";
import { isLoopback } from "../rules/ovh-credentials";

const pools = new Map<string, http.Agent>();

/** The agent that reaches `url`: through HTTPS_PROXY unless NO_PROXY or a loopback address exempts it. */
export function agentFor(url: URL, keepAlive: boolean): http.Agent {
  if (!keepAlive) return createAgent(url, false);
  const pool = pools.get(url.origin) ?? createAgent(url, true);
  pools.set(url.origin, pool);
  return pool;
}

function createAgent(url: URL, keepAlive: boolean): http.Agent {
  // The time-out only closes idle connections, ahead of the server doing so under a request.
  const options = { keepAlive, timeout: keepAlive ? 4_000 : undefined };
  if (url.protocol === "http:") return new http.Agent(options);
  const proxy = isLoopback(url) ? "" : getProxyForUrl(url.href);
  if (!proxy) return new https.Agent(options);
  if (!URL.canParse(proxy)) throw new Error("HTTPS_PROXY is not a valid URL.");
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded on demand, to keep start-up short
  const { HttpsProxyAgent } = require("https-proxy-agent") as typeof import("https-proxy-agent");
  return new HttpsProxyAgent(proxy, options);
}
