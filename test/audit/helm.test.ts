import { gzipSync } from "node:zlib";
import { acceptingAll } from "../../lib/audit/accept";
import { parseBaseline, renderBaseline } from "../../lib/audit/baseline";
import { declaredByChart, objectsOf } from "../../lib/audit/declared";
import { recordedIn } from "../../lib/audit/helm-record";
import { missingValuesOf, redacted } from "../../lib/operations/audit/chart-arguments";
import { StateMatcher } from "../../lib/operations/audit/state-matcher";
import { auditOf, binding, group, named, object } from "./cluster";

const annotations = { "meta.helm.sh/release-name": "app", "meta.helm.sh/release-namespace": "app" };
const readers = (...names: string[]) => {
  const made = binding("readers", "view", ...names.map(group));
  return { ...made, metadata: { ...made.metadata, annotations } };
};
const hook = object("ServiceAccount", "app/hook", { metadata: { annotations: { "helm.sh/hook": "pre-install" } } });
const guard = object("ValidatingAdmissionPolicy", "guard", { spec: { validations: [{ expression: "true" }] } });
const ofChart = (objects: any[]) => declaredByChart("main", "helm_release.app", objects);
const record = (...objects: any[]) => ({ objects: ofChart(objects), isComplete: true });
const release = {
  name: "app",
  namespace: "app",
  chart: "app 1",
  source: "stack main, helm_release.app",
  isPlaced: true,
};
const auditWith = (live: any[], rendered: any[], more: object, baseline?: any) =>
  auditOf(live, [], { declared: ofChart(rendered), releases: [{ ...release, ...more }], baseline });

// Each case gives what is in the cluster, what the chart makes, what is known of the release, and the findings.
test.each<[string, any[], any[], object, string[]]>([
  ["an edit", [readers("a", "b")], [readers("a")], { recorded: record(readers("a")) }, ["changed"]],
  ["an edit, with the record gone", [readers("a", "b")], [readers("a")], {}, ["changed"]],
  ["a forged annotation", [readers("a")], [], { recorded: record(), limitation: "x" }, ["unknown"]],
  ["what the record alone lists", [readers("a")], [], { recorded: record(readers("a")) }, ["unchecked"]],
  [
    "what the record lists otherwise",
    [readers("b")],
    [readers("a")],
    { recorded: record(readers("b")) },
    ["unchecked"],
  ],
  ["values that state lacks, and no record", [readers("b")], [readers("a")], { limitation: "x" }, ["unchecked"]],
  ["a hook of a release with no record", [hook], [], { isPlaced: false, limitation: "x" }, ["unchecked"]],
  ["a guard that was deleted", [], [guard], { recorded: record(guard) }, ["missing"]],
  ["a guard that was never installed", [], [guard], { recorded: record() }, ["unchecked"]],
  ["a chart that was not rendered", [], [], { failure: "x" }, ["unchecked"]],
  [
    "one, beside a stranger",
    [readers("a"), binding("z", "view")],
    [],
    { failure: "x" },
    ["unchecked", "unchecked", "unknown"],
  ],
])("%s", (_, live, rendered, more, expected) => {
  const { findings } = auditWith(live, rendered, more);
  expect(findings.map(({ problem }) => problem)).toEqual(expected);
  for (const { problem, command, reason } of findings) {
    expect([Boolean(command), Boolean(reason)]).toEqual(problem === "unchecked" ? [false, true] : [true, false]);
  }
});

test("the advice for a chart's edited workload says that only an upgrade makes it again", () => {
  const agent = (image: string) =>
    object("DaemonSet", "app/agent", {
      spec: { template: { spec: { hostPID: true, containers: [{ name: "a", image }] } } },
    });
  expect(auditWith([agent("other")], [agent("agent")], { recorded: record(agent("agent")) }).findings).toMatchObject([
    { problem: "changed", advice: expect.stringContaining("Change any of the release's values") },
  ]);
});

test("a chart that cannot be rendered passes only once that is accepted, or with a baseline of 0.2.0", () => {
  const broken = { failure: "It needs a password." };
  const text = renderBaseline(acceptingAll(auditWith([readers("a")], [], broken).verdicts));
  const against = (baseline: string) => auditWith([readers("a")], [], broken, parseBaseline(baseline, "b"));
  expect(against(text)).toMatchObject({ findings: [], warnings: [] });
  const withoutRelease = text.replace(/ {2}- kind: HelmRelease[^]*/, "");
  expect(named(against(withoutRelease))).toEqual(["unchecked HelmRelease app"]);
  expect(against(withoutRelease.replace("format: 2\n", ""))).toMatchObject({
    findings: [],
    warnings: [expect.stringMatching(/does not yet cover stack main, helm_release.app.*It needs a password/)],
  });
});

test.each<[object, RegExp | undefined]>([
  [{ set_wo_revision: 1 }, /write-only/],
  [{ reuse_values: true, values: ["a: 1"] }, /reuses/],
  [{ metadata: { revision: 2, values: '{"a":1}' } }, /reuses/],
  [{ reuse_values: true, reset_values: true }, undefined],
  [{ reuse_values: true, metadata: { revision: 1 } }, undefined],
  [{}, undefined],
])("the values that state lacks for %j", (attributes, reason) => {
  const found = missingValuesOf({ metadata: { revision: 2, values: "{}" }, ...attributes });
  expect(found).toEqual(reason && expect.stringMatching(reason));
});

