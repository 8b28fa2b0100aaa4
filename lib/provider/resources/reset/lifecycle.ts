// The parts of a resource's life that are the same for a rotation and a wipe. None of them decides whether one fires.
import { randomUUID } from "node:crypto";
import { LiveCluster } from "../../../ovh/live-cluster";
import { inspectReset, ResetKind, ResetListener } from "../../../ovh/operations/reset-steps";
import { NO_CALL, Ticket } from "../../../ovh/operations/reset-ticket";
import { PlanCall } from "../../../plugin/definitions";
import { Refusal } from "../../../plugin/diagnostics";
import { UNKNOWN } from "../../../plugin/values";
import { isCheck, isHeld, REQUEST_VARIABLE, requestFor } from "../../../rules/reset-request";
import { Session } from "../../session";
import { parseImportId } from "../shared/identity";
import { Facts } from "./decision";
import { resetAttributes, ResetState } from "./schema";

type Call = Pick<PlanCall<Session, typeof resetAttributes>, "config" | "session">;

export function factsOf<S>({ config, session }: Call, prior: ResetState | null, stored: S): Facts<S> {
  const { kube_id, guard_key } = config;
  return {
    config,
    stored,
    isCreation: !prior,
    isNewCluster: kube_id === UNKNOWN || session.memory.cluster(kube_id).created,
    command: guard_key && guard_key !== UNKNOWN ? requestFor(guard_key, process.env[REQUEST_VARIABLE]) : undefined,
  };
}

/**
 * Whether the `kubecreds` command is planning with this reset held back, as a check. The plan must then leave the
 * resource as it is: any change would make Terraform postpone the data sources that come after it.
 */
export function isHeldForCheck({ noun }: ResetKind, kubeId: string | undefined): boolean {
  return isHeld(noun, kubeId, process.env[REQUEST_VARIABLE]);
}

/** Applying the plan of a check would use up a taint or a trigger, and send nothing. */
export function refuseCheckPlan(): void {
  if (!isCheck(process.env[REQUEST_VARIABLE])) return;
  throw new Refusal("This plan is only for a check", `Nothing was sent. Unset ${REQUEST_VARIABLE}, and plan again.`);
}

export function notAsPlanned({ noun }: ResetKind): Refusal {
  return new Refusal(`The ${noun} is not as planned`, "Nothing was sent. Plan again.");
}

export async function refreshTicket(
  kind: ResetKind,
  cluster: LiveCluster,
  ticket: Ticket | null,
): Promise<Ticket | null> {
  const wasCallMade = ticket !== null && ticket.status !== "";
  return wasCallMade && ticket.stage !== "finished" ? (await inspectReset(kind, cluster, ticket)).ticket : ticket;
}

export function importReset(id: string): Partial<ResetState> {
  return { ...parseImportId(id, "service_name", "kube_id"), fired: false };
}

/** Follows what one apply tells OVH, so that state can record it wherever the apply stops. */
export class Attempt implements ResetListener {
  private servesRequest = false;

  constructor(
    private ticket: Ticket = NO_CALL,
    private resetId: string | null,
    private readonly command?: string,
  ) {}

  public record(ticket: Ticket): void {
    this.ticket = ticket;
  }

  public callServesRequest(): void {
    if (!this.servesRequest) this.resetId = this.command ?? randomUUID();
    this.servesRequest = true;
  }

  public get ids(): Pick<ResetState, "reset_id" | "fired"> {
    return { reset_id: this.resetId, fired: this.resetId !== null };
  }

  /** What to store after a failure. A call that never arrived is reported as such, and so is no longer owed. */
  public get pending(): Ticket {
    const { ticket } = this;
    return { ...ticket, old_ca_seen_at: null, owed: ticket.stage === "unsent" ? false : ticket.owed };
  }

  /** Whether OVH may have a call for this apply's request. */
  public get mayHaveArrived(): boolean {
    return this.servesRequest && this.ticket.stage !== "unsent";
  }

  /** Whether it certainly has. */
  public get hasArrived(): boolean {
    const { accepted, stage, seen_busy } = this.ticket;
    const wasWorkedOn = stage === "finished" || (stage === "failed" && seen_busy);
    return this.mayHaveArrived && (accepted || wasWorkedOn);
  }
}
