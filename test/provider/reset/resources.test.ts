import { NO_CALL } from "../../../lib/ovh/operations/reset-ticket";
import { checkValue, REQUEST_VARIABLE } from "../../../lib/rules/reset-request";
import { idOf, useEmulator } from "../../emulator/harness";
import { Driven } from "../../support/provider-driver";

const api = useEmulator();
const ROTATION = "POST /kube/{kubeId}/kubeconfig/reset";
const FORGOTTEN = "A wipe's used trigger values are forgotten";
const rotations = () => api.emulator.calls.filter((call) => call.route === ROTATION && call.tookEffect).length;
let kube_id: string;

beforeEach(async () => {
  kube_id = idOf(await api.cluster());
  api.emulator.calls.length = 0;
});
afterEach(() => Reflect.deleteProperty(process.env, REQUEST_VARIABLE));

async function deployed(typeName: string, config: object) {
  const resource = new Driven(api.emulator, typeName);
  await resource.apply(config);
  return resource;
}

describe("a plan that loses a wipe's used trigger values says so", () => {
  const wipe = (triggers: object | null) => ({ kube_id, guard_key: "ovhkube_reset.old", witnessed: true, triggers });

  test("when it destroys the wipe, as a rename without movedFrom does", async () => {
    const resource = await deployed("ovhkube_reset", wipe({ a: "1" }));
    expect(await resource.planDestroy()).toMatch(/forgotten: .*ovhkube_reset.old has had.*movedFrom/);
    expect(await (await deployed("ovhkube_reset", wipe(null))).planDestroy()).toBe("");
  });

  test("when it gives the wipe another cluster", async () => {
    const resource = await deployed("ovhkube_reset", wipe({ a: "1" }));
    const other = { ...wipe({ a: "1" }), kube_id: idOf(await api.cluster()) };
    expect((await resource.plan(other)).warnings).toContain(FORGOTTEN);
  });

  test("when it destroys a witness that knows more of them than its wipe", async () => {
    const config = (...settled_triggers: string[]) => ({ kube_id, kind: "wipe", guard_key: "key", settled_triggers });
    const witness = await deployed("ovhkube_reset_witness", config("first", "second"));
    expect(await witness.planDestroy()).toBe("");
    await witness.apply(config("second"));
    expect(await witness.planDestroy()).toContain(FORGOTTEN);
  });
});

describe("a lost rotation that its witness has sent", () => {
  const config = (declaration_id: string) => ({ kube_id, kind: "rotation", guard_key: "key", declaration_id });

  /** Times out while OVH is at work, and gives the hold on that work. */
  async function timeOut(witness: Driven) {
    const hold = api.emulator.holdOperation(ROTATION);
    const applied = witness.apply({ ...config("second"), timeouts: { default: "1s" } });
    await expect(applied).rejects.toThrow(/kubecreds:unfinished.*The next deploy sees it through/s);
    return hold;
  }

  test.each(["arrived", "was lost"])("is resumed after a time-out, if the reply %s", async (reply) => {
    const witness = await deployed("ovhkube_reset_witness", config("first"));
    if (reply === "was lost") api.emulator.injectFault({ kind: "lostReply", route: ROTATION });
    const hold = await timeOut(witness);

    const { warnings, planned } = await witness.plan(config("second"));
    expect(warnings).toMatch(/^This plan resumes a rotation.*This apply waits for it to end/);
    // Tokens are issued again only if the id is unknown.
    expect(typeof planned.reset_id).toBe("symbol");
    await expect(witness.apply({ ...config("second"), timeouts: { default: "100ms" } })).rejects.toThrow("unfinished");

    hold.release();
    await witness.apply(config("second"));
    expect([rotations(), (await witness.plan(config("second"))).changes]).toEqual([1, false]);
  });

  test.each([
    ["is sent again if it never arrived", { accepted: false }, 1],
    ["is not sent again if the CA has changed", { accepted: false, ca_fingerprint: "older" }, 0],
    ["is not sent again once it was reported as unsent", { stage: "unsent", owed: false }, 0],
  ])("%s", async (_name, ticket, sent) => {
    const witness = await deployed("ovhkube_reset_witness", config("second"));
    const { ca_fingerprint } = await witness.lookUp("ovhkube_kubeconfig", { kube_id });
    witness.stored!.state.pending = {
      ...NO_CALL,
      stage: "running",
      status: "READY",
      owed: true,
      ca_fingerprint,
      ...ticket,
    };
    await witness.apply(config("second"));
    expect([rotations(), witness.stored!.state.pending]).toEqual([sent, null]);
  });

  test("is reported if it fails after the time-out", async () => {
    const witness = await deployed("ovhkube_reset_witness", config("first"));
    api.emulator.injectFault({ kind: "errorStatus", route: ROTATION });
    (await timeOut(witness)).release();
    await expect(witness.apply(config("second"))).rejects.toThrow("The rotation failed [kubecreds:failed]");
  });
});

test.each([
  ["rotation", "ovhkube_kubeconfig_reset", ROTATION],
  ["wipe", "ovhkube_reset", "POST /kube/{kubeId}/reset"],
] as const)("a check holds back a refused %s, and passes its postcondition", async (kind, typeName, route) => {
  const config = (a: string) => ({ kube_id, guard_key: "key", witnessed: true, triggers: { a } });
  const resource = await deployed(typeName, config("1"));
  api.emulator.injectFault({ kind: "forbidden", route });
  await expect(resource.apply(config("2"))).rejects.toThrow("not-carried-out");

  process.env[REQUEST_VARIABLE] = checkValue([{ kind, kubeId: kube_id }]);
  expect(await resource.plan(config("2"))).toMatchObject({ warnings: "", planned: { pending: null, reset_id: null } });
});
