import { execFile } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { promisify } from "node:util";
import { NamespaceV1 } from "@cdktf/provider-kubernetes/lib/namespace-v1";
import { TerraformOutput } from "cdktf";
import { parse, stringify } from "yaml";
import {
  ArgoCdClusterSecret,
  Cluster,
  ClusterAccess,
  ClusterApiKubeconfigSecret,
  ClusterConnection,
  ClusterReset,
  IstioRemoteSecret,
  KubeconfigReset,
  LinkerdRemoteSecret,
  OvhKubeProvider,
  ServiceAccountToken,
} from "../../lib";
import { findProgram, kubernetesRequest } from "../../lib/emulator";
import { expectRevoked, expectStatuses, requestToken, status, tokenOf, withToken } from "../access/holder";
import { withBase64Decoded } from "../support/base64";
import { converge, ROTATION, useCloud } from "../support/cloud";
import { eventually } from "../support/eventually";
import { isFullRun, testedEngines, testInFullRun } from "../support/full";
import { startIssuer } from "../support/issuer";
import { actAsOtherController, THEIR_METADATA, THEIR_PULL_SECRET } from "../support/other-controller";

const AWKWARD = 'a "b": ${c} %{d} \\ é\n#';
const DEPLOYMENTS = "/apis/apps/v1/namespaces/linkerd-multicluster/deployments";
const pods = (namespace: string) => `/api/v1/namespaces/${namespace}/pods`;

