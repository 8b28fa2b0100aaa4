// Single histories on the simulation's model, which random ones seldom or never reach.
import { gzipSync } from "node:zlib";
import { ConfigMapV1 } from "@cdktf/provider-kubernetes/lib/config-map-v1";
import { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import { TerraformOutput, TerraformVariable } from "cdktf";
import { Cluster, ClusterConnection, ServiceAccountToken } from "../../lib";
import { staleOutputs, tokenResourcesOf } from "../../lib/operations/pipeline/tokens";
import { progressTo } from "../../lib/operations/project";
import * as ovh from "../../lib/operations/project/ovh";
import { readsIntoProvider } from "../../lib/operations/project/remote-state";
import { State } from "../../lib/operations/project/state";
import { ROTATION } from "../../lib/operations/reset/target";
import { findStacksUsing } from "../../lib/operations/reset/stacks-using-cluster";
import { useSynthesis } from "../cli/synthesized";
import { Team } from "./simulation/history";
import { buildProject, STACKS } from "./simulation/project";
import { ModelTerraform } from "./simulation/terraform";
import { standInForServers, tokenFor } from "./simulation/world";

const synthesis = useSynthesis();
const shape = { bot: "bot", hasOwnToken: true };
const rotate = { name: "rotate", allStacks: true } as const;
const fleet = { name: "fleet", allStacks: true } as const;
let stacks;
let team: Team;

beforeAll(() => void (stacks = synthesis((addStack) => buildProject(STACKS.map(addStack), shape))));
beforeEach(async () => {
  standInForServers(() => team.world);
  team = new Team(() => stacks, shape);
  await team.deploy();
});
afterEach(() => jest.restoreAllMocks());

const deadTokens = () => team.heldTokens().filter((token) => !team.world.clusters.a.accepts(token));
const appliesOfRun = () => team.world.applies.filter((run) => run === team.checkout.run).length;

/** Runs `work` once, before the first call of Terraform at which `isTime`. */
function once(isTime: () => boolean, work: () => Promise<unknown>) {
  team.checkout.meanwhile = async () => {
    if (!isTime()) return;
    team.checkout.meanwhile = undefined;
    await work();
  };
}

function answerForOvh(get: () => Promise<object>) {
  const open = jest.mocked(ovh.openCluster);
  const original = open.getMockImplementation()!;
  open.mockImplementation(async (...args): Promise<any> => ({ ...(await original(...args)), get }));
}

function changePlans(change: (plan: any) => object) {
  const { plan } = ModelTerraform.prototype;
  jest.spyOn(ModelTerraform.prototype, "plan").mockImplementation(async function (this: ModelTerraform, options) {
    return change(await plan.call(this, options)) as any;
  });
}

test("a stack gets its new token even if a colleague deploys the one that issues it", async () => {
  once(
    () => team.world.resets.length > 0,
    () => team.deploy(["apps"]),
  );
  expect(await team.run(rotate)).toMatchObject({ status: "done" });
  expect(deadTokens()).toEqual([]);
});

test("an edit that arrives during the first cluster's turn stops the second", async () => {
  once(
    () => appliesOfRun() === 2,
    async () => {
      await team.deploy(["edge.eu"]);
      once(
        () => true,
        () => team.play({ kind: "colleague deploys an edit", stack: "main" } as any, true),
      );
    },
  );
  const { error, run } = await team.run(fleet);
  expect(error).toMatchObject({
    code: "unrelated-changes",
    changes: [{ stack: "main", address: "terraform_data.app" }],
  });
  expect(error!.message).toMatch(/^The rotation of cluster "b" \(b\) was not sent\./);
  expect(error!.message).not.toContain("Nothing was changed");
  expect(team.world.edits.filter((edit) => edit.run === run)).toEqual([]);
  expect(team.world.resets.map(({ cluster }) => cluster)).toEqual(["a"]);
});

test("a failure of the other cluster's reset in the same apply is not reported as this one's", async () => {
  const { apply } = ModelTerraform.prototype;
  jest.spyOn(ModelTerraform.prototype, "apply").mockImplementationOnce(async function (this: ModelTerraform, plan) {
    await apply.call(this, plan);
    return { succeeded: false, exitCode: 1, output: "Error: The rotation of cluster b failed [kubecreds:failed]" };
  });
  expect(await team.run(rotate)).toMatchObject({ status: "done" });
  expect(team.world.resets).toHaveLength(1);
});

test.each(["ERROR", "REDEPLOYING"])("a scheduled job does not skip a young CA whose cluster is %s", async (status) => {
  await team.run(fleet);
  answerForOvh(async () => ({ status, createdAt: "2020-01-01T00:00:00Z" }));
  expect((await team.run(fleet)).error).toMatchObject({
    code: "cannot-tell",
    message: expect.stringContaining(status),
  });
});

test.each([
  ["running", null, "running"],
  ["finished", null, "finished"],
  ["running", "unsent", "running"],
  [null, "failed", "failed"],
  [null, null, undefined],
])("with a witness whose rotation is %s and a reset that is %s, a run finds %s", async (ofWitness, ofReset, found) => {
  const [{ address, resources }] = stacks.find(({ name }) => name === "main").inventory.resets;
  const witness = resources.find((each) => each.startsWith("ovhkube_reset_witness."));
  const stored = team.world.stateOf("main").resources;
  stored[witness] = { kube_id: "a", pending: ofWitness && { stage: ofWitness } };
  stored[address].pending = ofReset && { stage: ofReset };
  const { summaries }: any = await team.run({ ...rotate, dryRun: true });
  expect(summaries).toMatchObject([{ earlierStage: found }]);
});

describe("a job that finishes an earlier rotation", () => {
  beforeEach(async () => {
    await team.run({ name: "rotate" });
    team.world.clusters.b.caAgeMs = 0;
  });

  test("fails in a dry run if it cannot plan a stack that is behind", async () => {
    team.checkout.settings.apps = undefined;
    expect((await team.run({ ...fleet, dryRun: true })).error).toMatchObject({ code: "cannot-plan" });
  });

  test("leaves alone a stack that has caught up, edits and all", async () => {
    team.checkout.settings.main = "edited";
    const { status, run } = await team.run(fleet);
    expect([status, deadTokens(), team.world.edits.filter((edit) => edit.run === run)]).toEqual(["done", [], []]);
  });

  test("is not skipped while a compressed token is undelivered", async () => {
    await team.deploy(["apps"]);
    const compress = (values) => values && { ...values, input: gzipSync(String(values.input)).toString("hex") + "." };
    changePlans((plan) => {
      for (const { address, change } of plan.resource_changes) {
        if (address === "terraform_data.app")
          Object.assign(change, { before: compress(change.before), after: compress(change.after) });
      }
      return plan;
    });
    expect((await team.run(fleet)).error).toMatchObject({ code: "unrelated-changes", changes: [{ stack: "edge.eu" }] });
  });
});

test("nothing is sent if the kubeconfig for the proof cannot be fetched after the approval", async () => {
  let isApproved = false;
  answerForOvh(async () => (isApproved ? Promise.reject(new Error("OVH answered 503")) : { status: "READY" }));
  const { error } = await team.run(rotate, team.checkout, () => void (isApproved = true));
  expect(error).toMatchObject({ code: "cannot-tell", message: expect.stringMatching(/was not sent.*503/) });
  expect(team.world.resets).toEqual([]);
});

test("a revocation whose plan does not replace the account is not applied", async () => {
  changePlans((plan) => ({ ...plan, resource_changes: [] }));
  expect((await team.run({ name: "revoke" })).error).toMatchObject({ code: "would-not-fire" });
  expect(appliesOfRun()).toBe(0);
});

test("an age that is given as text rotates nothing", async () => {
  await expect(team.run({ ...rotate, olderThan: "90d" } as any)).rejects.toThrow("olderThan must be a number");
});

test("a progress callback that fails does not end the process", async () => {
  const onProgress = jest.fn(() => Promise.reject(new Error("The chat is down.")));
  progressTo(onProgress)({ type: "step", message: "Checking" });
  await new Promise(setImmediate);
  expect(onProgress).toHaveBeenCalledTimes(1);
});

describe("a token that leaves its stack", () => {
  let main, apps, changed: string[];
  beforeAll(() => {
    const all = synthesis((addStack) => {
      const [main, apps] = ["main", "apps"].map(addStack);
      const connection = new Cluster(main, "a", { region: "GRA11" }).connect();
      const { token } = new ServiceAccountToken(main, "ci", { connection, namespace: "default" });
      new TerraformOutput(main, "mixed", { value: { token, other: "value" }, sensitive: true });
      new KubernetesProvider(apps, "own", { host: connection.host, token });
      new ConfigMapV1(apps, "settings", { metadata: { name: "settings" } });
    });
    [main, apps] = ["main", "apps"].map((name) => all.find((stack) => stack.name === name));
    changed = tokenResourcesOf(main.inventory.accounts[0]);
  });

  test("for a provider block makes that stack a user of the cluster", () => {
    expect(readsIntoProvider(apps, new Map([[main, changed]]))).toBe(true);
    expect(readsIntoProvider(apps, new Map([[main, ["terraform_data.other"]]]))).toBe(false);
  });

  test("in an output that a targeted apply did not update is left to deploy", () => {
    const stateWith = (value: string) => new State(JSON.stringify({ outputs: { mixed: { value } } }));
    expect(staleOutputs(main, changed, stateWith("old"), stateWith("old"))).toEqual(["output.mixed"]);
    expect(staleOutputs(main, changed, stateWith("old"), stateWith("new"))).toEqual([]);
  });
});

test.each([
  ["https://a.invalid/", { isAffected: true, isBehind: true, hasOwnCredential: true }],
  ["https://b.invalid", { isAffected: false, isBehind: false, hasOwnCredential: false }],
])("a stack that signs in to %s with a credential of its own, and holds an old token", async (host, expected) => {
  const [stack] = synthesis((addStack) => {
    const apps = addStack("apps");
    const connection = ClusterConnection.fromCredentials(apps, "own", {
      host,
      clusterCaCertificate: new TerraformVariable(apps, "ca", {}).stringValue,
      token: "t",
    });
    new ServiceAccountToken(apps, "ci", { connection, namespace: "default" });
  }).filter(({ name }) => name === "apps");
  const [type, name] = tokenResourcesOf(stack.inventory.accounts[0])[0].split(".");
  const provider = `provider["kubernetes"].${stack.inventory.connections[0].alias}`;
  const attributes = { type: "kubernetes.io/service-account-token", data: { token: tokenFor("ci", "1") } };
  const state = new State(
    JSON.stringify({ resources: [{ mode: "managed", type, name, provider, instances: [{ attributes }] }] }),
  );
  const project = {
    stacks: [stack],
    signal: new AbortController().signal,
    terraform: () => ({ evaluate: async (value) => value }),
  };
  const admin: any = { host: "https://a.invalid", clusterCaCertificate: "new CA", caFingerprint: "new" };

  const deployer: any = { project, state: async () => state };
  const [usage] = await findStacksUsing(deployer, { id: "a", server: admin, accountUids: new Set() });
  const { hasOwnCredential } = usage;
  expect({
    isAffected: usage.isAffectedBy(ROTATION),
    isBehind: usage.isBehind(ROTATION, admin),
    hasOwnCredential,
  }).toEqual(expected);
});
