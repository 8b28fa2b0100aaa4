import { gzipSync } from "node:zlib";
import { acceptingAll } from "../../lib/audit/accept";
import { parseBaseline, renderBaseline } from "../../lib/audit/baseline";
import { declaredByChart, objectsOf } from "../../lib/audit/declared";
import { recordedIn } from "../../lib/audit/helm-record";
import { missingValuesOf } from "../../lib/operations/audit/chart-arguments";
import { auditOf, binding, group, named, object } from "./cluster";

const annotations = { "meta.helm.sh/release-name": "app", "meta.helm.sh/release-namespace": "app" };
const readers = (...names: string[]) => {
  const made = binding("readers", "view", ...names.map(group));
  return { ...made, metadata: { ...made.metadata, annotations } };
};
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
