import { inspect } from "node:util";
import fc from "fast-check";
import { OperationError, ProgramError } from "../../../lib/operations/errors";
import type { Stack } from "../../../lib/operations/project/stacks";
import { claimsOf } from "../../../lib/operations/proof/credentials";
import { resetInProject } from "../../../lib/operations/reset";
import { ROTATION, WIPE } from "../../../lib/operations/reset/target";
import { revokeInProject } from "../../../lib/operations/revoke";
import { Shape, STACKS } from "./project";
import { Checkout, Fault, ModelTerraform } from "./terraform";
import { DAY_MS, World } from "./world";

const sometimes = (weight = 3) => fc.integer({ min: 0, max: weight }).map((value) => value === 0);
const stack = fc.constantFrom(...STACKS);
const fraction = fc.integer({ min: 0, max: 19 }).map((value) => value / 20);
const fault = fc.oneof(
  fc.record({ kind: fc.constantFrom("fails", "killed"), at: fraction }),
  fc.record({ kind: fc.constantFrom("refused", "times out") }),
) as fc.Arbitrary<Fault>;

/** What the team, a colleague or OVH does between commands, or during one. */
const event = fc.record({
  kind: fc.constantFrom(
    ...["edit", "edit", "rename", "unset variable", "lock", "taint", "wipe action", "server down", "months pass"],
    ...[
      "colleague deploys an edit",
      "colleague deploys",
      "colleague rotates",
      "console rotation",
      "tidy up",
      "tidy up",
    ],
  ),
  stack,
  reset: fc.constantFrom(
    "ovhkube_kubeconfig_reset.rotate-a",
    "ovhkube_kubeconfig_reset.rotate-b",
    "ovhkube_reset.wipe-a",
  ),
});
type Event = typeof event extends fc.Arbitrary<infer T> ? T : never;

const command = fc.record({
  name: fc.constantFrom("rotate", "rotate", "fleet", "fleet", "wipe", "revoke"),
  allStacks: sometimes().map((isRare) => !isRare),
  includeOtherChanges: sometimes(),
  only: sometimes(5),
});
export type Command = typeof command extends fc.Arbitrary<infer T> ? T : never;

const attempt = fc.record({
  before: fc.array(event, { maxLength: 2 }),
  /** Each happens before the command's nth call of Terraform. */
  during: fc.oneof(fc.constant([]), fc.array(fc.tuple(fc.integer({ min: 0, max: 12 }), event), { maxLength: 2 })),
  /** One for each apply. */
  faults: fc.oneof(fc.constant([]), fc.array(fc.option(fault, { nil: undefined, freq: 2 }), { maxLength: 4 })),
});

/** One command, run several times, as by someone who tries again. */
export const history = fc.record({
  hasOwnToken: fc.boolean(),
  command,
  attempts: fc.array(attempt, { minLength: 1, maxLength: 4 }),
});
export type History = typeof history extends fc.Arbitrary<infer T> ? T : never;

export class Team {
  readonly world = new World();
  readonly checkout: Checkout;
  private edits = 0;
  private runs = 0;

  constructor(
    private readonly synthesize: (shape: Shape) => Stack[],
    private shape: Shape,
  ) {
    const settings = Object.fromEntries(STACKS.map((name) => [name, "first"]));
    this.checkout = { run: "team", stacks: synthesize(shape), settings, wipeActions: [] };
  }

  terraform(name: string, checkout = this.checkout) {
    return new ModelTerraform(
      checkout.stacks.find((each) => each.name === name)!,
      this.world,
      checkout,
    );
  }

  async deploy(names = STACKS, checkout = this.colleague()) {
    for (const name of names) {
      const terraform = this.terraform(name, checkout);
      await terraform.plan().then((plan) => terraform.apply(plan), ignoreProgramError);
    }
  }

