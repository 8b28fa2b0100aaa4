import { messageOf, Refusal } from "../../../plugin/diagnostics";
import { coded } from "../../../rules/reasons";
import { OvertakenError } from "../../../ovh/operations/reset";
import { Ticket } from "../../../ovh/operations/reset-ticket";
import { restrictionsOf, Subject } from "./announcements";

/** Where an apply that could not finish a reset leaves things. */
export interface Ending {
  readonly error: unknown;
  readonly ticket: Ticket;
  /** If the next deploy will ask again, why, and how to call that off. */
  readonly standing?: string;
}

/** Says what happened to the cluster, what the next deploy will do, and how to change that. */
export function explainEnding({ error, ticket, standing }: Ending, { kind, cluster, commands }: Subject): Refusal {
  const { noun } = kind;
  const explain = (summary: string, what: string, next: string): Refusal =>
    new Refusal(summary, `${what} ${messageOf(error)}\n\n${next}`);
  const access = restrictionsOf(
    ticket,
    (ips) => ` Its API server may be open to all meanwhile: the next deploy puts back its IP restrictions, ${ips}.`,
  );
  const dropped = `The next deploy does not send it again.${ticket.stage === "failed" ? access : ""} ${commands.askAnew}`;

  if (error instanceof OvertakenError) {
    const next = `Deploy again: that puts back the contents and any IP restrictions, and does not wipe. ${commands.askAnew}`;
    return explain(coded("The wipe was held back", "overtaken"), `No wipe was sent to ${cluster}.`, next);
  }
  if (ticket.stage === "unsent") {
    const kept = kind.destructive ? "keeps its contents" : "keeps its CA, so every old credential still works";
    return explain(
      coded(`The ${noun} was not carried out`, "not-carried-out"),
      `The ${cluster} ${kept}.`,
      standing ?? dropped,
    );
  }
  if (ticket.stage === "failed") {
    const doubt = kind.destructive ? "may have lost its contents" : "may still accept old credentials";
    const next = `Look for the cause in the OVHcloud console. ${standing ? standing + access : dropped}`;
    return explain(coded(`The ${noun} failed`, "failed"), `The ${cluster} ${doubt}.`, next);
  }

  const isCertain = ticket.accepted || ticket.stage === "finished";
  const what = isCertain
    ? `OVH has taken the ${noun} of ${cluster}, and it cannot be called off.`
    : `OVH may have taken the ${noun} of ${cluster}, but its reply was lost.`;
  const resend = !isCertain && ticket.owed ? "sends it again only if it never arrived" : "does not send it again";
  const next = standing
    ? `The next deploy sees it through.${access} ${standing}`
    : `The next deploy sees it through, and ${resend}.${access} ${commands.askAnew}`;
  return explain(coded(`The ${noun} is not finished`, "unfinished"), what, next);
}
