// Runs the simulation's project on Terraform and on the simulation's model of it, and holds the two to each other.
import * as fs from "node:fs";
import * as path from "node:path";
import { OvhKubeProvider } from "../../lib";
import { changesOf, Plan, verbOf } from "../../lib/operations/project/plan";
import { readStacks } from "../../lib/operations/project/stacks";
import { checkValue, requestValue } from "../../lib/rules/reset-request";
import { Team } from "../operations/simulation/history";
import { buildProject, STACKS } from "../operations/simulation/project";
import { standInForServers } from "../operations/simulation/world";
import { ROTATION, useCloud } from "../support/cloud";
import { failure, success, useKubecreds } from "./cli-runner";

const RESET = "ovhkube_kubeconfig_reset.rotate-a";
const shape = { bot: "bot", hasOwnToken: true };
const cloud = useCloud("terraform");
const kubecreds = useKubecreds(cloud);
const variables = (...settings: string[]) => settings.flatMap((value, index) => ["--var", `setting_${index}=${value}`]);
const asDeployed = variables("first", "first", "first");
const rotate = (...args: string[]) => kubecreds.run("rotate", "rotate-a", "--yes", "--all-stacks", ...args);
const stacks = () => readStacks(path.join(cloud.deployment.root, "cdktf.out"));

let model: Team;
beforeAll(async () => {
  cloud.deployment.synth((main, addStack) => {
    const all = [main, ...STACKS.slice(1).map(addStack)];
    for (const stack of all.slice(0, 2)) new OvhKubeProvider(stack, "ovh");
    buildProject(all, shape);
  });
  for (const [index, name] of STACKS.entries()) await cloud.deployment.at(name).apply(`-var=setting_${index}=first`);
});
beforeEach(async () => {
  model = new Team(stacks, shape);
  await model.deploy();
});

async function onModel(settings: Record<string, string | undefined> = {}) {
  Object.assign(model.checkout.settings, settings);
  standInForServers(() => model.world);
  const { status, error } = await model.run({ name: "rotate", allStacks: true }).finally(() => jest.restoreAllMocks());
  return { ending: error?.code ?? status, changes: error?.changes };
}

test("an edit beside a token, two stacks away, stops the rotation before the outage", async () => {
  expect(await rotate(...variables("first", "first", "edited"))).toEqual(
    failure(/Stack edge.eu has changes that are unrelated to the rotation:\n +update +terraform_data.app\n/),
  );
  expect(cloud.writes()).toEqual([]);
  expect(await onModel({ "edge.eu": "edited" })).toEqual({
    ending: "unrelated-changes",
    changes: [{ stack: "edge.eu", action: "update", address: "terraform_data.app" }],
  });
});

test("so does a variable that only another stack needs, also in a dry run", async () => {
  expect(await rotate("--dry-run", ...variables("first"))).toEqual(
    failure(/No value for required variable.*error: Stack apps cannot be planned/s),
  );
  expect(cloud.writes()).toEqual([]);
  expect(await onModel({ apps: undefined })).toMatchObject({ ending: "cannot-plan" });
});

test("a tainted rotation is held back in the check and sent once, and every stack catches up", async () => {
  const { deployment } = cloud;
  await deployment.run("taint", RESET);
  await model.play({ kind: "taint", stack: "main", reset: RESET });
  // The model leaves out the helpers, which write nothing.
  const shown = (plan: Plan) =>
    changesOf(plan)
      .filter(({ type, name }) => type !== "ovhkube_reset_witness" && !name.includes("Guard"))
      .map((entry) => `${verbOf(entry)} ${entry.address}`)
      .sort();
  const check = (kubeId: string) => checkValue([{ kind: "rotation", kubeId }]);
  const request = requestValue("id", RESET);
  const pairs = [
    [check(deployment.attributes("ovhkube_cluster.a").id), check("a")],
    [request, request],
  ];
  for (const [real, modelled] of pairs) {
    deployment.env.KUBECREDS_REQUEST = real;
    const planned = await deployment
      .plannedChanges("-var=setting_0=first")
      .finally(() => delete deployment.env.KUBECREDS_REQUEST);
    expect(planned.filter((line) => !/witness|Guard/.test(line))).toEqual(
      shown(await model.terraform("main").plan({ request: modelled })),
    );
  }

  const oldApp = deployment.at("edge.eu").attributes("terraform_data.app").input.value;
  const run = await rotate(...asDeployed);
  expect(run).toEqual(success(/refused +token of apps\/bot\s+refused +token of main\/ci.*is done\.\n$/s));
  expect(run.output).not.toContain("Apply complete");
  expect(cloud.writes()).toEqual([ROTATION]);
  expect(deployment.at("edge.eu").attributes("terraform_data.app").input.value).not.toBe(oldApp);
  expect(await onModel()).toMatchObject({ ending: "done" });
});

test("a scheduled job finds the one stack that a new token has not reached, and finishes it", async () => {
  const { deployment } = cloud;
  const job = ["rotate", "rotate-a", "--yes", "--older-than", "90d", "--all-stacks", ...asDeployed];
  const account = stacks().find(({ name }) => name === "apps")!.inventory.accounts[0].address;
  await deployment.at("apps").apply("-var=setting_1=first", `-replace=${account}`);
  const [token] = Object.values(
    JSON.parse(fs.readFileSync(path.join(deployment.root, "apps.tfstate"), "utf8")).outputs,
  );

  expect(await kubecreds.run(...job)).toEqual(success(/sends no other.*Stacks after +edge.eu: /s));
  expect(deployment.at("edge.eu").attributes("terraform_data.app").input.value).toContain((token as any).value);
  expect(cloud.writes()).toEqual([]);
});
