import { type Emulator, kubernetesRequest } from "../../lib/emulator";
import { inspectWorkload, keyFragments, statusFor } from "./inspect";
import { seeOffLeaver } from "./leaver";
import type { DemoProject } from "./project";
import { check, command, heading } from "./report";

const HAND_MADE = "/api/v1/namespaces/default/configmaps";
const NEW_GREETING = "bonjour";

/** Deploy, rotate, see off a leaver, wipe and destroy, each checked against the cluster's API server. */
export async function tellStory(project: DemoProject, emulator: Emulator): Promise<void> {
  const callsTo = (route: string) => emulator.calls.filter((call) => call.route === `POST /kube/{kubeId}/${route}`);
  const resets = () => ({ kubeconfig: callsTo("kubeconfig/reset").length, full: callsTo("reset").length });
  const clusters = () => emulator.request<string[]>("GET", "/kube");
  const taintAndDeploy = async (address: string): Promise<void> => {
    command(`terraform taint ${address}`);
    await project.taint(address);
    command(`GREETING=${NEW_GREETING} cdktf deploy`);
    await project.cdktf("deploy", { GREETING: NEW_GREETING });
  };

  heading("1/5 Deploy a cluster, with a namespace, a ConfigMap, a Helm release and an account for CI inside");
  command("cdktf deploy");
  await project.cdktf("deploy");
  const [id] = await clusters();
  const first = await emulator.kubeconfig(id);
  const deployed = await inspectWorkload(first);
  check("the API server accepts the kubeconfig", await statusFor(first, first), 200);
  check("the namespace and the ConfigMap exist", deployed.greeting, "hello");
  check("the release is deployed, at revision 1", deployed.release, ["1 deployed"]);
  check("no reset was called", resets(), { kubeconfig: 0, full: 0 });

  heading("2/5 Rotate the credentials and change the ConfigMap, in one deploy");
  await taintAndDeploy("ovhkube_kubeconfig_reset.rotate");
  const second = await emulator.kubeconfig(id);
  const rotated = await inspectWorkload(second);
  check("OVH was asked for one rotation", resets(), { kubeconfig: 1, full: 0 });
  check("the old kubeconfig is refused, with 401", await statusFor(first, second), 401);
  check("the new kubeconfig is accepted", await statusFor(second, second), 200);
  check("the ConfigMap has its new value", rotated.greeting, NEW_GREETING);
  check("the release is intact, at revision 1", rotated.release, ["1 deployed"]);
  check("nothing was recreated", rotated.uids, deployed.uids);

  heading("3/5 An admin leaves: lock them out, and prove their credentials dead");
  await seeOffLeaver(project, emulator, id);

  heading("4/5 Wipe the cluster and put its contents back, in one deploy");
  const made = await kubernetesRequest(await emulator.kubeconfig(id), "POST", HAND_MADE, {
    metadata: { name: "by-hand" },
  });
  check("a ConfigMap is made by hand first", made.status, 201);
  await taintAndDeploy("ovhkube_reset.wipe");
  const third = await emulator.kubeconfig(id);
  const wiped = await inspectWorkload(third);
  check("OVH was asked for one wipe", resets(), { kubeconfig: 2, full: 1 });
  check(
    "the ConfigMap made by hand is gone",
    (await kubernetesRequest(third, "GET", `${HAND_MADE}/by-hand`)).status,
    404,
  );
  check("the ConfigMap and the release are back", [wiped.greeting, wiped.release], [NEW_GREETING, ["1 deployed"]]);
  check(
    "they and their namespace are new objects",
    wiped.uids.filter((uid) => rotated.uids.includes(uid)),
    [],
  );
  check("the cluster has kept its id", await clusters(), [id]);
  const fetched = callsTo("kubeconfig").flatMap(({ reply }) => (reply as { content?: string }).content ?? []);
  const state = project.stateText();
  const leaks = [...keyFragments(fetched), "PRIVATE KEY"].filter((fragment) => state.includes(fragment));
  check(`none of the ${fetched.length} admin keys that Terraform fetched is in state`, leaks.length, 0);

  heading("5/5 Destroy");
  command("cdktf destroy");
  await project.cdktf("destroy");
  check("the project has no cluster left", await clusters(), []);
}
