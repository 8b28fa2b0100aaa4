import { Deadline } from "../../../../lib/ovh/wait";
import { resourceCalls } from "../../../../lib/plugin/resource-calls";
import { UNKNOWN } from "../../../../lib/plugin/values";
import { Session } from "../../../../lib/provider/session";
import { Kind, SETTLE_MS, SimulatedOvh } from "./ovh";
import { PlantedFault, resourcesWith } from "./planted-faults";
import { conform, world } from "./stand-ins";

const resources = resourcesWith();
const ORDER = ["wipe.guard", "wipe", "wipe.witness", "rotation.guard", "rotation", "rotation.witness"];
const TIMEOUT_MS = 5 * SETTLE_MS;

export interface Instance {
  readonly values: any;
  readonly notes?: any;
  /** Who tainted it: Terraform, or the user's request of this name. */
  readonly taint?: string;
}
export type State = Readonly<Record<string, Instance | undefined>>;

/** The trigger of each reset that the code declares. */
export type Code = Partial<Record<Kind, string>>;

export interface RunOptions {
  readonly code: Code;
  /** Terraform saves each change to a local file at once. OpenTofu and remote backends may wait until the run ends. */
  readonly savesLate: boolean;
  readonly isFreshCheckout?: boolean;
  readonly plantedFault?: PlantedFault;
  /** The reset whose guard the `kubecreds` command replaces. */
  readonly command?: Kind;
  readonly interruption?: { readonly how: "stop" | "kill"; isDue(step: number): boolean };
  readonly betweenPhases?: () => void;
}

interface Change {
  readonly address: string;
  readonly action: "create" | "update" | "replace" | "delete";
  readonly planned?: any;
}

class Failure extends Error {}

const typeOf = (address: string) => (address.endsWith(".witness") ? "witness" : address);
const isGuard = (address: string) => address.endsWith(".guard");
const text = (value: unknown) => JSON.stringify(value, (_, part) => (part === UNKNOWN ? "(unknown)" : part));
const isSame = (a: unknown, b: unknown) => a === b || (typeof a === "object" && text(a) === text(b));

/** One `terraform apply` over the two resets, making the calls that `RunMemory` describes. */
export class Apply {
  /** What the backend holds. */
  saved: State;
  output = "";
  succeeded = false;
  killed = false;
  private working: Record<string, Instance | undefined>;
  private steps = 0;
  private readonly stopped = { aborted: false } as AbortSignal;
  private isFirstDeclaration: Partial<Record<Kind, boolean>> = {};

  constructor(
    private readonly ovh: SimulatedOvh,
    state: State,
    private readonly options: RunOptions,
  ) {
    this.saved = state;
    this.working = { ...state };
    world.isKilled = () => this.killed;
    if (options.isFreshCheckout) world.note = undefined;
  }

  async run() {
    try {
      const changes = await this.plan();
      this.options.betweenPhases?.();
      try {
        await this.apply(changes);
      } finally {
        if (!this.killed) this.saved = { ...this.working };
      }
      this.succeeded = !this.stopped.aborted;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
    }
    return this;
  }

  private step() {
    const { interruption } = this.options;
    if (this.stopped.aborted || !interruption?.isDue(this.steps++)) return;
    Object.assign(this.stopped, { aborted: true });
    this.killed = interruption.how === "kill";
  }

  private checkpoint() {
    this.step();
    if (this.stopped.aborted) throw new Failure();
  }

  /** A new provider process. */
  private provider(): any {
    const { ovh, stopped } = this;
    const clock = { now: () => ovh.time, pause: async (ms: number) => ovh.pass(ms) };
    const session = Object.assign(new Session(stopped), {
      settleMs: SETTLE_MS,
      client: ovh.client(stopped, () => this.step()),
      deadline: () => new Deadline(TIMEOUT_MS, stopped, clock),
    });
    return resourceCalls({ resources: resourcesWith(this.options.plantedFault) } as any, session);
  }

  /** Prints a reply's diagnostics, and tells whether it failed. */
  private print({ diagnostics }): boolean {
    if (this.killed) throw new Failure();
    for (const { summary, detail } of diagnostics) this.output += `${summary}: ${detail}\n`;
    return diagnostics.some(({ severity }) => severity === 1);
  }

  private demand(reply) {
    if (this.print(reply)) throw new Failure();
    return reply;
  }

