import { Diagnostics, Refusal } from "../../../plugin/diagnostics";
import { coded } from "../../../rules/reasons";
import { ResetKind } from "../../../ovh/operations/reset-kinds";
import { Ticket } from "../../../ovh/operations/reset-ticket";
import { Commands } from "./commands";
import { Decision, HoldBack, Request } from "./decision";

/** What the messages about one reset have in common. */
export interface Subject {
  readonly kind: ResetKind;
  /** Such as `cluster "prod" (<id>)`. */
  readonly cluster: string;
  readonly commands: Commands;
  readonly rotateAfter?: string | null;
  readonly opensAt?: string;
  readonly restrictions?: string[];
}

export function reasonFor(request: Request, rotateAfter?: string | null): string {
  return {
    command: "the kubecreds command asks for it",
    taint: "it is tainted or is being replaced",
    trigger: `trigger ${JSON.stringify(request.cause === "trigger" && request.key)} has a new value`,
    age: `its CA is older than ${rotateAfter}`,
    creation: "its resource is being created",
    missing: "it is missing from state, as after an interrupted apply",
    owed: "an earlier run's call had no effect",
  }[request.cause];
}

/** Says in the plan whether a reset fires, on which cluster, and at what cost. */
export function announce({ fire, resume, undecided, holdBack }: Decision, subject: Subject, into: Diagnostics): void {
  const { kind, cluster } = subject;
  if (resume) announceEarlier(resume, Boolean(fire), subject, into);
  if (fire) {
    const access = subject.restrictions?.length
      ? ` Its IP restrictions are put back: ${subject.restrictions.join(", ")}.`
      : "";
    const detail = `It resets ${cluster}, because ${reasonFor(fire, subject.rotateAfter)}. ${kind.consequence}${access}`;
    into.warn(coded(`This plan fires a ${kind.noun}`, "fires"), detail);
  } else if (undecided) {
    const detail = `Whether it resets ${cluster} depends on ${undecided}, and is known only at apply. ${kind.consequence}`;
    into.warn(coded(`This plan may fire a ${kind.noun}`, "may-fire"), detail);
  } else if (holdBack) {
    const detail = `${whyNot(holdBack, subject)} ${subject.commands.askAnew}`;
    into.warn(coded(`The ${kind.noun} does not fire`, "held-back"), detail);
  }
}

function announceEarlier(
  ticket: Ticket,
  fires: boolean,
  { kind, cluster, commands }: Subject,
  into: Diagnostics,
): void {
  const access = restrictionsOf(ticket, (ips) => ` If its IP restrictions are gone, it puts them back: ${ips}.`);
  if (ticket.stage === "running" || ticket.stage === "finished") {
    const progress = ticket.stage === "running" ? "This apply waits for it to end." : "OVH has finished it.";
    const detail = `An earlier run sent it to ${cluster}. ${progress}${access}`;
    into.warn(coded(`This plan resumes a ${kind.noun}`, "resumes"), detail);
  } else if (!fires) {
    const isFailed = ticket.stage === "failed";
    const outcome = isFailed ? `failed, and nothing shows that it reset ${cluster}` : `did not reach ${cluster}`;
    const detail = `It ${outcome}. This apply does not send it again.${isFailed ? access : ""} ${commands.askAnew}`;
    into.warn(coded(`The last ${kind.noun} was not carried out`, "held-back"), detail);
  }
}

export function restrictionsOf({ ip_restrictions }: Ticket, sentence: (ips: string) => string): string {
  return ip_restrictions.length > 0 ? sentence(ip_restrictions.join(", ")) : "";
}

function whyNot(holdBack: HoldBack, { kind, cluster, rotateAfter, opensAt }: Subject): string {
  const untouched = `Neither this deploy nor the next resets ${cluster}.`;
  switch (holdBack.why) {
    case "declared":
      return kind.destructive
        ? `It is new, or missing from state after an interrupted apply, and declaring it calls nothing. ${untouched}`
        : `Declaring it calls nothing. ${untouched}`;
    case "skipped":
      return `It is tainted or is being replaced, but skip is true, so the request is dropped. ${untouched}`;
    case "wiped-since":
      return (
        `It was asked for, but ${cluster} has been wiped since this state was last applied, so the request was about ` +
        "contents that are gone. This deploy drops the request and notes today's contents, which it leaves alone."
      );
    case "failed-run":
      return `Terraform tainted it when an apply failed, and consent to a wipe lasts for one apply. ${untouched}`;
    case "settled-trigger":
      return (
        `Trigger ${JSON.stringify(holdBack.key)} has gone back to a value that it had before, as after a revert, and ` +
        `only a value that it has never had wipes. ${untouched}`
      );
    case "first-trigger":
      return `Trigger ${JSON.stringify(holdBack.key)} gets its first value, and only a later change fires. ${untouched}`;
    case "window":
      return (
        `The CA of ${cluster} is older than ${rotateAfter}, but the window is closed. It opens on ${opensAt}, and the ` +
        "first deploy inside it rotates."
      );
  }
}

export function wipeRefusal(reason: string, callOff: string): Refusal {
  return new Refusal(
    coded("A wipe is not allowed", "wipe-not-allowed"),
    `It would fire because ${reason}, and everything in the cluster would be lost. Nothing was changed. To go on, set ` +
      `allowFullReset: true on the cluster (allow_full_reset in HCL). ${callOff}`.trim(),
  );
}

/** How to take back a request that still stands. */
export function howToCallOff(request: Request, commands: Commands): string {
  if (request.cause === "taint") return `To call it off, leave out -replace, or run:\n\n${commands.untaint}`;
  if (request.cause === "trigger") return `To call it off, put trigger ${JSON.stringify(request.key)} back as it was.`;
  return request.cause === "creation" ? "To call it off, set skip, or remove the resource." : "";
}

export function emptyTriggerRefusal(key: string): Refusal {
  return new Refusal(
    coded("A wipe's trigger is empty", "trigger-refused"),
    `Trigger ${JSON.stringify(key)} has an empty value, as when a variable is not set. Nothing was changed. Give it ` +
      "the value that it had to leave the cluster alone, or a new one to wipe it.",
    ["triggers"],
  );
}
