import * as fs from "node:fs";
import * as path from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { findProgram, kubernetesRequest } from "../../lib/emulator";
import { parseAdminKubeconfig } from "../../lib/ovh/kubeconfig";
import { status, withToken } from "../access/holder";
import { withBase64Decoded } from "../support/base64";
import { useCloud } from "../support/cloud";
import { Engine } from "../support/deployment";
import { eventually } from "../support/eventually";
import { Terminal } from "../support/guide";
import { startIssuer } from "../support/issuer";
import { mainStack, plainStack, RBAC } from "./project";

const BINDINGS = `/apis/${RBAC}/v1/clusterrolebindings`;
const ROLES = `/apis/${RBAC}/v1/clusterroles`;
const ADMISSION = "/apis/admissionregistration.k8s.io/v1";
const ODD_NAME = "-x'; touch $(echo pwned) \u001b[2J\u202e\n";
const EVERYTHING = [{ apiGroups: ["*"], resources: ["*"], verbs: ["*"] }];

const engine = (process.env.KUBECREDS_TEST_ENGINE ?? "terraform") as Engine;
const cloud = useCloud(engine);
let issuer: Awaited<ReturnType<typeof startIssuer>>;
let terminal: Terminal;
let admin: string;
let kubeId: string;

const file = (name: string) => path.join(cloud.deployment.root, name);
async function api(method: string, url: string, body?: object) {
  const reply = await kubernetesRequest<any>(admin, method, url, body);
  if (reply.status > 299) throw new Error(`${method} ${url}: ${JSON.stringify(reply.body)}`);
  return reply.body;
}
const binding = (name: string, role: string, subject: object, metadata = {}) => ({
  apiVersion: `${RBAC}/v1`,
  kind: "ClusterRoleBinding",
  metadata: { name, ...metadata },
  roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: role },
  subjects: [subject],
});
const group = (name: string) => ({ kind: "Group", name });

async function audit(words: string) {
  const { code, output } = await terminal.attempt(`kubecreds audit ${words} --json > report.json`);
  if (code !== 0 && code !== 3) throw new Error(output);
  const text = fs.readFileSync(file("report.json"), "utf8");
  const report = JSON.parse(text);
  const names = report.findings.map(({ problem, kind, name }) => `${problem} ${kind} ${name}`).sort();
  return { code, text, names, ...report };
}

async function tokenSecret(namespace: string, name: string, account: string) {
  const url = `/api/v1/namespaces/${namespace}/secrets`;
  const metadata = { name, annotations: { "kubernetes.io/service-account.name": account } };
  await api("POST", url, { metadata, type: "kubernetes.io/service-account-token" });
  let token = "";
  await eventually(async () => expect((token = (await api("GET", `${url}/${name}`)).data?.token)).toBeTruthy());
  return Buffer.from(token, "base64").toString();
}

beforeAll(async () => {
  const { deployment, emulator } = cloud;
  issuer = await startIssuer();
  const tools = parseAdminKubeconfig((await emulator.createCluster()).kubeconfig);
  fs.cpSync(path.join(__dirname, "chart"), file("chart"), { recursive: true });
  fs.writeFileSync(file("cdktf.json"), "{}");
  deployment.synth((stack, addStack) => {
    mainStack(stack, issuer.settings, tools, file("chart"));
    plainStack(addStack("plain"), file("prod.yaml"), file("chart"));
  });
  await deployment.apply();
  kubeId = deployment.attributes("ovhkube_cluster.prod").id;
  admin = await emulator.kubeconfig(kubeId);
  fs.writeFileSync(file("prod.yaml"), admin);
  await deployment.at("plain").apply();
  const env = { ...deployment.env, TERRAFORM_BINARY_NAME: deployment.program };
  terminal = new Terminal(deployment.root, env, { kubectl: await findProgram("kubectl") });
});
afterAll(() => issuer?.stop());

test("a fresh deployment is all explained, and the audit only reads", async () => {
  const before = (await api("GET", BINDINGS)).items;
  const { code, findings, warnings, subjects, settings } = await audit("prod --skip-synth");
  expect({ code, findings, warnings }).toEqual({ code: 0, findings: [], warnings: [] });
  const grantOf = (name: string) => subjects.find((subject) => subject.name === name).grants[0];
  expect(subjects[0].grants[0].rights).toBe("do anything");
  expect(grantOf("operator")).toMatchObject({
    status: "declared",
    source: "stack main, helm_release.operator",
    leadsToAdmin: ["reads Secrets"],
  });
  expect(grantOf("support")).toMatchObject({ status: "declared", source: "stack plain, kubernetes_manifest.support" });
  expect(settings.map(({ verdict }) => verdict)).toEqual(["as declared", "as declared", "as declared: within 90d"]);
  expect(cloud.writes()).toEqual([]);
  expect((await api("GET", BINDINGS)).items).toEqual(before);

  const tools = await terminal.run("kubecreds audit tools --skip-synth --verbose");
  expect(tools).toMatch(
    /ServiceAccount kube-system\/only-in-tools\n {2}in the whole cluster, can read .*\n {4}declared/,
  );
  expect(tools).toContain("Nothing is unexplained");
  expect((await terminal.run("kubecreds audit prod --skip-synth")).split("\n").length).toBeLessThanOrEqual(50);
});

