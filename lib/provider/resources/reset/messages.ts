import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { Ticket } from "../../../ovh/operations/reset-ticket";
import { Diagnostics, messageOf, Refusal } from "../../../plugin/diagnostics";
import { coded } from "../../../rules/reasons";
import { shellAddress, shellWord } from "../../../rules/shell";
import { Session } from "../../session";
import { Decision, HoldBack } from "./decision";
import { ResetState } from "./schema";

/** The words in which the messages of a rotation and a wipe differ. */
export interface Wording {
  readonly noun: string;
  /** The `kubecreds` command that asks for one. */
  readonly command: string;
  readonly consequence: string;
  /** Why creating the resource did not fire it. */
  readonly whenDeclared: string;
  /** These two follow the cluster's name. */
  readonly whenNotSent: string;
  readonly whenFailed: string;
}

/** The known parts of the configuration of a reset or its witness. */
interface Config {
  readonly service_name?: string | null;
  readonly kube_id?: string;
  readonly guard_key?: string | null;
  readonly rotate_after?: string | null;
}

/** What the provider says about one reset resource. */
export class ResetMessages {
  constructor(
    private readonly wording: Wording,
    private readonly config: Config,
    private readonly session: Session,
  ) {}

  /** Says in the plan whether a reset fires, on which cluster, and at what cost. */
  public async announce(
    decision: Decision,
    into: Diagnostics,
    { restrictions = [] as string[], opensAt = "" } = {},
  ): Promise<void> {
    const { fire, resume, undecided, holdBack, trigger } = decision;
    const { noun, consequence } = this.wording;
    if (resume) await this.announceEarlier(resume, Boolean(fire), into);
    if (fire) {
      const access = ifAny(restrictions, (ips) => ` Its IP restrictions are put back: ${ips}.`);
      const detail = `It resets ${await this.cluster()}, because ${this.cause(decision)}. ${consequence}${access}`;
      into.warn(coded(`This plan fires a ${noun}`, "fires"), detail);
    } else if (undecided) {
      const detail = `Whether it resets ${await this.cluster()} depends on ${undecided}, and is known only at apply.`;
      into.warn(coded(`This plan may fire a ${noun}`, "may-fire"), `${detail} ${consequence}`);
    } else if (holdBack) {
      const detail = `${await this.whyNot(holdBack, trigger, opensAt)} ${this.askAnew}`;
      into.warn(coded(`The ${noun} does not fire`, "held-back"), detail);
    }
  }

  /**
   * Says where a failed apply has left the cluster, and what the next deploy will do.
   * `retry` is given if that deploy asks for the reset again, and says how to call that off.
   */
  public async failure(error: unknown, ticket: Ticket, retry?: string): Promise<Refusal> {
    const { noun, whenNotSent, whenFailed } = this.wording;
    const cluster = await this.cluster();
    const explain = (summary: string, what: string, next: string): Refusal =>
      new Refusal(summary, `${what} ${messageOf(error)}\n\n${next}`);
    const access = ifAny(
      ticket.ip_restrictions,
      (ips) => ` Its API server may be open to all meanwhile: the next deploy puts back its IP restrictions, ${ips}.`,
    );
    const dropped = "The next deploy does not send it again.";

    if (ticket.stage === "unsent") {
      const summary = coded(`The ${noun} was not carried out`, "not-carried-out");
      return explain(summary, `The ${cluster} ${whenNotSent}.`, retry ?? `${dropped} ${this.askAnew}`);
    }
    if (ticket.stage === "failed") {
      const next = retry ? retry + access : `${dropped}${access} ${this.askAnew}`;
      const what = `The ${cluster} ${whenFailed}.`;
      return explain(
        coded(`The ${noun} failed`, "failed"),
        what,
        `Look for the cause in the OVHcloud console. ${next}`,
      );
    }

    const isCertain = ticket.accepted || ticket.stage === "finished";
    const what = isCertain
      ? `OVH has taken the ${noun} of ${cluster}, and it cannot be called off.`
      : `OVH may have taken the ${noun} of ${cluster}, but its reply was lost.`;
    const resend = !isCertain && ticket.owed ? "sends it again only if it never arrived" : "does not send it again";
    const next = retry
      ? `The next deploy sees it through.${access} ${retry}`
      : `The next deploy sees it through, and ${resend}.${access} ${this.askAnew}`;
    return explain(coded(`The ${noun} is not finished`, "unfinished"), what, next);
  }

  /** Follows "because". */
  public cause({ fire, trigger }: Decision): string | undefined {
    const causes = {
      command: "the kubecreds command asks for it",
      taint: "it is tainted or is being replaced",
      trigger: `trigger ${JSON.stringify(trigger)} has a new value`,
      age: `its CA is older than ${this.config.rotate_after}`,
      creation: "its resource is being created",
      missing: "it is missing from state, as after an interrupted apply",
      owed: "an earlier run's call had no effect",
    };
    return fire && causes[fire];
  }

  public howToCallOff({ fire, trigger }: Decision): string {
    if (fire === "taint") return `To call it off, leave out -replace, or run:\n\n${this.terraform("untaint")}`;
    if (fire === "trigger") return `To call it off, put trigger ${JSON.stringify(trigger)} back as it was.`;
    return fire === "creation" ? "To call it off, set skip, or remove the resource." : "";
  }

  public get retryByTaint(): string {
    const retry = `It is tainted, so the next deploy asks for a ${this.wording.noun} again.`;
    return `${retry} To call that off, run:\n\n${this.terraform("untaint")}\n`;
  }

