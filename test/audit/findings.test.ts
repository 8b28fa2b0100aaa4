import { audit } from "../../lib/audit/audit";
import { defaultObjects, KNOWN_MINORS } from "../../lib/audit/defaults";
import { account, auditOf, binding, builtIn, EVERYTHING, group, named, object, RBAC, role, rule } from "./cluster";

const TO_VIEW = { metadata: { labels: { [`${RBAC}/aggregate-to-view`]: "true" } } };
const reader = role("reader", [rule("get list", "pods")]);
const readers = binding("readers", "reader", group("dev"));
const admin = binding("root", "cluster-admin", account("app/root"));
const edited = (kind: string, name: string, edit: (copy: any) => unknown) => {
  const copy = builtIn(kind, name);
  edit(copy);
  return copy;
};

function jwt(secret: string, name: string) {
  const claims = { namespace: "app", "secret.name": secret, "service-account.name": name };
  const payload = Object.fromEntries(
    Object.entries(claims).map(([key, value]) => [`kubernetes.io/serviceaccount/${key}`, value]),
  );
  return btoa(`e30.${Buffer.from(JSON.stringify(payload)).toString("base64url")}.signature`);
}
const token = (name: string, owner: string, data?: object) =>
  object("Secret", `app/${name}`, {
    type: "kubernetes.io/service-account-token",
    metadata: { annotations: { "kubernetes.io/service-account.name": owner } },
    data,
  });

const planted = [
  token("t", "ci", { token: jwt("t", "root") }),
  object("Secret", "app/u", { data: { token: jwt("u", "root") } }),
];

const pod = (more = {}) => ({ serviceAccountName: "root", containers: [{ name: "a", image: "a:1" }], ...more });
const owned = (uid: string, owner?: string) => ({ uid, ownerReferences: owner && [{ uid: owner, controller: true }] });
const workload = (kind: string, spec: object, metadata = {}, more = {}) =>
  object(kind, "app/w", { metadata, spec: kind === "Pod" ? spec : { template: { spec } }, ...more });
const deployment = workload("Deployment", pod(), owned("d"));

const webhook = (more = {}) =>
  object("ValidatingWebhookConfiguration", "guard", {
    webhooks: [{ name: "a", clientConfig: { service: { name: "guard" } }, rules: [{ resources: ["pods"] }], ...more }],
  });
const request = (signerName: string, type: string) =>
  object("CertificateSigningRequest", "c", { spec: { signerName }, status: { conditions: [{ type }] } });
const namespace = (level?: string) =>
  object("Namespace", "app", { metadata: { labels: level && { "pod-security.kubernetes.io/enforce": level } } });

