import { once } from "node:events";
import { createServer } from "node:https";
import { InterruptedError, isNotFound, isRefusal, OutcomeUnknownError, OvhApiError } from "../../lib/ovh/errors";
import {
  type Answer,
  clientOf,
  failureOf,
  hangUp,
  json,
  listen,
  ok,
  page,
  refusal,
  scripted,
  selfSigned,
  silence,
} from "./servers";

const cutShort: Answer = (response) =>
  response.writeHead(200, { "content-length": 100 }).write('{"id":', () => response.destroy());

const uncertain: [string, Answer][] = [
  ["a 500", refusal(500)],
  ["a 408", refusal(408)],
  ["an HTML 502", page(502)],
  ["an HTML 404", page(404)],
  ["an HTML 200", page(200)],
  ["a dropped connection", hangUp],
  ["a reply cut short", cutShort],
];

describe("requests", () => {
  test("send JSON, the token and the configured headers", async () => {
    const { endpoint, requests } = await scripted(ok({ name: "é" }));
    const client = clientOf({ endpoint, accessToken: "t", userAgentExtra: "ci/1", httpHeaders: { "X-Team": "a" } });
    expect(await client.request("PUT", "/x", { name: "é" })).toEqual({ name: "é" });
    expect(requests[0]).toMatchObject({ call: "PUT /1.0/x", body: '{"name":"é"}' });
    expect(requests[0].headers).toMatchObject({
      authorization: "Bearer t",
      "content-type": "application/json;charset=utf-8",
      "content-length": "13",
      "user-agent": "cdktf-kubecreds ci/1",
      "x-team": "a",
    });
  });

  test("tell an empty object from no body, and read both void replies as null", async () => {
    const { client, requests } = await scripted(ok(null), page(200, ""));
    expect([await client.request("POST", "/x", {}), await client.request("POST", "/x")]).toEqual([null, null]);
    expect(requests.map(({ body }) => body)).toEqual(["{}", ""]);
    expect(requests[1].headers["content-type"]).toBeUndefined();
  });

  test("share a connection, except for calls that cannot be repeated", async () => {
    const { client, requests } = await scripted(ok(1));
    for (const method of ["GET", "GET", "POST"] as const) await client.request(method, "/x");
    expect(requests[1].port).toBe(requests[0].port);
    expect(requests[2].port).not.toBe(requests[0].port);
  });

  test("are spaced out by the rate limit", async () => {
    const client = clientOf({ endpoint: (await scripted(ok(1))).endpoint, accessToken: "t", apiRateLimit: 20 });
    const start = performance.now();
    await Promise.all([1, 2, 3, 4, 5].map(() => client.request("GET", "/x")));
    expect(performance.now() - start).toBeGreaterThan(195);
  });

  test("never go to a server with an untrusted certificate", async () => {
    const handler = jest.fn();
    const server = createServer(await selfSigned(), handler);
    const connections = jest.fn();
    server.on("connection", connections);
    const client = clientOf({ endpoint: `https://127.0.0.1:${await listen(server)}/1.0`, accessToken: "t" });
    await expect(client.request("POST", "/x")).rejects.toThrow(/^POST \/x failed: .*self.signed certificate/);
    expect(connections).toHaveBeenCalledTimes(1);
    expect(handler).not.toHaveBeenCalled();
  });
});

describe("a repeatable call", () => {
  test.each([...uncertain, ["a 429", refusal(429)] as [string, Answer]])("outlasts %s", async (_, fault) => {
    for (const method of ["GET", "PUT", "DELETE", "POST"] as const) {
      const { client, requests } = await scripted(fault, fault, ok("done"));
      expect(await client.request(method, "/x", undefined, method === "POST" ? { repeatable: true } : {})).toBe("done");
      expect(requests).toHaveLength(3);
    }
  });

  test("outlasts a time-out", async () => {
    const { endpoint } = await scripted(silence, ok("done"));
    const client = clientOf({ endpoint, accessToken: "t" }, { timing: { repeatableTimeoutMs: 200 } });
    expect(await client.request("GET", "/x")).toBe("done");
  });

  test("waits as long as Retry-After asks", async () => {
    const { client, requests } = await scripted(json(429, { message: "Slow" }, { "retry-after": "1" }), ok(1));
    await client.request("GET", "/x");
    expect(requests[1].at - requests[0].at).toBeGreaterThan(990);
  });

  test("backs off, and gives up with the last error", async () => {
    const { endpoint, requests } = await scripted(refusal(503, "Down"));
    const client = clientOf({ endpoint, accessToken: "t" }, { timing: { firstRetryMs: 20, retryBudgetMs: 300 } });
    await expect(client.request("GET", "/x")).rejects.toMatchObject({ status: 503, ovhMessage: "Down" });
    expect(requests.length).toBeLessThanOrEqual(5);
  });

  test.each([400, 401, 403, 404, 409])("is not repeated after a %d", async (status) => {
    const { client, requests } = await scripted(refusal(status));
    await expect(client.request("GET", "/x")).rejects.toMatchObject({ name: "OvhApiError", status });
    expect(requests).toHaveLength(1);
  });

  test.each([
    ["in flight", silence],
    ["between attempts", json(429, { message: "Slow" }, { "retry-after": "50" })],
  ])("is interrupted %s", async (_, answer) => {
    const controller = new AbortController();
    const { endpoint, requests } = await scripted((response) => {
      answer(response);
      setTimeout(() => controller.abort(), 30);
    });
    const client = clientOf({ endpoint, accessToken: "t" }, { signal: controller.signal });
    await expect(client.request("GET", "/x")).rejects.toThrow(InterruptedError);
    expect(requests).toHaveLength(1);
  });
});

