import { once } from "node:events";
import { createServer } from "node:http";
import { describeEnding, describeProof } from "../../lib/cli/change/outcome";
import { statusOf } from "../../lib/operations/pipeline/result";
import { checkSample } from "../../lib/operations/proof/other-tokens";
import { CredentialChecker } from "../../lib/operations/proof/verdicts";
import { endingOf } from "../../lib/operations/reset/ending";
import { ROTATION, WIPE } from "../../lib/operations/reset/target";
import { NodeProgress } from "../../lib/operations/reset/progress";

describe("asking the server", () => {
  // A token lists the statuses that it gets in turn, and keeps the last.
  const asked = new Map<string, number>();
  const server = createServer(({ headers: { authorization = "" } }, response) => {
    const [statuses, turn] = [authorization.match(/\d{3}/g)!, asked.get(authorization) ?? 0];
    asked.set(authorization, turn + 1);
    response.statusCode = Number(statuses[turn] ?? statuses.at(-1));
    response.end(JSON.stringify({ message: authorization.includes("dropped") ? 'User "system:anonymous"' : "no" }));
  });
  beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
  afterAll(() => void server.close());
  const open = (token = "200", patienceMs = 0) => {
    const reach = async () => ({
      server: { host: `http://127.0.0.1:${(server.address() as any).port}` },
      current: { token },
    });
    return CredentialChecker.open(reach, new AbortController().signal, patienceMs);
  };
  const verdictOf = async (checker: CredentialChecker, token: string) =>
    (await checker.check([{ name: "ci", kind: "token", secret: { token } }], () => true))[0];

  test.each([
    ["401", "refused"],
    ["200", "accepted"],
    ["403", "accepted"],
    ["403 dropped", "not checked"],
    ["503", "not checked"],
  ])("%s is %s", async (token, verdict) => {
    const finding = await verdictOf(await open(), token);
    expect(finding.verdict).toBe(verdict);
    expect(finding).not.toHaveProperty("secret");
  });

  test("it waits for the server to forget a token", async () => {
    expect(await verdictOf(await open("200", 60_000), "200 401")).toMatchObject({ verdict: "refused" });
  });

  test("a server that refuses the new credential too proves nothing", async () => {
    expect(await verdictOf(await open("401"), "401")).toMatchObject({
      verdict: "not checked",
      reason: expect.stringContaining("new credential too"),
    });
  });

  test.each([
    [3_600_000, "uid", "refused"],
    [0, "uid", "not checked"],
    [3_600_000, "another", "not checked"],
  ])("a refused sample with %i ms left, of the account %s, is %s", async (left, uid, verdict) => {
    const sample = { token: "401", accountUid: "uid", expiresAt: Date.now() + left };
    const admin: any = { get: async () => ({ metadata: { uid } }) };
    expect(await checkSample(sample, await open(), admin)).toMatchObject({ verdict });
  });
});

const token = (verdict: string, more = {}): any => ({
  name: "apps/ci",
  kind: "token",
  stack: "apps",
  verdict,
  ...more,
});

test.each<[string, any[], string[], string]>([
  ["all are refused", [token("refused")], [], "done"],
  ["one is kept on purpose", [token("accepted", { keptBecause: "asked" })], [], "done"],
  ["one waits for its stack", [token("accepted")], ["apps"], "deploy-must-follow"],
  ["a stack is behind, though its token is dead", [token("refused")], ["apps"], "deploy-must-follow"],
  ["one works though its stack is deployed", [token("accepted")], ["other"], "check-failed"],
  ["the admin certificate works", [token("accepted", { stack: undefined })], ["apps"], "check-failed"],
])("the status when %s", (_, credentials, stacks, status) => {
  const stacksToDeploy = stacks.map((stack) => ({ stack, reason: "behind" }));
  expect(statusOf({ credentials, stacksToDeploy })).toBe(status);
});

test("what was not checked is never passed off as proof", () => {
  const outcome = { credentials: [token("not checked", { reason: "no route\u001b[2J" })], stacksToDeploy: [] };
  expect(describeProof(outcome)).toContain("not checked  token of apps/ci  no route\\u001b[2J");
  expect(describeEnding(outcome, "Done")).toBe("Done, but 1 of the old credentials could not be checked.");
});

const seen = (ca: string, contentsId: string): any => ({ admin: { caFingerprint: ca }, contentsId });

test.each([
  [WIPE, { stage: "unsent", after: seen("b", "y") }, "overtaken"],
  [WIPE, { stage: "unsent" }, "not-carried-out"],
  [WIPE, { stage: "running", mayBeOurs: true }, "unfinished"],
  [WIPE, { stage: "failed", mayBeOurs: true }, "failed"],
  [WIPE, { isStateSaved: false }, "unknown"],
  [ROTATION, { stage: "finished", mayBeOurs: true, after: seen("b", "x") }, "unfinished"],
  [ROTATION, { stage: "running", after: seen("b", "x") }, "not-carried-out"],
  [ROTATION, { mayBeOurs: true, after: seen("b", "x") }, "unknown"],
])("how a reset that is not recorded as done has ended: case %#", (kind, evidence, ending) => {
  const usual = { mayBeOurs: false, isStateSaved: true, before: seen("a", "x"), after: seen("a", "x") };
  expect(endingOf(kind, { ...usual, ...evidence })).toBe(ending);
});

test("a node that waits for its turn is not counted as done", () => {
  const nodes = (...states: string[][]): any => states.map(([status, deployedAt], id) => ({ id, status, deployedAt }));
  const progress = new NodeProgress(nodes(["READY", "1"], ["READY", "1"], ["READY", "1"]));

  expect(progress.countDone(nodes(["REDEPLOYING", "1"], ["READY", "1"], ["READY", "1"]))).toBe(0);
  expect(progress.countDone(nodes(["READY", "1"], ["READY", "2"], ["READY", "1"]))).toBe(2);
});
