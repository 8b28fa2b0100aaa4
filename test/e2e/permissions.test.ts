import { Cluster, ClusterReset, KubeconfigReset, OvhKubeProvider } from "../../lib";
import { ROTATION, useCloud, WIPE } from "../support/cloud";
import { timesDone } from "../support/full-cluster";
import { accessRulesFor, iamPolicyFor, keyArguments } from "../support/policies";
import { addSentinels } from "../support/sentinel";

/** A running cluster with IP restrictions, and a stack that resets it with the application key. */
function useRestrictedKey() {
  const cloud = useCloud("terraform", { controlPlanes: false });
  let kubeId: string;
  beforeAll(async () => {
    const { env } = cloud.deployment;
    delete env.OVH_ACCESS_TOKEN;
    for (const [name, value] of Object.entries(keyArguments(cloud.emulator))) env[`OVH_${name.toUpperCase()}`] = value;
    kubeId = (await cloud.emulator.createCluster()).id;
    await cloud.emulator.request("PUT", `/kube/${kubeId}/ipRestrictions`, { ips: ["127.0.0.1/32"] });
  });
  const synth = (triggers: { rotation?: string; wipe?: string }) =>
    cloud.deployment.synth((stack) => {
      new OvhKubeProvider(stack, "ovh");
      const cluster = Cluster.fromAttributes(stack, "prod", { kubeId, allowFullReset: true });
      if (triggers.rotation) new KubeconfigReset(stack, "rotate", { cluster, triggers: { n: triggers.rotation } });
      if (triggers.wipe) new ClusterReset(stack, "wipe", { cluster, triggers: { n: triggers.wipe } });
      addSentinels(stack, cluster);
    });
  return { cloud, synth, path: () => `/kube/${kubeId}` };
}

describe.each([
  ["IAM policy", iamPolicyFor("Rotate"), "missing IAM actions: publicCloudProject:apiovh:kube/"],
  ["access rules", accessRulesFor("Rotation only"), "This call has not been granted"],
])("the manual's %s for rotation", (_, policy, refusal) => {
  const { cloud, synth } = useRestrictedKey();

  test("can rotate, and cannot wipe", async () => {
    cloud.emulator.setPermissions(policy);
    await synth({ rotation: "1", wipe: "1" }).apply();
    await synth({ rotation: "2", wipe: "1" }).apply();
    expect(timesDone(cloud.emulator, ROTATION)).toBe(1);

    expect(await synth({ rotation: "2", wipe: "2" }).refused("apply", "-auto-approve")).toContain(refusal);
    expect(timesDone(cloud.emulator, WIPE)).toBe(0);
  });
});

describe("the manual's IAM policy for a wipe", () => {
  const { cloud, synth, path } = useRestrictedKey();

  test("can wipe, and put the IP restrictions back", async () => {
    cloud.emulator.setPermissions(iamPolicyFor("Wipe"));
    await synth({ wipe: "1" }).apply();
    await synth({ wipe: "2" }).apply();

    expect(timesDone(cloud.emulator, WIPE)).toBe(1);
    expect(await cloud.emulator.request("GET", `${path()}/ipRestrictions`)).toEqual(["127.0.0.1/32"]);
  });
});
