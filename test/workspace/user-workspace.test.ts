import { App, TerraformStack, TerraformVariable, Testing } from "cdktf";
import {
  UserWorkspace,
  UserWorkspaceProps,
  WorkspaceBootstrapAccount,
  WorkspacePart,
  WorkspaceRoles,
} from "../../lib/workspace";
import { ClusterConnection } from "../../lib/connection/connection";
import { SITE_TEMPLATE, hookEnvText, scratch } from "./support";

const { root, write } = scratch();
const kubeconfig = write(`
current-context: c
contexts: [{ name: c, context: { cluster: c, user: c } }]
clusters: [{ name: c, cluster: { server: "https://127.0.0.1:1" } }]
users: [{ name: c, user: {} }]`);

function site() {
  const stack = new TerraformStack(new App({ outdir: root, stackTraces: false }), "site");
  const connection = ClusterConnection.fromKubeconfig(stack, "cluster", { path: kubeconfig });
  const add = (username: string, props: Partial<UserWorkspaceProps> = {}, id = username) =>
    new UserWorkspace(stack, id, {
      connection,
      username,
      namespacePrefix: "user-",
      allowCidr: "10.0.0.5/32",
      ...props,
    });
  const resources = () => JSON.parse(Testing.synth(stack)).resource;
  return { stack, connection, add, resources };
}

test("dots and at signs leave the namespace, and stay in the RBAC subject", () => {
  const { add, resources } = site();
  add("jo.smith");
  add("jo@lab.org");
  const bindings = Object.values<any>(resources().kubernetes_role_binding_v1)
    .filter(({ subject }) => subject[0].kind === "User")
    .map(({ metadata, subject }) => [metadata[0].namespace, subject[0].name]);
  expect(bindings.sort()).toEqual([
    ["user-jo-lab-org", "jo@lab.org"],
    ["user-jo-smith", "jo.smith"],
  ]);
});

test("two users collide in one cluster, and not in two", () => {
  const { stack, add } = site();
  add("jo.smith");
  expect(() => add("jo-smith")).toThrow(
    'site/jo-smith: the user "jo-smith" would get the namespace "user-jo-smith", which belongs to "jo.smith"',
  );
  const connection = ClusterConnection.fromKubeconfig(stack, "other", { path: kubeconfig });
  expect(() => add("jo-smith", { connection }, "elsewhere")).not.toThrow();
});

test("the user prefix goes on the kubeconfig entry alone, and hook.env's client secret nowhere", () => {
  const { add, resources } = site();
  const config = { "idp-issuer-url": "https://idp.test/realms/main", "client-id": "ondemand" };
  expect(add("jo", { hookEnv: write(hookEnvText()) }).kubeconfigUser).toEqual({
    name: "prod-jo",
    user: { "auth-provider": { name: "oidc", config } },
  });
  expect(JSON.stringify(resources())).not.toMatch(/prod-|the-client-secret/);
});

const pullSecret = (text: string, name = "pull") => ({ imagePullSecret: { name, dockerConfigPath: write(text) } });
const fromFile = (changes: Record<string, string>) => ({ allowCidr: undefined, hookEnv: write(hookEnvText(changes)) });

test.each<[string, Partial<UserWorkspaceProps>, RegExp]>([
  ["Jo_S", {}, /^site\/w: the user "Jo_S" would get the namespace "user-Jo_S", which is invalid/],
  ["jo.", {}, /"user-jo-", which is invalid/],
  ["j".repeat(59), {}, /longer than 63 characters/],
  ["", {}, /user name "" is not an Open OnDemand login/],
  ["system:admin", {}, /"system:admin" is not an Open OnDemand login/],
  ["kube.system", { namespacePrefix: "" }, /"kube-system", which belongs to the system/],
  ["default", { namespacePrefix: "" }, /"default", which belongs to the system/],
  ["demand", { namespacePrefix: "on" }, /"ondemand", which belongs to the system/],
  ["jo", { namespacePrefix: "User_" }, /prefix "User_" cannot start a namespace/],
  ["jo", { allowCidr: undefined }, /Set allowCidr/],
  ["jo", { allowCidr: "10.0.0.5" }, /allowCidr is "10.0.0.5", which is no CIDR/],
  ["jo", { allowCidr: "10.0.0.0/33" }, /"10.0.0.0\/33", which is no CIDR/],
  ["jo", fromFile({ NETWORK_POLICY_ALLOW_CIDR: "10.0.0.256/32" }), /NETWORK_POLICY_ALLOW_CIDR of .* is no CIDR/],
  ["jo", fromFile({ USE_POD_SECURITY_POLICY: "true" }), /POLICY=true, but PodSecurityPolicy was removed/],
  ["jo", fromFile({ IMAGE_PULL_SECRET: "pull" }), /does not set REGISTRY_DOCKER_CONFIG_JSON/],
  ["jo", pullSecret("hunter2"), /file-\d+ is not a Docker config: it holds no JSON object/],
  ["jo", pullSecret('{\r\n  "auth": "hunter2",\r\n}'), /file-\d+, line 3, column 1: not valid JSON: remove the comma/],
  ["jo", pullSecret('{ "auth": hunter2 }'), /line 1, column 11: not valid JSON: invalid symbol/],
  ["jo", pullSecret('{ "a": 1 // hunter2\n}'), /line 1, column 10: not valid JSON: invalid comment token/],
  ["jo", pullSecret("{}", "My Secret"), /image pull Secret is "My Secret": use up to 253/],
  ["jo", { oidc: { clientSecret: "hunter2" } }, /oidc.clientSecret is plain text/],
])("refuses %j with %j", (username, props, message) => {
  expect(() => site().add(username, props, "w")).toThrow(message);
  expect(() => site().add(username, props, "w")).not.toThrow(/hunter2/);
});

