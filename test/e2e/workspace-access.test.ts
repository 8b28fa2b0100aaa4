import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { TerraformOutput, TerraformStack, TerraformVariable } from "cdktf";
import { parse, parseAllDocuments } from "yaml";
import { UserWorkspace, WorkspaceBootstrapAccount, WorkspacePart, WorkspaceRoles } from "../../lib/workspace";
import { ClusterConnection } from "../../lib/connection/connection";
import { Emulator, findProgram, kubernetesRequest, startEmulator } from "../../lib/emulator";
import { AWKWARD, SITE_TEMPLATE, hookEnvText, scratch, workspaceCli } from "../workspace/support";
import { Deployment } from "../support/deployment";
import { eventually } from "../support/eventually";
import { describeWithReference, referencePath } from "../support/reference";

const RBAC = "/apis/rbac.authorization.k8s.io/v1";
const DOCKER_CONFIG = JSON.stringify({ auths: { "registry.test": { auth: "registry-password ${x}" } } });
const WORKSPACE_LABELS = { "app.kubernetes.io/name": "open-ondemand" };

const { root, write } = scratch();
const cli = workspaceCli(root);
const templates = write(SITE_TEMPLATE, "site.yaml");
const settings = {
  IMAGE_PULL_SECRET: "registry",
  REGISTRY_DOCKER_CONFIG_JSON: write(`\uFEFF${DOCKER_CONFIG}`, "docker ${x}.json"),
  USE_JOB_POD_REAPER: "true",
  NOTE: AWKWARD,
  PODS: "7",
};
const hookEnv = write(hookEnvText(settings));
const site = { hookEnv, parts: [WorkspacePart.templates(templates), WorkspacePart.podSecurity({ warn: "baseline" })] };

let emulator: Emulator;
let admin: string;
let bootstrap: string;
let kubectlProgram: string;
let deployment: Deployment;
let bootstrapDeployment: Deployment | undefined;

const connect = (stack: TerraformStack, kubeconfig: string) =>
  ClusterConnection.fromKubeconfig(stack, "cluster", { path: write(kubeconfig) });
const status = async (kubeconfig: string, method: string, url: string, body?: object) =>
  (await kubernetesRequest(kubeconfig, method, url, body)).status;
const read = async (url: string) => (await kubernetesRequest<any>(admin, "GET", url)).body;
const kubectl = (...args: string[]) =>
  spawnSync(kubectlProgram, args, { encoding: "utf8", env: { HOME: root, KUBECONFIG: write(admin) } });
const apply = (username: string, ...args: string[]) =>
  cli(["apply", username, hookEnv, ...args], {
    KUBECONFIG: write(bootstrap),
    PATH: `${path.dirname(kubectlProgram)}:${process.env.PATH}`,
  });

/** A workspace's objects as the API server stores them, without the user's name and the tools' own records. */
async function contents(username: string, namespace: string) {
  const kinds = "networkpolicies,rolebindings,roles,secrets,serviceaccounts,configmaps,resourcequotas,limitranges";
  const { items } = JSON.parse(kubectl("get", kinds, `--namespace=${namespace}`, "--output=json").stdout);
  const spelledOutByTerraform = { automountServiceAccountToken: true, immutable: false };
  const objects = items.map(({ metadata, status: _, ...object }: any) => [
    `${object.kind} ${metadata.name}`,
    { ...spelledOutByTerraform, ...object, note: metadata.annotations?.note },
  ]);
  const { labels } = (await read(`/api/v1/namespaces/${namespace}`)).metadata;
  const text = JSON.stringify({ labels, ...Object.fromEntries(objects) });
  return JSON.parse(text.replaceAll(namespace, "NS").replaceAll(username, "USER"));
}

