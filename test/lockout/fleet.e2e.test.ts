import * as fs from "node:fs";
import * as path from "node:path";
import { TerraformOutput } from "cdktf";
import { ArgoCdClusterSecret, Cluster, KubeconfigReset, OvhKubeProvider } from "../../lib";
import { status, tokenOf, withToken } from "../access/holder";
import { start } from "../cli/kubecreds-process";
import { ROTATION, useCloud } from "../support/cloud";
import { describeInFullRun } from "../support/full";
import { Leaver } from "./leaver";

describeInFullRun("two clusters, where staging holds a token of prod", () => {
  const cloud = useCloud("terraform", { behaviour: { accessAfterKubeconfigReset: "lost" } });
  const leavers: Record<string, Leaver> = {};
  const kubeId = (name: string) => cloud.deployment.attributes(`ovhkube_cluster.${name}`).id;
  const lockout = (...args: string[]) => {
    const { root, env, program } = cloud.deployment;
    const command = [
      path.resolve(__dirname, "../../dist/cli/main.js"),
      "lockout",
      ...args,
      "--skip-synth",
      "--lock-timeout=2m",
    ];
    return start(process.execPath, command, root, { ...env, TERRAFORM_BINARY_NAME: program });
  };

  beforeAll(async () => {
    const { deployment, emulator } = cloud;
    deployment.synth((stack) => {
      new OvhKubeProvider(stack, "ovh");
      const [connection, consumer] = ["prod", "staging"].map((name) => {
        const cluster = new Cluster(stack, name, { name, region: "GRA11" });
        if (name === "prod") cluster.configureIpRestrictions({ ips: ["127.0.0.1/32"] });
        new KubeconfigReset(stack, `rotate-${name}`, { cluster });
        return cluster.connect();
      });
      const { access } = new ArgoCdClusterSecret(stack, "argo", {
        connection,
        consumer,
        clusterName: "prod",
        namespace: "default",
      });
      new TerraformOutput(stack, "kubeconfig", { value: access.kubeconfig });
    });
    await deployment.apply();
    fs.writeFileSync(path.join(deployment.root, "cdktf.json"), '{"language": "typescript", "app": "node app.js"}');
    for (const name of ["prod", "staging"]) {
      leavers[name] = new Leaver(emulator, kubeId(name));
      await leavers[name].requestEveryToken();
    }
    leavers.prod.tokens.set("argo", tokenOf(deployment.output("kubeconfig")));
  });

  test("prod alone is refused, with the cluster to add, and a dry run of both changes nothing", async () => {
    expect(await lockout("prod", "--yes").finished).toEqual({
      code: 1,
      output: expect.stringMatching(
        /writes a token of \S+prod to \S+staging\nAdd that cluster: "npx kubecreds lockout \S+prod \S+staging"/,
      ),
    });
    expect(await lockout("--all", "--dry-run").finished).toEqual({
      code: 0,
      output: expect.stringMatching(/Lockout of cluster "prod".*Lockout of cluster "staging".*This was a dry run/s),
    });
    expect(cloud.writes()).toEqual([]);
  });

  test("after Ctrl-C in a rotation and a kill in the later steps, the same command finishes the job", async () => {
    const { deployment, emulator } = cloud;
    const rotation = emulator.holdOperation(ROTATION);
    const first = lockout("--all", "--yes");
    await rotation.started;
    first.child.kill("SIGINT");
    expect(await first.finished).toEqual({ code: 1, output: expect.stringContaining("Run the same command again") });
    rotation.release();

    for (const step of ["staging: Replacing", "Deploying stack", "Auditing again"]) {
      const { child, printed, finished } = lockout("--all", "--yes");
      await printed(step);
      process.kill(-child.pid!, "SIGKILL");
      await finished;
    }
    expect(await lockout("--all", "--yes").finished).toEqual({
      code: 0,
      output: expect.stringMatching(/This finishes the lockout that began at.*The lockout is done/s),
    });

    expect(cloud.writes().filter((route) => route === ROTATION)).toHaveLength(2);
    expect(await emulator.request("GET", `/kube/${kubeId("prod")}/ipRestrictions`)).toEqual(["127.0.0.1/32"]);
    for (const leaver of Object.values(leavers)) expect(await leaver.workingTokens()).toEqual([]);
    const prod = await emulator.kubeconfig(kubeId("prod"));
    expect(await status(withToken(prod, tokenOf(deployment.output("kubeconfig"))), "/api")).toBe(200);
    expect(await deployment.plannedChanges()).toEqual([]);
  });
});
