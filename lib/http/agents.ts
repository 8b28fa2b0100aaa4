import * as http from "node:http";
import * as https from "node:https";
import { getProxyForUrl } from "proxy-from-env";
import { isLoopback } from "../rules/ovh-credentials";

const pools = new Map<string, http.Agent>();

/** The agent that reaches `url`: through `proxyUrl`, or HTTPS_PROXY unless NO_PROXY or a loopback address exempts it. */
export function agentFor(url: URL, keepAlive: boolean, proxyUrl?: string): http.Agent {
  if (!keepAlive) return createAgent(url, false, proxyUrl);
  const route = `${url.origin} ${proxyUrl ?? ""}`;
  const pool = pools.get(route) ?? createAgent(url, true, proxyUrl);
  pools.set(route, pool);
  return pool;
}

/* eslint-disable @typescript-eslint/no-require-imports -- loaded on demand, to keep start-up short */
function createAgent(url: URL, keepAlive: boolean, proxyUrl?: string): http.Agent {
  // The time-out only closes idle connections, ahead of the server doing so under a request.
  const options = { keepAlive, timeout: keepAlive ? 4_000 : undefined };
  if (url.protocol === "http:") return new http.Agent(options);
  const proxy = proxyUrl || (isLoopback(url) ? "" : getProxyForUrl(url.href));
  if (!proxy) return new https.Agent(options);
  if (!URL.canParse(proxy)) throw new Error(`${proxyUrl ? "The proxy's address" : "HTTPS_PROXY"} is not a valid URL.`);
  if (proxyUrl?.startsWith("socks5:")) {
    const { SocksProxyAgent } = require("socks-proxy-agent") as typeof import("socks-proxy-agent");
    // With "socks5h" the proxy looks up the name, as it does for kubectl.
    return new SocksProxyAgent(proxyUrl.replace("socks5:", "socks5h:"), { keepAlive });
  }
  const { HttpsProxyAgent } = require("https-proxy-agent") as typeof import("https-proxy-agent");
  return new HttpsProxyAgent(proxy, options);
}
