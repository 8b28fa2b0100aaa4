import { isDeepStrictEqual } from "node:util";
import { checkValue, type HeldResets } from "../../rules/reset-request";
import { listChanges, NOTHING_CHANGED, OperationError, type PlannedChange, ProgramError } from "../errors";
import type { Project } from "../project";
import { describeChange, type ResourceChange, type Values } from "../project/plan";
import { failureOf } from "../project/program";
import { type ChangedValues, inDependencyOrder, readsOf, withReaders } from "../project/remote-state";
import { applyCommand, type Stack } from "../project/stacks";
import type { State } from "../project/state";
import type { PlanOptions, SavedPlan } from "../project/terraform";
import { credentialsIn } from "./credential-changes";
import { effectOf, isOneOf, resetsIn, resetsSetOffBy } from "./planned-resets";
import type { PendingStack } from "./result";
import type { ChangeOptions } from "./run";
import { lastingChanges, unrelatedChanges } from "./unrelated-changes";

/** Each apply may uncover more, as with modules within modules. A stack that needs more than this never settles. */
const MAX_APPLIES = 3;

export type Consent = Pick<ChangeOptions<unknown>, "allStacks" | "includeOtherChanges" | "approveOtherChanges">;

export interface CheckOptions extends Pick<PlanOptions, "targets" | "refresh"> {
  /** The stack's resets that the run itself fires, and that therefore do not count as pending. */
  readonly held?: HeldResets[];
}

/** What is pending in a stack, apart from the held resets and from a new CA. */
export interface StackCheck {
  readonly stack: Stack;
  readonly plan: SavedPlan;
  readonly unrelated: PlannedChange[];
  /** The resets that a deploy of this stack would fire. */
  readonly resets: PlannedChange[];
  readonly version: CheckedVersion;
}

/** What a check has seen. The check no longer holds once any of it has changed. */
interface CheckedVersion {
  readonly configuration: string;
  readonly state: string;
  /** The outputs of the stacks that it depends on. */
  readonly upstreamOutputs: Map<Stack, Values>;
  /** Absent if the whole stack was planned. */
  readonly targets?: string[];
}

export interface CatchUpOptions extends Pick<PlanOptions, "targets"> {
  /** For the first plan only. */
  readonly replace?: string[];
  /** Whether a plan of the whole stack has just been applied, so that the next one may be empty. */
  readonly isApplied?: boolean;
  /** The resets that an earlier run has sent, and that the deploy may wait for. */
  readonly resumed?: HeldResets[];
  /** Whether the operation has deleted objects. A late check then compares the code with state, and not with the cluster. */
  readonly objectsWereDeleted?: boolean;
}

export interface Applied {
  /** Absent if it succeeded. */
  readonly error?: ProgramError;
  /** Whether Terraform ended by a signal, and so may have saved no state. */
  readonly wasKilled: boolean;
  readonly output: string;
  /** As the apply has left it. Absent if that cannot be read. */
  readonly state?: State;
}

/**
 * Checks stacks, and deploys them without applying anything unrelated. In a stack that was clean, and whose code and state
 * nobody else has changed since, whatever is pending follows from the operation.
 */
export class Deployer {
  /** Whether this run has begun any apply. */
  hasApplied = false;
  private readonly states = new Map<Stack, Promise<State>>();
  /** The stacks that a check has found clean, or whose unrelated changes the user has approved. */
  private readonly accepted = new Map<Stack, CheckedVersion>();
  private readonly clusterCredentials: string[] = [];
  /** Each stack's outputs as the run first read them, or as they were when it last looked for their readers. */
  private readonly earlierOutputs = new Map<Stack, Values>();

  constructor(
    readonly project: Project,
    private readonly consent: Consent,
  ) {}

  /** The stack's state as this run last read it. */
  state(stack: Stack): Promise<State> {
    return this.states.get(stack) ?? this.readState(stack);
  }

  /** Makes the next `state` of each stack read it again. */
  forgetStates(): void {
    this.states.clear();
  }

  /** Makes a cluster's current CA known, so that a change which only delivers it is not taken for an edit. */
  noteCa(ca: { readonly clusterCaCertificate: string; readonly caFingerprint: string }): void {
    this.clusterCredentials.push(...credentialsIn([ca.clusterCaCertificate, ca.caFingerprint]));
  }

