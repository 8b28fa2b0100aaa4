import { Cluster, ClusterProps, ClusterReset, OvhKubeProvider } from "../../lib";
import { converge, useCloud, WIPE } from "../support/cloud";
import { writeOfficialState } from "../support/official-state";

const cloud = useCloud("terraform", { controlPlanes: false });
const place = {
  name: "prod",
  region: "EU-WEST-PAR",
  plan: "standard",
  privateNetworkId: "net",
  nodesSubnetId: "subnet",
};
const flags = { disablePublicNetworking: true, privateNetworkConfiguration: { useUserGateway: true } };

function synth(props: Partial<ClusterProps>, wipe = "1") {
  return cloud.deployment.synth((stack) => {
    new OvhKubeProvider(stack, "ovh");
    const movedFrom = "ovh_cloud_project_kube.old";
    const cluster = new Cluster(stack, "prod", { ...place, movedFrom, allowFullReset: true, ...props });
    new ClusterReset(stack, "wipe", { cluster, triggers: { wipe } });
  });
}

test("a private cluster is taken over, patched and wiped, and stays private", async () => {
  const { id } = await cloud.emulator.createCluster({ ...place, ...flags });
  const live = () => cloud.emulator.request("GET", `/kube/${id}`);
  const official = {
    ...{ id, service_name: cloud.emulator.serviceName, region: place.region, disable_public_networking: true },
    ...{ private_network_configuration: [{ use_user_gateway: true }], newer_setting: "on" },
  };
  const deployment = synth({});
  writeOfficialState(deployment, { "ovh_cloud_project_kube.old": official }, "registry.terraform.io");
  const takeover = await deployment.apply();
  expect(takeover).toContain("has newer_setting, which this provider does not know");
  expect(takeover).toContain("disable_public_networking stays true");
  expect(cloud.writes()).toEqual([]);

  cloud.emulator.releasePatch();
  expect(await synth({ ...flags, patchTrigger: "1" }).apply()).toContain("This plan asks for a patch upgrade");
  expect(await live()).toMatchObject({ isUpToDate: true });

  await converge(synth({ ...flags, patchTrigger: "1" }, "2"));
  expect(cloud.writes()).toEqual(["POST /kube/{kubeId}/update", WIPE]);
  expect(await live()).toMatchObject(flags);
});
