import { reasonsIn } from "../../../../lib/rules/reasons";
import { Kind, SimulatedOvh } from "./ovh";
import { Apply, RunOptions, State } from "./terraform";

const FAILURES = ["not-carried-out", "unfinished", "failed"];

/** The plan of a wipe names them too, but that says nothing of their loss. */
const listsRestrictions = (output: string, ips: string) =>
  output.split("\n").some((line) => line.includes(ips) && !line.includes("kubecreds:fires"));

/** What a state has had the chance to learn. A restored state brings back its own. */
interface Knowledge {
  /** The wipe's trigger values that a successful deploy has left in state. */
  readonly settled: string[];
  /** The contents at the end of the last run, if it succeeded. */
  readonly contents?: number;
  /** The restrictions that a successful deploy has seen. */
  readonly ips?: string;
  /** Whether a rotation has been asked for since the last successful deploy. */
  readonly isRotationAsked?: boolean;
}

/** Holds a history to the promises. It goes by what the user did and what OVH saw, and not by the provider's records. */
export class Promises {
  readonly counts = { wipe: 0, rotation: 0, restored: 0 };
  /** It is not thrown, since the provider would catch it. */
  broken?: string;
  private knowledge: Knowledge = { settled: [] };
  private options!: RunOptions;
  private commands = 0;
  /** Whether the reset that sent the last call had a witness in state, which its declaration may not have reached. */
  private isWitnessed = false;
  private state: State = {};
  private hasSent = false;
  private edits = 0;
  private wipeRequests: string[] = [];
  private readonly served = new Set<string>();
  /** Whether the run began with a state that had been able to see the cluster's contents. */
  private knowsContents = false;
  /** The CA when a rotation was asked for that has neither happened nor been reported as failed. */
  private awaitedSince?: number;
  private lost?: { ips: string; kind: Kind; byUs: boolean; isKnown: boolean; isPlannedOver?: boolean };
  private sender: "us" | "outside" = "us";

  constructor(private readonly ovh: SimulatedOvh) {
    ovh.onReset = (kind) => {
      this.counts[kind]++;
      this.sender = "us";
      this.hasSent = true;
      this.isWitnessed = Boolean(this.state[`${kind}.witness`]);
      if (kind === "wipe") this.checkWipe();
      else if (!this.knowledge.isRotationAsked) this.broken ??= "a declaration fired";
    };
    ovh.onLoss = (ips, kind) => {
      const isDeclared = this.options.code[kind] !== undefined;
      const isKnown = isDeclared && this.knowledge.ips === String(ips);
      this.lost = { ips: String(ips), kind, byUs: isDeclared && this.sender === "us" && this.isWitnessed, isKnown };
    };
  }

  beforeRun(state: State, options: RunOptions) {
    [this.state, this.options] = [state, options];
    this.hasSent = false;
    if (this.lost) this.lost.isPlannedOver = true;
    const requests = (kind: Kind) => {
      const [instance, value] = [state[kind], options.code[kind]];
      if (value === undefined) return [];
      const differs = instance && instance.values.triggers.generation !== value;
      const isNew = kind === "rotation" || !this.knowledge.settled.includes(value);
      // A failed rotation stays tainted. Terraform's own taint is never consent to a wipe.
      const isTainted = instance?.taint && (kind === "rotation" || instance.taint !== "Terraform");
      return [
        ...(options.command === kind ? [`command ${++this.commands}`] : []),
        ...(isTainted ? [instance.taint!] : []),
        ...(differs && isNew ? [`trigger ${value} of edit ${this.edits}`] : []),
      ];
    };
    this.wipeRequests = requests("wipe");
    this.knowsContents = Boolean(state.wipe?.values.contents_id);

    const rotations = requests("rotation");
    if (rotations.length > 0) this.knowledge = { ...this.knowledge, isRotationAsked: true };
    // A command that is killed says nothing and leaves nothing, but its user has seen it fail.
    const isLasting = rotations.some((request) => !request.startsWith("command"));
    if (isLasting && state["rotation.witness"]) this.awaitedSince ??= this.ovh.ca;
  }

  private checkWipe() {
    const { ovh, wipeRequests, served, knowledge } = this;
    if (wipeRequests.length === 0) this.broken ??= "a wipe had no request";
    // Nothing can tell an earlier wipe that has yet to show, or one that left the cluster too broken to answer.
    const canTell = this.knowsContents && ovh.isAnswering && !ovh.hidesWork;
    const isCommand = this.options.command === "wipe";
    if (canTell && wipeRequests.every((request) => served.has(request))) {
      this.broken ??= "one request made two wipes";
    }
    if (canTell && !isCommand && (knowledge.contents ?? ovh.contents) !== ovh.contents) {
      this.broken ??= "a wipe took other contents than the last deploy left";
    }
    for (const request of wipeRequests) served.add(request);
  }

  afterRun({ succeeded, killed, output }: Apply) {
    const { ovh, options } = this;
    if (reasonsIn(output).some((reason) => FAILURES.includes(reason)) && /The rotation/.test(output)) {
      this.awaitedSince = undefined;
    }
    if (this.lost && ovh.ips.length > 0) this.counts.restored++;
    if (this.lost && (ovh.ips.length > 0 || listsRestrictions(output, this.lost.ips))) this.lost = undefined;
    // A killed run may save nothing of what it saw. Only a wipe leaves a note, which a fresh checkout does not have.
    const leavesNote = this.lost?.kind === "wipe" && !options.isFreshCheckout && this.knowsContents;
    if (this.lost && killed && options.savesLate && !leavesNote) this.lost.byUs = false;
    this.knowledge = { ...this.knowledge, contents: undefined };
    if (!succeeded) return;

    if (this.awaitedSince === ovh.ca) this.broken ??= "a rotation was lost in silence";
    // A loss that began after this run had planned is for the next run to find.
    if (this.lost?.isPlannedOver ? this.lost.byUs || this.lost.isKnown : this.lost?.byUs && this.hasSent) {
      this.broken ??= "IP restrictions were lost in silence";
    }
    this.awaitedSince = undefined;
    const { wipe, rotation } = options.code;
    this.knowledge = {
      settled: wipe === undefined ? [] : [...this.knowledge.settled, wipe],
      contents: ovh.isAnswering && wipe !== undefined ? ovh.contents : undefined,
      ips: wipe === undefined && rotation === undefined ? undefined : String(ovh.ips),
    };
  }

  /** Giving a trigger a value anew is a new request, even if an unsaved run has served that value. */
  edited(kind: Kind) {
    if (kind === "wipe") this.edits++;
  }

  calledOff(kind: Kind) {
    if (kind === "rotation") this.awaitedSince = undefined;
  }

  resetOutside() {
    this.sender = "outside";
  }

  restricted() {
    this.lost = undefined;
  }

  snapshot() {
    return this.knowledge;
  }

  restore(knowledge: object) {
    this.knowledge = knowledge as Knowledge;
    this.isWitnessed = false;
    this.awaitedSince = undefined;
    if (this.lost)
      this.lost = { ...this.lost, byUs: false, isKnown: this.lost.isKnown && this.knowledge.ips === this.lost.ips };
  }
}
