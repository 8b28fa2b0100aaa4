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

/** Terraform, kubectl and curl take an address with no scheme for an http proxy. The library takes it for https. */
function proxyFromEnvironment(url: URL): string {
  const proxy = getProxyForUrl(url.href);
  const bare = proxy.replace(/^https:\/\//, "");
  const { https_proxy, HTTPS_PROXY, all_proxy, ALL_PROXY } = process.env;
  const given = https_proxy || HTTPS_PROXY || all_proxy || ALL_PROXY;
  return given === bare && !bare.includes("://") ? `http://${bare}` : proxy;
}

// proxy-agent would choose among these too, but brings a JavaScript engine for PAC files into the provider's bundle.
/* eslint-disable @typescript-eslint/no-require-imports -- loaded on demand, to keep start-up short */
function createAgent(url: URL, keepAlive: boolean, proxyUrl?: string): http.Agent {
  // The time-out only closes idle connections, ahead of the server doing so under a request.
  const options = { keepAlive, timeout: keepAlive ? 4_000 : undefined };
  if (url.protocol === "http:") return new http.Agent(options);
  const proxy = proxyUrl || (isLoopback(url) ? "" : proxyFromEnvironment(url));
  if (!proxy) return new https.Agent(options);
  if (!URL.canParse(proxy)) throw new Error(`${proxyUrl ? "The proxy's address" : "HTTPS_PROXY"} is not a valid URL.`);
  if (/^socks5h?:/.test(proxy)) {
    const { SocksProxyAgent } = require("socks-proxy-agent") as typeof import("socks-proxy-agent");
    // With "socks5h" the proxy looks up the name, as it does for kubectl.
    return new SocksProxyAgent(proxy.replace("socks5:", "socks5h:"), { keepAlive });
  }
  if (!/^https?:/i.test(proxy)) {
    throw new Error(
      `A proxy's address must begin with http://, https:// or socks5://, and not with ${new URL(proxy).protocol}//.`,
    );
  }
  const { HttpsProxyAgent } = require("https-proxy-agent") as typeof import("https-proxy-agent");
  return new HttpsProxyAgent(proxy, options);
}
