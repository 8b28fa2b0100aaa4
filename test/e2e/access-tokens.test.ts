import { execFile } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import * as net from "node:net";
import * as path from "node:path";
import { pipeline } from "node:stream";
import { promisify } from "node:util";
import { TerraformLocal, TerraformOutput } from "cdktf";
import fc from "fast-check";
import { ClusterAccess, ServiceAccountToken } from "../../lib/access";
import { secondsExpression } from "../../lib/access/private/expiring-token";
import { ClusterConnection } from "../../lib/connection/connection";
import { findProgram, kubernetesRequest } from "../../lib/emulator";
import { startBareApiServer } from "../access/bare-api-server";
import { expectRevoked, status, tokenOf } from "../access/holder";
import { Deployment, Engine } from "../support/deployment";

// Set KUBECREDS_TEST_ENGINE=tofu to run these on OpenTofu.
const engine = (process.env.KUBECREDS_TEST_ENGINE ?? "terraform") as Engine;
let server: Awaited<ReturnType<typeof startBareApiServer>>;
let deployment: Deployment;

beforeAll(async () => (server = await startBareApiServer()));
afterAll(() => server?.stop());
beforeEach(async () => (deployment = await Deployment.create(engine)));
afterEach(() => deployment.remove());

function connect(stack, kubeconfig = server.kubeconfig) {
  const file = path.join(deployment.root, "kubeconfig");
  fs.writeFileSync(file, kubeconfig);
  return ClusterConnection.fromKubeconfig(stack, "k8s", { path: file });
}

/** Stands in for waiting, by moving back the times that state remembers. */
function letTimePass(seconds: number) {
  const earlier = (_match, time) => `"time": "${new Date(Date.parse(time) - seconds * 1000).toISOString()}"`;
  fs.writeFileSync(
    path.join(deployment.root, "main.tfstate"),
    deployment.stateText().replace(/"time": ?"(2.*?)"/g, earlier),
  );
}

test("an expiring token is renewed before it expires, overlaps its successor, and is revoked with it", async () => {
  let ci!: ClusterAccess;
  deployment.synth((stack) => {
    ci = new ClusterAccess(stack, "ci", {
      connection: connect(stack),
      namespace: "default",
      tokenLifetimeSeconds: 3600,
    });
    new TerraformOutput(stack, "kubeconfig", { value: ci.allowRead("pods").kubeconfig });
    new TerraformOutput(stack, "expires", { value: ci.serviceAccountToken.expiresAt });
  });
  await deployment.apply();
  const first = deployment.output("kubeconfig");
  const { iat, exp } = JSON.parse(Buffer.from(tokenOf(first).split(".")[1], "base64url").toString());
  expect(exp - iat).toBe(3600);
  expect(Date.parse(deployment.output("expires"))).toBe(exp * 1000);

  letTimePass(1400);
  expect(await deployment.plannedChanges()).toEqual([]);
  letTimePass(400);
  expect(await deployment.plannedChanges("-out=renewal")).toEqual([
    expect.stringMatching(/^replace kubernetes_token_request_v1\./),
    expect.stringMatching(/^replace terraform_data\.ci_issue/),
  ]);
  await deployment.run("apply", "renewal");
  const second = deployment.output("kubeconfig");
  expect(tokenOf(second)).not.toBe(tokenOf(first));
  for (const kubeconfig of [first, second]) expect(await status(kubeconfig, "/api")).toBe(200);

  await deployment.apply("-replace=kubernetes_secret_v1.ci");
  expect(await deployment.plannedChanges()).toEqual([]);
  await Promise.all([expectRevoked(first), expectRevoked(second)]);
  expect(await status(deployment.output("kubeconfig"), "/api")).toBe(200);
});

