import { execFile } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import { parse, stringify } from "yaml";
import { endingOfLockout } from "../../lib/cli/lockout-text";
import { type Emulator, findProgram, startEmulator } from "../../lib/emulator";
import { KubeApiError, KubeClient } from "../../lib/kube/client";
import { auditCluster } from "../../lib/operations/audit";
import { lockout, type LockoutSummary, runLockout, UnexplainedAccessError } from "../../lib/operations/lockout";
import { connectAsAdmin } from "../../lib/operations/lockout/ovh";
import { withoutDeclarations } from "../../lib/operations/lockout/source";
import { ClusterApi } from "../../lib/ovh/cluster";
import { Findings } from "../../scripts/live/findings";
import { probeLockout } from "../../scripts/live/probe-lockout";
import { clientOf } from "../ovh/servers";
import { withBase64Decoded } from "../support/base64";
import { ROTATION } from "../support/cloud";
import { eventually } from "../support/eventually";
import { testInFullRun } from "../support/full";
import { Leaver } from "./leaver";

const APP = "/api/v1/namespaces/app";
const ADMISSION = "/apis/admissionregistration.k8s.io/v1";
const JOURNAL = "/api/v1/namespaces/kube-system/secrets/kubecreds-lockout";
const SECRET_TEXT = /eyJ[\w-]+\.eyJ|PRIVATE KEY|hunter2/;
const REFUSED = [
  { kind: "certificate", verdict: "refused" },
  { name: "ci", verdict: "refused" },
];

let emulator: Emulator;
let api: ClusterApi;
let folder: string;
let leaver: Leaver;
const file = (name: string) => path.join(folder, name);
const admin = () => leaver.admin();
const get = async (url: string) => (await admin()).get<any>(url);
const rotations = () => emulator.calls.filter(({ route }) => route === ROTATION).length;

async function kubectl(args: string, ...objects: object[]) {
  fs.writeFileSync(file("admin.yaml"), await emulator.kubeconfig(api.kubeId));
  const input = JSON.stringify({ apiVersion: "v1", kind: "List", items: objects });
  const env = { HOME: folder, KUBECONFIG: file("admin.yaml") };
  fs.writeFileSync(file("objects.json"), input);
  await promisify(execFile)(await findProgram("kubectl"), args.split(" "), { env, cwd: folder });
}
const apply = (...objects: object[]) =>
  kubectl("apply --server-side --field-manager=flux --validate=false -f objects.json", ...objects);
const core = (kind: string, name: string, fields: any = {}) => ({
  apiVersion: "v1",
  kind,
  ...fields,
  metadata: { name, namespace: "app", ...fields.metadata },
});
const podSpec = (fields = {}) => ({ containers: [{ name: "main", image: "main:1" }], ...fields });
const deployment = (name: string, replicas: number, spec = {}) => ({
  ...core("Deployment", name),
  apiVersion: "apps/v1",
  spec: {
    replicas,
    selector: { matchLabels: { app: name } },
    template: { metadata: { labels: { app: name } }, spec: podSpec(spec) },
  },
});
const budget = (name: string, minAvailable: number) => ({
  ...core("PodDisruptionBudget", name),
  apiVersion: "policy/v1",
  spec: { minAvailable, selector: { matchLabels: { app: name } } },
});

async function audit(options = {}) {
  return auditCluster({ name: "prod", client: await admin() }, { baseline: file("baseline.yaml"), ...options });
}

/** What must be the same after a lockout. */
async function definitions() {
  const objects = [...(await get("/api/v1/serviceaccounts")).items, ...(await get(`${APP}/secrets`)).items];
  return objects.map(({ metadata: { uid, resourceVersion, creationTimestamp, ...metadata }, data, ...rest }) => {
    const { "kubernetes.io/service-account.uid": _uid, ...annotations } = metadata.annotations ?? {};
    const owners = metadata.ownerReferences?.map(({ name }) => name);
    const managers = metadata.managedFields?.find(({ manager }) => manager === "flux")?.fieldsV1;
    const { "kubernetes.io/legacy-token-last-used": _used, ...labels } = metadata.labels ?? {};
    const kept = { ...metadata, annotations, labels, ownerReferences: owners, managedFields: managers };
    return { ...rest, metadata: kept, keys: Object.keys(data ?? {}), note: data?.note };
  });
}