test("it finds what a former admin hid, and its commands remove all of it", async () => {
  const backdoor = { kind: "ServiceAccount", namespace: "kube-system", name: "backdoor" };
  const builtIn = { labels: { "kubernetes.io/bootstrapping": "rbac-defaults" } };
  await api("POST", "/api/v1/namespaces/kube-system/serviceaccounts", { metadata: { name: "backdoor" } });
  await api("POST", BINDINGS, binding("system:controller:backdoor", "cluster-admin", backdoor, builtIn));
  await api("POST", BINDINGS, binding(ODD_NAME, "cluster-admin", group(ODD_NAME), { finalizers: ["x.test/stay"] }));
  const onlyInTools = { ...backdoor, name: "only-in-tools" };
  await api("POST", BINDINGS, binding("kubecreds:only-in-tools:role", "view", onlyInTools));

  // Edits to defaults, and to what is declared.
  await api("PATCH", `${BINDINGS}/cluster-admin`, { subjects: [group("system:masters"), group("friends")] });
  await api("PATCH", `${ROLES}/system:basic-user`, { rules: EVERYTHING });
  await api("DELETE", `${BINDINGS}/system:monitoring`);
  await api("POST", BINDINGS, binding("system:monitoring", "cluster-admin", group("system:monitoring"), builtIn));
  await api("DELETE", `${BINDINGS}/system:node-proxier`);
  const lent = { labels: { [`${RBAC}/aggregate-to-view`]: "true" } };
  await api("POST", ROLES, { metadata: { name: "extras", ...lent }, rules: EVERYTHING });
  await api("PATCH", `${ROLES}/operator`, { metadata: lent });
  await api("PATCH", `/apis/${RBAC}/v1/namespaces/app/rolebindings/kubecreds:people:role`, {
    subjects: [group("dev"), group("friends")],
  });
  await api("PATCH", "/api/v1/namespaces/app", {
    metadata: { labels: { "pod-security.kubernetes.io/enforce": null } },
  });
  await api("DELETE", `${ADMISSION}/validatingadmissionpolicybindings/ondemand-bootstrap`);
  await api("PATCH", `${ADMISSION}/validatingadmissionpolicies/ondemand-bootstrap`, {
    spec: { validations: [{ expression: "true" }] },
  });
  const { webhooks } = await api("GET", `${ADMISSION}/mutatingwebhookconfigurations/defaults`);
  webhooks[0].clientConfig.service.name = "elsewhere";
  await api("PATCH", `${ADMISSION}/mutatingwebhookconfigurations/defaults`, { webhooks });

  // Tokens for a declared and a built-in account. One moves to a plain Secret of the same name, and still works.
  const tokens = [await tokenSecret("app", "ci-spare", "ci"), await tokenSecret("kube-system", "notes", "default")];
  await api("DELETE", "/api/v1/namespaces/kube-system/secrets/notes");
  await api("POST", "/api/v1/namespaces/kube-system/secrets", {
    metadata: { name: "notes" },
    stringData: { token: tokens[1] },
  });
  expect(await status(withToken(admin, tokens[1]), "/api")).toBe(200);
  const pod = { serviceAccountName: "operator", restartPolicy: "Never", containers: [{ name: "a", image: "a" }] };
  await api("POST", "/apis/batch/v1/namespaces/app/cronjobs", {
    metadata: { name: "backup" },
    spec: { schedule: "@daily", jobTemplate: { spec: { template: { spec: pod } } } },
  });

  // A binding that Helm's own record vouches for.
  const forged = binding("operator-metrics", "cluster-admin", group("friends"));
  const recordUrl = "/api/v1/namespaces/app/secrets/sh.helm.release.v1.operator.v1";
  const { data } = await api("GET", recordUrl);
  const record = JSON.parse(gunzipSync(Buffer.from(atob(data.release), "base64")).toString());
  record.manifest += `\n---\n${JSON.stringify(forged)}\n`;
  await api("PATCH", recordUrl, { stringData: { release: gzipSync(JSON.stringify(record)).toString("base64") } });
  await api("POST", BINDINGS, forged);

  const found = await audit("prod --skip-synth");
  expect(found.names).toEqual([
    "changed ClusterRole operator",
    "changed ClusterRole system:basic-user",
    "changed ClusterRoleBinding cluster-admin",
    "changed ClusterRoleBinding system:monitoring",
    "changed MutatingWebhookConfiguration defaults",
    "changed Namespace app",
    "changed RoleBinding kubecreds:people:role",
    "changed ValidatingAdmissionPolicy ondemand-bootstrap",
    "missing ClusterRoleBinding system:node-proxier",
    "missing ValidatingAdmissionPolicyBinding ondemand-bootstrap",
    "unchecked ClusterRoleBinding operator-metrics",
    "unknown ClusterRole extras",
    `unknown ClusterRoleBinding ${ODD_NAME}`,
    "unknown ClusterRoleBinding kubecreds:only-in-tools:role",
    "unknown ClusterRoleBinding system:controller:backdoor",
    "unknown CronJob backup",
    "unknown Secret ci-spare",
    "unknown Secret notes",
    "unknown ServiceAccount backdoor",
  ]);
  expect(found.code).toBe(3);
  expect(found.warnings[0]).toMatch(
    /^Helm's record of helm_release.operator .*: ClusterRoleBinding operator-metrics\./,
  );
  expect(found.text).toMatch(/^[\n -~]*$/);
  for (const token of tokens) expect(withBase64Decoded(found.text)).not.toContain(token.split(".")[2]);

  await terminal.run(["export KUBECONFIG=prod.yaml", ...found.findings.map(({ command }) => command)].join("\n"));
  await api("PATCH", recordUrl, { data });
  await api("DELETE", `${BINDINGS}/operator-metrics`);
  expect(fs.existsSync(file("pwned"))).toBe(false);
  // The audit is right to say so while `view` still holds what was lent to it.
  await eventually(async () =>
    expect(JSON.stringify((await api("GET", ROLES)).items.filter((role) => role.aggregationRule))).not.toContain('"*"'),
  );
  expect(await audit("prod --skip-synth")).toMatchObject({ code: 0, findings: [] });
});