  /** Plans the stack, and says what is pending. It throws if the stack cannot be planned. */
  async check(stack: Stack, { held, targets, refresh }: CheckOptions = {}): Promise<StackCheck> {
    this.project.progress({ type: "step", message: `Checking stack ${stack.name}` });
    const version = { ...(await this.versionOf(stack)), targets };
    const plan = await this.project.terraform(stack).plan({ targets, refresh, request: checkValue(held) });
    return { stack, plan, version, unrelated: this.unrelatedIn(plan, stack), resets: resetsIn(plan, stack) };
  }

  /** Makes later deploys check each stack again. */
  forgetChecks(): void {
    this.accepted.clear();
  }

  /** Throws if the check found a reset or an unapproved change, and otherwise lets the stack be deployed. `noun` is such as "rotation". */
  accept({ stack, unrelated, resets, version }: StackCheck, noun: string, advice = ""): void {
    refuseResets(resets);
    this.refuseUnrelated(unrelated, noun, advice);
    // Checks of parts add up. The first version is kept, so that a change between two checks is noticed.
    const first = this.accepted.get(stack) ?? version;
    const isWholeStack = !first.targets || !version.targets;
    this.accepted.set(stack, { ...first, targets: isWholeStack ? undefined : [...first.targets, ...version.targets] });
  }

  /**
   * Checks and accepts the stacks that must follow a change of these values. It gives their unrelated changes, of which
   * there are none without `includeOtherChanges`.
   */
  async checkFollowers(
    followers: ChangedValues,
    noun: string,
    heldIn: (stack: Stack) => HeldResets[] = () => [],
  ): Promise<PlannedChange[]> {
    const unrelated: PlannedChange[] = [];
    for (const [stack, changed] of followers) {
      refuseResets(resetsSetOffBy(stack, changed));
      const check = await this.check(stack, { held: heldIn(stack) }).catch((cause: unknown) => {
        throw cannotPlan(stack, cause, " Mend that, or leave out --all-stacks and deploy it afterwards.");
      });
      this.accept(check, noun);
      unrelated.push(...check.unrelated);
    }
    return unrelated;
  }

  /** The deployed stacks other than `first` that must follow a change of these values, in the order of their deploys. */
  async followersOf(first: Stack | undefined, affected: ChangedValues): Promise<ChangedValues> {
    const all = withReaders(this.project.stacks, affected);
    const followers: ChangedValues = new Map();
    for (const stack of inDependencyOrder(this.project.stacks)) {
      const changed = all.get(stack);
      if (changed && stack !== first && (await this.mayBeDeployed(stack))) followers.set(stack, changed);
    }
    return followers;
  }

  /** For a run that resumes an earlier one, which found the stack clean with this `configurationDigest`. */
  async acceptEarlierCheck(stack: Stack, digest: string): Promise<boolean> {
    if (this.project.terraform(stack).configurationDigest() !== digest) return false;
    this.accepted.set(stack, await this.versionOf(stack));
    return true;
  }

  unrelatedIn(plan: SavedPlan, stack: Stack): PlannedChange[] {
    const isRead = (output: string): boolean =>
      this.project.stacks.some((reader) => readsOf(reader, stack, [output]).length > 0);
    return unrelatedChanges(plan, stack, { clusterCredentials: this.clusterCredentials, isRead });
  }

  refuseUnrelated(changes: PlannedChange[], noun: string, advice = ""): void {
    if (changes.length === 0 || this.consent.includeOtherChanges) return;
    throw new OperationError(
      "unrelated-changes",
      `Stack ${changes[0].stack} has changes that are unrelated to the ${noun}:${listChanges(changes)}\n` +
        `Undo or deploy them first, or give --include-other-changes.${advice} ${NOTHING_CHANGED}`,
      { changes },
    );
  }

  /** Call it after the approval and `forgetStates`, just before the outage. */
  async demandUnchanged(): Promise<void> {
    for (const stack of this.accepted.keys()) {
      if (await this.isUnchanged(stack)) continue;
      throw new OperationError(
        "stack-changed",
        `Stack ${stack.name}, or one that it reads, has been deployed or synthesized anew since the check, so this was not sent. ` +
          "Run the command again.",
      );
    }
  }

  /** Applies a plan that has been judged already. `isOurs` tells from state that a failed apply did run. */
  async apply(stack: Stack, plan: SavedPlan, isOurs: (state: State) => boolean = () => false): Promise<Applied> {
    const { project } = this;
    await this.state(stack);
    project.signal.throwIfAborted();
    this.hasApplied = true;
    const outcome = await project.terraform(stack).apply(plan);
    // Only state shows what the apply did, so a backend that fails once is asked again.
    const state = await this.readState(stack)
      .catch(() => this.readState(stack))
      .catch(() => undefined);

    const checked = this.accepted.get(stack);
    if (checked && state && (outcome.succeeded || isOurs(state)))
      this.accepted.set(stack, { ...checked, state: state.version });
    const error = outcome.succeeded ? undefined : failureOf(`The apply of stack ${stack.name}`, outcome);
    return { error, wasKilled: outcome.exitCode === null, output: outcome.output, state };
  }