interface Run {
  readonly keepCa?: boolean;
  readonly tokenCacheMs?: number;
  /** Ends the run as a kill would, right after the first call that matches: no later call is sent. */
  readonly killAfter?: RegExp;
  /** The calls that the server answers with 403. */
  readonly forbid?: RegExp;
  /** The token Secrets that state holds. */
  readonly secrets?: string[];
  readonly onCall?: (call: string) => Promise<unknown> | undefined;
}

/** A lockout with nothing declared. `calls` are its changes, such as `DELETE /api/v1/...`. */
async function run({ keepCa, killAfter, forbid, onCall, secrets = [], tokenCacheMs = 0 }: Run = {}) {
  const calls: string[] = [];
  let isKilled = false;
  const send = async <T>(call: string, work: () => Promise<T>) => {
    if (isKilled) throw new Error("killed");
    if (forbid?.test(call)) throw new KubeApiError("forbidden", 403);
    const result = await work();
    calls.push(call);
    await onCall?.(call);
    isKilled ||= Boolean(killAfter?.test(call));
    if (isKilled) throw new Error("killed");
    return result;
  };
  const connect = async () => {
    const access = await connectAsAdmin(api);
    const client = access.client as any;
    const request = client.request.bind(client);
    client.request = (method: string, url: string, ...rest: unknown[]) =>
      send(`${method} ${url}`, () => request(method, url, ...rest));
    return access;
  };
  const rotate = async () => {
    await send("rotation", () => api.resetKubeconfig());
    await emulator.settled();
  };
  const cluster = {
    target: "prod",
    identity: { id: api.kubeId },
    api: Object.assign(Object.create(api) as ClusterApi, { restart: () => send("restart", () => api.restart()) }),
    connect,
    audit: () => send(calls.includes("deploy") ? "last audit" : "audit", audit),
    rotate: keepCa ? undefined : rotate,
  };
  const declared = { name: "ci", kind: "token" as const, secret: { token: leaver.tokens.get("app/default") } };
  const source = {
    ...withoutDeclarations([cluster]),
    check: (earlier: Record<string, string>) =>
      send(`check ${"prod" in earlier ? "skipped" : "made"}`, async () => ({
        digests: { prod: "digest" },
        unrelated: [],
        tokens: new Map([[cluster, { credentials: [declared], secrets }]]),
      })),
    deploy: () => send("deploy", async () => []),
  };
  const journalFolder = file("journals");
  const options = { approve: async () => true, journalFolder, tokenCacheMs, podTimeoutMs: 30_000, settleMs: 1_000 };
  const result = await runLockout(source, options, { signal: new AbortController().signal, progress() {} });
  return { ...result, calls, evidence: result.outcome!.clusters[0], summary: result.summaries[0].clusters[0] };
}

