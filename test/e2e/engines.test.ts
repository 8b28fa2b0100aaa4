// The main job on the engines that most other tests do not use.
import * as path from "node:path";
import { TerraformOutput, TerraformStack } from "cdktf";
import { ClusterAccess } from "../../lib";
import { findProgram } from "../../lib/emulator";
import { installPackage } from "../../lib/emulator/tools/conda";
import { converge, ROTATION, useCloud, WIPE } from "../support/cloud";
import { inFullRun } from "../support/full";
import { mainStack } from "../support/main-stack";
import { isAccepted } from "../support/workload";

const oldestTerraform = async () => path.join(await installPackage("terraform=1.10.0", "Terraform"), "bin/terraform");

describe.each([
  { engine: "OpenTofu", find: () => findProgram("tofu"), version: /^OpenTofu v/ },
  ...inFullRun({
    engine: "the oldest Terraform that we support",
    find: oldestTerraform,
    version: /^Terraform v1\.10\.0/,
  }),
])("on $engine", ({ find, version }) => {
  const cloud = useCloud("terraform");
  const stack = mainStack(cloud, {
    more: (cluster) => {
      const scope = TerraformStack.of(cluster);
      const ci = new ClusterAccess(scope, "ci", { connection: cluster.connect(), clusterWide: true, role: "admin" });
      new TerraformOutput(scope, "ci_kubeconfig", { value: ci.kubeconfig });
    },
  });

  test("a cluster with contents is deployed, rotated, wiped and destroyed", async () => {
    const { deployment, emulator } = cloud;
    Object.assign(deployment, { program: await find() });
    const handedOut = () => deployment.output("ci_kubeconfig");

    await stack.edit().apply();
    expect((await deployment.run("version")).stdout).toMatch(version);
    const [admin, scoped, before] = [await stack.kubeconfig(), handedOut(), await stack.workload()];
    cloud.forgetCalls();

    await deployment.run("taint", "ovhkube_kubeconfig_reset.rotate");
    await stack.edit({ greeting: "rotated" }).apply();
    expect(cloud.writes()).toEqual([ROTATION]);
    expect(await Promise.all([admin, scoped, handedOut()].map((file) => isAccepted(file)))).toEqual([
      false,
      false,
      true,
    ]);
    expect(await stack.workload()).toEqual({ ...before, greeting: "rotated" });

    await converge(deployment, "-replace=ovhkube_reset.wipe");
    expect(cloud.writes()).toEqual([ROTATION, WIPE]);
    expect((await stack.workload()).uids.filter((uid) => before.uids.includes(uid))).toEqual([]);
    expect(await isAccepted(handedOut())).toBe(true);

    await deployment.destroy();
    expect(await emulator.request("GET", "/kube")).toEqual([]);
  });
});
