// The main job at both ends of the range of Terraform that we support. rotate-and-wipe.test.ts runs it on OpenTofu.
import * as path from "node:path";
import { TerraformOutput, TerraformStack } from "cdktf";
import { ClusterAccess } from "../../lib";
import { installPackage } from "../../lib/emulator/tools/conda";
import { converge, ROTATION, useCloud, WIPE } from "../support/cloud";
import { mainStack } from "../support/main-stack";
import { isAccepted } from "../support/workload";

// Given no upper bound, conda-forge installs its newest.
describe.each([
  ["oldest", "terraform=1.10.0", /^1\.10\.0$/],
  ["newest", "terraform>=1.14", /^1\.(1[4-9]|[2-9]\d)\./],
])("on the %s Terraform", (_end, specification, version) => {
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
    Object.assign(deployment, {
      program: path.join(await installPackage(specification, "Terraform"), "bin/terraform"),
    });
    const handedOut = () => deployment.output("ci_kubeconfig");

    await stack.edit().apply();
    expect(JSON.parse(deployment.stateText()).terraform_version).toMatch(version);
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