test("an error quotes no password, long value or query of a URL", () => {
  const release = {
    repository_password: "pw1",
    set_sensitive: [{ value: "pw2" }],
    set: [{ value: "token-of-set" }, { value: "true" }],
    set_list: [{ value: ["token-of-list"] }],
    values: ["database:\n  url: token-of-values\n  key: |\n    first-line\n    second-line"],
  };
  const secrets = "pw1 pw2 pw3 token-of-set token-of-list token-of-values second-line";
  const message = `database true ${secrets} "https://ci:pw4@a.test/c.tgz?sig=pw5": 404`;
  expect(redacted(message, [release], { registries: [{ password: "pw3" }] })).toBe(
    `database true ${"(sensitive value) ".repeat(7)}"https://a.test/c.tgz": 404`,
  );
});

test("a release's records are that of the revision in state, and the newest", async () => {
  const names = ["app.v1", "app.v2", "app.v9", "app.v10", "app.v2.v11", "other.v12"];
  const secrets = names.map((name) => object("Secret", `app/sh.helm.release.v1.${name}`));
  const matcher = await StateMatcher.read(undefined as any, secrets, []);
  const recordsAt = (revision: number) => matcher.recordsOf({ ...release, metadata: { revision } });
  expect(recordsAt(2)).toEqual([secrets[1], secrets[3]]);
  expect(recordsAt(10)).toEqual([secrets[3]]);
});

test("the objects of Manifests come from state, also while it is still 0.2.0's Helm release", () => {
  const account = { apiVersion: "v1", ...object("ServiceAccount", "app/a") };
  const objects = { a: JSON.stringify(account) };
  const values = [JSON.stringify({ objects }), JSON.stringify({ crds: { a: "00" } })];
  expect(objectsOf({ type: "ovhkube_manifests", attributes: { objects, secrets: null } })).toEqual([account]);
  expect(objectsOf({ type: "helm_release", attributes: { chart: "./kubecreds-charts/a", values } })).toEqual([account]);
});

describe("a record", () => {
  const account = "kind: ServiceAccount\nmetadata: {name: a}\n";
  const stored = (json: string) => btoa(gzipSync(json).toString("base64"));
  const read = (release: string) => recordedIn(object("Secret", "app/record", { data: { release } }));
  const listing = (manifest: string) => read(stored(JSON.stringify({ manifest })));
  const aliases = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join("\n");

  test("is read with its hooks", () => {
    const { objects, isComplete } = read(stored(JSON.stringify({ manifest: account, hooks: [{ manifest: account }] })));
    expect([objects.length, isComplete]).toEqual([2, true]);
  });

  test("may repeat a key, as charts do", () => {
    expect(listing(`${account}secrets: []\nsecrets: []`)).toMatchObject({ objects: [{}], isComplete: true });
  });

  test("with a role of billions of permissions, which the cluster has in another order, ends in a finding", () => {
    const many = Array.from({ length: 1000 }, (_, index) => `x${index}`);
    const huge = (verbs: string[]) =>
      object("ClusterRole", "huge", { rules: [{ verbs, apiGroups: many, resources: many, resourceNames: many }] });
    const bound = binding("b", "huge", group("a"));
    const findingsWith = (live: object) => named(auditWith([live, bound], [bound], { recorded: record(huge(many)) }));
    expect(findingsWith(huge(many.toReversed()))).toEqual(["unknown ClusterRole huge"]);
    expect(findingsWith(huge(many))).toEqual(["unchecked ClusterRole huge"]);
  });

  test.each([
    ["aliases that multiply", `a0: &a0 []\n${aliases}`],
    ["deep nesting", `a: ${"[".repeat(100_000)}`],
    ["a huge list", `a: [${"1,".repeat(4_000_000)}]`],
    ["very many documents", "a: 1\n---\n".repeat(500_000)],
  ])("with %s is read only in part", (_, text) => {
    expect(listing(`${account}---\n${text}`)).toMatchObject({
      objects: [{ kind: "ServiceAccount" }],
      isComplete: false,
    });
  });

  test.each([
    ["is not gzip", () => "AAAA"],
    ["unpacks to too much", () => stored(JSON.stringify({ manifest: account, notes: " ".repeat(17 * 2 ** 20) }))],
  ])("that %s lists nothing", (_, release) => {
    expect(read(release())).toEqual({ objects: [], isComplete: false });
  });

  test("with fields of the wrong type does not stop the audit", () => {
    const odd = ["Pod", "Secret", "RoleBinding", "ClusterRole", "MutatingWebhookConfiguration", "Namespace"].map(
      (kind) =>
        JSON.stringify({
          kind,
          metadata: { name: "a" },
          spec: { containers: [null], volumes: 1 },
          subjects: [null],
          rules: [null, { verbs: 1 }],
        }),
    );
    const { objects, isComplete } = listing([account, ...odd].join("\n---\n"));
    expect(isComplete).toBe(false);
    const live = [binding("app/a", "a", group("a")), object("ClusterRole", "a", { rules: [{ verbs: ["get"] }] })];
    expect(named(auditWith(live, [], { recorded: { objects: ofChart(objects), isComplete } }))).toEqual([
      "unknown RoleBinding a",
      "unknown ClusterRole a",
    ]);
  });
});