beforeAll(async () => {
  emulator = await startEmulator({ workloads: false });
  admin = (await emulator.createCluster()).kubeconfig;
  kubectlProgram = await findProgram("kubectl");
  deployment = await Deployment.create("terraform", { TF_VAR_secret: AWKWARD });
  deployment.synth((stack) => {
    const connection = connect(stack, admin);
    const clientSecret = new TerraformVariable(stack, "secret", { type: "string" }).stringValue;
    const jo = new UserWorkspace(stack, "jo", { connection, username: "jo.smith", ...site, oidc: { clientSecret } });
    new WorkspaceRoles(stack, "roles", { connection });
    const account = new WorkspaceBootstrapAccount(stack, "bootstrap", { connection, ...site, allowHelmReleases: true });
    new TerraformOutput(stack, "bootstrap-kubeconfig", { value: account.kubeconfig });
    new TerraformOutput(stack, "jo-kubeconfig", { value: jo.kubeconfig });
  });
  await deployment.apply();
  bootstrap = deployment.output("bootstrap-kubeconfig");
});

afterAll(async () => {
  await emulator?.stop();
  deployment?.remove();
  bootstrapDeployment?.remove();
});

describe("a workspace made by Terraform", () => {
  test("holds each substituted value as one value", async () => {
    const objects = await contents("jo.smith", "user-jo-smith");
    const note = AWKWARD;
    expect(objects["ConfigMap site"]).toMatchObject({ note, data: { camelKey: note, owner: "USER in NS" } });
    expect(objects["ResourceQuota quota"]).toMatchObject({ note, spec: { hard: { pods: "7" } } });
    expect(Object.keys(objects).filter((name) => name.startsWith("Secret"))).toEqual(["Secret registry"]);
    expect(atob(objects["Secret registry"].data[".dockerconfigjson"])).toBe(DOCKER_CONFIG);
    expect(objects["ServiceAccount default"].imagePullSecrets).toEqual([{ name: "registry" }]);
    expect(objects.labels).toMatchObject({ ...WORKSPACE_LABELS, "pod-security.kubernetes.io/warn": "baseline" });
  });

  test("gives a kubeconfig whose user has the prefix, and keeps secrets out of the JSON and the log", () => {
    const config = {
      "idp-issuer-url": "https://idp.test/realms/main",
      "client-id": "ondemand",
      "client-secret": AWKWARD,
    };
    expect(parse(deployment.output("jo-kubeconfig"))).toMatchObject({
      clusters: [{ cluster: parse(admin).clusters[0].cluster }],
      contexts: [{ context: { user: "prod-jo.smith", namespace: "user-jo-smith" } }],
      users: [{ name: "prod-jo.smith", user: { "auth-provider": { name: "oidc", config } } }],
    });
    expect(deployment.configuration() + deployment.transcript).not.toMatch(/the-client-secret|registry-password/);
    expect(deployment.stateText()).not.toContain("the-client-secret");
    expect(deployment.transcript).toContain("jo-kubeconfig = <sensitive>");
  });

  test("has nothing to change after its user logs in", async () => {
    expect(apply("jo.smith", "--templates", templates)).toMatchObject({ status: 0, stderr: "" });
    const { annotations } = (await read("/api/v1/namespaces/user-jo-smith")).metadata;
    expect(annotations["openondemand.org/last-hook-execution"]).toMatch(/^\d{10}$/);
    expect(await deployment.plannedChanges()).toEqual([]);
  });

  test("comes back in one apply after the reaper has deleted it", async () => {
    const [namespace, before] = ["/api/v1/namespaces/user-jo-smith", await contents("jo.smith", "user-jo-smith")];
    await status(admin, "DELETE", namespace);
    await eventually(async () => expect(await status(admin, "GET", namespace)).toBe(404));
    await deployment.apply();
    expect(await contents("jo.smith", "user-jo-smith")).toEqual(before);
  });
});

