import { useEmulator } from "../emulator/harness";
import { Driven } from "../support/provider-driver";

const api = useEmulator();
const route = "POST /kube/{kubeId}/update";
const config = { region: "GRA11", version: "1.34", update_policy: "NEVER_UPDATE", store_kubeconfig: false };
const withTrigger = (patch_trigger: string | null) => ({ ...config, patch_trigger, allow_duplicate_name: true });
let cluster: Driven;
const live = () => api.get(`/kube/${cluster.stored!.state.id}`);
const sent = () => api.emulator.calls.filter((call) => call.route === route && call.tookEffect).map(({ body }) => body);

beforeEach(async () => {
  api.emulator.calls.length = 0;
  await (cluster = new Driven(api.emulator, "ovhkube_cluster")).apply(withTrigger("first"));
});

test("a released patch changes no plan, and a new trigger installs it once, under any policy", async () => {
  api.emulator.releasePatch();
  expect(await cluster.plan(withTrigger("first"))).toMatchObject({ changes: false, warnings: "" });
  expect((await cluster.apply(withTrigger("second"))).warnings).toContain("its nodes will be reinstalled");
  expect(await live()).toMatchObject({
    isUpToDate: true,
    updatePolicy: "NEVER_UPDATE",
    version: expect.stringMatching(/^1.34/),
  });
  expect(sent()).toEqual([{ strategy: "LATEST_PATCH" }]);
  expect((await cluster.plan(withTrigger("second"))).changes).toBe(false);
});

test("nothing is sent for a cluster that is up to date, or when the trigger leaves the code", async () => {
  expect((await cluster.apply(withTrigger("second"))).warnings).toContain("It is up to date");
  api.emulator.releasePatch();
  expect((await cluster.apply(withTrigger(null))).warnings).toBe("");
  expect(sent()).toEqual([]);
});

test.each(["import", "move"])("a takeover by %s only stores the trigger, even after a failure", async (way) => {
  const { id, service_name } = cluster.stored!.state;
  api.emulator.releasePatch();
  if (way === "import") await cluster.import(`${service_name}/${id}`);
  else await cluster.move("ovh_cloud_project_kube", { ...config, id, service_name });
  api.emulator.injectFault({ kind: "forbidden", route: "PUT /kube/{kubeId}" });
  await expect(cluster.apply({ ...withTrigger("first"), name: "renamed" })).rejects.toThrow("403");
  expect((await cluster.apply(withTrigger("first"))).warnings).toContain("The first patch_trigger upgrades nothing");
  expect(sent()).toEqual([]);

  await cluster.apply(withTrigger(null));
  await cluster.apply(withTrigger("second"));
  expect(sent()).toEqual([{ strategy: "LATEST_PATCH" }]);
});

test("a new minor version includes the patch", async () => {
  api.emulator.releasePatch();
  await cluster.apply({ ...withTrigger("second"), version: "1.35" });
  expect(sent()).toEqual([{ strategy: "NEXT_MINOR" }]);
});

test("a refused upgrade stays in the next plan, and a lost reply does not repeat it", async () => {
  api.emulator.releasePatch();
  api.emulator.injectFault({ kind: "forbidden", route });
  await expect(cluster.apply(withTrigger("second"))).rejects.toThrow("403");
  expect(await live()).toMatchObject({ isUpToDate: false, updatePolicy: "NEVER_UPDATE" });

  api.emulator.injectFault({ kind: "lostReply", route });
  await cluster.apply(withTrigger("second"));
  expect((await live()).isUpToDate).toBe(true);
  expect(sent()).toHaveLength(1);
});