  async play({ kind, stack: name, reset }: Event, isDuringCommand = false) {
    const { checkout, world } = this;
    const state = world.stateOf(name);
    if (kind === "edit") checkout.settings[name] = `edit ${++this.edits}`;
    if (kind === "unset variable") checkout.settings[name] = undefined;
    if (kind === "lock") state.isLocked = !state.isLocked;
    if (kind === "server down") world.clusters.a.isDown = true;
    if (kind === "months pass") for (const cluster of Object.values(world.clusters)) cluster.caAgeMs += 100 * DAY_MS;
    if (kind === "console rotation") world.clusters.a.reset("rotation");
    if (kind === "colleague rotates") await this.run({ name: "rotate", allStacks: true }, this.colleague());
    if (kind === "colleague deploys") await this.deploy([name]);
    if (kind === "colleague deploys an edit") {
      await this.deploy([name], { ...this.colleague(), settings: { [name]: `edit ${++this.edits}` } });
    }
    if (kind === "taint") {
      world.stateOf("main").tainted.add(reset);
      world.stateOf("main").serial++;
    }
    if (isDuringCommand) return;
    // Only `main` has the action. A command has read the code before anything happens during it.
    if (kind === "wipe action") this.declareWipeAction(true);
    if (kind === "rename")
      checkout.stacks = this.synthesize(
        (this.shape = { ...this.shape, bot: this.shape.bot === "bot" ? "robot" : "bot" }),
      );
    if (kind === "tidy up") {
      for (const each of STACKS) Object.assign(world.stateOf(each), { isLocked: false, tainted: new Set() });
      for (const each of STACKS) checkout.settings[each] ??= "first";
      world.clusters.a.isDown = false;
      this.declareWipeAction(false);
      await this.deploy();
    }
  }

  private declareWipeAction(hasWipeAction: boolean) {
    this.checkout.wipeActions = hasWipeAction ? ["main"] : [];
    this.checkout.stacks = this.synthesize((this.shape = { ...this.shape, hasWipeAction }));
  }

  /** Runs the real pipeline on the model. `consented` has the unrelated changes that were shown before a yes. */
  async run(
    { name, ...flags }: Partial<Command> & { dryRun?: boolean },
    checkout = this.checkout,
    onApproval = () => {},
  ) {
    checkout.run = `run ${++this.runs}`;
    const { run, stacks } = checkout;
    const engines = new Map(stacks.map((each) => [each, this.terraform(each.name, checkout)]));
    const project: any = {
      stacks,
      signal: new AbortController().signal,
      terraform: (each) => engines.get(each),
      progress() {},
    };
    const consented: { stack: string; address: string }[] = [];
    const options = {
      ...flags,
      only: flags.only && (name === "rotate" || name === "fleet"),
      async approve(summaries: any[]) {
        consented.push(...summaries.flatMap(({ unrelatedChanges }) => unrelatedChanges));
        onApproval();
        return true;
      },
      approveOtherChanges: async (changes: any[]) => consented.push(...changes) > 0,
    };
    const operations = {
      rotate: () => resetInProject(project, ROTATION, ["rotate-a"], options),
      fleet: () => resetInProject(project, ROTATION, [], { ...options, all: true, olderThan: 90 * DAY_MS }),
      wipe: () => resetInProject(project, WIPE, [], options),
      revoke: () => revokeInProject(project, { ...options, target: this.shape.bot }),
    };
    try {
      return { run, consented, ...(await operations[name!]()), error: undefined };
    } catch (error) {
      if (!(error instanceof OperationError || error instanceof ProgramError)) throw error;
      return { run, consented, status: "failed", summaries: [], targets: [], error: error as OperationError };
    }
  }

  /** Every token that a stack's state holds, in an account's Secret, an output or an app. */
  heldTokens() {
    return JSON.stringify(Object.values(this.world.states)).match(/eyJh\.[\w-]+\.signature/g) ?? [];
  }

  private colleague(): Checkout {
    return { ...this.checkout, run: "colleague", meanwhile: undefined, nextFault: undefined };
  }
}

function ignoreProgramError(error: unknown) {
  if (!(error instanceof ProgramError)) throw error;
}

