import { converge, deploy, ROTATION, useCloud, WIPE } from "../support/cloud";
import { inOneTest } from "../support/steps";
import { mainStack } from "../support/main-stack";

describe("the resets as actions", () => {
  const cloud = useCloud("terraform", { controlPlanes: false }, "1.14.0");
  const stack = mainStack(cloud, {
    workload: false,
    cluster: { allowFullReset: false },
    rotations: { rotate: { action: true } },
    wipes: { wipe: { action: true, workerNodesPolicy: "delete" } },
  });

  const step = inOneTest("are invoked only on request", cloud);

  step("an apply invokes neither", async () => {
    await deploy(stack.edit());
    expect(cloud.writes()).toEqual(["POST /kube", "POST /kube/{kubeId}/nodepool"]);
  });

  step("invoking the rotation reports its progress, and says that a deploy must follow", async () => {
    const output = await converge(cloud.deployment, "-invoke=action.ovhkube_kubeconfig_reset.rotate");
    expect(output).toMatch(/Sending the rotation.*is done.*Deploy afterwards/);
    expect(output).toMatch(/This plan fires a rotation.*It resets cluster "prod"/);
    expect(cloud.writes()).toEqual([ROTATION]);
  });

  step("the wipe has the same protection, and a deploy restores what it removed", async () => {
    const invoke = "-invoke=action.ovhkube_reset.wipe";
    expect(await cloud.deployment.refused("apply", "-auto-approve", invoke)).toContain("A wipe is not allowed");
    expect(cloud.writes()).toEqual([]);

    await stack.edit({ cluster: { allowFullReset: true } }).apply(invoke);
    expect(await stack.get("/nodepool")).toEqual([]);
    await deploy(cloud.deployment);
    expect(cloud.writes()).toEqual([WIPE, "POST /kube/{kubeId}/nodepool"]);
  });
});