beforeAll(async () => {
  folder = fs.mkdtempSync(path.join(os.tmpdir(), "kubecreds-lockout-"));
  emulator = await startEmulator({ addOns: true });
  const { id } = await emulator.createCluster({ nodepools: [{ name: "a", flavorName: "b3-8", desiredNodes: 1 }] });
  const { OVH_ENDPOINT: endpoint, OVH_ACCESS_TOKEN: accessToken } = emulator.env;
  api = new ClusterApi(clientOf({ endpoint, accessToken }), emulator.serviceName, id);
  leaver = new Leaver(emulator, id);

  await apply(
    { apiVersion: "v1", kind: "Namespace", metadata: { name: "app" } },
    core("ServiceAccount", "default", { imagePullSecrets: [{ name: "registry" }] }),
    core("ServiceAccount", "operator", {
      metadata: { labels: { team: "a" }, annotations: { role: "x" }, finalizers: ["example.com/cloud-role"] },
      secrets: [{ name: "jenkins" }],
      automountServiceAccountToken: true,
    }),
    core("Secret", "database", { stringData: { password: "hunter2" } }),
    {
      ...core("ClusterRoleBinding", "operator"),
      apiVersion: "rbac.authorization.k8s.io/v1",
      roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "edit" },
      subjects: [{ kind: "ServiceAccount", namespace: "app", name: "operator" }],
    },
  );
  const { uid } = (await get(`${APP}/serviceaccounts/operator`)).metadata;
  const owned = { ownerReferences: [{ apiVersion: "v1", kind: "ServiceAccount", name: "operator", uid }] };
  const client = await admin();
  await client.post(`${APP}/configmaps`, core("ConfigMap", "owned", { metadata: owned }));
  await client.post(`${APP}/serviceaccounts`, core("ServiceAccount", "owned", { metadata: owned }));
  await client.post(
    `${APP}/secrets`,
    core("Secret", "jenkins", {
      type: "kubernetes.io/service-account-token",
      metadata: { ...owned, annotations: { "kubernetes.io/service-account.name": "operator" } },
      stringData: { note: "for Jenkins" },
    }),
  );
  await apply(
    deployment("web", 2),
    budget("web", 1),
    deployment("reader", 1, {
      automountServiceAccountToken: false,
      volumes: [{ name: "t", secret: { secretName: "jenkins" } }],
    }),
    deployment("tokenless", 1, { automountServiceAccountToken: false }),
  );
  await eventually(async () => expect((await get(`${APP}/secrets/jenkins`)).data.token).toBeDefined());
  await kubectl("wait deployment --all --all-namespaces --for=condition=Available --timeout=120s");
  await audit({ accept: true });
});

afterAll(async () => {
  await leaver?.stop();
  await emulator?.stop();
  fs.rmSync(folder, { recursive: true, force: true });
});

beforeEach(async () => {
  await leaver.stop();
  leaver = new Leaver(emulator, api.kubeId);
  await leaver.requestEveryToken();
});

test("no old token works afterwards, nor any that one of them could read, and everything is as it was", async () => {
  const before = await definitions();
  expect(leaver.tokens.has("kube-system/clusterrole-aggregation-controller")).toBe(true);
  leaver.keepReading("app/operator");

  // As an operator would, once its pod has restarted.
  const writeToken = async () => {
    const client = await admin();
    const { status } = await client.post<any>(`${APP}/serviceaccounts/default/token`, { spec: {} });
    await client.post("/api/v1/namespaces/default/secrets", {
      metadata: { name: "delivered" },
      stringData: { token: status.token },
    });
    await eventually(async () => expect(leaver.seen).toContain(status.token));
  };
  let operator: Promise<unknown> | undefined;
  const onCall = (call: string) => (call.endsWith("/eviction") ? (operator ??= writeToken()) : undefined);

  const { status, evidence, summary, calls, outcome } = await run({ tokenCacheMs: 12_000, onCall });
  await leaver.stop();

  expect(outcome!.problems).toEqual([]);
  expect(status).toBe("done");
  expect(leaver.seen.size).toBe(2);
  expect(await leaver.workingTokens()).toEqual([]);
  expect(await definitions()).toEqual(before);
  expect(summary).toMatchObject({
    accounts: leaver.tokens.size,
    tokenSecrets: ["app/jenkins"],
    otherSecrets: ["app/database"],
  });
  expect(evidence).toMatchObject({
    signingKey: "kept",
    connectionsEnded: true,
    updatedBaseline: file("baseline.yaml"),
  });
  expect(evidence.accounts).toHaveLength(leaver.tokens.size);
  expect(evidence.accounts.filter((each) => each.verdict !== "refused" || each.newUid === each.oldUid)).toEqual([]);
  expect(outcome!.credentials).toMatchObject(REFUSED);
  expect(withBase64Decoded(JSON.stringify(outcome))).not.toMatch(SECRET_TEXT);

  const { uid } = (await get(`${APP}/serviceaccounts/operator`)).metadata;
  for (const owned of ["configmaps/owned", "serviceaccounts/owned", "secrets/jenkins"]) {
    expect((await get(`${APP}/${owned}`)).metadata.ownerReferences).toMatchObject([{ uid }]);
  }
  const token = atob((await get(`${APP}/secrets/jenkins`)).data.token);
  await new KubeClient((await admin()).server, { token }).get(`${APP}/configmaps`);
  expect((await audit({ since: new Date(evidence.startedAt) })).passed).toBe(true);

  const evicted = calls.flatMap((call) => /^(?:POST|DELETE) .*\/pods\/([^/]+)/.exec(call)?.[1] ?? []);
  const position = (prefix: string) => evicted.findIndex((name) => name.startsWith(prefix));
  const order = ["canal-", "coredns-", "web-", "reader-"].map(position);
  expect([position("tokenless-"), ...order]).toEqual([-1, ...order.filter((at) => at >= 0).toSorted((a, b) => a - b)]);
  await expect(get(JOURNAL)).rejects.toMatchObject({ status: 404 });
  expect(fs.readdirSync(file("journals"))).toEqual([]);

  // The other tests pass with the add-ons too, but would spend most of their time restarting them.
  await kubectl("delete deployments,daemonsets --all --namespace=kube-system");
  await kubectl("wait pods --all --namespace=kube-system --for=delete --timeout=120s");
});