describe("the bootstrap account", () => {
  test("creates the same workspace from the command line, and again with no change", async () => {
    const run = () => apply("al@lab.org", "--templates", templates, "--pod-security-warn", "baseline");
    const version = async () => (await read("/api/v1/namespaces/user-al-lab-org/secrets/registry")).metadata;
    expect(run()).toMatchObject({ status: 0, stderr: "" });
    const before = await version();
    expect(run()).toMatchObject({ status: 0, stderr: "" });
    expect(await version()).toEqual(before);
    expect(await contents("al@lab.org", "user-al-lab-org")).toEqual(await contents("jo.smith", "user-jo-smith"));
  });

  test("keeps the pull secrets of others at a login, and drops its own old one", async () => {
    const account = "/api/v1/namespaces/user-pat/serviceaccounts/default";
    const named = (name: string) => [
      "--templates",
      write(
        `{ apiVersion: v1, kind: ServiceAccount, metadata: { name: default }, imagePullSecrets: [{ name: ${name} }] }`,
      ),
    ];
    expect(apply("pat", ...named("old"))).toMatchObject({ status: 0, stderr: "" });
    await status(admin, "PATCH", account, { imagePullSecrets: [{ name: "old" }, { name: "theirs" }] });
    expect(apply("pat", ...named("new"))).toMatchObject({ status: 0, stderr: "" });
    expect((await read(account)).imagePullSecrets).toEqual([{ name: "theirs" }, { name: "new" }]);
  });

  test("creates the same workspace with OpenTofu", async () => {
    bootstrapDeployment = await Deployment.create("tofu");
    bootstrapDeployment.synth((stack) => {
      new UserWorkspace(stack, "digits", { connection: connect(stack, bootstrap), username: "4242", ...site });
    });
    await bootstrapDeployment.apply();
    expect(await contents("4242", "user-4242")).toEqual(await contents("jo.smith", "user-jo-smith"));
  });

  const self = [{ kind: "ServiceAccount", name: "ondemand", namespace: "ondemand" }];
  const binding = (role: string) => ({
    metadata: { name: "mine" },
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: role },
    subjects: self,
  });
  test.each<[string, string, string, object?]>([
    ["bind cluster-admin", "POST", `${RBAC}/clusterrolebindings`, binding("cluster-admin")],
    ["bind admin in a workspace", "POST", `${RBAC}/namespaces/user-jo-smith/rolebindings`, binding("admin")],
    ["bind the users' role elsewhere", "POST", `${RBAC}/namespaces/kube-system/rolebindings`, binding("ood-user")],
    ["edit its own role", "PATCH", `${RBAC}/clusterroles/ondemand`, { rules: [] }],
    ["read system Secrets", "GET", "/api/v1/namespaces/kube-system/secrets"],
    ["read a user's Secrets", "GET", "/api/v1/namespaces/user-jo-smith/secrets"],
    ["write a system Secret", "POST", "/api/v1/namespaces/kube-system/secrets", { metadata: { name: "mine" } }],
    [
      "read a system Secret through an empty patch",
      "PATCH",
      "/api/v1/namespaces/kube-system/secrets/sh.helm.release.v1.ondemand-bootstrap.v1",
      {},
    ],
    ["run a pod", "POST", "/api/v1/namespaces/user-jo-smith/pods", { metadata: { name: "mine" } }],
    ["label a system namespace", "PATCH", "/api/v1/namespaces/kube-system", { metadata: { labels: WORKSPACE_LABELS } }],
    ["leave its prefix", "POST", "/api/v1/namespaces", { metadata: { name: "other", labels: WORKSPACE_LABELS } }],
    ["delete a workspace", "DELETE", "/api/v1/namespaces/user-jo-smith"],
    [
      "delete its policy",
      "DELETE",
      "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies/ondemand-bootstrap",
    ],
  ])("cannot %s", async (_what, method, url, body = undefined) => {
    expect(await status(bootstrap, method, url, body)).toBe(403);
  });
});

test("a user works in their own namespace, and cannot read another's", () => {
  const secrets = (user: string, namespace: string) => kubectl(`--as=${user}`, "get", "secrets", "-n", namespace);
  expect(secrets("jo.smith", "user-jo-smith").stdout).toContain("registry");
  expect(secrets("al@lab.org", "user-jo-smith").stderr).toContain("Forbidden");
  expect(secrets("prod-jo.smith", "user-jo-smith").stderr).toContain("Forbidden");
});

