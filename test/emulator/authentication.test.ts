import { createHash } from "node:crypto";
import { useEmulator } from "./harness";

const api = useEmulator();

function signed(method: string, path: string, body: string, changes: Record<string, string | number> = {}) {
  const { applicationKey, applicationSecret, consumerKey, url, time } = {
    ...api.emulator.credentials,
    url: api.url(path),
    time: Math.floor(Date.now() / 1000),
    ...changes,
  };
  const digest = createHash("sha1").update([applicationSecret, consumerKey, method, url, body, time].join("+"));
  return {
    "X-Ovh-Application": applicationKey,
    "X-Ovh-Consumer": consumerKey,
    "X-Ovh-Timestamp": String(time),
    "X-Ovh-Signature": `$1$${digest.digest("hex")}`,
  };
}

async function requestToken(secret = api.emulator.credentials.clientSecret) {
  const response = await fetch(`${api.emulator.origin}/auth/oauth2/token`, {
    method: "POST",
    headers: { Authorization: `Basic ${btoa(`${api.emulator.credentials.clientId}:${secret}`)}` },
    body: new URLSearchParams({ grant_type: "client_credentials", scope: "all" }),
  });
  return (await response.json()) as any;
}

const details = (token: string) => api.send("GET", "/auth/details", undefined, { Authorization: `Bearer ${token}` });

test("a signature covers the query and the exact body", async () => {
  const body = { region: "GRA11", name: "café" };
  const headers = signed("POST", "/kube", JSON.stringify(body));
  const query = "/capabilities/kube/flavors?region=GRA11";
  expect((await api.send("POST", "/kube", body, headers)).json.name).toBe("café");
  expect((await api.send("POST", "/kube", { region: "GRA11" }, headers)).json.errorCode).toBe("INVALID_SIGNATURE");
  expect((await api.send("GET", query, undefined, signed("GET", query, ""))).status).toBe(200);
});

test.each([
  [{ applicationKey: "other" }, 403, "INVALID_KEY"],
  [{ consumerKey: "other" }, 403, "INVALID_CREDENTIAL"],
  [{ applicationSecret: "other" }, 400, "INVALID_SIGNATURE"],
  [{ url: "http://127.0.0.1/1.0/auth/details" }, 400, "INVALID_SIGNATURE"],
  [{ time: 1_700_000_000 }, 400, "QUERY_TIME_OUT"],
])("a call signed with %j gets %i %s", async (changes, status, errorCode) => {
  const reply = await api.send("GET", "/auth/details", undefined, signed("GET", "/auth/details", "", changes));
  expect(reply).toMatchObject({ status, json: { errorCode } });
  expect(reply.headers.get("x-ovh-queryid")).toMatch(/^EU\.ext-/);
});

test("only the time is given without credentials", async () => {
  expect((await api.send("GET", "/kube", undefined, {})).status).toBe(401);
  expect((await api.send("GET", "/auth/time", undefined, {})).json).toBeCloseTo(Date.now() / 1000, -3);
});

test("a drifting clock refuses signatures until the client reads the time again", async () => {
  api.emulator.injectFault({ kind: "clockDrift", route: "GET /kube", seconds: -7200 });
  expect((await api.send("GET", "/kube", undefined, signed("GET", "/kube", ""))).json.errorCode).toBe("QUERY_TIME_OUT");
  const time = await api.get("/auth/time");
  expect((await api.send("GET", "/kube", undefined, signed("GET", "/kube", "", { time }))).status).toBe(200);
  api.emulator.clearFaults();
  expect((await api.send("GET", "/kube", undefined, signed("GET", "/kube", ""))).status).toBe(200);
});

test("OAuth2 tokens go to the right client, and work until they expire", async () => {
  expect((await requestToken("other")).error).toBe("invalid_client");
  const { access_token: token, expires_in: lifetime } = await requestToken();
  expect(lifetime).toBe(3599);
  expect((await details(token)).json.method).toBe("oauth2_client_credentials");

  api.emulator.injectFault({ kind: "expiredToken" });
  expect([(await details(token)).status, (await details(token)).status]).toEqual([401, 401]);
  expect((await details((await requestToken()).access_token)).status).toBe(200);

  api.emulator.tokenLifetimeSeconds = 0;
  expect((await details((await requestToken()).access_token)).status).toBe(401);
});