test("after a kill in each step, the same call loses nothing and sends no second rotation", async () => {
  const [before, sent] = [await definitions(), rotations()];
  const checks: string[] = [];
  const onCall = (call: string) => void (call.startsWith("check") && checks.push(call));
  const kill = async (...steps: RegExp[]) => {
    for (const killAfter of steps) {
      await expect(run({ killAfter, onCall })).rejects.toThrow(/^killed\nThe lockout is not finished/);
      const journal = fs.readFileSync(file(`journals/${api.kubeId}.json`), "utf8");
      expect(withBase64Decoded(journal)).not.toMatch(SECRET_TEXT);
    }
  };
  await kill(
    /^rotation/,
    /^DELETE .*secrets\/jenkins/,
    /^PATCH .*serviceaccounts\/operator/,
    /^DELETE .*serviceaccounts\/operator/,
    /^POST .*\/eviction/,
    /^restart/,
  );
  await emulator.settled();
  const since = new Date(0);
  expect(await audit({ since })).toMatchObject({ older: [], isLockoutUnfinished: true, passed: false });
  await kill(/^POST .*\/app\/secrets$/, /^deploy/, /^last audit/, /^DELETE .*kubecreds-lockout/);
  // A stack is not checked while it is behind the lockout's own changes.
  expect(checks).toEqual(["check made", ...Array(8).fill("check skipped"), "check made"]);

  const { status, summary, calls, outcome, evidence } = await run();
  expect(outcome!.credentials).toMatchObject([{ verdict: "not checked" }, REFUSED[1]]);
  expect(evidence.restartedPods).toContainEqual(expect.stringMatching(/^app\/web-/));
  expect(outcome!.problems).toEqual([]);
  expect([status, summary.earlierRun, summary.rotation]).toEqual(["done", "resumed", "done"]);
  expect(calls.filter((call) => /^DELETE .*serviceaccounts/.test(call))).toEqual([]);
  expect(rotations()).toBe(sent + 1);
  expect(await leaver.workingTokens()).toEqual([]);
  expect(await definitions()).toEqual(before);
  expect((await get(`${APP}/configmaps/owned`)).metadata.ownerReferences).toHaveLength(1);
  expect(await audit({ since })).toMatchObject({ isLockoutUnfinished: false, passed: true });
});

