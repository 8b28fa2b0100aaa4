import { execFileSync } from "node:child_process";
import { BLIND_SPOTS, renderReport } from "../../lib/audit/report";
import { account, auditOf, binding, builtIn, EVERYTHING, group, RBAC, role, rule } from "./cluster";

const grantsOf = (result: ReturnType<typeof auditOf>, name: string) =>
  result.subjects.find((subject) => subject.name === name)!.grants;
const grantOf = (rules: object[], where = "b") =>
  grantsOf(auditOf([role("r", rules), binding(where, "r", group("g"))]), "g")[0];

test.each([
  [[EVERYTHING], "do anything"],
  [[], "do nothing"],
  [[rule("get list watch", "services pods")], "read pods, services"],
  [[rule("get list watch create update patch delete", "deployments", "apps")], "read and change deployments.apps"],
  [[rule("get", "pods/log"), rule("*", "jobs", "batch")], "get pods/log; do anything to jobs.batch"],
  [[{ ...rule("get update", "configmaps"), resourceNames: ["a"] }], "get and update configmaps named a"],
  [[{ verbs: ["get"], nonResourceURLs: ["/metrics"] }], "get /metrics"],
  [[rule("get", "a b c d e f g h i")], "get a, b, c, d, e, f and 3 more"],
])("rights in words, case %#", (rules, words) => {
  expect(grantOf(rules).rights).toBe(words);
});

test.each([
  [rule("watch", "secrets"), "reads Secrets", true],
  [rule("list", "*", "*"), "reads Secrets", true],
  [rule("patch", "cronjobs", "batch"), "runs workloads", true],
  [rule("create", "*/exec"), "enters Pods", true],
  [rule("create", "persistentvolumes"), "creates volumes", false],
  [rule("get", "nodes/proxy"), "calls kubelets", false],
  [rule("escalate", "roles", RBAC), "escalates roles", true],
  [rule("bind", "clusterroles", RBAC), "binds roles", true],
  [rule("impersonate", "groups"), "impersonates", false],
  [rule("impersonate", "serviceaccounts"), "impersonates", true],
  [rule("impersonate:serviceaccount", "serviceaccounts", "authentication.k8s.io"), "impersonates", true],
  [rule("impersonate:user-info", "users", "authentication.k8s.io"), "impersonates", false],
  [rule("update", "certificatesigningrequests/approval", "certificates.k8s.io"), "approves certificates", false],
  [rule("create", "serviceaccounts/token"), "requests tokens", true],
  [rule("create", "mutatingwebhookconfigurations", "admissionregistration.k8s.io"), "controls admission", false],
  [rule("patch", "namespaces"), "relabels namespaces", true],
])("%j is marked: %s", (given, mark, alsoInNamespace) => {
  expect(grantOf([given]).leadsToAdmin).toEqual([mark]);
  expect(grantOf([given], "app/b").leadsToAdmin).toEqual(alsoInNamespace ? [mark] : []);
});

test("harmless rights are not marked", () => {
  expect(grantOf([rule("get list", "pods namespaces"), rule("get", "secrets", "other.test")]).leadsToAdmin).toEqual([]);
});

test("subjects come most powerful first, and an account's user name is the account", () => {
  const { subjects } = auditOf([
    role("reads", [rule("get", "pods")]),
    role("writes", [rule("create", "events")]),
    role("secrets", [rule("get", "secrets")]),
    binding("a", "reads", group("x-a"), account("app/x-f")),
    binding("b", "writes", group("x-b")),
    binding("app/c", "secrets", group("x-c")),
    binding("app/d", "cluster-admin", group("x-d")),
    binding("kube-system/e", "secrets", group("x-e")),
    binding("f", "cluster-admin", { kind: "User", name: "system:serviceaccount:app:x-f" }),
  ]);
  const names = subjects.map(({ name }) => name);
  expect(names.filter((name) => /x-.$/.test(name))).toEqual(["x-f", "x-e", "x-d", "x-c", "x-b", "x-a"]);
});

test("a grant is only as explained as its subject, its role, and the roles that lend to that", () => {
  const root = builtIn("ClusterRoleBinding", "cluster-admin");
  root.subjects.push(group("friends"));
  const editors = binding("app/editors", "edit", group("dev"));
  const lender = role("extra", [EVERYTHING], { metadata: { labels: { [`${RBAC}/aggregate-to-view`]: "true" } } });
  const statuses = (result) => ["system:masters", "friends", "dev"].map((name) => grantsOf(result, name)[0].status);
  expect(statuses(auditOf([root, editors], [editors]))).toEqual(["default", "unexplained", "declared"]);
  expect(statuses(auditOf([root, editors, lender], [editors]))).toEqual(["default", "unexplained", "unexplained"]);
});

describe.each(["a b", "it's", "$(id)`id`", "--all", "a\nb\n", "\u001b]0;x\u0007\u009b2J", "\u202eadmin", "\u0430dmin"])(
  "the name %j",
  (name) => {
    const result = auditOf([role(name, [rule(name, name, name)]), binding(name, name, group(name))]);

    test("is printed in plain ASCII, and starts no line", () => {
      const counts = { declared: 0, default: 0, accepted: 0, unexplained: 2 };
      const cluster = { name: "prod", host: "https://prod.test", version: "v1.34.3" };
      const rest: any = { cluster, settings: [], counts, blindSpots: BLIND_SPOTS, older: [], baseline: {} };
      const text = renderReport({ ...result, ...rest }) + renderReport({ ...result, ...rest }, { verbose: true });
      expect(text).toMatch(/^[\n -~]*$/);
      expect(text).not.toMatch(/^b/m);
    });

    test("reaches kubectl as it is", () => {
      const script = `kubectl() { echo "$*"; cat; }\n${result.findings[0].command}`;
      const [words, manifest] = execFileSync("sh", ["-c", script], { encoding: "utf8" }).split("\n");
      expect(words).toBe("delete --ignore-not-found -f -");
      expect(JSON.parse(manifest)).toEqual({
        apiVersion: `${RBAC}/v1`,
        kind: "ClusterRoleBinding",
        metadata: { name },
      });
    });
  },
);

test("a command names the kubeconfig that was audited", () => {
  const commandContext = { kubectlFlags: ["--kubeconfig", "/my files/a"] };
  expect(auditOf([binding("app/b", "view", group("g"))], [], { commandContext }).findings[0].command).toBe(
    `kubectl --kubeconfig '/my files/a' delete rolebindings.${RBAC} b -n app --ignore-not-found`,
  );
});
