import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import * as path from "node:path";
import { text } from "node:stream/consumers";
import { DataResource, TerraformStack, TerraformVariable } from "cdktf";
import { Cluster, ClusterReset, KubeconfigReset, OvhKubeProvider, OvhKubeProviderProps } from "../../lib";
import { Cloud, ROTATION, useCloud } from "../support/cloud";
import { failure, success, useKubecreds } from "./cli-runner";

function addCluster(stack: TerraformStack, provider: OvhKubeProviderProps = {}) {
  new OvhKubeProvider(stack, "ovh", provider);
  const cluster = new Cluster(stack, "prod", { region: "GRA11", allowFullReset: true });
  new KubeconfigReset(stack, "rotate", { cluster });
  return cluster;
}

/** Moves the OVH credentials out of the environment, and gives them. */
function takeCredentials({ deployment: { env } }: Cloud) {
  const secret = env.OVH_ACCESS_TOKEN;
  delete env.OVH_ACCESS_TOKEN;
  return secret;
}

/** Terraform's `http` backend, with locking. */
function useHttpBackend() {
  const backend = { url: "", state: "", lock: "", refusedLocks: 0 };
  const server = createServer(async (request, response) => {
    const [{ method, url }, body] = [request, await text(request)];
    const isLock = url!.startsWith("/lock");
    if (isLock && method === "POST" && backend.lock) {
      backend.refusedLocks++;
      return response.writeHead(423).end(backend.lock);
    }
    if (isLock) backend.lock = method === "POST" ? body : "";
    else if (method === "POST") backend.state = body;
    return response
      .writeHead(method === "GET" && !backend.state ? 404 : 200)
      .end(method === "GET" ? backend.state : "");
  });
  beforeAll(async () => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    backend.url = `http://127.0.0.1:${(server.address() as any).port}`;
  });
  afterAll(() => void server.close());
  return backend;
}

describe("a job in GitHub Actions, with a remote backend", () => {
  const cloud = useCloud("terraform", { controlPlanes: false }, "1.14");
  const kubecreds = useKubecreds(cloud, { hasLocalState: false });
  const backend = useHttpBackend();
  const at = (name: string) => path.join(cloud.deployment.root, name);
  const synth = (note: string) =>
    cloud.deployment.synth((stack) => {
      const lock = `${backend.url}/lock`;
      const http = {
        address: `${backend.url}/state`,
        lock_address: lock,
        unlock_address: lock,
        lock_method: "POST",
        unlock_method: "DELETE",
      };
      stack.addOverride("terraform.backend", { local: undefined, http });
      const secret = new TerraformVariable(stack, "secret", { type: "string", sensitive: true });
      secret.addOverride("ephemeral", true);
      const cluster = addCluster(stack, { accessToken: secret.stringValue });
      new ClusterReset(stack, "wipe", { cluster, action: true });
      const memo = new DataResource(stack, "memo", { input: { note } });
      memo.addOverride("lifecycle.action_trigger", [
        { events: ["after_update"], actions: ["action.ovhkube_reset.wipe"] },
      ]);
    });

  beforeAll(async () => {
    const { env, program } = cloud.deployment;
    fs.writeFileSync(at("secret values.tfvars"), `secret = "${takeCredentials(cloud)}"`);
    await synth("first").apply(`-var-file=${at("secret values.tfvars")}`);

    fs.symlinkSync(program, at("terraform-bin"));
    fs.writeFileSync(at("terraform"), '#!/bin/sh\n"$0-bin" "$@" </dev/null | tee -a "$GITHUB_OUTPUT" "$0.log"\n', {
      mode: 0o755,
    });
    Object.assign(env, {
      TERRAFORM_BINARY_NAME: at("terraform"),
      GITHUB_OUTPUT: at("outputs"),
      TF_CLI_ARGS: "-json",
      TF_CLI_ARGS_plan: `-refresh=false -lock=false -target=terraform_data.memo -var-file "../../../secret values.tfvars"`,
      TF_CLI_ARGS_apply: "-auto-approve -destroy",
    });
  });

  test("a colleague's lock stops it at once, unless it is told to wait; then it rotates, proves it, and logs no state", async () => {
    backend.lock = JSON.stringify({ ID: "1", Who: "a colleague" });
    expect(await kubecreds.run("rotate", "--yes")).toEqual(
      failure(/error: Stack main cannot be planned.*acquiring the state lock/),
    );

    const refused = backend.refusedLocks;
    const release = setInterval(
      () => backend.refusedLocks > refused && (clearInterval(release), (backend.lock = "")),
      100,
    );
    expect(await kubecreds.run("rotate", "--yes", "--lock-timeout", "5m")).toEqual(
      success(/refused +admin certificate/),
    );
    expect(cloud.writes()).toEqual([ROTATION]);
    expect([at("outputs"), at("terraform.log")].filter(fs.existsSync)).toEqual([]);
  });

  test("a change that would invoke the wipe as an action is refused, even with --include-other-changes", async () => {
    synth("second");
    expect(await kubecreds.run("rotate", "--yes", "--include-other-changes")).toEqual(
      failure(/would also reset a cluster.*\n +invoke +action.ovhkube_reset.wipe\n/),
    );
    expect(cloud.writes()).toEqual([]);
  });
});

describe("OpenTofu with encrypted state, in a workspace", () => {
  const cloud = useCloud("tofu", { controlPlanes: false });
  const kubecreds = useKubecreds(cloud, { hasLocalState: false });

  test("the passphrase and OVH's secret come from --var", async () => {
    const { deployment } = cloud;
    const values = ["passphrase=correct horse battery staple", `secret=${takeCredentials(cloud)}`];
    Object.assign(deployment.env, {
      TF_WORKSPACE: "blue",
      TF_ENCRYPTION: `
        key_provider "pbkdf2" "key" {
          passphrase = var.passphrase
          iterations = 200000
        }
        method "aes_gcm" "aes" { keys = key_provider.pbkdf2.key }
        state { method = method.aes_gcm.aes }
        plan { method = method.aes_gcm.aes }`,
    });
    deployment.synth((stack) => {
      new TerraformVariable(stack, "passphrase", { type: "string" });
      addCluster(stack, { accessToken: new TerraformVariable(stack, "secret", { type: "string" }).stringValue });
    });
    for (const command of [["init"], ["apply", "-auto-approve"]]) {
      expect(await deployment.start(...command, ...values.map((value) => `-var=${value}`)).finished).toMatchObject({
        code: 0,
      });
    }
    const stored = fs.readFileSync(
      path.join(deployment.directory, "terraform.tfstate.d/blue/terraform.tfstate"),
      "utf8",
    );
    expect(stored).toContain("encrypted_data");
    fs.rmSync(path.join(deployment.directory, ".terraform/providers"), { recursive: true });
    cloud.forgetCalls();

    expect(await kubecreds.run("rotate", "--yes", ...values.flatMap((value) => ["--var", value]))).toEqual(
      success(/refused +admin certificate/),
    );
    expect(cloud.writes()).toEqual([ROTATION]);
  });
});