test("the CIDR may be a token, and the user's name may not", () => {
  const { stack, add, resources } = site();
  const token = new TerraformVariable(stack, "value", {}).stringValue;
  add("jo", { allowCidr: `${token}/32` });
  expect(JSON.stringify(resources().kubernetes_network_policy_v1)).toContain('"cidr":"${var.value}/32"');
  expect(() => add(token, {}, "w")).toThrow("username is needed at synth");
});

test("refuses Pod Security that would do nothing, and says that PodSecurityPolicy is gone", () => {
  expect(() => WorkspacePart.podSecurity({})).toThrow("needs a level for at least one of enforce, audit, warn");
  expect(() => WorkspacePart.podSecurity({ warn: "strict" as any })).toThrow('"strict" is no Pod Security level');
  expect(() => WorkspacePart.podSecurityPolicy()).toThrow("removed in Kubernetes 1.25");
});

test("refuses a template object that two workspaces would share, or that the bootstrap account could not make", () => {
  const { stack, connection, add } = site();
  const role = "{ apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: { name: shared } }";
  const parts = [WorkspacePart.templates(write(role))];
  add("jo", { parts });
  expect(() => add("al", { parts })).toThrow(/site\/jo already makes the .* "shared"/);
  expect(() => new WorkspaceBootstrapAccount(stack, "bootstrap", { connection, parts })).toThrow(
    'the ClusterRole "shared", but the bootstrap account writes only inside workspaces',
  );
});

test("Terraform addresses stay as released", () => {
  const { stack, connection, add, resources } = site();
  new WorkspaceRoles(stack, "roles", { connection });
  new WorkspaceBootstrapAccount(stack, "bootstrap", { connection });
  const parts = [WorkspacePart.jobPodReaper(), WorkspacePart.templates(write(SITE_TEMPLATE))];
  add("jo", { parts, variables: { NOTE: "", PODS: "1" }, ...pullSecret("{}") });
  const addresses = Object.entries<object>(resources()).flatMap(([type, named]) =>
    Object.keys(named).map((name) => `${type}.${name}`),
  );
  expect(addresses).toMatchInlineSnapshot(`
   [
     "helm_release.bootstrap_policy_FCA89672",
     "helm_release.jo_templates_2D9C0077",
     "kubernetes_cluster_role_binding_v1.bootstrap_ClusterRoleBinding_ondemand_D37FFB90",
     "kubernetes_cluster_role_v1.bootstrap_ClusterRole_ondemand_B7724372",
     "kubernetes_cluster_role_v1.roles_ClusterRole_ood-initializer_0D083CA6",
     "kubernetes_cluster_role_v1.roles_ClusterRole_ood-user_C34408AA",
     "kubernetes_config_map_v1.jo_ConfigMap_site_4C92B724",
     "kubernetes_default_service_account_v1.jo_ServiceAccount_default_A3531AEC",
     "kubernetes_default_service_account_v1.jo_ServiceAccount_default_live_E0EA7A24",
     "kubernetes_namespace_v1.jo_Namespace_user-jo_02107655",
     "kubernetes_namespace_v1.roles_Namespace_ondemand_887FB95A",
     "kubernetes_network_policy_v1.jo_NetworkPolicy_deny-from-other-namespaces_ACA5AB8C",
     "kubernetes_network_policy_v1.jo_NetworkPolicy_dns-only_5458B4D6",
     "kubernetes_role_binding_v1.jo_RoleBinding_events_E41A1DAC",
     "kubernetes_role_binding_v1.jo_RoleBinding_jo-job-pod-reaper-rolebinding_BCCBE4F8",
     "kubernetes_role_binding_v1.jo_RoleBinding_jo-ood-initializer_8D1BCBE5",
     "kubernetes_role_binding_v1.jo_RoleBinding_jo-ood-user_C55150D5",
     "kubernetes_role_v1.jo_Role_events_2D03D342",
     "kubernetes_secret_v1.bootstrap",
     "kubernetes_secret_v1.jo_Secret_pull_4166D093",
     "kubernetes_service_account_v1.bootstrap",
     "terraform_data.bootstrap_issued-under_A407889A",
   ]
  `);
});
