import { NamespaceV1 } from "@cdktf/provider-kubernetes/lib/namespace-v1";
import { TerraformOutput, TerraformStack } from "cdktf";
import { Construct } from "constructs";
import { ClusterAccess, ServiceAccountToken } from "../../lib/access";
import { addresses, refusal, synthesize, warningsOf } from "../support/synthesis";
import { offlineConnection } from "../support/offline";

const oidc = { issuerUrl: "https://login.invalid", clientId: "kubectl", users: ["oidc:ana"] };

function access(props = {}) {
  const { stack, connection } = offlineConnection();
  return new ClusterAccess(stack, "ci", { connection, namespace: "app", ...props });
}

test("Terraform addresses stay as released", () => {
  const ci = access({ role: "view", clusterRole: "audit", tokenLifetimeSeconds: 600 }).allowRead("pods");
  expect(ci.address).toBe("kubernetes_service_account_v1.ci");
  expect(addresses(TerraformStack.of(ci))).toEqual([
    "kubernetes_role_binding_v1.ci_cluster-role-binding-in-app_AEE8EE71",
    "kubernetes_role_binding_v1.ci_role-binding-in-app_69119C34",
    "kubernetes_role_binding_v1.ci_rules-binding-in-app_47AC59C6",
    "kubernetes_role_v1.ci_rules-in-app_9908BD1E",
    "kubernetes_secret_v1.ci",
    "kubernetes_service_account_v1.ci",
    "kubernetes_token_request_v1.ci_request_35682F29",
    "terraform_data.ci_issue_75D88667",
    expect.stringMatching(/^terraform_data.ci_issued-under_/),
    "terraform_data.ci_start_64369957",
  ]);
});

test("adding or reordering namespaces leaves the others' bindings where they are", () => {
  const bindings = (namespaces) =>
    synthesize(TerraformStack.of(access({ namespace: undefined, namespaces, role: "view" }))).resource
      .kubernetes_role_binding_v1;
  expect(bindings(["c", "b", "a"])).toMatchObject(bindings(["a", "b"]));
});

test("the default name follows the path, and stays valid and distinct when that is long", () => {
  const { stack, connection } = offlineConnection();
  const team = new Construct(stack, "Data Team");
  const names = ["CI_bot", `${"x".repeat(70)}1`, `${"x".repeat(70)}2`, "日本"].map(
    (id) => new ServiceAccountToken(team, id, { connection, namespace: "app" }).serviceAccount.metadataInput!.name,
  );
  expect(names[0]).toBe("data-team-ci-bot");
  expect(new Set(names).size).toBe(4);
  for (const name of names) expect(name).toMatch(/^[a-z0-9][-a-z0-9]{0,61}[a-z0-9]$/);
});

test("the token Secret comes after its account, which does not list it", () => {
  const { resource } = synthesize(TerraformStack.of(access({ role: "view" })));
  expect(resource.kubernetes_secret_v1.ci).toMatchObject({
    type: "kubernetes.io/service-account-token",
    metadata: {
      annotations: { "kubernetes.io/service-account.name": "${kubernetes_service_account_v1.ci.metadata[0].name}" },
    },
  });
  expect(resource.kubernetes_service_account_v1.ci.secret).toBeUndefined();
});

test("the clock of an expiring token depends on nothing in the cluster, which would make plans cyclic", () => {
  const { resource } = synthesize(
    TerraformStack.of(access({ role: "view", tokenLifetimeSeconds: 600, reissueOnRotation: false })),
  );
  expect(JSON.stringify(resource.terraform_data)).toContain("plantimestamp()");
  expect(JSON.stringify(resource.terraform_data)).not.toMatch(/kubernetes_|local\.|depends_on/);
});

test("objects wait for a namespace of that name in their own cluster only", () => {
  const { stack, connection } = offlineConnection();
  const other = offlineConnection(stack, "other").connection;
  new ClusterAccess(stack, "ci", { connection, namespace: "app", role: "view" });
  new NamespaceV1(stack, "here", { provider: connection.kubernetes, metadata: { name: "app" } });
  new NamespaceV1(stack, "there", { provider: other.kubernetes, metadata: { name: "app" } });
  expect(synthesize(stack).resource.kubernetes_service_account_v1.ci.depends_on).toEqual([
    "kubernetes_namespace_v1.here",
  ]);
});

test("an account leaves to others only the fields that the code does not set", () => {
  const ci = access({ role: "view" });
  ci.serviceAccountToken.serviceAccount.putImagePullSecret([{ name: "registry" }]);
  ci.serviceAccountToken.serviceAccount.addOverride("automount_service_account_token", false);
  const { lifecycle } = synthesize(TerraformStack.of(ci)).resource.kubernetes_service_account_v1.ci;
  expect(lifecycle.ignore_changes).toEqual(["secret"]);
});

test("a kubeconfig keeps the connection's proxy, with a warning if that hands on a login", () => {
  const { stack, connection } = offlineConnection();
  Object.assign(connection, { proxyUrl: "http://jo:hunter2@proxy.invalid" });
  const ci = new ClusterAccess(stack, "ci", { connection, namespace: "app", role: "view" });
  expect(JSON.stringify(synthesize(stack).locals)).toContain('"proxy-url":"http://jo:hunter2@proxy.invalid"');
  expect(warningsOf(ci)).toEqual([expect.stringMatching(/^(?!.*hunter2).*proxy URL holds a login/)]);
});