test("another machine puts back what a killed run had deleted and no deploy has replaced, and renews a token Secret made meanwhile", async () => {
  const before = await definitions();
  const metadata = { annotations: { "kubernetes.io/service-account.name": "default" } };
  await apply(core("Secret", "declared", { type: "kubernetes.io/service-account-token", metadata }));
  await eventually(async () => expect((await get(`${APP}/secrets/declared`)).data.token).toBeDefined());
  await audit({ accept: true });
  const first = run({ keepCa: true, secrets: ["app/declared"], killAfter: /^DELETE .*serviceaccounts\/owned/ });
  await expect(first).rejects.toThrow("killed");
  await expect(get(`${APP}/serviceaccounts/owned`)).rejects.toMatchObject({ status: 404 });
  fs.rmSync(file("journals"), { recursive: true });

  const early = core("Secret", "jenkins", {
    type: "kubernetes.io/service-account-token",
    metadata: { annotations: { "kubernetes.io/service-account.name": "operator" } },
  });
  let controller: Promise<unknown> | undefined;
  const makeSecret = async () => {
    await (await admin()).post(`${APP}/secrets`, early);
    await eventually(async () => leaver.seen.add(atob((await get(`${APP}/secrets/jenkins`)).data.token)));
  };
  const onCall = (call: string) => (call.endsWith("/eviction") ? (controller ??= makeSecret()) : undefined);
  const { status, summary } = await run({ keepCa: true, onCall });

  expect([status, summary.earlierRun, leaver.seen.size]).toEqual(["done", "repeated", 1]);
  expect(await leaver.workingTokens()).toEqual([]);
  expect(await definitions()).toEqual(before);
});

test("an account that could not be made again is not deleted, and no new token is written while it could read one", async () => {
  const rule = { apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["serviceaccounts"] };
  const validations = [{ expression: "object.metadata.name != 'operator'", message: "not that name" }];
  const client = await admin();
  const metadata = { name: "names" };
  await client.post(`${ADMISSION}/validatingadmissionpolicies`, {
    metadata,
    spec: { matchConstraints: { resourceRules: [rule] }, validations },
  });
  await client.post(`${ADMISSION}/validatingadmissionpolicybindings`, {
    metadata,
    spec: { policyName: "names", validationActions: ["Deny"] },
  });
  await eventually(() =>
    expect(client.post(`${APP}/serviceaccounts?dryRun=All`, core("ServiceAccount", "operator"))).rejects.toThrow(
      "not that name",
    ),
  );
  await expect(run({ keepCa: true })).rejects.toThrow(UnexplainedAccessError);
  expect(await get(`${APP}/secrets/jenkins`)).toBeDefined();
  await audit({ accept: true });

  const { status, outcome, calls } = await run({ keepCa: true });
  expect(status).toBe("check-failed");
  expect(outcome!.problems).toEqual([
    expect.stringMatching(/^The account app\/operator in prod was not replaced: .*not that name/),
    "No new token was issued, because an old token of app/operator could read it.",
  ]);
  expect(await leaver.workingTokens()).toEqual(["app/operator"]);
  expect(calls).not.toContain("deploy");
  await expect(get(`${APP}/secrets/jenkins`)).rejects.toMatchObject({ status: 404 });

  await client.mergePatch(`${ADMISSION}/validatingadmissionpolicybindings/names`, {
    spec: { validationActions: ["Audit"] },
  });
  // The API server takes up a changed policy within a second or so.
  await eventually(() =>
    expect(client.post(`${APP}/serviceaccounts?dryRun=All`, core("ServiceAccount", "operator"))).rejects.toThrow(
      "already exists",
    ),
  );
  await audit({ acceptOnly: ["ValidatingAdmissionPolicyBinding/names"] });
  expect((await run({ keepCa: true })).outcome!.problems).toEqual([]);
  expect((await get(`${APP}/secrets/jenkins`)).data.token).toBeDefined();
});

test("no new token is written until the API server has restarted, unless --keep-ca waives that", async () => {
  const { outcome, calls } = await run({ forbid: /^restart/ });
  expect(outcome!.problems).toEqual([
    expect.stringMatching(/^The API server of prod was not restarted.* give --keep-ca/),
    "No new token was issued, because an open watch could read it.",
  ]);
  expect(calls).not.toContain("deploy");
  await expect(get(`${APP}/secrets/jenkins`)).rejects.toMatchObject({ status: 404 });

  const second = await run({ keepCa: true });
  expect(second.outcome!.credentials).toMatchObject(REFUSED);
  expect(endingOfLockout(second.outcome!, second.summaries[0]).split("\n").slice(0, 3)).toEqual([
    `The lockout is done: no certificate or service-account token from before ${outcome!.clusters[0].startedAt} works.`,
    "This run finished an earlier one. If anyone has left since that time, run it once more.",
    "A watch or a shell that was open STILL WORKS, until the API server restarts.",
  ]);
});

