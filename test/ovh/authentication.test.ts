import { signature } from "../../lib/ovh/authentication";
import { isNotFound, OutcomeUnknownError } from "../../lib/ovh/errors";
import { clientOf, failureOf, json, ok, refusal, scripted } from "./servers";

const keys = { applicationKey: "ak", applicationSecret: "as", consumerKey: "ck" };
const oauth = { clientId: "EU.id", clientSecret: "s:e+cret" };
const token = (value: string) => ok({ access_token: value, expires_in: 3599 });

afterEach(() => jest.restoreAllMocks());

test("the signature matches the one that OVH's own clients compute", () => {
  const url = new URL("https://eu.api.ovh.com/1.0/cloud/project/p/kube/k/kubeconfig");
  expect(signature({ kind: "applicationKey", ...keys }, { method: "POST", url, headers: {} }, 1700000000)).toBe(
    "$1$8e149a1cd10f784ce18a61306cb54391731b9eaf",
  );
});

test("concurrent calls read OVH's clock once, unsigned, and sign with its time", async () => {
  jest.spyOn(Date, "now").mockReturnValue(5_000_000);
  const { endpoint, requests } = await scripted(ok(1700000000));
  const client = clientOf({ endpoint, ...keys });
  await Promise.all([client.request("GET", "/x"), client.request("GET", "/x")]);
  expect(requests.map(({ call, headers }) => [call, headers["x-ovh-timestamp"]])).toEqual([
    ["GET /1.0/auth/time", undefined],
    ["GET /1.0/x", "1700000000"],
    ["GET /1.0/x", "1700000000"],
  ]);
});

test("a failure to read the clock is not taken for the call's own answer, nor remembered", async () => {
  const { endpoint } = await scripted(refusal(404), refusal(500), ok(1700000000), ok("done"));
  const client = clientOf({ endpoint, ...keys }, { timing: { retryBudgetMs: 0 } });
  const missing = await failureOf(client.request("GET", "/kube/k"));
  expect(missing.message).toMatch(/^Cannot read OVH's clock: .*404/);
  expect(isNotFound(missing)).toBe(false);
  const broken = await failureOf(client.request("POST", "/reset"));
  expect(broken.message).toMatch(/^Cannot read OVH's clock: .*500/);
  expect(broken).not.toBeInstanceOf(OutcomeUnknownError);
  expect(await client.request("POST", "/reset")).toBe("done");
});

test("a token is kept, then renewed ahead of its expiry", async () => {
  const now = jest.spyOn(Date, "now").mockReturnValue(0);
  const { endpoint, requests } = await scripted(token("first"), ok(1), ok(1), token("second"), ok(1));
  const client = clientOf({ endpoint, ...oauth });
  for (const seconds of [0, 3000, 3590]) {
    now.mockReturnValue(seconds * 1000);
    await client.request("GET", "/x");
  }
  const basic = `Basic ${btoa("EU.id:s%3Ae%2Bcret")}`;
  const sent = requests.map(({ headers }) => headers.authorization);
  expect(sent).toEqual([basic, "Bearer first", "Bearer first", basic, "Bearer second"]);
  expect(requests[0]).toMatchObject({
    call: "POST /auth/oauth2/token",
    body: "grant_type=client_credentials&scope=all",
  });
});

test("renewal stops when new tokens are refused too", async () => {
  const { endpoint, requests } = await scripted(...[1, 2, 3, 4].flatMap(() => [token("t"), refusal(401, "Nope")]));
  await expect(clientOf({ endpoint, ...oauth }).request("GET", "/x")).rejects.toMatchObject({ status: 401 });
  expect(requests).toHaveLength(8);
});

test("a lack of permission renews nothing", async () => {
  const { endpoint, requests } = await scripted(token("t"), refusal(403, "User not granted for this request"));
  await expect(clientOf({ endpoint, ...oauth }).request("GET", "/x")).rejects.toMatchObject({ status: 403 });
  expect(requests).toHaveLength(2);
});

test("a refused OAuth2 client is reported with the server's reason", async () => {
  const { endpoint } = await scripted(json(401, { error: "invalid_client", error_description: "Unknown client" }));
  await expect(clientOf({ endpoint, ...oauth }).request("GET", "/x")).rejects.toThrow(
    "Cannot get an OAuth2 token: OVH answered POST /auth/oauth2/token with HTTP 401: invalid_client: Unknown client",
  );
});
