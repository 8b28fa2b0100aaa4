import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer, Server } from "node:https";
import { AddressInfo } from "node:net";
import * as path from "node:path";
import { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import { Release, ReleaseConfig } from "@cdktf/provider-helm/lib/release";
import { TerraformVariable } from "cdktf";
import { ClusterConnection } from "../../lib";
import { kubernetesRequest } from "../../lib/emulator";
import { Authority } from "../../lib/emulator/control-plane/authority";
import { useCloud } from "../support/cloud";
import { isFullRun } from "../support/full";
import { Terminal } from "../support/guide";

const LOGIN = { username: "ci", password: "s3cret-of-registry" };
const ENCRYPTION = `key_provider "pbkdf2" "key" { passphrase = "a passphrase of the test" }
method "aes_gcm" "method" { keys = key_provider.pbkdf2.key }
state { method = method.aes_gcm.method }`;
// A full run is on OpenTofu, which also encrypts state.
const engine = isFullRun ? "tofu" : "terraform";
const cloud = useCloud(engine);
const file = (name: string) => path.join(cloud.deployment.root, name);
let server: Server;
let host: string;
let admin: string;
let terminal: Terminal;
let isStalled = false;

/** A chart repository and an OCI registry in one, which both want a password. */
async function serveChart() {
  const archive = execFileSync("tar", ["-czf", "-", "-C", __dirname, "echo-chart"]);
  const metadata = { apiVersion: "v2", name: "echo", version: "1.0.0" };
  const config = Buffer.from(JSON.stringify(metadata));
  const digestOf = (bytes: Buffer) => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
  const blob = (type: string, bytes: Buffer) => ({
    mediaType: `application/vnd.cncf.helm.${type}`,
    digest: digestOf(bytes),
    size: bytes.length,
  });
  const mediaType = "application/vnd.oci.image.manifest.v1+json";
  const layers = [blob("chart.content.v1.tar+gzip", archive)];
  const manifest = Buffer.from(
    JSON.stringify({ schemaVersion: 2, mediaType, config: blob("config.v1+json", config), layers }),
  );
  const index = { apiVersion: "v1", entries: { echo: [{ ...metadata, urls: ["echo.tgz"] }] } };
  const bodies = {
    "/index.yaml": Buffer.from(JSON.stringify(index)),
    "/echo.tgz": archive,
    "/v2/": Buffer.from("{}"),
    "/v2/echo/manifests/1.0.0": manifest,
    [`/v2/echo/manifests/${digestOf(manifest)}`]: manifest,
    [`/v2/echo/blobs/${digestOf(config)}`]: config,
    [`/v2/echo/blobs/${digestOf(archive)}`]: archive,
  };
  const authority = new Authority("charts");
  server = createServer(await authority.issueServer(), ({ url = "", headers }, response) => {
    if (isStalled) return;
    const body = bodies[url];
    if (headers.authorization !== `Basic ${btoa(`${LOGIN.username}:${LOGIN.password}`)}`) {
      return response.writeHead(401, { "WWW-Authenticate": 'Basic realm="charts"' }).end();
    }
    if (!body) return response.writeHead(404).end();
    const described = {
      "Content-Type": mediaType,
      "Content-Length": body.length,
      "Docker-Content-Digest": digestOf(body),
    };
    return response.writeHead(200, described).end(body);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  fs.writeFileSync(file("ca.pem"), await authority.certificate());
  fs.mkdirSync(file("cache"));
  fs.writeFileSync(file("cache/team-index.yaml"), JSON.stringify(index));
  const repositories = [{ name: "team", url: `https://${host}`, ...LOGIN }];
  fs.writeFileSync(file("repositories.yaml"), JSON.stringify({ repositories }));
}

function synth(round: number) {
  const fromStack = (name: string) => `../../../${name}`;
  cloud.deployment.synth((stack) => {
    const { helm } = ClusterConnection.fromKubeconfig(stack, "cluster", { path: file("admin.yaml") });
    const own = new HelmProvider(stack, "own", {
      alias: "own",
      kubernetes: { configPath: file("admin.yaml") },
      helmDriver: "configmap",
      repositoryConfigPath: fromStack("repositories.yaml"),
      repositoryCache: fromStack("cache"),
      registries: [
        { url: `oci://${host}`, ...LOGIN, password: new TerraformVariable(stack, "password", {}).stringValue },
      ],
    });
    const releases: Record<string, Partial<ReleaseConfig>> = {
      values: {
        namespace: "team",
        createNamespace: true,
        values: ["{ a: 1, b: '$${b}' }", "a: 2"],
        set: [
          { name: "tag", value: "9" },
          { name: "tag", value: "1" },
          { name: "text", value: "1", type: "string" },
          { name: "whole", value: "a,b", type: "literal" },
          { name: "empty" },
        ],
        setList: [{ name: "list", value: ["a", "1"] }],
        setSensitive: [{ name: "token", value: "true" }],
      },
      piped: { postrender: { binaryPath: fromStack("post-render"), args: ["piped"] } },
      hookless: { disableWebhooks: true },
      upgraded: { set: [{ name: "round", value: String(round) }] },
      fetched: {
        repository: `https://${host}`,
        chart: "echo",
        version: "1.0.0",
        repositoryUsername: LOGIN.username,
        repositoryPassword: LOGIN.password,
        repositoryCaFile: fromStack("ca.pem"),
      },
      named: { provider: own, chart: "team/echo" },
      pulled: { provider: own, repository: `oci://${host}`, chart: "echo", version: "1.0.0" },
      "write-only": { setWo: [{ name: "a", value: "1" }], setWoRevision: 1 },
      reusing: { reuseValues: true, set: [{ name: `round${round}`, value: "1" }] },
      "looking-up": { values: ["looksUp: true"] },
    };
    for (const [name, config] of Object.entries(releases)) {
      new Release(stack, name, { provider: helm, name, chart: fromStack("chart"), wait: false, ...config });
    }
  });
}

async function audit(words = "", prefix = "") {
  const { code, output } = await terminal.attempt(
    `${prefix} kubecreds audit --skip-synth --json ${words} > report.json`,
  );
  if (code !== 0 && code !== 3) throw new Error(output);
  return { code, ...JSON.parse(fs.readFileSync(file("report.json"), "utf8")) };
}

beforeAll(async () => {
  const { deployment, emulator } = cloud;
  admin = (await emulator.createCluster()).kubeconfig;
  fs.writeFileSync(file("admin.yaml"), admin);
  fs.writeFileSync(file("cdktf.json"), "{}");
  fs.writeFileSync(file("post-render"), '#!/bin/sh\nsed "s/as-rendered/$1/"\n', { mode: 0o755 });
  fs.cpSync(path.join(__dirname, "echo-chart"), file("chart"), { recursive: true });
  await serveChart();
  Object.assign(deployment.env, { SSL_CERT_FILE: file("ca.pem"), TF_VAR_password: LOGIN.password });
  if (engine === "tofu") Object.assign(deployment.env, { TF_ENCRYPTION: ENCRYPTION, TF_WORKSPACE: "prod" });
  for (const round of [1, 2]) {
    synth(round);
    await deployment.apply();
  }
  // The deploy's login to the registry must not stand in for the provider's settings.
  fs.rmSync(file(".config/helm"), { recursive: true, force: true });
  terminal = new Terminal(deployment.root, { ...deployment.env, TERRAFORM_BINARY_NAME: deployment.program });
});
afterAll(() => {
  server?.closeAllConnections();
  server?.close();
});

test("each release is rendered as it was installed, or else is reported as not checked", async () => {
  const { code, findings, warnings, counts } = await audit();
  expect(findings.map(({ problem, name, reason, command }) => [problem, name, reason, command])).toEqual([
    ["unchecked", "looking-up", expect.stringContaining("depend on the cluster"), undefined],
    ["unchecked", "reusing", expect.stringContaining("reuses the values"), undefined],
    ["unchecked", "write-only", expect.stringContaining("write-only values"), undefined],
  ]);
  // Seven workloads, and the accounts of nine hooks.
  expect({ code, warnings, declared: counts.declared }).toEqual({ code: 3, warnings: [], declared: 16 });
});

test("Terraform's settings for the stacks do not disturb the rendering, and a hook that was off explains nothing", async () => {
  await kubernetesRequest(admin, "POST", "/api/v1/namespaces/default/serviceaccounts", {
    metadata: { name: "hookless-installer" },
  });
  const { directory } = cloud.deployment;
  fs.cpSync(path.join(directory, ".terraform"), path.join(directory, "elsewhere"), { recursive: true });
  const settings = [
    "TF_DATA_DIR=elsewhere TF_CLI_ARGS=-no-color TF_CLI_ARGS_init=-reconfigure",
    "TF_CLI_ARGS_apply=-target=helm_release.values",
  ];
  const unchecked = ["looking-up", "reusing", "write-only"].map((name) => `Deployment/default/${name}`);
  const { findings, baseline } = await audit(`--accept-only ${unchecked.join(" ")}`, settings.join(" "));
  expect(findings).toMatchObject([{ problem: "unknown", name: "hookless-installer" }]);
  expect(baseline.newlyAccepted).toHaveLength(3);
  await kubernetesRequest(admin, "DELETE", "/api/v1/namespaces/default/serviceaccounts/hookless-installer");
});

test("a repository that never answers ends in a report, with no command that deletes", async () => {
  isStalled = true;
  const { code, findings } = await audit("", "KUBECREDS_STEP_TIMEOUT=8s");
  expect(code).toBe(3);
  expect(findings).toContainEqual(
    expect.objectContaining({
      kind: "HelmRelease",
      name: "fetched",
      reason: expect.stringMatching(/did not end in time/),
    }),
  );
  expect(findings.filter(({ problem, command }) => problem !== "unchecked" || command)).toEqual([]);
});
