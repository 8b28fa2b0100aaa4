import { acceptingAll, acceptingOnly, verdictsNamed } from "../../lib/audit/accept";
import { parseBaseline, renderBaseline } from "../../lib/audit/baseline";
import { olderThan } from "../../lib/audit/older";
import { account, auditOf, binding, group, named, object, role, rule } from "./cluster";

const plugin = (image: string, where = "kube-system/canal") =>
  object("DaemonSet", where, {
    spec: { template: { spec: { containers: [{ name: "node", image, securityContext: { privileged: true } }] } } },
  });
const network = role("network", [rule("get", "nodes")]);
const addOns = [plugin("calico:1"), network, binding("network", "network", account("kube-system/canal"))];
const stranger = binding("friends", "cluster-admin", group("friends"));
const baselineOf = (entries) => parseBaseline(renderBaseline(entries), "base.yaml");

test("what looks like an add-on is unexplained, and gets no command that removes it", () => {
  const { findings } = auditOf(addOns, [], { commandContext: { auditArguments: ["main/prod"] } });
  expect(findings.map(({ looksLikeAddOn, command }) => [looksLikeAddOn, command])).toEqual(
    Array(3).fill([true, undefined]),
  );
  expect(findings[0].acceptCommand).toBe("kubecreds audit main/prod --accept-only DaemonSet/kube-system/canal");
});

test("Cilium's roles in its own namespace look like add-ons too", () => {
  const secrets = binding("cilium-secrets/tls", "view", account("kube-system/cilium"));
  expect(auditOf([secrets]).findings).toMatchObject([{ looksLikeAddOn: true }]);
});

test.each([
  ["on a binding in the user's namespace", binding("app/canal", "admin", account("kube-system/canal"))],
  ["in another namespace", plugin("calico:1", "app/canal")],
  ["with a longer word", plugin("calico:1", "kube-system/canalise")],
  ["on a binding for someone else", binding("canal", "cluster-admin", account("kube-system/canal"), group("friends"))],
])("an add-on's name %s is an ordinary finding", (_, impostor) => {
  const [{ looksLikeAddOn, command }] = auditOf([impostor]).findings;
  expect([looksLikeAddOn, command]).toEqual([undefined, expect.stringContaining("kubectl delete")]);
});

test("an upgrade shows the difference, and offers only to accept it", () => {
  const baseline = baselineOf(acceptingAll(auditOf(addOns).verdicts));
  const [finding, ...others] = auditOf([...addOns, plugin("calico:2")], [], { baseline }).findings;
  expect(finding.details).toEqual([
    "has gained pod.containers.node.image calico:2",
    "has lost pod.containers.node.image calico:1",
  ]);
  expect([finding.command, finding.acceptCommand, others]).toEqual([undefined, expect.stringContaining("canal"), []]);
});

describe("accepting only some", () => {
  const live = [...addOns, stranger];
  const accepting = (references: string[], objects: any[], baseline?: any) =>
    baselineOf(acceptingOnly(verdictsNamed(references, auditOf(objects, [], { baseline }).verdicts), baseline));

  test("leaves the other findings, and the rest of the baseline, as they were", () => {
    const first = accepting(["daemonset/kube-system/canal", "ClusterRole/network"], live);
    const upgraded = [...live, plugin("calico:2")];
    const baseline = accepting(["ClusterRoleBinding//network"], upgraded, first);
    expect(named(auditOf(upgraded, [], { baseline }))).toEqual([
      "changed DaemonSet canal",
      "unknown ClusterRoleBinding friends",
    ]);
  });

  test("refuses a name that the audit does not have", () => {
    expect(() => accepting(["DaemonSet/canal"], live)).toThrow(
      "names DaemonSet/canal, but the audit has no such object",
    );
  });
});

describe("a hand-made token", () => {
  const secret = (token: string, creationTimestamp: string) =>
    object("Secret", "app/t", {
      type: "kubernetes.io/service-account-token",
      metadata: { creationTimestamp, annotations: { "kubernetes.io/service-account.name": "ci" } },
      data: { token: btoa(token) },
    });
  const ci = (creationTimestamp: string) => object("ServiceAccount", "app/ci", { metadata: { creationTimestamp } });
  const [JANUARY, MARCH] = ["2026-01-01T00:00:00Z", "2026-03-01T00:00:00Z"];
  const baseline = baselineOf(acceptingAll(auditOf([ci(JANUARY), secret("a", JANUARY)]).verdicts));

  test("stays accepted when it is made again with its account, but not when it alone is", () => {
    expect(named(auditOf([ci(MARCH), secret("b", MARCH)], [], { baseline }))).toEqual([]);
    expect(named(auditOf([ci(JANUARY), secret("b", MARCH)], [], { baseline }))).toEqual(["changed Secret t"]);
  });

  test("is listed, as are its account and the CA, if it is older than a time", () => {
    const { verdicts } = auditOf([ci(JANUARY), secret("b", MARCH)]);
    const olderKinds = (time: string, createdAt?: string) =>
      olderThan(new Date(time), verdicts, { kind: "CA", name: "a", createdAt }).map(({ kind }) => kind);
    expect(olderKinds("2026-01-01T00:00:00.900Z", MARCH)).toEqual([]);
    expect(olderKinds("2026-01-01T00:00:01Z", MARCH)).toEqual(["ServiceAccount"]);
    expect(olderKinds("2026-03-02", MARCH)).toEqual(["CA", "Secret", "ServiceAccount"]);
    expect(olderKinds(JANUARY, undefined)).toEqual(["CA"]);
  });
});
