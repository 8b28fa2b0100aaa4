import { Definition, PlanCall, ResourceCall } from "../../../plugin/definitions";
import { Refusal } from "../../../plugin/diagnostics";
import { ConfigOf } from "../../../plugin/schema";
import { Fields, knownParts, Planned, UNKNOWN } from "../../../plugin/values";
import { isCheck, isHeld, REQUEST_VARIABLE, requestFor } from "../../../rules/reset-request";
import { LiveCluster } from "../../../ovh/live-cluster";
import { ResetKind } from "../../../ovh/operations/reset-kinds";
import { ResetMemory } from "../../run-memory";
import { Session } from "../../session";
import { Age } from "./age";
import { emptyTriggerRefusal, Subject } from "./announcements";
import { Commands } from "./commands";
import { decide, Decision, Facts, Request } from "./decision";
import { ResetAttributes, ResetState } from "./schema";

/** What a reset resource adds to the lifecycle that both share. */
export interface ResetPolicy<A> {
  readonly description: string;
  readonly attributes: A;
  readonly validate?: Definition<ResetAttributes>["validate"];
  kind(config: Partial<ConfigOf<A>>): ResetKind;
  /** Notes the live facts that the decision needs. */
  refresh(state: ResetState, cluster: LiveCluster, notes: Fields): Promise<Partial<ResetState>>;
  age?(config: Planned<ConfigOf<A>>, call: ResourceCall<Session>): Promise<Age | undefined>;
  /** Refuses a decision that must not stand, in plan and in apply alike. */
  review?(decision: Decision, config: Planned<ConfigOf<A>>, commands: Commands): void;
  /** Plans the attributes that only this kind has. `works` is whether the apply will deal with OVH. */
  planRecords(call: PlanCall<Session, ResetAttributes>, works: boolean): void;
  /** Gives those attributes when the apply ends, however it does. */
  records(outcome: Outcome, cluster: LiveCluster, notes: Fields): Promise<Partial<ResetState>>;
  beforeSending?(request: Request, config: ConfigOf<A>, cluster: LiveCluster): Promise<void>;
}

/** How an apply has ended. */
export interface Outcome {
  readonly stored?: ResetState;
  /** The triggers that it settles on. */
  readonly triggers: ResetState["triggers"];
  /** `open` leaves a reset that may yet take effect, and `idle` had none to deal with. */
  readonly result: "idle" | "done" | "open" | "failed" | "overtaken";
}

export interface Assessment extends Partial<Age> {
  readonly kind: ResetKind;
  readonly facts: Facts;
  readonly decision: Decision;
}

type Call = ResourceCall<Session> & { readonly config: Planned<ConfigOf<ResetAttributes>> };
type Identity = { readonly kube_id?: string; readonly guard_key?: string | null };

export function memoryOf(policy: ResetPolicy<ResetAttributes>, reset: Identity, session: Session): ResetMemory {
  return session.memory.reset(policy.kind({}).noun, reset.kube_id, reset.guard_key);
}

/** Gathers the facts about a reset, and decides. */
export async function assess(
  policy: ResetPolicy<ResetAttributes>,
  prior: ResetState | null,
  call: Call,
  phase: "plan" | "apply",
): Promise<Assessment> {
  const { config, session } = call;
  const known = knownParts(config);
  const kind = policy.kind(known);
  const request = process.env[REQUEST_VARIABLE];
  if (phase === "apply") refuseCheckPlan();
  // A command fires only the reset that it was asked for. One that is due stays due for the next deploy.
  const age = request ? undefined : await policy.age?.(config, call);
  const facts: Facts = {
    isWipe: kind.destructive,
    config,
    stored: prior ?? replacedState(policy, known, session, phase),
    isCreation: !prior,
    isNewCluster: config.kube_id === UNKNOWN || session.memory.cluster(config.kube_id).created,
    command: known.guard_key ? requestFor(known.guard_key, request) : undefined,
    age: age?.age,
  };
  const decision = isHeld(kind.noun, known.kube_id, request) ? {} : decide(facts);
  if (decision.emptyTrigger !== undefined) throw emptyTriggerRefusal(decision.emptyTrigger);
  policy.review?.(decision, config, new Commands(kind, known.guard_key));
  return { ...age, kind, facts, decision };
}

/** Applying such a plan would use up a taint or a trigger, and send nothing. */
export function refuseCheckPlan(): void {
  if (!isCheck(process.env[REQUEST_VARIABLE])) return;
  throw new Refusal("This plan is only for a check", `Nothing was sent. Unset ${REQUEST_VARIABLE}, and plan again.`);
}

/** A state under this key may be that of a reset which has moved on, so apply trusts only one that it has destroyed. */
function replacedState(
  policy: ResetPolicy<ResetAttributes>,
  { kube_id, guard_key, moved_from }: Partial<ConfigOf<ResetAttributes>>,
  session: Session,
  phase: "plan" | "apply",
): ResetState | undefined {
  return [guard_key, ...(moved_from ? [moved_from] : [])]
    .map((key) => memoryOf(policy, { kube_id, guard_key: key }, session))
    .find(({ stored, destroyed }) => stored && (phase === "plan" || destroyed || !guard_key))?.stored;
}

export async function subjectOf({ kind, opensAt }: Assessment, { config, session }: Call): Promise<Subject> {
  const known: Partial<ConfigOf<ResetAttributes>> & { rotate_after?: string | null } = knownParts(config);
  const commands = new Commands(kind, known.guard_key);
  return { kind, commands, opensAt, rotateAfter: known.rotate_after, cluster: await nameCluster(known, session) };
}

/** It never fails, since it is also for the message of a run that was stopped. */
export async function nameCluster(
  { service_name, kube_id }: { service_name?: string | null; kube_id?: string },
  session: Session,
): Promise<string> {
  if (service_name === undefined || !kube_id) return "the new cluster";
  const title = session.cluster({ service_name, kube_id }).title();
  return `cluster ${await title.catch(() => kube_id)}`;
}