describe.each(testedEngines)("scoped access on %s", (engine) => {
  const cloud = useCloud(engine);
  const testOnce = engine === "terraform" ? test : () => {};
  const output = (name: string): string => cloud.deployment.output(name);
  const kubeId = () => cloud.deployment.attributes("ovhkube_cluster.prod").id;
  let issuer: Awaited<ReturnType<typeof startIssuer>>;
  let tools: string;
  let ciAddress: string;

  beforeAll(async () => {
    issuer = await startIssuer();
    tools = (await cloud.emulator.createCluster()).kubeconfig;
    const toolsFile = path.join(cloud.deployment.root, "tools.yaml");
    fs.writeFileSync(toolsFile, tools);
    const labels = { app: "mirror" };
    const template = { metadata: { labels }, spec: { containers: [{ name: "mirror", image: "mirror" }] } };
    await status(tools, "/api/v1/namespaces", "POST", { metadata: { name: "linkerd-multicluster" } });
    await status(tools, DEPLOYMENTS, "POST", {
      metadata: { name: "controller-prod" },
      spec: { replicas: 0, selector: { matchLabels: labels }, template },
    });

    cloud.deployment.synth((stack) => {
      new OvhKubeProvider(stack, "ovh");
      const cluster = new Cluster(stack, "prod", { name: "prod", region: "GRA11", deletionProtection: false });
      cluster.setOidc({ ...issuer.settings, usernamePrefix: "sso:", groupsClaim: ["groups"], groupsPrefix: "sso:" });
      new KubeconfigReset(stack, "rotate", { cluster });
      new ClusterReset(stack, "wipe", { cluster });
      const connection = cluster.connect();
      const consumer = ClusterConnection.fromKubeconfig(stack, "tools", { path: toolsFile });
      const namespace = (name: string, { kubernetes } = connection) =>
        new NamespaceV1(stack, name, { provider: kubernetes, metadata: { name } }).metadata.name;
      namespace("app");
      const web = namespace("web");
      for (const name of ["istio-system", "linkerd", "argocd"]) namespace(name, consumer);

      const access = {
        ci: new ClusterAccess(stack, "ci", { connection, namespace: "app", role: "view", contextName: AWKWARD }),
        deployer: new ClusterAccess(stack, "deployer", { connection, namespaces: ["app", web] })
          .allowRead("pods", "deployments")
          .allow("create", "configmaps")
          .allow("get", "secrets", { names: ["registry"] }),
        monitor: new ClusterAccess(stack, "monitor", {
          connection,
          clusterWide: true,
          reissueOnRotation: false,
        }).allowRead("nodes", "/logs"),
        nightly: new ClusterAccess(stack, "nightly", {
          connection,
          namespace: web,
          role: "edit",
          tokenLifetimeSeconds: 86400,
          uniqueContext: true,
        }),
        people: new ClusterAccess(stack, "people", {
          connection,
          namespace: "app",
          role: "view",
          oidc: { ...issuer.settings, users: [`sso:${AWKWARD}`], groups: ["sso:ops"], extraScopes: ["groups"] },
        }),
      };
      ciAddress = access.ci.address;
      for (const [name, { kubeconfig }] of Object.entries(access)) {
        new TerraformOutput(stack, `${name}-kubeconfig`, { value: kubeconfig });
      }
      const robot = new ServiceAccountToken(stack, "robot", { connection, namespace: "app" });
      new TerraformOutput(stack, "robot-token", { value: robot.token });
      new TerraformOutput(stack, "robot-ca", { value: robot.clusterCaCertificate });

      const link = { connection, consumer, clusterName: "prod" };
      new IstioRemoteSecret(stack, "istio", link);
      new LinkerdRemoteSecret(stack, "mirror", {
        ...link,
        trustDomain: "prod.example",
        mirrorDeployment: "controller-prod",
      });
      new ArgoCdClusterSecret(stack, "argo", { ...link, labels: { env: "prod" } });
      new ArgoCdClusterSecret(stack, "argo-app", {
        ...link,
        clusterName: "app",
        managedNamespaces: ["app", web],
        project: AWKWARD,
        shard: 0,
      });
      new ClusterApiKubeconfigSecret(stack, "capi", link);
    });
    await cloud.deployment.apply();
  });
  afterAll(() => issuer?.stop());

  async function stored(namespace: string, name: string) {
    const { body } = await kubernetesRequest<any>(tools, "GET", `/api/v1/namespaces/${namespace}/secrets/${name}`);
    const data = Object.entries<string>(body.data).map(([key, value]) => [
      key,
      Buffer.from(value, "base64").toString(),
    ]);
    return {
      type: body.type,
      labels: body.metadata.labels,
      annotations: body.metadata.annotations,
      data: Object.fromEntries(data),
    };
  }

  /** What Argo CD makes of a cluster Secret. */
  async function argoKubeconfig(name: string) {
    const { server, config } = (await stored("argocd", name)).data;
    const { bearerToken, tlsClientConfig } = JSON.parse(config);
    expect(tlsClientConfig.insecure).toBe(false);
    return stringify({
      "current-context": "argo",
      contexts: [{ name: "argo", context: { cluster: "argo", user: "argo" } }],
      clusters: [{ name: "argo", cluster: { server, "certificate-authority-data": tlsClientConfig.caData } }],
      users: [{ name: "argo", user: { token: bearerToken } }],
    });
  }

  /** Every token's kubeconfig, from the outputs and from the other cluster's Secrets. */
  async function handedOut() {
    const robot = parse(withToken(output("ci-kubeconfig"), output("robot-token")));
    robot.clusters[0].cluster["certificate-authority-data"] = btoa(output("robot-ca"));
    return {
      ci: output("ci-kubeconfig"),
      deployer: output("deployer-kubeconfig"),
      monitor: output("monitor-kubeconfig"),
      nightly: output("nightly-kubeconfig"),
      robot: stringify(robot),
      istio: (await stored("istio-system", "istio-remote-secret-prod")).data.prod,
      mirror: (await stored("linkerd-multicluster", "cluster-credentials-prod")).data.kubeconfig,
      destination: (await stored("linkerd", "cluster-credentials-prod")).data.kubeconfig,
      argo: await argoKubeconfig("cluster-prod"),
      argoApp: await argoKubeconfig("cluster-app"),
      capi: (await stored("default", "prod-kubeconfig")).data.value,
    };
  }

  /** A 404 shows that the request was allowed. */
  async function expectExactRights() {
    const held = await handedOut();
    const secrets = "/api/v1/namespaces/app/secrets";
    const configMaps = "/api/v1/namespaces/web/configmaps";
    const create = (kubeconfig) => status(kubeconfig, configMaps, "POST", { metadata: { generateName: "test-" } });
    await expectStatuses(held.ci, { [pods("app")]: 200, [pods("web")]: 403, [secrets]: 403, "/api/v1/nodes": 403 });
    await expectStatuses(held.deployer, {
      [pods("app")]: 200,
      "/apis/apps/v1/namespaces/web/deployments": 200,
      [`${secrets}/registry`]: 404,
      [`${secrets}/other`]: 403,
      [pods("default")]: 403,
      [configMaps]: 403,
    });
    await expectStatuses(held.monitor, { "/api/v1/nodes": 200, "/logs": 404, "/metrics": 403, [pods("app")]: 403 });
    await expectStatuses(held.nightly, { [pods("web")]: 200, [pods("app")]: 403 });
    await expectStatuses(held.robot, { "/api": 200, [pods("app")]: 403 });
    await expectStatuses(held.istio, {
      "/api/v1/secrets": 200,
      "/apis/discovery.k8s.io/v1/endpointslices": 200,
      "/apis/networking.istio.io/v1/gateways": 404,
      "/apis/apps/v1/deployments": 403,
    });
    for (const linkerd of [held.mirror, held.destination]) {
      await expectStatuses(linkerd, {
        "/api/v1/services": 200,
        "/api/v1/namespaces/linkerd/configmaps/linkerd-config": 404,
        [configMaps]: 403,
        [secrets]: 403,
      });
    }
    await expectStatuses(held.argoApp, { [secrets]: 200, [pods("web")]: 200, [pods("default")]: 403 });
    for (const admin of [held.argo, held.capi])
      await expectStatuses(admin, { "/api/v1/secrets": 200, "/metrics": 200 });
    const writers = [held.deployer, held.nightly, held.argo, held.monitor, held.istio, held.mirror];
    expect(await Promise.all(writers.map(create))).toEqual([201, 201, 201, 403, 403, 403]);
  }

  const admin = () => cloud.emulator.kubeconfig(kubeId());

  /** Linkerd reads a Secret when it is added, and the mirror when its pods change. */
  async function whatLinkerdWatches() {
    const secrets = ["linkerd", "linkerd-multicluster"].map(
      (at) => `/api/v1/namespaces/${at}/secrets/cluster-credentials-prod`,
    );
    const read = async (url: string) => (await kubernetesRequest<any>(tools, "GET", url)).body;
    const uids = (await Promise.all(secrets.map(read))).map(({ metadata }) => metadata.uid);
    return [...uids, JSON.stringify((await read(`${DEPLOYMENTS}/controller-prod`)).spec.template)];
  }

  /** What was handed out, and for each account a token such as its holder gets from `kubectl create token`. */
  async function beforeRotation() {
    const { monitor, ...held } = await handedOut();
    const kubeconfig = await admin();
    const [kept, ...requested] = await Promise.all(
      [monitor, ...Object.values(held)].map((one) => requestToken(kubeconfig, tokenOf(one))),
    );
    return {
      monitor,
      kept,
      ci: held.ci,
      doomed: [...Object.values(held).map(tokenOf), ...requested],
      linkerd: await whatLinkerdWatches(),
    };
  }

  /** The emulator keeps its signing key through a rotation, so an old token fails only if it really was revoked. */
  async function expectReissued(before: Awaited<ReturnType<typeof beforeRotation>>) {
    await expect(status(before.ci, "/api")).rejects.toThrow(/certificate/);
    const { ci, monitor } = await handedOut();
    expect(tokenOf(monitor)).toBe(tokenOf(before.monitor));
    await Promise.all(before.doomed.map((token) => expectRevoked(withToken(ci, token))));
    expect(await status(withToken(ci, before.kept), "/api/v1/nodes")).toBe(200);
    expect((await whatLinkerdWatches()).filter((seen) => before.linkerd.includes(seen))).toEqual([]);
    await expectExactRights();
  }

  test("the apply that creates the cluster gives kubeconfigs with exactly the rights granted", async () => {
    await expectExactRights();
    expect(parse(output("ci-kubeconfig"))["current-context"]).toBe(AWKWARD);
    const nightly = parse(output("nightly-kubeconfig"));
    expect(nightly["current-context"]).toBe(`nightly@${new URL(nightly.clusters[0].cluster.server).host}`);
    const printed = cloud.deployment.transcript + cloud.deployment.configuration();
    for (const kubeconfig of Object.values(await handedOut())) expect(printed).not.toContain(tokenOf(kubeconfig));
    expect(cloud.deployment.stateText()).not.toContain(parse(tools).users[0].user["client-key-data"]);
    expect(withBase64Decoded(cloud.deployment.stateText())).not.toContain("PRIVATE KEY");
  });

  test("the other cluster's Secrets have the form that each tool looks for", async () => {
    const linkerd = { type: "mirror.linkerd.io/remote-kubeconfig", data: { kubeconfig: expect.any(String) } };
    expect(await stored("istio-system", "istio-remote-secret-prod")).toEqual({
      type: "Opaque",
      labels: { "istio/multiCluster": "true" },
      annotations: { "networking.istio.io/cluster": "prod" },
      data: { prod: expect.stringContaining('"current-context": "prod"') },
    });
    expect(await stored("linkerd-multicluster", "cluster-credentials-prod")).toEqual(linkerd);
    expect(await stored("linkerd", "cluster-credentials-prod")).toEqual({
      ...linkerd,
      labels: { "multicluster.linkerd.io/cluster-name": "prod" },
      annotations: {
        "multicluster.linkerd.io/trust-domain": "prod.example",
        "multicluster.linkerd.io/cluster-domain": "cluster.local",
      },
    });
    const argo = { server: expect.stringMatching(/^https:/), config: expect.any(String) };
    expect(await stored("argocd", "cluster-prod")).toEqual({
      type: "Opaque",
      labels: { "argocd.argoproj.io/secret-type": "cluster", env: "prod" },
      data: { ...argo, name: "prod" },
    });
    expect((await stored("argocd", "cluster-app")).data).toEqual({
      ...argo,
      name: "app",
      namespaces: "app,web",
      project: AWKWARD,
      shard: "0",
    });
    expect(await stored("default", "prod-kubeconfig")).toEqual({
      type: "Opaque",
      labels: { "cluster.x-k8s.io/cluster-name": "prod" },
      data: { value: expect.stringContaining('"current-context": "prod-admin@prod"') },
    });
  });

  test("kubectl signs in through OIDC with a kubeconfig that holds no token", async () => {
    const { root } = cloud.deployment;
    const kubectl = await findProgram("kubectl");
    const people = output("people-kubeconfig");
    expect(Object.keys(parse(people).users[0].user)).toEqual(["exec"]);
    fs.writeFileSync(path.join(root, "people.yaml"), people);
    // Stands in for kubelogin, which would open a browser.
    const plugin = '#!/bin/sh\necho "$@" > "$HOME/login-arguments"\necho "$CREDENTIAL"\n';
    fs.writeFileSync(path.join(root, "kubectl-oidc_login"), plugin, { mode: 0o755 });
    const token = await issuer.idToken("bo", { groups: ["ops"] });
    const CREDENTIAL = JSON.stringify({
      apiVersion: "client.authentication.k8s.io/v1",
      kind: "ExecCredential",
      status: { token },
    });
    const env = { HOME: root, PATH: `${root}:${path.dirname(kubectl)}`, CREDENTIAL };

    await eventually(() => expectStatuses(withToken(people, token), { [pods("app")]: 200, [pods("web")]: 403 }));
    const { stderr } = await promisify(execFile)(kubectl, ["--kubeconfig=people.yaml", "get", "pods"], {
      cwd: root,
      env,
    });
    expect(stderr).toContain("No resources found in app namespace");
    expect(fs.readFileSync(path.join(root, "login-arguments"), "utf8")).toBe(
      `get-token --oidc-issuer-url=${issuer.settings.issuerUrl} --oidc-client-id=kubectl --oidc-extra-scope=groups\n`,
    );
    expect(await status(withToken(people, await issuer.idToken(AWKWARD)), pods("app"))).toBe(200);
    expect(await status(withToken(people, await issuer.idToken("cy", { groups: ["sales"] })), pods("app"))).toBe(403);
  });

  test("tainting one revokes that one alone, and calls nothing at OVH", async () => {
    const { ci, ...others } = await handedOut();
    await cloud.deployment.run("taint", ciAddress);
    await cloud.deployment.apply();
    expect(cloud.writes()).toEqual([]);
    expect(await handedOut()).toMatchObject(others);
    await expectRevoked(ci);
    await expectExactRights();
  });

  test("the apply that rotates the cluster revokes and reissues every token", async () => {
    const before = await beforeRotation();
    // These two are as release 0.1.0 left them, with no record of their CA.
    const records = JSON.parse(cloud.deployment.stateText()).resources.filter(({ name }) =>
      /^(deployer|mirror)_(issued-under|stored)_/.test(name),
    );
    expect(records).toHaveLength(3);
    await cloud.deployment.run("state", "rm", ...records.map(({ name }) => `terraform_data.${name}`));
    await converge(cloud.deployment, "-replace=ovhkube_kubeconfig_reset.rotate");
    expect(cloud.writes()).toEqual([ROTATION]);
    await expectReissued(before);
  });

  testOnce("after a rotation from outside, the next apply does", async () => {
    const before = await beforeRotation();
    await cloud.emulator.request("POST", `/kube/${kubeId()}/kubeconfig/reset`);
    await cloud.emulator.settled();
    // State that already knows the new CA must not hide that the tokens are older.
    await cloud.deployment.apply("-refresh-only");
    await cloud.deployment.apply();
    expect(cloud.writes()).toEqual([]);
    await expectReissued(before);
  });

  if (isFullRun)
    testOnce("after an apply that was interrupted while rotating, the next apply does", async () => {
      const before = await beforeRotation();
      const hold = cloud.emulator.holdOperation(ROTATION);
      const { child, finished } = cloud.deployment.start(
        "apply",
        "-auto-approve",
        "-replace=ovhkube_kubeconfig_reset.rotate",
      );
      await Promise.race([hold.started, finished.then((run) => Promise.reject(new Error(run.output)))]);
      process.kill(-child.pid!, "SIGINT");
      expect((await finished).code).toBe(1);
      hold.release();
      await cloud.emulator.settled();
      await cloud.deployment.apply();
      expect(cloud.writes()).toEqual([ROTATION]);
      await expectReissued(before);
    });

  testOnce("what another controller adds is left alone, and what the code sets is repaired", async () => {
    const prod = await admin();
    await actAsOtherController(cloud.deployment, (alias) => (alias === "tools" ? tools : prod));
    expect(await cloud.deployment.plannedChanges()).toEqual([]);

    const binding = "/apis/rbac.authorization.k8s.io/v1/namespaces/app/rolebindings/kubecreds:ci:role";
    const { subjects } = (await kubernetesRequest<any>(prod, "GET", binding)).body;
    await status(prod, binding, "PATCH", { subjects: [...subjects, { kind: "User", name: "eve" }] });
    const argo = "/api/v1/namespaces/argocd/secrets/cluster-prod";
    await status(tools, argo, "PATCH", { metadata: { labels: { env: null } } });
    expect(await cloud.deployment.apply()).toContain("0 added, 2 changed, 0 destroyed");
    expect((await kubernetesRequest(prod, "GET", binding)).body).toMatchObject({ subjects, metadata: THEIR_METADATA });
    expect((await stored("argocd", "cluster-prod")).labels).toMatchObject({ env: "prod", ...THEIR_METADATA.labels });
    const account = await kubernetesRequest<any>(prod, "GET", "/api/v1/namespaces/app/serviceaccounts/ci");
    expect(account.body.imagePullSecrets).toEqual([THEIR_PULL_SECRET]);
  });

  // every-construct.test.ts also wipes a cluster that has these constructs.
  testInFullRun("everything comes back in the apply that wipes the cluster", async () => {
    const before = await handedOut();
    await converge(cloud.deployment, "-replace=ovhkube_reset.wipe");
    await expectExactRights();
    await expectRevoked(withToken(output("monitor-kubeconfig"), tokenOf(before.monitor)));
  });
});
