import fc from "fast-check";
import { Deployer } from "../../lib/operations/pipeline/deployer";
import * as plannedResets from "../../lib/operations/pipeline/planned-resets";
import * as remoteState from "../../lib/operations/project/remote-state";
import { ResourceTarget } from "../../lib/operations/reset/resource-target";
import * as unfinished from "../../lib/operations/reset/stacks-behind";
import { useSynthesis } from "../cli/synthesized";
import { isFullRun } from "../support/full";
import { history, play, Team } from "./simulation/history";
import { buildProject, Shape, STACKS } from "./simulation/project";
import { standInForServers } from "./simulation/world";

const seed = Number(process.env.KUBECREDS_MODEL_SEED ?? 1);
const synthesis = useSynthesis();
const projects = new Map<string, ReturnType<typeof synthesis>>();
function synthesize(shape: Shape) {
  const key = `${shape.bot} ${shape.hasOwnToken} ${Boolean(shape.hasWipeAction)}`;
  if (!projects.has(key))
    projects.set(
      key,
      synthesis((addStack) => buildProject(STACKS.map(addStack), shape)),
    );
  return projects.get(key)!;
}

let team: Team;
beforeEach(() => standInForServers(() => team.world));
afterEach(() => jest.restoreAllMocks());

async function simulate(numRuns: number, endOnFailure = false) {
  const endings = new Set<string>();
  const property = fc.asyncProperty(history, async (played) => {
    jest.clearAllMocks();
    team = new Team(synthesize, { bot: "bot", hasOwnToken: played.hasOwnToken });
    for (const ending of await play(team, played)) endings.add(ending);
  });
  await fc.assert(property, { seed, numRuns, endOnFailure, includeErrorInReport: true });
  return [...endings];
}

test("an exit status keeps its promises, whatever is pending, fails or happens meanwhile", async () => {
  expect(await simulate(isFullRun ? 5_000 : 1_000)).toEqual(
    expect.arrayContaining([
      ...[
        "done",
        "deploy-must-follow",
        "unrelated-changes",
        "other-reset",
        "cannot-plan",
        "cannot-tell",
        "stack-changed",
      ],
      ...["reset-not-carried-out", "reset-unfinished", "reset-unknown", "revocation-unfinished"],
    ]),
  );
});

test.each([
  ["nothing else is pending", [], "done"],
  ["a stack that only reads one that is behind has an edit", [{ kind: "edit", stack: "edge.eu" }], "unrelated-changes"],
  ["its own is tainted", [{ kind: "taint", stack: "main", reset: "ovhkube_kubeconfig_reset.rotate-a" }], "other-reset"],
  [
    "the next is tainted",
    [{ kind: "taint", stack: "main", reset: "ovhkube_kubeconfig_reset.rotate-b" }],
    "other-reset",
  ],
  ["the new token would invoke a wipe", [{ kind: "wipe action", stack: "main" }], "other-reset"],
])("catching up with a rotation from the console, when %s", async (_, pending, ending) => {
  const before = [...pending, { kind: "console rotation", stack: "main" }];
  const command = { name: "fleet", allStacks: true, includeOtherChanges: false, only: false };
  const played: any = { hasOwnToken: true, command, attempts: [{ before, during: [], faults: [] }] };
  team = new Team(synthesize, { bot: "bot", hasOwnToken: true });
  expect(await play(team, played)).toEqual([ending]);
});

const anyOf = (prototype: object) => prototype as any;

test.each<[string, () => unknown, string]>([
  [
    "finds no change unrelated",
    () => jest.spyOn(Deployer.prototype, "unrelatedIn").mockReturnValue([]),
    "without consent",
  ],
  [
    "trusts a check after someone else's deploy",
    () => jest.spyOn(anyOf(Deployer.prototype), "isUnchanged").mockResolvedValue(true),
    "without consent",
  ],
  [
    "checks other stacks only after the outage",
    () => jest.spyOn(Deployer.prototype, "checkFollowers").mockResolvedValue([]),
    "before the outage",
  ],
  ["sees no other reset in a plan", () => jest.spyOn(plannedResets, "resetsIn").mockReturnValue([]), "no other reset"],
  [
    "takes any apply for its reset",
    () => jest.spyOn(anyOf(ResourceTarget.prototype), "demandDone").mockResolvedValue(undefined),
    "this run's reset",
  ],
  ["skips every young CA", () => jest.spyOn(unfinished, "stacksBehind").mockResolvedValue([]), "unfinished job"],
  ["follows no output", () => jest.spyOn(remoteState, "readsOf").mockReturnValue([]), "done means"],
])("the simulation catches a pipeline that %s", async (_, plant, promise) => {
  plant();
  await expect(simulate(2_000, true)).rejects.toThrow(promise);
});