test("outputs are sensitive exactly when they hold a token", () => {
  const { stack, connection } = offlineConnection();
  const ci = new ClusterAccess(stack, "ci", { connection, namespace: "app", role: "view" });
  const people = new ClusterAccess(stack, "people", { connection, namespace: "app", role: "view", oidc });
  const values = { a: ci.kubeconfig, b: `Bearer ${ci.serviceAccountToken.token}`, c: people.kubeconfig };
  for (const [id, value] of Object.entries(values)) new TerraformOutput(stack, id, { value });
  expect(Object.values<any>(synthesize(stack).output).map(({ sensitive }) => sensitive)).toEqual([
    true,
    true,
    undefined,
  ]);
});

describe("bad input is refused with the construct's path", () => {
  test.each([
    [{ namespace: undefined }, "set exactly one of"],
    [{ clusterWide: true }, "set exactly one of"],
    [{ namespace: undefined, namespaces: [] }, "namespaces must be a plain array with at least one item"],
    [{ namespace: "" }, 'namespace is "": use up to 63'],
    [{ namespace: "${file()}" }, 'namespace is "${file()}": use up to 63'],
    [{ name: "CI" }, 'name is "CI": use up to 63'],
    [{ name: "default" }, 'the account "default" always exists'],
    [{ serviceAccountNamespace: "a.b" }, 'serviceAccountNamespace is "a.b": use up to 63'],
    [{ role: "viewer" }, 'role "viewer" is not built in'],
    [{ connection: {} }, "connection must come from"],
    [{ connection: offlineConnection().connection }, "connection main/k8s belongs to another stack"],
    [{ tokenLifetimeSeconds: 599 }, "tokenLifetimeSeconds must be a whole number from 600"],
    [{ tokenLifetimeSeconds: 600, renewAfterSeconds: 600 }, "renewAfterSeconds must be a whole number from 1 to 599"],
    [{ renewAfterSeconds: 60 }, "renewAfterSeconds is for tokens that expire"],
    [{ tokenTimeoutSeconds: 0 }, "tokenTimeoutSeconds must be above 0"],
    [{ server: "http://a.invalid" }, "server must be a URL that starts with https://"],
    [{ proxyUrl: "proxy.invalid:3128" }, "proxyUrl must be a URL that starts with http://"],
    [{ clusterCaCertificate: "/etc/ca.pem" }, "clusterCaCertificate is not a PEM certificate"],
    [{ oidc: { ...oidc, users: [] } }, "oidc names nobody"],
    [{ oidc: { ...oidc, groups: ["system:authenticated"] } }, '"system:authenticated" cannot be an OIDC group'],
    [{ oidc: { ...oidc, issuerUrl: "login.invalid" } }, "oidc.issuerUrl must be a URL"],
    [{ oidc: { ...oidc, clientId: "" } }, "oidc.clientId is empty"],
    [{ oidc, tokenLifetimeSeconds: 600 }, "tokenLifetimeSeconds does not go with `oidc`"],
  ])("props, case %#", (props, message) => {
    expect(refusal(() => access(props))).toContain(`main/ci: ${message}`);
  });

  test.each([
    ["get", "pod", 'unknown resource "pod"'],
    ["get", "Deployments", 'unknown resource "Deployments"'],
    ["get", "apps/deployments", 'unknown resource "apps/deployments"'],
    ["get", "deployments.v1.apps", 'unknown resource "deployments.v1.apps"'],
    ["get", "certificates", 'unknown resource "certificates"'],
    ["read", "pods", 'unknown verb "read"'],
    ["get", "nodes", '"nodes" is in no namespace'],
    ["get", "/metrics", '"/metrics" is in no namespace'],
    [[], "pods", "a rule needs at least one verb"],
  ])("allow(%j, %j)", (verbs, resources, message) => {
    expect(() => access().allow(verbs, resources)).toThrow(`main/ci: ${message}`);
  });

  test("an empty list of names, which would mean every object", () => {
    expect(() => access().allow("get", "secrets", { names: [] })).toThrow("main/ci: names is empty");
  });

  test("access that grants nothing", () => {
    expect(() => synthesize(TerraformStack.of(access()))).toThrow(/main\/ci.*grants nothing/);
  });

  test("two constructs with one account", () => {
    const { stack, connection } = offlineConnection();
    new ClusterAccess(stack, "ci", { connection, namespace: "app" });
    new ClusterAccess(stack, "elsewhere", { connection, namespace: "web", name: "ci" });
    expect(refusal(() => new ClusterAccess(stack, "CI", { connection, namespace: "app" }))).toContain(
      'main/CI: main/ci already makes the kubernetes_service_account_v1 "app/ci"',
    );
  });

  test("asking OIDC access for an address to taint", () => {
    expect(() => access({ oidc }).address).toThrow("main/ci: OIDC access has no token");
  });
});