describe("apply refuses, and writes nothing for,", () => {
  test.each([
    ["jo-smith", "user-jo-smith", /"jo-smith" .* "user-jo-smith", which seems to be another user's/],
    ["al.lab.org", "user-al-lab-org", /"al.lab.org" .* "user-al-lab-org", which belongs to "al@lab.org"/],
  ])("%s, who collides with an earlier user", async (username, namespace, message) => {
    if (namespace === "user-al-lab-org") apply("al@lab.org");
    expect(apply(username)).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
    expect(await status(admin, "GET", `${RBAC}/namespaces/${namespace}/rolebindings/${username}-ood-user`)).toBe(404);
  });

  test("a namespace that is no workspace, which the account could not adopt anyway", async () => {
    await status(admin, "POST", "/api/v1/namespaces", { metadata: { name: "user-db" } });
    expect(apply("db").stderr).toContain('"user-db", which exists and is not a workspace');
    const adoption = { metadata: { labels: WORKSPACE_LABELS } };
    expect(await status(bootstrap, "PATCH", "/api/v1/namespaces/user-db", adoption)).toBe(403);
  });

  test.each([
    ["an unknown kind", ["--templates", write("{ apiVersion: v1, kind: Quota, metadata: { name: q } }")], /"Quota"/],
    ["an unknown context", ["--context", "staging"], /cannot use the kubeconfig .*staging/],
    ["an empty kubeconfig", ["--kubeconfig", write("")], /cannot use the kubeconfig .*current-context/],
  ])("%s", async (_what, args, message) => {
    expect(apply("kim", ...args)).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
    expect(await status(admin, "GET", "/api/v1/namespaces/user-kim")).toBe(404);
  });
});

describeWithReference("Open OnDemand's own files", () => {
  const original = (name: string) => referencePath("formats/data/ondemand", name);
  const files = () =>
    ["namespace", "network-policy", "rolebinding", "job-pod-reaper"].map((name) => original(`yaml/${name}.yaml`));

  test("give the objects that are built in, through the shell hook's steps and as site templates", async () => {
    const variables: Record<string, string> = {
      ONDEMAND_USERNAME: "shelly",
      NAMESPACE: "user-shelly",
      TIMESTAMP: "1700000000",
      NETWORK_POLICY_ALLOW_CIDR: "10.0.0.5/32",
    };
    const text = files().map((file) => fs.readFileSync(file, "utf8").replace(/\$(\w+)/g, (_, name) => variables[name]));
    expect(kubectl("apply", "-f", write(text.join(""))).status).toBe(0);

    const plain = write(hookEnvText({ USE_JOB_POD_REAPER: "true" }));
    const parts = files().map((file) => WorkspacePart.templates(file));
    const second = deployment.at("second").synth((stack) => {
      const connection = connect(stack, bootstrap);
      new UserWorkspace(stack, "built-in", { connection, username: "billy", hookEnv: plain });
      const options = { namespacePrefix: "user-", allowCidr: "10.0.0.5/32", parts };
      new UserWorkspace(stack, "templated", { connection, username: "tammy", ...options });
    });
    await second.apply();

    const expected = await contents("shelly", "user-shelly");
    expect(await contents("tammy", "user-tammy")).toEqual(expected);
    // The one difference: a User has no namespace, and the API server ignores it.
    delete expected["RoleBinding USER-ood-user"].subjects[0].namespace;
    expect(await contents("billy", "user-billy")).toEqual(expected);
    expect(apply("shelly", ...files().flatMap((file) => ["--templates", file]))).toMatchObject({ status: 0 });
  });

  test("have the same users' roles", async () => {
    const objects = parseAllDocuments(fs.readFileSync(original("ondemand.yaml"), "utf8")).map((item) => item.toJS());
    for (const name of ["ood-user", "ood-initializer"]) {
      const { rules } = objects.find(({ metadata }) => metadata.name === name);
      const sorted = (list: any[]) => list.map((rule) => ({ ...rule, verbs: rule.verbs.toSorted() }));
      expect(sorted((await read(`${RBAC}/clusterroles/${name}`)).rules)).toEqual(sorted(rules));
    }
  });
});