  private config(address: string, valuesOf: (address: string) => any) {
    const [kind, part] = address.split(".") as [Kind, string?];
    const { code, plantedFault } = this.options;
    // The wiring of release 0.1.0: a guard that says whether the reset is new, and no witness.
    const hasNoWitness = plantedFault === "a guard stands in for the witness";
    if (code[kind] === undefined || (part === "witness" && hasNoWitness)) return undefined;
    const triggers = { generation: code[kind] };
    if (part === "guard") return { triggers };
    const common = { service_name: "p", kube_id: "k", guard_key: kind };
    if (!part) {
      const wiring = hasNoWitness ? { skip: this.isFirstDeclaration[kind] } : { witnessed: true };
      const skip = this.working[kind]?.taint ? undefined : this.working[kind]?.values.skip;
      return conform(resources[kind], { ...common, ...wiring, triggers, resumable: true, ...(skip && { skip }) });
    }
    const { reset_id, declaration_id, settled_triggers } = valuesOf(kind);
    return conform(resources.witness, { ...common, kind, after_reset: reset_id, declaration_id, settled_triggers });
  }

  private async load(provider, address: string) {
    const json = this.working[address]!.values;
    return (await provider.upgradeResourceState({ typeName: typeOf(address), version: 0, rawState: { json } }))
      .upgradedState;
  }

  private async plan(): Promise<Change[]> {
    const provider = this.provider();
    const changes: Change[] = [];
    const after: Record<string, any> = {};
    for (const address of ORDER) {
      const config = this.config(address, (other) => after[other]);
      let instance = this.working[address];
      if (!instance && !config) continue;
      if (isGuard(address)) {
        const kind = address.split(".")[0];
        this.isFirstDeclaration[kind] = !instance;
        const isChanged = !isSame(instance?.values, config) || this.options.command === kind;
        if (isChanged) changes.push({ address, action: config ? "update" : "delete", planned: config });
        continue;
      }

      const typeName = typeOf(address);
      if (instance) {
        const currentState = await this.load(provider, address);
        const read = this.demand(await provider.readResource({ typeName, currentState, private: instance.notes }));
        instance = this.working[address] = { ...instance, values: read.newState, notes: read.private };
      }
      const prior = instance?.taint && config ? undefined : instance;
      const request = { typeName, config, priorState: prior?.values, priorPrivate: prior?.notes };
      const planned = (after[address] = this.demand(await provider.planResourceChange(request)).plannedState);
      if (!config) changes.push({ address, action: "delete" });
      else if (!prior) changes.push({ address, action: instance ? "replace" : "create", planned });
      else if (Object.keys(planned).some((name) => !isSame(planned[name], prior.values[name]))) {
        changes.push({ address, action: "update", planned });
      }
    }
    this.checkpoint();
    return changes;
  }

  private async apply(changes: Change[]) {
    const provider = this.provider();
    for (const { address, action } of changes.toReversed()) {
      if (action !== "delete" && action !== "replace") continue;
      this.checkpoint();
      if (!isGuard(address)) {
        const priorState = await this.load(provider, address);
        this.demand(await provider.applyResourceChange({ typeName: typeOf(address), priorState }));
      }
      this.store(address, undefined);
    }
    for (const change of changes) {
      if (change.action === "delete") continue;
      this.checkpoint();
      if (isGuard(change.address)) this.store(change.address, { values: change.planned });
      else await this.write(provider, change);
    }
  }

  private async write(provider, { address, planned }: Change) {
    const typeName = typeOf(address);
    const prior = this.working[address];
    const priorState = prior && (await this.load(provider, address));
    const config = this.config(address, (other) => this.working[other]!.values);
    const second = await provider.planResourceChange({ typeName, config, priorState, priorPrivate: prior?.notes });
    if (second.diagnostics.some(({ severity }) => severity === 1)) this.demand(second);
    const { plannedState, plannedPrivate } = second;
    for (const name in planned) {
      if (planned[name] !== UNKNOWN && !isSame(planned[name], plannedState[name])) {
        throw new Error(`Inconsistent final plan for ${address}.${name}: ${text([planned[name], plannedState[name]])}`);
      }
    }

    const reply = await provider.applyResourceChange({ typeName, config, priorState, plannedState, plannedPrivate });
    const hasFailed = this.print(reply);
    const taint = hasFailed && !prior ? "Terraform" : undefined;
    this.store(address, reply.newState && { values: reply.newState, notes: reply.private, taint });
    const failsPostcondition = reply.newState?.pending;
    if (hasFailed || failsPostcondition) throw new Failure();
  }

  private store(address: string, instance: Instance | undefined) {
    this.working[address] = instance ?? undefined;
    if (!this.options.savesLate) this.saved = { ...this.working };
  }
}