test("a renewed signing key spares the accounts, but not the token Secrets", async () => {
  emulator.setBehaviour({ serviceAccountKeyAfterKubeconfigReset: "new" });
  const first = await run({ forbid: /^DELETE .*secrets\/jenkins/ }).finally(() =>
    emulator.setBehaviour({ serviceAccountKeyAfterKubeconfigReset: "kept" }),
  );
  expect(first.outcome!.problems).toEqual(["The Secret app/jenkins in prod has no new token: forbidden."]);
  const { status, evidence, outcome, ...second } = await run();
  const calls = [...first.calls, ...second.calls];

  expect(outcome!.credentials).toMatchObject(REFUSED);
  expect([status, evidence.signingKey, evidence.tokenSecrets]).toEqual(["done", "renewed", ["app/jenkins"]]);
  expect(calls.filter((call) => /^DELETE .*serviceaccounts/.test(call))).toEqual([]);
  expect(new Set(evidence.accounts.map(({ verdict }) => verdict))).toEqual(new Set(["refused"]));
  expect(await leaver.workingTokens()).toEqual([]);
  const token = atob((await get(`${APP}/secrets/jenkins`)).data.token);
  await new KubeClient((await admin()).server, { token }).get(`${APP}/configmaps`);
});

describe("with a kubeconfig alone", () => {
  const options = () => ({
    kubeconfig: file("admin.yaml"),
    baseline: file("baseline.yaml"),
    journalFolder: file("journals"),
  });
  const approve = async (_: LockoutSummary[]) => true;

  test("a disruption budget holds, and a pod with no controller is left alone", async () => {
    await apply(deployment("single", 1), budget("single", 1), core("Pod", "bare", { spec: podSpec() }));
    await kubectl("wait pod --all --namespace=app --for=condition=Ready --timeout=120s");
    const uids = async () =>
      (await get(`${APP}/pods`)).items
        .filter(({ metadata }) => /^(single|bare)/.test(metadata.name))
        .map(({ metadata }) => metadata.uid);
    const before = await uids();

    const { outcome, summaries } = await lockout({
      ...options(),
      approve,
      keepCa: true,
      tokenCacheMs: 0,
      podTimeoutMs: 8_000,
    });
    expect(summaries[0].clusters[0].blockingBudgets).toEqual(["app/single"]);
    expect(outcome!.problems).toEqual([expect.stringMatching(/^The pod app\/single-.* disruption budget/)]);
    expect(outcome!.clusters[0].podsLeftAlone).toEqual([
      { namespace: "app", name: "bare", reason: "it has no controller" },
    ]);
    expect(await uids()).toEqual(before);

    await (await admin()).delete("/apis/policy/v1/namespaces/app/poddisruptionbudgets/single");
    const second = await lockout({ ...options(), approve, keepCa: true, tokenCacheMs: 0 });
    expect(second.status).toBe("done");
    expect(second.outcome!.clusters[0].restartedPods).toContainEqual(expect.stringMatching(/^app\/single-/));
  });

  test("it needs --keep-ca, and credentials that outlive the run", async () => {
    await expect(lockout({ ...options(), approve })).rejects.toThrow("--kubeconfig needs --keep-ca");
    const kubeconfig = parse(await emulator.kubeconfig(api.kubeId));
    kubeconfig.users[0].user = { token: leaver.tokens.get("app/operator") };
    fs.writeFileSync(file("token.yaml"), stringify(kubeconfig));
    await expect(lockout({ ...options(), kubeconfig: file("token.yaml"), approve, keepCa: true })).rejects.toThrow(
      "a token of the account app/operator, which the lockout would end halfway",
    );
  });
});

testInFullRun("the live run's lockout finds what the emulator plays", async () => {
  const findings = new Findings();
  await probeLockout({ api, findings }, 1_000, new AbortController().signal, () => {});
  const seen = findings.list().filter(({ verdict }) => verdict === "holds");
  expect(seen.map(({ name }) => name)).toEqual([
    "serviceAccountKeyAfterKubeconfigReset",
    "everyAccountCanBeReplaced",
    "podsComeBackAfterLockout",
    "restartEndsWatches",
  ]);
});