  public retryByTrigger(decision: Decision): string {
    const retry = `The trigger still differs, so the next deploy sends the ${this.wording.noun} unless it has happened by then.`;
    return `${retry} ${this.howToCallOff(decision)}`;
  }

  public get askAnew(): string {
    const { noun, command } = this.wording;
    const { guard_key } = this.config;
    const stack = stackFolder();
    const byTaint = `run this and then deploy:\n\n${this.terraform("taint")}`;
    if (!stack || !guard_key) return `To ask for a ${noun}, ${byTaint}`;
    const byCommand = `npx kubecreds ${command} ${shellAddress(guard_key)} --stack ${shellWord(basename(stack))}`;
    return `To ask for a ${noun}, run:\n\n  ${byCommand}\n\nOr ${byTaint}`;
  }

  public cluster(): Promise<string> {
    return nameCluster(this.config, this.session);
  }

  private terraform(command: string): string {
    return terraformCommand(command, this.config.guard_key);
  }

  private async announceEarlier(ticket: Ticket, fires: boolean, into: Diagnostics): Promise<void> {
    const { noun } = this.wording;
    const cluster = await this.cluster();
    const access = ifAny(
      ticket.ip_restrictions,
      (ips) => ` If its IP restrictions are gone, it puts them back: ${ips}.`,
    );
    if (ticket.stage === "running" || ticket.stage === "finished") {
      const progress = ticket.stage === "running" ? "This apply waits for it to end." : "OVH has finished it.";
      const detail = `An earlier run sent it to ${cluster}. ${progress}${access}`;
      into.warn(coded(`This plan resumes a ${noun}`, "resumes"), detail);
    } else if (!fires) {
      const isFailed = ticket.stage === "failed";
      const outcome = isFailed ? `failed, and nothing shows that it reset ${cluster}` : `did not reach ${cluster}`;
      const detail = `It ${outcome}. This apply does not send it again.${isFailed ? access : ""} ${this.askAnew}`;
      into.warn(coded(`The last ${noun} was not carried out`, "held-back"), detail);
    }
  }

  private async whyNot(holdBack: HoldBack, key: string | undefined, opensAt: string): Promise<string> {
    const cluster = await this.cluster();
    const trigger = `Trigger ${JSON.stringify(key)}`;
    const untouched = `Neither this deploy nor the next resets ${cluster}.`;
    return {
      declared: `${this.wording.whenDeclared} ${untouched}`,
      skipped: `It is tainted or is being replaced, but skip is true, so the request is dropped. ${untouched}`,
      "first-trigger": `${trigger} gets its first value, and only a later change fires. ${untouched}`,
      window:
        `The CA of ${cluster} is older than ${this.config.rotate_after}, but the window is closed. It opens on ` +
        `${opensAt}, and the first deploy inside it rotates.`,
      "wiped-since":
        `It was asked for, but ${cluster} has been wiped since this state was last applied, so the request was about ` +
        "contents that are gone. This deploy drops the request and notes today's contents, which it leaves alone.",
      "failed-run": `Terraform tainted it when an apply failed, and consent to a wipe lasts for one apply. ${untouched}`,
      "settled-trigger":
        `${trigger} has gone back to a value that it had before, as after a revert, and only a value that it has ` +
        `never had wipes. ${untouched}`,
    }[holdBack];
  }
}

/** Such as `cluster "prod" (<id>)`. It never fails, since it is also for the message of a run that was stopped. */
export async function nameCluster({ service_name, kube_id }: Config, session: Session): Promise<string> {
  if (service_name === undefined || !kube_id) return "the new cluster";
  const title = session.cluster({ service_name, kube_id }).title();
  return `cluster ${await title.catch(() => kube_id)}`;
}

/** Once a resource is destroyed, nothing else may know what its unfinished reset took away. */
export function warnOfUnfinished(
  noun: string,
  { kube_id, pending }: Pick<ResetState, "kube_id" | "pending">,
  into: Diagnostics,
): void {
  if (!pending || pending.stage === "unsent" || pending.ip_restrictions.length === 0) return;
  into.warn(
    "The API server may be open to all",
    `A ${noun} of cluster ${kube_id} did not finish, and its resource is being destroyed. If the cluster stays, ` +
      `check that it has its IP restrictions, which were: ${pending.ip_restrictions.join(", ")}.`,
  );
}

/** A sentence about IP restrictions, or nothing if there are none. */
export function ifAny(ips: string[], sentence: (list: string) => string): string {
  return ips.length > 0 ? sentence(ips.join(", ")) : "";
}

/** A command to paste in the project's folder. It is indented, since Terraform does not wrap such a line. */
export function terraformCommand(command: string, address: string | null | undefined): string {
  const stack = stackFolder();
  const engine = shellWord(process.env.TERRAFORM_BINARY_NAME || "terraform");
  const target = address ? shellAddress(address) : "<its address>";
  return `  ${engine}${stack ? ` -chdir=${shellWord(stack)}` : ""} ${command} ${target}`;
}

/** Terraform runs a provider in its own folder. A relative path still works when it is copied from the log of a CI job. */
function stackFolder(): string | undefined {
  if (!existsSync("cdk.tf.json")) return undefined;
  const folder = process.cwd();
  return basename(dirname(dirname(folder))) === "cdktf.out" ? `cdktf.out/stacks/${basename(folder)}` : folder;
}
