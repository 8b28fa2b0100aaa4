import { agentFor } from "../../lib/http/agents";

const original = process.env;
afterEach(() => (process.env = original));

/** No connection is opened until a request is made. */
function agentWith(variables: Record<string, string>, url = "https://api.invalid"): any {
  process.env = variables;
  return agentFor(new URL(url), false);
}

test.each([
  ["http://127.0.0.1:3128", "HttpsProxyAgent", { protocol: "http:", port: "3128" }],
  ["https://127.0.0.1:3128", "HttpsProxyAgent", { protocol: "https:", port: "3128" }],
  ["127.0.0.1:3128", "HttpsProxyAgent", { protocol: "http:", port: "3128" }],
  ["socks5://127.0.0.1:1080", "SocksProxyAgent", { type: 5, port: 1080 }],
])("HTTPS_PROXY=%s", (HTTPS_PROXY, kind, proxy) => {
  const agent = agentWith({ HTTPS_PROXY });
  expect(agent.constructor.name).toBe(kind);
  expect(agent.proxy).toMatchObject(proxy);
});

test("NO_PROXY and loopback addresses go direct", () => {
  const HTTPS_PROXY = "http://127.0.0.1:3128";
  expect(agentWith({ HTTPS_PROXY, NO_PROXY: ".invalid" }).constructor.name).toBe("Agent");
  expect(agentWith({ HTTPS_PROXY }, "https://127.0.0.1:6443").constructor.name).toBe("Agent");
});

test("a proxy of an unknown kind is refused, without its password", () => {
  expect(() => agentWith({ HTTPS_PROXY: "ftp://me:hunter2@127.0.0.1" })).toThrow(/^[^2]*and not with ftp:\/\/\.$/);
});