test("a kubeconfig made through a proxy reaches the cluster through it", async () => {
  const config = JSON.parse(server.kubeconfig);
  const { port } = new URL(config.clusters[0].cluster.server);
  let tunnels = 0;
  const proxy = createServer().on("connect", (_request, socket) => {
    tunnels++;
    const upstream = net.connect(Number(port), "127.0.0.1", () => socket.write("HTTP/1.1 200 OK\r\n\r\n"));
    pipeline(socket, upstream, socket, () => {});
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  config.clusters[0].cluster["proxy-url"] = `http://127.0.0.1:${(proxy.address() as net.AddressInfo).port}`;
  deployment.synth((stack) => {
    const connection = connect(stack, JSON.stringify(config));
    const props = { connection, namespace: "default", tokenLifetimeSeconds: 600 };
    new TerraformOutput(stack, "kubeconfig", {
      value: new ClusterAccess(stack, "far", props).allowRead("pods").kubeconfig,
    });
  });
  await deployment.apply();
  const file = path.join(deployment.root, "far.yaml");
  fs.writeFileSync(file, deployment.output("kubeconfig"));
  tunnels = 0;
  const env = { HOME: deployment.root, KUBECONFIG: file };
  const { stderr } = await promisify(execFile)(await findProgram("kubectl"), ["get", "pods"], { env });
  expect(stderr).toContain("No resources found in default namespace");
  expect(tunnels).toBeGreaterThan(0);
  proxy.close();
});

test("a token that the cluster cannot give fails the apply with the reason, and with a way out that works", async () => {
  // The provider's identity fault needs a Terraform that stores identities.
  deployment.remove();
  deployment = await Deployment.create("terraform", {}, "1.14.0");
  const configure = (unfilled: object, tokenLifetimeSeconds: number) =>
    deployment.synth((stack) => {
      const common = { connection: connect(stack), namespace: "default" };
      new ServiceAccountToken(stack, "unfilled", { ...common, ...unfilled });
      new ServiceAccountToken(stack, "too-long", { ...common, tokenLifetimeSeconds });
    });
  configure({ tokenTimeoutSeconds: 2 }, 7200);
  const output = await deployment.refused("apply", "-auto-approve");
  expect(output).toContain("main/unfilled: the Secret got no token. If the wait of 2 seconds ran out");
  expect(output).toContain("The API server limits tokens to 3600 seconds");
  expect(output).toContain('"Unexpected Identity Change", deploy once with TF_CLI_ARGS_apply=-refresh=false');

  expect(await deployment.refused("plan")).toContain("Unexpected Identity Change");
  await deployment.run("plan", "-destroy", "-refresh=false");
  configure({ tokenLifetimeSeconds: 600 }, 3600);
  deployment.env.TF_CLI_ARGS_apply = "-refresh=false";
  await deployment.apply();
  delete deployment.env.TF_CLI_ARGS_apply;
  expect(await deployment.plannedChanges()).toEqual([]);
  await deployment.destroy();
  const left = await kubernetesRequest<any>(server.kubeconfig, "GET", "/api/v1/namespaces/default/secrets");
  expect(left.body.items.filter(({ metadata }) => /^(unfilled|too-long)-/.test(metadata.name))).toEqual([]);
});

test("Terraform's count of seconds between two times agrees with the calendar", async () => {
  const dates = fc.date({ min: new Date("1999-01-01"), max: new Date("2101-12-31"), noInvalidDate: true });
  const edges = ["2028-02-29T23:59:59Z", "2028-03-01T00:00:00Z", "2100-03-01T08:09:09Z", "2030-12-31T12:00:00Z"];
  const times = [
    ...edges,
    ...fc.sample(dates, { seed: 7, numRuns: 200 }).map((date) => `${date.toISOString().slice(0, 19)}Z`),
  ];
  deployment.synth((stack) => {
    new TerraformLocal(stack, "times", times);
    const sinceEpoch = `${secondsExpression("time")} - ${secondsExpression('"1970-01-01T00:00:00Z"')}`;
    new TerraformOutput(stack, "seconds", { value: `\${[for time in local.times : ${sinceEpoch}]}` });
  });
  await deployment.apply();
  expect(deployment.output("seconds")).toEqual(times.map((time) => Date.parse(time) / 1000));
});