/** Plays a history, and throws at the first promise that is broken. It gives how each run ended. */
export async function play(team: Team, { command, attempts }: History): Promise<string[]> {
  const { world, checkout } = team;
  const cluster = world.clusters.a;
  const endings: string[] = [];
  let last: unknown;
  const demand = (holds: unknown, promise: string) => {
    if (!holds) throw new Error(`Broken: ${promise}. The last run gave ${inspect(last, { depth: 5 })}`);
  };
  await team.deploy();
  for (const { before, during, faults } of attempts) {
    for (const each of before) await team.play(each);
    const dryRun = await team.run({ ...command, dryRun: true });
    demand(!world.applies.includes(dryRun.run), "a dry run applies nothing");

    const [wasDown, generationAtStart] = [cluster.isDown, cluster.generation];
    let atApproval = { generation: cluster.generation, tokens: team.heldTokens() };
    let [calls, applies, isDisturbed] = [0, 0, false];
    checkout.meanwhile = async () => {
      const due = during.filter(([call]) => call === calls);
      calls++;
      isDisturbed ||= due.length > 0;
      for (const [, each] of due) await team.play(each, true);
    };
    checkout.nextFault = () => {
      isDisturbed ||= faults[applies] !== undefined;
      return faults[applies++];
    };
    const onApproval = () => void (atApproval = { generation: cluster.generation, tokens: team.heldTokens() });
    const { run, consented, status, summaries, targets, error } = await team.run(command, checkout, onApproval);
    last =
      error?.message ??
      targets.map(({ result, note, stacksToDeploy }) => [
        result,
        note,
        stacksToDeploy?.map(({ stack, reason }) => [stack, reason]),
      ]);
    Object.assign(checkout, { meanwhile: undefined, nextFault: undefined });
    endings.push(error?.code ?? status);

    const resets = world.resets.filter((each) => each.run === run);
    const allowed = {
      rotate: ["rotation a"],
      fleet: ["rotation a", "rotation b"],
      wipe: ["wipe a"],
      revoke: [] as string[],
    }[command.name];
    const sent = resets.map(({ kind, cluster: id }) => `${kind} ${id}`);
    demand(
      sent.every((each, index) => allowed.includes(each) && sent.indexOf(each) === index),
      "no other reset fires",
    );
    const isConsented = ({ stack: name, address }) =>
      consented.some((each) => each.stack === name && each.address === address);
    demand(
      world.edits.filter((each) => each.run === run).every(isConsented),
      "nothing unrelated is applied without consent",
    );

    const announced = summaries.flatMap((summary: any) => summary.accountsToDelete ?? []);
    const deleted = world.deletions.splice(0);
    demand(
      error || deleted.every((name) => announced.some((path) => path.startsWith(`${name}/`))),
      "only announced accounts are deleted",
    );

    const sendsReset = summaries.some((summary: any) => summary.sendsReset && summary.cluster.id === "a");
    if (!isDisturbed) {
      demand(dryRun.error?.code === error?.code, "a dry run fails where the real run does");
      demand(!error || !world.applies.includes(run), "what can be known beforehand stops the run before the outage");
      const isFullyChecked =
        summaries.length > 0 && command.name !== "revoke" && command.allStacks && !command.only && !wasDown;
      demand(!isFullyChecked || status === "done", "what can be known beforehand stops the run before the outage");
    }
    if (status !== "done") continue;

    const own = resets.find((each) => each.cluster === "a");
    const mustSend = sendsReset || command.name === "rotate" || command.name === "wipe";
    demand(!mustSend || (own && own.generation > atApproval.generation), "done means that this run's reset happened");
    const isRevoked = (token: string) => command.name !== "revoke" || /bot$/.test(claimsOf(token)!.subject);
    const old = own || command.name === "revoke" ? atApproval.tokens.filter(isRevoked) : [];
    demand(!old.some((token) => cluster.accepts(token)), "done means that the old tokens are dead");
    demand(!team.heldTokens().some((token) => old.includes(token)), "done means that every stack has caught up");
    const isCurrent = (token: string) => cluster.accounts.get(claimsOf(token)!.accountUid!)! >= generationAtStart;
    const isOnlyResetter = world.resets.at(-1)?.run === run || cluster.generation === generationAtStart;
    if (command.name === "fleet" && !isDisturbed && isOnlyResetter) {
      demand(team.heldTokens().every(isCurrent), "a second run does not call an unfinished job done");
    }
  }
  return endings;
}
