import { Construct } from "constructs";
import * as lib from "../../lib";
import { kubernetesRequest } from "../../lib/emulator";
import { engineEnvironment } from "../support/engine-environment";
import { expectRevoked, requestToken, status, tokenOf, withToken } from "../access/holder";
import { scratchFolders } from "../nutanix/fixtures";
import { converge, ROTATION, useCloud, WIPE } from "../support/cloud";
import { addEveryConstruct, EVERY_CONSTRUCT_FILES } from "../support/every-construct";
import { mainStack } from "../support/main-stack";
import { actAsOtherController, THEIR_METADATA, THEIR_PULL_SECRET } from "../support/other-controller";

const WORKSPACE = "/api/v1/namespaces/user-jo";
const ACCOUNTS = ["default", "builder"].map((name) => `${WORKSPACE}/serviceaccounts/${name}`);
const folder = scratchFolders()(EVERY_CONSTRUCT_FILES);
const cloud = useCloud("terraform");

test("the main job and every construct move from Kubernetes provider 2.38 to 3.1 and into a new construct, beside another controller", async () => {
  const { deployment } = cloud;
  const stack = mainStack(cloud, { rotations: { rotate: { triggers: { leaver: "none" } } } });
  const everything = (kubernetes?: string, pullSecret?: string) => (cluster: lib.Cluster) => {
    new lib.ProviderVersions(cluster, "versions", { kubernetes });
    const connection = cluster.connect();
    addEveryConstruct(lib, connection, folder, pullSecret, cluster.node.scope);
    const oidc = { issuerUrl: "https://issuer.invalid", clientId: "kube", groups: ["readers"] };
    new lib.ClusterAccess(cluster, "readers", { connection, namespace: "default", role: "view", oidc });
    const objects = [{ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "applied" }, data: { a: "b" } }];
    new lib.Manifests(cluster, "objects", { connection, namespace: "default", objects });
  };
  const asAdmin = async (method: string, url: string, body?: object) =>
    (await kubernetesRequest<any>(await stack.kubeconfig(), method, url, body)).body;
  const pullSecrets = () =>
    Promise.all(
      ACCOUNTS.map(async (url) => (await asAdmin("GET", url)).imagePullSecrets.map(({ name }) => name).sort()),
    );
  await stack.edit({ more: everything() }).apply();
  const workload = await stack.workload();

  // The new provider, the move and what others added give a plan nothing to do.
  const admin = await stack.kubeconfig();
  await actAsOtherController(deployment, () => admin);
  Object.assign(deployment.env, await engineEnvironment(undefined, { kubernetes: "3.1.0" }));
  const holder = (scope: Construct) => {
    lib.Addresses.keep(scope, "infrastructure", "");
    return new Construct(scope, "infrastructure");
  };
  stack.edit({ holder, more: everything("~> 3.1") });
  expect(deployment.configuration()).toContain('"path": "main/infrastructure/ci/');
  expect((await deployment.start("init", "-upgrade").finished).output).toContain("hashicorp/kubernetes v3.1.0");
  expect(await deployment.plannedChanges()).toEqual([]);

  // Our own entry in a shared list is still ours to repair.
  for (const url of ACCOUNTS) await asAdmin("PATCH", url, { imagePullSecrets: [THEIR_PULL_SECRET] });
  expect(await deployment.plannedChanges()).toEqual([
    expect.stringMatching(/^update kubernetes_default_service_account_v1\.jo_ServiceAccount_default_[0-9A-F]+$/),
    expect.stringMatching(/^update kubernetes_service_account_v1\.jo_ServiceAccount_builder_/),
  ]);
  for (const url of ACCOUNTS)
    await asAdmin("PATCH", url, { imagePullSecrets: [THEIR_PULL_SECRET, { name: "registry" }] });

  // A rotation, while the pull secret gets another name and the workspace's one label is repaired.
  await asAdmin("PATCH", WORKSPACE, { metadata: { labels: { "app.kubernetes.io/name": null } } });
  const tokens = ["ci", "bootstrap"].map((name) => tokenOf(deployment.output(`${name}-kubeconfig`)));
  tokens.push(...(await Promise.all(tokens.map((token) => requestToken(admin, token)))));
  cloud.forgetCalls();
  const rotations = { rotate: { triggers: { leaver: "jo" } } };
  await stack.edit({ rotations, more: everything("~> 3.1", "mirror") }).apply();
  expect(cloud.writes()).toEqual([ROTATION]);
  expect(await stack.workload()).toEqual(workload);
  expect(await pullSecrets()).toEqual(ACCOUNTS.map(() => [THEIR_PULL_SECRET.name, "mirror"]));
  expect((await asAdmin("GET", WORKSPACE)).metadata).toMatchObject({
    ...THEIR_METADATA,
    labels: { ...THEIR_METADATA.labels, "app.kubernetes.io/name": "open-ondemand" },
  });
  await Promise.all(tokens.map((token) => expectRevoked(withToken(deployment.output("ci-kubeconfig"), token))));
  expect(await status(deployment.output("bootstrap-kubeconfig"), WORKSPACE)).toBe(200);

  // The wipe has the new provider create every object.
  await converge(deployment, "-replace=ovhkube_reset.wipe");
  expect(cloud.writes()).toContain(WIPE);
  expect(await stack.workload()).toMatchObject({ greeting: "hello" });
  expect(await pullSecrets()).toEqual(ACCOUNTS.map(() => ["mirror"]));
  expect(await status(deployment.output("ci-kubeconfig"), "/api/v1/namespaces/default/secrets")).toBe(200);
  const { parameters } = await asAdmin("GET", "/apis/storage.k8s.io/v1/storageclasses/nutanix-volume");
  expect(parameters["csi.storage.k8s.io/controller-publish-secret-name"]).toBe("nutanix-csi-credentials");
  expect((await asAdmin("GET", "/api/v1/namespaces/default/configmaps/applied")).data).toEqual({ a: "b" });
  const bindings = await asAdmin("GET", "/apis/rbac.authorization.k8s.io/v1/namespaces/default/rolebindings");
  expect(bindings.items.flatMap(({ subjects }) => subjects)).toContainEqual(
    expect.objectContaining({ kind: "Group", name: "readers" }),
  );
  expect(deployment.transcript).not.toMatch(/deprecat|Check block assertion/i);

  // Removing all of it along with the resets is where Terraform is quickest to find a cycle.
  stack.edit({
    rotations: {},
    wipes: {},
    more: (cluster) => void new lib.ProviderVersions(cluster, "versions", { kubernetes: "~> 3.1" }),
  });
  expect(await deployment.plannedChanges("-refresh=false")).toContain("delete kubernetes_service_account_v1.ci");
});