describe("what is unexplained", () => {
  // Each case gives what is in the cluster, what is declared, and the findings.
  test.each<[string, any[], any[], string[]]>([
    ["a declared role and binding", [reader, readers], [reader, readers], []],
    ["the same rights, spelled otherwise", [role("reader", [rule("list", "pods"), rule("get", "pods")])], [reader], []],
    ["a role that nothing uses", [role("spare", [EVERYTHING])], [], []],
    ["a declared binding to another's role", [reader, readers], [readers], ["unknown ClusterRole reader"]],
    ["a binding to a role that is yet to come", [readers], [], ["unknown ClusterRoleBinding readers"]],
    ["a declared binding that is gone", [reader], [reader, readers], ["missing ClusterRoleBinding readers"]],
    [
      "a declared role with another verb",
      [role("reader", [rule("get list delete", "pods")])],
      [reader],
      ["changed ClusterRole reader"],
    ],
    [
      "a rule that no longer names its objects",
      [reader],
      [role("reader", [{ ...rule("get list", "pods"), resourceNames: ["a"] }])],
      ["changed ClusterRole reader"],
    ],
    [
      "a declared binding in another namespace",
      [binding("a/b", "view", group("dev")), binding("c/b", "view", group("dev"))],
      [binding("a/b", "view", group("dev"))],
      ["unknown RoleBinding b"],
    ],
    [
      "an account of the same name from another namespace",
      [binding("root", "cluster-admin", account("other/root"))],
      [admin],
      ["changed ClusterRoleBinding root"],
    ],
    [
      "a subject whose namespace is its binding's",
      [binding("app/b", "view", account("app/ci"))],
      [binding("app/b", "view", account("ci"))],
      [],
    ],
    [
      "a copy of a default, with its labels",
      [edited("ClusterRoleBinding", "cluster-admin", (copy) => (copy.metadata.name = "system:admin"))],
      [],
      ["unknown ClusterRoleBinding system:admin"],
    ],
    [
      "a default with another subject",
      [edited("ClusterRoleBinding", "system:node", (copy) => (copy.subjects = [group("system:nodes")]))],
      [],
      ["changed ClusterRoleBinding system:node"],
    ],
    [
      "a default that has lost a rule",
      [edited("ClusterRole", "system:aggregate-to-view", (copy) => copy.rules.shift())],
      [],
      ["changed ClusterRole system:aggregate-to-view"],
    ],
    [
      "a default that is made to lend its rules",
      [edited("ClusterRole", "cluster-admin", (copy) => Object.assign(copy.metadata.labels, TO_VIEW.metadata.labels))],
      [],
      ["changed ClusterRole cluster-admin"],
    ],
    [
      "a label that no role selects",
      [edited("ClusterRole", "cluster-admin", (copy) => (copy.metadata.labels.a = "b"))],
      [],
      [],
    ],
    [
      "a default that selects every role",
      [edited("ClusterRole", "view", (copy) => copy.aggregationRule.clusterRoleSelectors.push({}))],
      [],
      ["changed ClusterRole view"],
    ],
    [
      "a rule in an aggregated role that no role lends",
      [edited("ClusterRole", "view", (copy) => (copy.rules = [EVERYTHING]))],
      [],
      ["changed ClusterRole view"],
    ],
    [
      "a role that lends its rules",
      [role("extra", [EVERYTHING], TO_VIEW), edited("ClusterRole", "view", (copy) => (copy.rules = [EVERYTHING]))],
      [],
      ["unknown ClusterRole extra"],
    ],
    [
      "Kubernetes' own accounts",
      ["app/default", "kube-system/job-controller"].map((where) => object("ServiceAccount", where)),
      [],
      [],
    ],
    [
      "a controller's name elsewhere",
      [object("ServiceAccount", "app/job-controller")],
      [],
      ["unknown ServiceAccount job-controller"],
    ],
    ["a token of a built-in account", [token("t", "default")], [], ["unknown Secret t"]],
    ["a chart's token, once filled in", [token("t", "ci", { token: jwt("t", "ci") })], [token("t", "ci")], []],
    ["a declared Secret for another account", [token("t", "root")], [token("t", "ci")], ["changed Secret t"]],
    [
      "a declared Secret with another token",
      [token("t", "ci", { token: "YQ==" })],
      [token("t", "ci", { token: "Yg==" })],
      ["changed Secret t"],
    ],
    [
      "another account's token in a declared Secret",
      [token("t", "ci", { token: jwt("t", "root") })],
      [token("t", "ci")],
      ["changed Secret t"],
    ],
    [
      "a token kept alive by a plain Secret",
      [object("Secret", "app/t", { data: { token: jwt("t", "ci") } })],
      [],
      ["unknown Secret t"],
    ],
    [
      "a planted token that a refresh has copied into state",
      planted,
      planted,
      ["changed Secret t", "unknown Secret u"],
    ],
    [
      "a copy of a token, which keeps nothing alive",
      [object("Secret", "app/copy", { data: { token: jwt("t", "ci") } })],
      [],
      [],
    ],
    [
      "a bootstrap token",
      [
        object("Secret", "kube-system/b", {
          type: "bootstrap.kubernetes.io/token",
          data: { "usage-bootstrap-authentication": btoa("true") },
        }),
      ],
      [],
      ["unknown Secret b"],
    ],
    [
      "a granted client certificate",
      [request("kubernetes.io/kube-apiserver-client", "Approved")],
      [],
      ["unknown CertificateSigningRequest c"],
    ],
    ["a denied one", [request("kubernetes.io/kube-apiserver-client", "Denied")], [], []],
    ["a kubelet's", [request("kubernetes.io/kubelet-serving", "Approved")], [], []],
    ["a webhook", [webhook()], [], ["unknown ValidatingWebhookConfiguration guard"]],
    [
      "a webhook with the server's defaults",
      [webhook({ failurePolicy: "Fail", timeoutSeconds: 10, objectSelector: {} })],
      [webhook()],
      [],
    ],
    [
      "a webhook that may now fail",
      [webhook({ failurePolicy: "Ignore" })],
      [webhook()],
      ["changed ValidatingWebhookConfiguration guard"],
    ],
    [
      "a webhook that no longer sees everything",
      [webhook({ objectSelector: { matchLabels: { never: "" } } })],
      [webhook()],
      ["changed ValidatingWebhookConfiguration guard"],
    ],
    ["an API that the server itself serves", [object("APIService", "v1.apps", { spec: { group: "apps" } })], [], []],
    [
      "an API that is sent elsewhere",
      [object("APIService", "v1.apps", { spec: { service: { name: "a" } } })],
      [],
      ["unknown APIService v1.apps"],
    ],
    [
      "EKS's mapping of IAM roles",
      [object("ConfigMap", "kube-system/aws-auth", { data: { mapRoles: "x" } })],
      [],
      ["unknown ConfigMap aws-auth"],
    ],
    ["a namespace that has lost its Pod security", [namespace()], [namespace("restricted")], ["changed Namespace app"]],
    ["a namespace whose Pod security is not ours", [namespace("privileged")], [namespace()], []],
    ["a workload with no rights", [workload("Pod", pod())], [], []],
    ["a workload that runs as an admin", [admin, workload("Pod", pod())], [admin], ["unknown Pod w"]],
    ["one that has ended", [admin, workload("Pod", pod(), {}, { status: { phase: "Succeeded" } })], [admin], []],
    [
      "a workload that mounts its node",
      [workload("Pod", pod({ volumes: [{ hostPath: { path: "/data/../etc" } }] }))],
      [],
      ["unknown Pod w"],
    ],
    [
      "what a declared workload makes",
      [admin, deployment, workload("ReplicaSet", pod(), owned("r", "d")), workload("Pod", pod(), owned("p", "r"))],
      [admin, deployment],
      [],
    ],
    [
      "a declared workload with another command",
      [admin, workload("Deployment", pod({ containers: [{ image: "a:1", command: ["sh"] }] }))],
      [admin, deployment],
      ["changed Deployment w"],
    ],
    [
      "a workload that only claims a declared owner",
      [admin, deployment, workload("ReplicaSet", pod({ containers: [{ image: "b" }] }), owned("r", "d"))],
      [admin, deployment],
      ["changed ReplicaSet w"],
    ],
    ["a workload that owns itself", [admin, workload("Pod", pod(), owned("p", "p"))], [admin], ["unknown Pod w"]],
  ])("%s", (_, live, declared, expected) => {
    expect(named(auditOf(live, declared))).toEqual(expected);
  });

  test("a rule that stands for billions of rights is reported in a few lines", () => {
    const many = Array.from({ length: 1000 }, (_, index) => `x${index}`);
    const huge = { verbs: many, apiGroups: many, resources: many, resourceNames: many };
    const [{ details }] = auditOf([role("system:discovery", [huge])]).findings;
    expect(details).toHaveLength(13);
    expect(details[0]).toBe("has gained the right to x0 x0.x0 named x0");
  });
});

