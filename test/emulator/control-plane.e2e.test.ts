import { kubernetesRequest } from "../../lib/emulator";
import { startIssuer } from "../support/issuer";
import { certificatesOf, idOf, useEmulator, userOf, withUser } from "./harness";

const api = useEmulator({ controlPlanes: true });
const namespace = "/api/v1/namespaces/default";
let cluster: string;

beforeAll(async () => {
  cluster = await api.cluster();
});

async function asAdministrator(method: string, path: string, body?: object) {
  return kubernetesRequest<any>(await api.kubeconfig(cluster), method, path, body);
}

async function issueToken(): Promise<string> {
  return (await asAdministrator("POST", `${namespace}/serviceaccounts/default/token`, { spec: {} })).body.status.token;
}

async function whoIs(user: object) {
  const kubeconfig = withUser(await api.kubeconfig(cluster), user);
  const path = "/apis/authentication.k8s.io/v1/selfsubjectreviews";
  const { status, body } = await kubernetesRequest<any>(kubeconfig, "POST", path, {});
  return status === 201 ? body.status.userInfo : status;
}

test("a READY cluster serves, with its roles filled and its admission plugins on", async () => {
  const { rules } = (await asAdministrator("GET", "/apis/rbac.authorization.k8s.io/v1/clusterroles/view")).body;
  expect(rules.flatMap((rule: any) => rule.resources)).toContain("pods");
  const pod = { metadata: { name: "web" }, spec: { containers: [{ name: "web", image: "web:1" }] } };
  const { body } = await asAdministrator("POST", `${namespace}/pods`, pod);
  expect(body.spec.containers[0].imagePullPolicy).toBe("Always");
  expect(certificatesOf(await api.kubeconfig(cluster)).server).toBe(`https://${(await api.get(cluster)).url}`);
});

test("with workloads off, a pool makes no Node and a Deployment makes no pod", async () => {
  await api.pool(cluster);
  const labels = { app: "idle" };
  const template = { metadata: { labels }, spec: { containers: [{ name: "web", image: "web:1" }] } };
  const deployment = { metadata: { name: "idle" }, spec: { selector: { matchLabels: labels }, template } };
  expect((await asAdministrator("POST", "/apis/apps/v1/namespaces/default/deployments", deployment)).status).toBe(201);
  for (const path of ["/api/v1/nodes", "/apis/storage.k8s.io/v1/storageclasses", "/apis/apps/v1/replicasets"]) {
    expect((await asAdministrator("GET", path)).body.items).toEqual([]);
  }
});

test("a kubeconfig reset changes the CA, and keeps the address, the objects and the tokens", async () => {
  const old = await api.kubeconfig(cluster);
  const token = await issueToken();
  const created = await asAdministrator("POST", `${namespace}/configmaps`, { metadata: { name: "kept" } });
  expect(await whoIs(userOf(old))).toMatchObject({ username: "kubernetes-admin" });

  await api.emulator.stopApiServer(idOf(cluster));
  await expect(kubernetesRequest(old, "GET", "/version")).rejects.toMatchObject({ code: "ECONNREFUSED" });
  await api.ok("POST", `${cluster}/kubeconfig/reset`);

  await expect(kubernetesRequest(old, "GET", "/version")).rejects.toThrow("certificate signature failure");
  expect(await whoIs(userOf(old))).toBe(401);
  expect(await whoIs({ token })).toMatchObject({ username: "system:serviceaccount:default:default" });
  const { body } = await asAdministrator("GET", `${namespace}/configmaps/kept`);
  expect(body.metadata.uid).toBe(created.body.metadata.uid);
});

test("a kubeconfig reset revokes tokens when switched to", async () => {
  const token = await issueToken();
  api.emulator.setBehaviour({ serviceAccountKeyAfterKubeconfigReset: "new" });
  await api.ok("POST", `${cluster}/kubeconfig/reset`);
  expect(await whoIs({ token })).toBe(401);
});

test("OIDC is honoured until a full reset, which also loses objects and tokens", async () => {
  const issuer = await startIssuer("ES256");
  await api.ok("POST", `${cluster}/openIdConnect`, {
    ...issuer.settings,
    caContent: btoa(issuer.settings.caContent),
    signingAlgorithms: ["ES256"],
    usernamePrefix: "sso:",
    groupsClaim: ["teams"],
    groupsPrefix: "team:",
    requiredClaim: ["site=paris"],
  });
  const user = { token: await issuer.idToken("ada", { site: "paris", teams: ["ops"] }) };
  expect(await whoIs(user)).toMatchObject({ username: "sso:ada", groups: ["team:ops", "system:authenticated"] });
  expect(await whoIs({ token: await issuer.idToken("ada", { site: "lyon" }) })).toBe(401);

  const token = await issueToken();
  expect((await asAdministrator("POST", `${namespace}/secrets`, { metadata: { name: "lost" } })).status).toBe(201);
  await api.ok("POST", `${cluster}/reset`, {});
  expect((await asAdministrator("GET", `${namespace}/secrets/lost`)).status).toBe(404);
  expect([await whoIs(user), await whoIs({ token })]).toEqual([401, 401]);
});

test("an API server that cannot start puts the cluster in ERROR, with the reason", async () => {
  const warning = jest.spyOn(process, "emitWarning").mockImplementation();
  const settings = { issuerUrl: "https://127.0.0.1:1", clientId: "kubernetes", caContent: btoa("not a certificate") };
  await api.ok("POST", `${cluster}/openIdConnect`, settings);
  expect(await api.status(cluster)).toBe("ERROR");
  expect(warning).toHaveBeenCalledWith(expect.stringMatching(/kube-apiserver has stopped.*certificate/is));
  warning.mockRestore();
});