describe("a call that cannot be repeated", () => {
  test.each(uncertain)("has an unknown outcome after %s", async (_, fault) => {
    const { client, requests } = await scripted(fault, ok(null));
    await expect(client.request("POST", "/reset")).rejects.toThrow(OutcomeUnknownError);
    expect(requests).toHaveLength(1);
  });

  test("has an unknown outcome after a time-out", async () => {
    const { endpoint } = await scripted(silence);
    const client = clientOf({ endpoint, accessToken: "t" }, { timing: { nonRepeatableTimeoutMs: 500 } });
    await expect(client.request("POST", "/reset")).rejects.toThrow(/may or may not have taken effect.*timed out/);
  });

  test("is sent again after a 429", async () => {
    const { client } = await scripted(refusal(429), page(429), ok("done"));
    expect(await client.request("POST", "/reset")).toBe("done");
  });

  test("is sent again after a refused connection", async () => {
    const { server, endpoint, client, requests } = await scripted(ok("done"));
    await once(server.close(), "close");
    const impatient = clientOf({ endpoint, accessToken: "t" }, { timing: { retryBudgetMs: 0 } });
    await expect(impatient.request("POST", "/reset")).rejects.toThrow(/^POST \/reset failed: .*ECONNREFUSED/);

    setTimeout(() => server.listen(Number(new URL(endpoint).port), "127.0.0.1"), 30);
    expect(await client.request("POST", "/reset")).toBe("done");
    expect(requests).toHaveLength(1);
  });

  test("still delivers its reply after an abort, and nothing more is sent", async () => {
    const controller = new AbortController();
    const { endpoint, requests } = await scripted((response) => {
      controller.abort();
      setTimeout(ok({ id: "new" }), 50, response);
    });
    const client = clientOf({ endpoint, accessToken: "t" }, { signal: controller.signal });
    expect(await client.request("POST", "/kube")).toEqual({ id: "new" });
    await expect(client.request("POST", "/kube")).rejects.toThrow(InterruptedError);
    expect(requests).toHaveLength(1);
  });

  test("has an unknown outcome when no reply follows an abort", async () => {
    const controller = new AbortController();
    const { endpoint } = await scripted(() => controller.abort());
    const client = clientOf(
      { endpoint, accessToken: "t" },
      { signal: controller.signal, timing: { abortGraceMs: 20 } },
    );
    await expect(client.request("POST", "/kube")).rejects.toThrow(/may or may not have taken effect.*interrupted/);
  });
});

describe("errors", () => {
  async function errorFrom(answer: Answer) {
    const { endpoint } = await scripted(answer);
    return failureOf(clientOf({ endpoint, accessToken: "t" }, { timing: { retryBudgetMs: 0 } }).request("GET", "/x"));
  }

  test("carry OVH's message, the query id and the missing actions", async () => {
    const details = { unauthorizedActionsByIAM: "kube/get,kube/edit", unauthorizedActionsByAuthentication: "" };
    const error = await errorFrom(json(403, { message: "Not granted", details }, { "X-Ovh-QueryID": "EU.ext-3.1" }));
    expect(error).toBeInstanceOf(OvhApiError);
    expect(error).toMatchObject({ status: 403, queryId: "EU.ext-3.1", missingActions: ["kube/get", "kube/edit"] });
    expect(error.message).toBe(
      "OVH answered GET /x with HTTP 403: Not granted (missing IAM actions: kube/get, kube/edit) (query id EU.ext-3.1)",
    );
  });

  test("never quote an unreadable reply", async () => {
    const error = await errorFrom(page(200, '{"content":"PRIVATE KEY'));
    expect(error.message).toBe("OVH answered GET /x with HTTP 200: the reply is not the API's JSON");
  });

  test.each([
    ["OVH's 404", refusal(404), true, false],
    ["an HTML 404", page(404), false, false],
    ["an empty 404", page(404, ""), false, false],
    ["a 400", refusal(400), false, true],
    ["a 409", refusal(409), false, true],
    ["an HTML 409", page(409), false, false],
    ["a 403", refusal(403), false, false],
  ])("are classified: %s", async (_, answer, notFound, refused) => {
    const error = await errorFrom(answer);
    expect([isNotFound(error), isRefusal(error)]).toEqual([notFound, refused]);
  });
});