describe("Kubernetes' defaults", () => {
  const auditAs = (version: string, objects: any[]) => audit({ version, objects });

  test.each(KNOWN_MINORS)("a new cluster of 1.%i is all explained", (minor) => {
    expect(auditAs(`v1.${minor}.2-eks-1`, defaultObjects(minor))).toMatchObject({ findings: [], warnings: [] });
  });

  test("an upgrade may leave the rules of earlier releases", () => {
    const earlier = (name: string): any =>
      defaultObjects(30).find(({ kind, metadata }) => kind === "ClusterRole" && metadata.name === name);
    const upgraded = defaultObjects(36).map((each: any) =>
      each.kind === "ClusterRole"
        ? { ...each, rules: [earlier(each.metadata.name)?.rules, each.rules].flatMap((rules) => rules ?? []) }
        : each,
    );
    expect(named(auditAs("v1.36.0", upgraded))).toEqual([]);
  });

  test("a later release's defaults explain nothing", () => {
    expect(named(auditAs("v1.33.4", defaultObjects(34)))).toContain(
      "unknown ClusterRoleBinding system:controller:resource-claim-controller",
    );
  });

  test("what may be a default of an unknown release gets no command", () => {
    const labels = { "kubernetes.io/bootstrapping": "rbac-defaults" };
    const added = [
      { ...binding("later", "view", group("a")), metadata: { name: "later", labels } },
      edited("ClusterRole", "system:discovery", (copy) => copy.rules.push(rule("get", "pods"))),
      object("ServiceAccount", "kube-system/later-controller"),
      readers,
    ];
    const withCommand = (version: string) =>
      auditAs(version, added).findings.flatMap(({ name, problem, command }) =>
        command && problem !== "missing" ? name : [],
      );
    expect(withCommand("v1.99.0")).toEqual(["readers"]);
    expect(withCommand("v1.34.0")).toEqual(["later", "readers", "system:discovery", "later-controller"]);
  });

  test.each(["v1.29.0", "v1.99.0", "unusual"])("version %s gets a warning", (version) => {
    expect(auditAs(version, []).warnings).toEqual([expect.stringContaining(`runs Kubernetes ${version}, and`)]);
  });
});