  /** Applies the stack until its plan is empty, and throws if it cannot. It never fires a reset. */
  async catchUp(stack: Stack, options: CatchUpOptions = {}): Promise<void> {
    const { targets, resumed = [] } = options;
    const isResumed = (entry: ResourceChange): boolean => effectOf(entry) === "resumes" && isOneOf(entry, resumed);
    let applies = 0;
    for (let plans = 0; ; plans++) {
      if (!this.isChecked(stack, targets)) await this.checkLate(stack, options);
      const isApplied = applies > 0 || options.isApplied;
      const message = isApplied
        ? `Making sure that stack ${stack.name} has caught up`
        : `Deploying stack ${stack.name}`;
      this.project.progress({ type: "step", message });
      const plan = await this.project.terraform(stack).plan({ targets, replace: applies === 0 ? options.replace : [] });
      const left = lastingChanges(plan, stack).map((entry) => describeChange(stack, entry));
      if (isApplied && left.length === 0) return;
      if (plans === MAX_APPLIES) {
        throw new Error(`Its plan is not empty after ${MAX_APPLIES} more tries:${listChanges(left)}`);
      }

      const resets = resetsIn(plan, stack, isResumed);
      if (resets.length > 0) {
        const refusal = `Its plan would reset a cluster. Deploy only if you mean that:${listChanges(resets)}`;
        throw new OperationError("other-reset", refusal, { changes: resets });
      }
      // After the plan, since the plan may have waited for the lock of someone else's deploy.
      await this.readState(stack);
      if (!(await this.isUnchanged(stack))) {
        // Whoever deployed it may also have changed outputs that other stacks read.
        this.forgetChecks();
        continue;
      }
      const { error } = await this.apply(stack, plan);
      if (error) throw error;
      applies++;
    }
  }

  /**
   * Deploys `first`, the stacks in `affected`, and every stack that reads an output which has changed. Without
   * `allStacks`, only `first` is deployed. It gives the stacks that are still behind.
   */
  async deployAll(
    first: Stack | undefined,
    affected: ChangedValues,
    deploy: (stack: Stack) => Promise<void>,
  ): Promise<PendingStack[]> {
    const order = inDependencyOrder(this.project.stacks);
    const waiting = new Set(affected.keys());
    const pending = new Map<Stack, PendingStack>();
    const visits: Stack[] = [];
    const nextStack = (): Stack | undefined => order.find((each) => waiting.has(each) && !pending.has(each));
    for (let stack = first ?? nextStack(); stack; stack = nextStack()) {
      waiting.delete(stack);
      visits.push(stack);
      const { name } = stack;
      if (stack !== first && !this.consent.allStacks) {
        pending.set(stack, { stack: name, reason: "It has not been deployed since. Next time, give --all-stacks." });
      } else if (visits.filter((each) => each === stack).length > MAX_APPLIES) {
        pending.set(stack, { stack: name, reason: "The outputs that it reads keep changing." });
      } else {
        await deploy(stack).catch((cause: Error) => pending.set(stack, { stack: name, reason: cause.message, cause }));
        for (const reader of await this.readersOfChangedOutputs(stack)) waiting.add(reader);
      }
    }

    const foreseen = withReaders(order, affected);
    const behind = withReaders(order, new Map([...pending.keys()].map((stack) => [stack, foreseen.get(stack) ?? []])));
    for (const stack of behind.keys()) {
      if (pending.has(stack) || !(await this.mayBeDeployed(stack))) continue;
      pending.set(stack, { stack: stack.name, reason: "It reads an output of a stack that has not caught up." });
    }
    return order.flatMap((stack) => {
      const found = pending.get(stack);
      return found ? { ...found, command: applyCommand(stack), cdkProgram: stack.cdkProgram } : [];
    });
  }

  /** False only for a stack whose state is known to be empty. No operation deploys a stack for the first time. */
  private async mayBeDeployed(stack: Stack): Promise<boolean> {
    const state = await this.state(stack).catch(() => undefined);
    return !state || state.instances.length > 0 || Object.keys(state.outputs).length > 0;
  }