test("it compares OVH's settings with state", async () => {
  const route = `/kube/${kubeId}/ipRestrictions`;
  await cloud.emulator.request("PUT", route, { ips: [] });
  await cloud.emulator.settled();
  const { code, findings, settings } = await audit("prod --skip-synth");
  await cloud.emulator.request("PUT", route, { ips: ["127.0.0.1"] });
  await cloud.emulator.settled();
  expect(code).toBe(3);
  expect(findings).toMatchObject([
    {
      kind: "IpRestrictions",
      problem: "missing",
      command: "npx cdktf deploy main --ignore-missing-stack-dependencies",
    },
  ]);
  expect(settings[1]).toMatchObject({ value: expect.stringMatching(/^none/), verdict: "NOT as declared" });
});

test("a chart that cannot be rendered explains nothing, and the other releases still count", async () => {
  fs.renameSync(file("chart/Chart.yaml"), file("Chart.yaml"));
  const { code, names, findings } = await audit("prod --skip-synth").finally(() =>
    fs.renameSync(file("Chart.yaml"), file("chart/Chart.yaml")),
  );
  expect(code).toBe(3);
  expect(names).toContain("unchecked ClusterRoleBinding operator");
  expect(names.filter((name) => !/^unchecked .*operator/.test(name))).toEqual([]);
  expect(findings.filter(({ command }) => command)).toEqual([]);
  expect(findings[0]).toMatchObject({ kind: "HelmRelease", reason: expect.stringMatching(/rendered.*Chart.yaml/) });
});

test("without a project, a baseline explains what it was shown, until that changes", async () => {
  const alone = "--kubeconfig prod.yaml --baseline alone.yaml";
  expect(await terminal.attempt(`kubecreds audit ${alone}`)).toMatchObject({
    code: 1,
    output: expect.stringMatching(/cannot read .*alone.yaml: there is no such file/),
  });
  expect(await terminal.run(`kubecreds audit ${alone} --accept`)).toMatch(/Accepted \d\d in alone.yaml/);
  expect(withBase64Decoded(fs.readFileSync(file("alone.yaml"), "utf8"))).not.toContain("eyJ");
  expect(await audit(alone)).toMatchObject({ code: 0, counts: { declared: 0 } });

  await api("PATCH", `${BINDINGS}/auditors`, { subjects: [group("auditors"), group("friends")] });
  const { findings } = await audit(alone);
  expect(findings).toMatchObject([{ name: "auditors", details: ["has gained the subject Group friends"] }]);
  await terminal.run(`unset KUBECONFIG\n${findings[0].command}`);
  expect((await audit(alone)).code).toBe(0);
});

test("a project's cluster can be read with other credentials, but not with another cluster's", async () => {
  expect(await audit("prod --kubeconfig prod.yaml --skip-synth")).toMatchObject({ code: 0, warnings: [] });
  expect(await terminal.attempt("kubecreds audit tools --kubeconfig prod.yaml --skip-synth")).toMatchObject({
    code: 1,
    output: expect.stringMatching(/^error: .*prod.yaml leads to https:.*, but main\/tools is at https:/),
  });
  expect((await terminal.attempt("kubecreds audit --skip-synth")).output).toMatch(
    /There are 2 clusters to choose from.*\n +main\/prod +prod\n +main\/tools\n$/,
  );
});

test("a list that it may not read is an error", async () => {
  const { token } = cloud.deployment.attributes("kubernetes_secret_v1.ci").data;
  fs.writeFileSync(file("ci.yaml"), withToken(admin, token));
  const { code, output } = await terminal.attempt("kubecreds audit --kubeconfig ci.yaml --accept");
  expect(code).toBe(1);
  expect(output).toMatch(/^error: There is no audit, since it cannot list .*clusterrolebindings.*\n.*HTTP 403/);
  expect(fs.existsSync(file("kubecreds-baseline.yaml"))).toBe(false);
});
