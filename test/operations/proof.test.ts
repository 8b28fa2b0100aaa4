import { once } from "node:events";
import { createServer } from "node:http";
import { examineSample } from "../../lib/operations/proof/other-tokens";
import { closingLine, describeProof, shortfallOf } from "../../lib/cli/proof/outcome";
import { Examiner } from "../../lib/operations/proof/verdicts";
import { endingOf } from "../../lib/cli/reset/ending";
import { ROTATION, WIPE } from "../../lib/operations/reset/kinds";
import { Progress } from "../../lib/cli/reset/progress";
import { coded } from "../../lib/rules/reasons";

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
    return Examiner.open(reach, new AbortController().signal, patienceMs);
  };
  const verdictOf = async (examiner: Examiner, token: string) =>
    (await examiner.examine([{ name: "ci", kind: "token", secret: { token } }], () => true))[0];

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
    expect(await examineSample(sample, await open(), admin)).toMatchObject({ verdict });
  });
});

const token = (verdict: string, more = {}): any => ({
  name: "apps/ci",
  kind: "token",
  stack: "apps",
  verdict,
  ...more,
});

test.each<[string, any[], string[], number | undefined]>([
  ["all are refused", [token("refused")], [], undefined],
  ["one is kept on purpose", [token("accepted", { keptBecause: "asked" })], [], undefined],
  ["one waits for its stack", [token("accepted")], ["apps"], 2],
  ["a stack is behind, though its token is dead", [token("refused")], ["apps"], 2],
  ["one works though its stack is deployed", [token("accepted")], ["other"], 3],
  ["the admin certificate works", [token("accepted", { stack: undefined })], ["apps"], 3],
])("the exit status when %s", (_, credentials, stacks, status) => {
  const stacksToDeploy = stacks.map((stack) => ({ stack, reason: "behind" }));
  expect(shortfallOf({ credentials, stacksToDeploy }, "Done")?.status).toBe(status);
});

test("what was not checked is never passed off as proof", () => {
  const outcome = { credentials: [token("not checked", { reason: "no route\u001b[2J" })], stacksToDeploy: [] };
  expect(describeProof(outcome)).toContain("not checked  token of apps/ci  no route\\u001b[2J");
  expect(closingLine(outcome, "Done")).toBe("Done, but 1 of the old credentials could not be checked.");
});

const seen = (status: string, ca?: string, contentsId?: string): any => ({
  cluster: { status },
  admin: ca && { caFingerprint: ca },
  contentsId,
});

test.each([
  [WIPE, coded("Any wording", "overtaken"), seen("READY", "b", "y"), "overtaken"],
  [WIPE, coded("Any wording", "unfinished"), seen("READY", "a", "x"), "under way"],
  [WIPE, "killed", seen("REDEPLOYING"), "under way"],
  [WIPE, "a release failed", seen("READY", "a", "y"), "done"],
  [WIPE, "killed", seen("READY", "b", "x"), "not carried out"],
  [WIPE, "killed", {}, "unknown"],
  [ROTATION, "a release failed", seen("READY", "b"), "done"],
  [ROTATION, "a pool failed", seen("READY", "a"), "not carried out"],
])("how a failed apply ended: case %#", (kind, output, after, ending) => {
  expect(endingOf(kind, output, seen("READY", "a", "x"), after)).toBe(ending);
});

test("a node that waits for its turn is not counted as done", () => {
  const nodes = (...states: string[][]): any => states.map(([status, deployedAt], id) => ({ id, status, deployedAt }));
  const progress = new Progress(nodes(["READY", "1"], ["READY", "1"], ["READY", "1"]));

  expect(progress.describe("REDEPLOYING", nodes(["REDEPLOYING", "1"], ["READY", "1"], ["READY", "1"]))).toBe(
    "REDEPLOYING, 0 of 3 nodes done",
  );
  expect(progress.describe("READY", nodes(["READY", "1"], ["READY", "2"], ["READY", "1"]))).toBe(
    "READY, 2 of 3 nodes done",
  );
});
