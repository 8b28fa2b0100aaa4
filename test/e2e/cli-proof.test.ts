import * as fs from "node:fs";
import * as path from "node:path";
import { ConfigMapV1 } from "@cdktf/provider-kubernetes/lib/config-map-v1";
import { DataResource, TerraformOutput } from "cdktf";
import { Construct } from "constructs";
import { Cluster, ClusterAccess, KubeconfigReset, OvhKubeProvider } from "../../lib";
import { KubeClient } from "../../lib/kube/client";
import { parseAdminKubeconfig } from "../../lib/ovh/kubeconfig";
import { withBase64Decoded } from "../support/base64";
import { ROTATION, useCloud } from "../support/cloud";
import { testInFullRun } from "../support/full";
import { failure, success, useKubecreds } from "./cli-runner";

const cloud = useCloud("terraform");
const kubecreds = useKubecreds(cloud);
const apps = () => cloud.deployment.at("apps");

function synth({ isBroken = false, nodes = 1 } = {}) {
  return cloud.deployment.synth((main, addStack) => {
    const second = addStack("apps");
    for (const stack of [main, second]) new OvhKubeProvider(stack, "ovh");
    const cluster = new Cluster(main, "prod", { region: "GRA11" });
    cluster.addNodePool("workers", { flavorName: "b3-8", desiredNodes: nodes });
    new KubeconfigReset(main, "rotate", { cluster });
    const viewer = { connection: cluster.connect(), namespace: "default", role: "view" } as const;
    const access = {
      ci: new ClusterAccess(new Construct(main, "team"), "ci", viewer),
      // Due for renewal in every plan.
      brief: new ClusterAccess(main, "brief", { ...viewer, tokenLifetimeSeconds: 3_600, renewAfterSeconds: 1 }),
      kept: new ClusterAccess(main, "kept", { ...viewer, reissueOnRotation: false }),
    };
    for (const [name, { serviceAccountToken }] of Object.entries(access)) {
      new TerraformOutput(main, `${name}-token`, { value: serviceAccountToken.token });
    }
    new DataResource(main, "pipeline", { input: { kubeconfig: access.ci.kubeconfig } });
    if (isBroken) new ConfigMapV1(main, "broken", { metadata: { name: "broken", namespace: "absent" } });

    const boss = new ClusterAccess(second, "boss", {
      connection: cluster.connect(second),
      clusterWide: true,
      role: "cluster-admin",
    });
    new TerraformOutput(second, "boss-token", { value: boss.serviceAccountToken.token });
  });
}

const tokens = () => ({
  ...Object.fromEntries(["ci", "brief", "kept"].map((name) => [name, cloud.deployment.output(`${name}-token`)])),
  boss: apps().output("boss-token"),
});

/** The names of those that the server accepts, asked without the command. */
async function working(held: Record<string, string>) {
  const server = parseAdminKubeconfig(
    await cloud.emulator.kubeconfig(cloud.deployment.attributes("ovhkube_cluster.prod").id),
  );
  const names: string[] = [];
  for (const [name, token] of Object.entries(held)) {
    await new KubeClient(server, { token }).get("/api/v1/namespaces/default/pods").then(
      () => names.push(name),
      (error) => expect(error.status).toBe(401),
    );
  }
  return names;
}

const verdicts = () =>
  Object.fromEntries(kubecreds.report().targets[0].credentials.map(({ name, verdict }) => [name, verdict]));

beforeAll(async () => {
  await synth().apply();
  await apps().apply();
});

test("a rotation is not done while another stack's token works, and a second run finishes it", async () => {
  const old = tokens();
  const first = await kubecreds.run("rotate", "-y", "--report", "proof.json");

  expect(first).toEqual(failure(/still work: apps\/boss\.\nStack apps: .*run "npx cdktf deploy apps /s, 2));
  expect(first.output).toMatch(/Loses access .*\n.*apps\/boss.*\n +Keeps access +The tokens of main\/kept/);
  expect(first.output).toMatch(/Tokens of other service accounts STILL WORK.*npx kubecreds lockout/);
  expect(await working(old)).toEqual(["kept", "boss"]);
  expect(verdicts()).toEqual({
    "admin certificate": "refused",
    "main/team/ci": "refused",
    "main/brief": "refused",
    "main/kept": "accepted",
    "apps/boss": "accepted",
  });
  const [entry] = kubecreds.report().targets;
  expect(kubecreds.report().runBy).toEqual({ user: expect.any(String), host: expect.any(String) });
  expect(entry.caFingerprintAfter).toMatch(/^[0-9a-f]{64}$/);
  expect(entry.caFingerprintAfter).not.toBe(entry.caFingerprintBefore);
  const written = first.output + fs.readFileSync(path.join(cloud.deployment.root, "proof.json"), "utf8");
  expect(withBase64Decoded(written)).not.toMatch(/eyJ|PRIVATE KEY/);

  const again = ["rotate", "-y", "--older-than", "1d", "--all-stacks"];
  expect(await kubecreds.run(...again)).toEqual(success(/sends no other.*refused +token of apps\/boss/s));
  expect(await working(old)).toEqual(["kept"]);
  expect(await working(tokens())).toEqual(["ci", "brief", "kept", "boss"]);
  expect(await kubecreds.run(...again)).toEqual(success(/Skipped main\/rotate: its CA is 0 hours old/));
  expect(cloud.writes()).toEqual([ROTATION]);
});

test("revoke replaces one account and serves its consumer, while the rest of the stack is broken", async () => {
  const old = tokens();
  synth({ isBroken: true });

  expect(await kubecreds.run("revoke", "ci", "-y", "--report", "proof.json")).toEqual(
    success(/refused +token of main\/team\/ci/),
  );
  expect(kubecreds.report().targets[0].cluster).toEqual({
    id: cloud.deployment.attributes("ovhkube_cluster.prod").id,
    name: "prod",
  });
  expect(await working({ ci: old.ci, kept: old.kept, boss: old.boss })).toEqual(["kept", "boss"]);
  expect(tokens()).toEqual({ ...old, ci: expect.not.stringContaining(old.ci) });
  expect(JSON.stringify(cloud.deployment.attributes("terraform_data.pipeline").input)).toContain(tokens().ci);
  expect(cloud.writes()).toEqual([]);
  synth();
});

testInFullRun("--only rotates a broken stack and reissues its tokens, and names what it left out", async () => {
  const old = tokens();
  synth({ isBroken: true });

  expect(await kubecreds.run("rotate", "-y", "--only", "--all-stacks")).toEqual(
    failure(/Stack main: --only left out what holds the old token or CA: terraform_data.pipeline\nA deploy/, 2),
  );
  expect(await working(old)).toEqual(["kept"]);
  expect(await working(tokens())).toEqual(["ci", "brief", "kept", "boss"]);
  await synth().apply();
});

test("--only kills even the tokens that cannot be reissued", async () => {
  const old = tokens();
  // Each token depends on the pool, so none can be reissued without resizing it.
  synth({ isBroken: true, nodes: 2 });

  expect(await kubecreds.run("rotate", "-y", "--only", "--all-stacks")).toEqual(
    failure(
      /Deleted +The account of main\/team\/ci.*not all has caught up.\nStack main: .*ovhkube_node_pool.*Its accounts were deleted instead/s,
      2,
    ),
  );
  expect(await working(old)).toEqual(["kept"]);
  expect(cloud.writes()).toEqual([ROTATION]);

  await synth().apply();
  expect(await working(tokens())).toEqual(["ci", "brief", "kept", "boss"]);
});