  /** It does not matter who has changed them: a colleague may have deployed the stack during the outage. */
  private async readersOfChangedOutputs(stack: Stack): Promise<Stack[]> {
    const declared = Object.keys(stack.configuration.output ?? {});
    const readers = this.project.stacks.filter((reader) => readsOf(reader, stack, declared).length > 0);
    if (readers.length === 0) return [];
    const earlier = this.earlierOutputs.get(stack);
    const outputs = await this.outputsOf(this.readState(stack));
    if (outputs) this.earlierOutputs.set(stack, outputs);
    const changed = declared.filter((name) => !earlier || !outputs || !isDeepStrictEqual(earlier[name], outputs[name]));
    const found: Stack[] = [];
    for (const reader of readers) {
      if (readsOf(reader, stack, changed).length > 0 && (await this.mayBeDeployed(reader))) found.push(reader);
    }
    return found;
  }

  private async outputsOf(state: Promise<State>): Promise<Values | undefined> {
    return (await state.catch(() => undefined))?.outputs;
  }

  private async versionOf(stack: Stack): Promise<CheckedVersion> {
    const configuration = this.project.terraform(stack).configurationDigest();
    const upstreamOutputs = new Map<Stack, Values>();
    for (const upstream of this.project.stacks.filter(({ name }) => stack.dependencies.includes(name))) {
      upstreamOutputs.set(upstream, (await this.outputsOf(this.state(upstream))) ?? {});
    }
    return { configuration, state: (await this.state(stack)).version, upstreamOutputs };
  }

  /** A stack that could not be checked before the outage, or has changed since, is checked now. */
  private async checkLate(stack: Stack, { targets, resumed, objectsWereDeleted }: CatchUpOptions): Promise<void> {
    const check = await this.check(stack, { targets, held: resumed, refresh: !objectsWereDeleted });
    const { unrelated } = check;
    const { includeOtherChanges, approveOtherChanges } = this.consent;
    const isApproved =
      unrelated.length === 0 || (includeOtherChanges && (await approveOtherChanges?.(unrelated)) === true);
    if (!isApproved) {
      const refusal = `Its plan has unrelated changes:${listChanges(unrelated)}`;
      throw new OperationError("unrelated-changes", refusal, { changes: unrelated });
    }
    this.accepted.set(stack, check.version);
  }

  private isChecked(stack: Stack, targets?: string[]): boolean {
    const checked = this.accepted.get(stack);
    if (!checked?.targets) return checked !== undefined;
    return targets?.every((target) => checked.targets?.includes(target)) ?? false;
  }

  private async isUnchanged(stack: Stack): Promise<boolean> {
    const checked = this.accepted.get(stack);
    if (this.project.terraform(stack).configurationDigest() !== checked?.configuration) return false;
    for (const [upstream, outputs] of checked.upstreamOutputs) {
      // The run itself changes the outputs of a stack that it has checked.
      if (this.accepted.has(upstream)) continue;
      if (!isDeepStrictEqual((await this.outputsOf(this.readState(upstream))) ?? {}, outputs)) return false;
    }
    return (await this.state(stack)).version === checked.state;
  }

  /** State is read even after Ctrl-C, since it says what became of an apply. */
  private readState(stack: Stack): Promise<State> {
    const terraform = this.project.terraform(stack);
    const wasInterrupted = this.hasApplied && this.project.signal.aborted;
    const state = (wasInterrupted ? terraform.afterInterruption() : terraform).state().then((read) => {
      if (!this.earlierOutputs.has(stack)) this.earlierOutputs.set(stack, read.outputs);
      return read;
    });
    this.states.set(stack, state);
    return state;
  }
}

export function refuseResets(resets: PlannedChange[]): void {
  if (resets.length === 0) return;
  throw new OperationError(
    "other-reset",
    `Stack ${resets[0].stack} would also reset a cluster, which this command never does unasked:${listChanges(resets)}\n` +
      `Untaint it or put its trigger back, or deploy if you mean it or if it is unfinished. ${NOTHING_CHANGED}`,
    { changes: resets },
  );
}

/** Says which stack is in the way, and keeps the cause. */
export function cannotPlan(stack: Stack, cause: unknown, advice = ""): unknown {
  if (!(cause instanceof ProgramError)) return cause;
  const message = `Stack ${stack.name} cannot be planned. ${cause.message}${advice} ${NOTHING_CHANGED}`;
  return new OperationError("cannot-plan", message, { cause });
}
