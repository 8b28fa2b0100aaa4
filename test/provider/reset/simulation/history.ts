import { randomUUID } from "node:crypto";
import { faultKinds } from "../../../../lib/emulator/api/faults";
import { reasonsIn } from "../../../../lib/rules/reasons";
import { REQUEST_VARIABLE, requestValue } from "../../../../lib/rules/reset-request";
import { Fault, Kind, SimulatedOvh } from "./ovh";
import type { PlantedFault } from "./planted-faults";
import { Promises } from "./promises";
import { world } from "./stand-ins";
import { Apply, Code, RunOptions, State } from "./terraform";

const FAULTS: Fault[] = [...faultKinds, "lostReplyAndLateStart", "slowWork"];
const KINDS: Kind[] = ["wipe", "rotation"];
const EVENTS = 9;

/** A linear congruential generator, so that a seed and a number name one history. */
function randomFrom(seed: number) {
  let state = Math.imul(seed ^ 0x9e3779b9, 0x85ebca6b);
  const below = (limit: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  return { below, oneIn: (odds: number) => below(odds) === 0, pick: <T>(items: T[]) => items[below(items.length)] };
}

/** What a team does to one cluster over some weeks. */
export class History {
  readonly log: string[] = [];
  readonly promises: Promises;
  private readonly random;
  private readonly ovh: SimulatedOvh;
  private readonly savesLate: boolean;
  private readonly isFreshCheckout: boolean;
  private readonly kinds: Kind[];
  private state: State = {};
  private code: Code = {};
  private readonly backups: { state: State; knowledge: object }[] = [];
  private readonly earlierValues: Record<Kind, string[]> = { wipe: ["0"], rotation: ["0"] };
  private serial = 0;

  constructor(
    seed: number,
    private readonly plantedFault?: PlantedFault,
  ) {
    const random = (this.random = randomFrom(seed));
    const habits = { rotationLosesRestrictions: random.oneIn(4), servesNewCaEarly: random.oneIn(3) };
    this.ovh = new SimulatedOvh(habits);
    this.promises = new Promises(this.ovh);
    this.savesLate = random.oneIn(2);
    this.isFreshCheckout = random.oneIn(2);
    this.kinds = random.pick([["wipe"], ["wipe"], ["rotation"], KINDS]);
    if (random.oneIn(2)) this.restrict();
    this.log.push(
      JSON.stringify({ ...habits, savesLate: this.savesLate, fresh: this.isFreshCheckout, ips: this.ovh.ips }),
    );
  }

  async play() {
    Object.assign(world, { ovh: this.ovh, note: undefined });
    for (const kind of this.kinds) this.code[kind] = "0";
    await this.deploy(this.random.oneIn(3));
    for (let count = 0; count < EVENTS; count++) await this.event(this.random.pick(this.kinds));
    // With OVH at rest, one deploy may still report what went wrong. The next must succeed.
    this.wait();
    this.ovh.repair();
    if (!(await this.deploy(false)) && !(await this.deploy(false))) throw new Error("The stack cannot be deployed.");
  }

  private async event(kind: Kind) {
    const { random } = this;
    const ask = random.pick([() => this.taint(kind), () => this.trigger(kind, `v${++this.serial}`)]);
    const events: [number, () => unknown][] = [
      [4, () => (ask(), this.deploy(true))],
      [2, ask],
      [3, () => this.deploy(random.oneIn(2))],
      [1, () => this.deploy(random.oneIn(2), kind)],
      [1, () => this.untaint(kind)],
      [2, () => this.trigger(kind, random.pick(this.earlierValues[kind].slice(-3)))],
      [1, () => this.restore()],
      [1, () => this.resetOutside(random.pick(KINDS))],
      [1, () => random.pick([() => this.restrict(), () => this.redeclare(kind)])()],
      [3, () => this.wait()],
    ];
    await random.pick(events.flatMap(([weight, event]) => Array(weight).fill(event)))();
  }

  private async deploy(isTroubled: boolean, command?: Kind) {
    const { random, ovh } = this;
    if (command && !this.state[command]) return false;
    const trouble = isTroubled
      ? random.pick(["fault", "fault", "interruption", "interruption", "both", "outside"])
      : "";
    const route = random.oneIn(8) ? "read" : "reset";
    ovh.faults = trouble === "fault" || trouble === "both" ? { [route]: random.pick(FAULTS) } : {};
    const atStep = random.below(25 * this.kinds.length + 15);
    const options: RunOptions = {
      code: { ...this.code },
      savesLate: this.savesLate,
      isFreshCheckout: this.isFreshCheckout,
      plantedFault: this.plantedFault,
      command,
      interruption: ["interruption", "both"].includes(trouble)
        ? { how: random.pick(["stop", "kill"]), isDue: (step) => step === atStep }
        : undefined,
      betweenPhases: trouble === "outside" ? () => (this.resetOutside(random.pick(KINDS)), this.wait()) : undefined,
    };
    this.log.push(`deploy ${JSON.stringify({ ...ovh.faults, command, how: options.interruption?.how, atStep })}`);
    this.backups.push({ state: this.state, knowledge: this.promises.snapshot() });

    if (command) process.env[REQUEST_VARIABLE] = requestValue(randomUUID(), command);
    const apply = new Apply(ovh, this.state, options);
    this.promises.beforeRun(this.state, options);
    try {
      await apply.run();
    } finally {
      if (command) process.env[REQUEST_VARIABLE] = "";
      this.log.push(`  ${apply.killed ? "killed" : apply.succeeded ? "succeeded" : "failed"}\n${apply.output}`);
    }
    this.state = apply.saved;
    this.promises.afterRun(apply);
    if (this.promises.broken) throw new Error(this.promises.broken);
    if (reasonsIn(apply.output).includes("trigger-refused")) this.trigger("wipe", `v${++this.serial}`);
    return apply.succeeded;
  }

  private taint(kind: Kind) {
    const instance = this.state[kind];
    if (!instance) return;
    this.log.push(`taint the ${kind}`);
    this.state = { ...this.state, [kind]: { ...instance, taint: `taint ${++this.serial}` } };
  }

  private untaint(kind: Kind) {
    const instance = this.state[kind];
    if (!instance?.taint) return;
    this.log.push(`untaint the ${kind}`);
    this.state = { ...this.state, [kind]: { ...instance, taint: undefined } };
    this.promises.calledOff(kind);
  }

  private trigger(kind: Kind, value: string) {
    if (this.code[kind] === undefined) return;
    this.log.push(`set the ${kind}'s trigger to ${value}`);
    if (value !== this.code[kind]) this.promises.edited(kind);
    this.code[kind] = value;
    this.earlierValues[kind].push(value);
    if (value === this.state[kind]?.values.triggers.generation) this.promises.calledOff(kind);
  }

  private redeclare(kind: Kind) {
    this.code[kind] = this.code[kind] === undefined ? this.earlierValues[kind].at(-1) : undefined;
    this.log.push(`${this.code[kind] ? "declare" : "remove"} the ${kind}`);
    this.promises.calledOff(kind);
  }

  private restore() {
    const index = this.random.below(this.backups.length);
    this.log.push(`restore the state from before deploy ${index + 1}`);
    this.state = this.backups[index].state;
    this.promises.restore(this.backups[index].knowledge);
  }

  private resetOutside(kind: Kind) {
    if (!this.ovh.isAtRest || this.ovh.status !== "READY") return;
    this.log.push(`someone sends a ${kind}`);
    this.promises.resetOutside();
    this.ovh.start(kind);
  }

  private restrict() {
    if (!this.ovh.isAtRest) return;
    this.ovh.ips = [`192.0.2.${++this.serial}/32`];
    this.log.push(`restrict to ${this.ovh.ips}`);
    this.promises.restricted();
  }

  private wait() {
    this.log.push("wait");
    this.ovh.pass(60_000);
    if (this.random.oneIn(2)) this.ovh.repair();
  }
}
