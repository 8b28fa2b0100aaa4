import { randomUUID } from "node:crypto";
import { REQUEST_VARIABLE, requestValue } from "../../../../lib/rules/reset-request";
import { Fault, Kind, SimulatedOvh } from "./ovh";
import { world } from "./stand-ins";
import { Apply, Code, State } from "./terraform";

/** The events of a history, in a form that real Terraform can be put through too. */
export type Event =
  | { type: "taint" | "untaint" | "outside"; kind: Kind }
  | { type: "trigger"; kind: Kind; value: string }
  | { type: "restore" | "restrict" }
  /** The fault strikes the reset of that kind, and the signal comes while OVH works on it. */
  | { type: "deploy"; kind: Kind; isCommand?: boolean; fault?: Fault; signal?: "SIGINT" | "SIGTERM" | "SIGKILL" };

export interface Script {
  events: Event[];
  savesLate: boolean;
}

export interface Observation {
  succeeded?: boolean;
  wipes: number;
  rotations: number;
  isRestricted: boolean;
  inState: Record<Kind, "missing" | "tainted" | "pending" | "idle">;
}

const conditionOf = (isTainted: unknown, values?: { pending: unknown }) =>
  !values ? "missing" : isTainted ? "tainted" : values.pending ? "pending" : "idle";

/** Starts from a deployed stack with both resets. OVH comes to rest after each event. */
export async function playScript({ events, savesLate }: Script) {
  const ovh = (world.ovh = new SimulatedOvh({ rotationLosesRestrictions: false, servesNewCaEarly: false }));
  const sent = { wipe: 0, rotation: 0 };
  ovh.onReset = (kind) => void sent[kind]++;
  const code: Code = { wipe: "0", rotation: "0" };
  let state: State = (await new Apply(ovh, {}, { code, savesLate }).run()).saved;
  let backup = state;

  async function deploy({ kind, isCommand, fault, signal }: Event & { type: "deploy" }) {
    ovh.faults = { [kind]: fault };
    process.env[REQUEST_VARIABLE] = isCommand ? requestValue(randomUUID(), kind) : "";
    const before = sent[kind];
    const how = signal === "SIGKILL" ? "kill" : "stop";
    const interruption = signal && ({ how, isDue: () => sent[kind] > before } as const);
    const apply = await new Apply(ovh, state, {
      code,
      savesLate,
      command: isCommand ? kind : undefined,
      interruption,
    }).run();
    [backup, state] = [state, apply.saved];
    return apply.succeeded;
  }

  const observations: Observation[] = [];
  for (const event of events) {
    const succeeded = event.type === "deploy" ? await deploy(event) : undefined;
    if ((event.type === "taint" || event.type === "untaint") && state[event.kind]) {
      state = { ...state, [event.kind]: { ...state[event.kind], taint: event.type === "taint" ? "user" : undefined } };
    }
    if (event.type === "trigger") code[event.kind] = event.value;
    if (event.type === "outside") ovh.start(event.kind);
    if (event.type === "restore") state = backup;
    if (event.type === "restrict") ovh.ips = ["127.0.0.1/32"];
    ovh.pass(60_000);
    ovh.repair();

    const [wipe, rotation] = [state.wipe, state.rotation].map((each) => conditionOf(each?.taint, each?.values));
    const isRestricted = ovh.ips.length > 0;
    observations.push({
      succeeded,
      wipes: sent.wipe,
      rotations: sent.rotation,
      isRestricted,
      inState: { wipe, rotation },
    });
  }
  return observations;
}
