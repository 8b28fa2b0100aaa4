import { shellWord } from "../../rules/shell";
import { KubeApiError } from "../../kube/client";
import type { AdminKubeconfig } from "../../ovh/kubeconfig";
import type { Consent } from "../deploy/approval";
import { type Backlog, catchUp, type CaughtUp } from "../deploy/catch-up";
import { caSignals, kubeconfigsOf } from "../deploy/consequences";
import { followUp } from "../deploy/followers";
import { consumersOf, placeOf } from "../deploy/tokens";
import type { Project } from "../../operations/project";
import type { Plan } from "../../operations/project/plan";
import { State } from "../../operations/project/state";
import type { HeldCredential } from "../../operations/proof/credentials";
import { examineSample, requestSample, type SampleToken } from "../../operations/proof/other-tokens";
import type { Debt, Outcome } from "../proof/outcome";
import { Examiner } from "../../operations/proof/verdicts";
import { endingOf, explain } from "./ending";
import { WIPE } from "./kinds";
import { withProgress } from "./progress";
import { type Proposal, type Survey, tokenTargets } from "./proposal";
import { adminClient, deployCommand, type Sighting } from "./target";
import { Use } from "./uses";

/** Takes one cluster from an approved plan to the proof. */
export class ResetJob {
  /** The stacks whose accounts this run has tried to replace. */
  private readonly worked = new Set<string>();

  constructor(
    private readonly project: Project,
    private readonly surveyed: Survey,
    private readonly consent: Consent,
  ) {}

  /** Throws if the reset did not happen. Whatever goes wrong after that is in the outcome. */
  async fire({ plan, isAlone }: Proposal): Promise<Outcome> {
    const { target, before, nodes, uses } = this.surveyed;
    const { reset, terraform, title } = target;
    const { kind } = reset;
    const sample = kind === WIPE ? undefined : await this.sampleToken();
    const { succeeded, output } = await withProgress(`The ${kind.name} of ${title}`, target.api, nodes, (print) =>
      terraform.apply(plan, print),
    );
    const ending = succeeded ? "done" : endingOf(kind, output, before, await target.look());
    if (ending !== "done") {
      const again = `"npx kubecreds ${kind.command} ${shellWord(reset.path)}"`;
      throw new Error(explain(ending, { kind, title, deploy: deployCommand(reset), again }));
    }
    if (!succeeded && kind === WIPE) {
      console.error(
        "\nThe cluster was wiped. The errors above may come of objects that Terraform had not yet seen go.",
      );
    }

    const isApplied = succeeded && !isAlone;
    const causes = uses[0].causesAfter(kind, [reset.address]);
    const own = await this.deploy(uses[0], { causes, approved: plan, isApplied });
    return this.conclude(
      { ...own, plans: [plan, ...own.plans] },
      uses.filter((use) => use.isAffectedBy(kind)),
      sample,
    );
  }

  /** Sees through a rotation that an earlier run left unfinished, and sends none. */
  async finish(): Promise<Outcome> {
    const { target, before, uses } = this.surveyed;
    const { kind, address, resources } = target.reset;
    const causes = {
      ...uses[0].causesAfter(kind, [address]),
      requested: resources,
      isHalfDone: Boolean(target.pendingStage),
    };
    const own = await this.deploy(uses[0], { causes });
    const { admin = before.admin } = await target.look();
    const behind = uses.filter((use) => use.isBehind(admin?.caFingerprint ?? ""));
    return this.conclude(own, behind, "an earlier run sent the rotation", true);
  }

  private async sampleToken(): Promise<SampleToken | string> {
    const { admin, problem = "" } = this.surveyed.before;
    return admin ? requestSample(adminClient(admin, this.project.signal)) : problem;
  }

  private async deploy(use: Use, backlog: Backlog): Promise<CaughtUp> {
    const { project, consent } = this;
    const { reset } = this.surveyed.target;
    const untilEmpty = reset.kind === WIPE;
    const own = use.stack === reset.stack ? reset.resources : [];
    const targets = consent.only ? [...own, ...tokenTargets(use)] : undefined;
    if (targets?.length === 0) return { plans: [], problem: "--only left it out." };
    const isDone = backlog.isApplied && !untilEmpty;
    const result = isDone
      ? { plans: [] }
      : await catchUp(project.terraform(use.stack), { ...backlog, targets, untilEmpty }, consent, project.signal);
    if (!result.problem) this.worked.add(use.stack.name);
    return consent.only ? this.makeUpForOnly(use, result, backlog.approved) : result;
  }

  /** In an emergency the old tokens must die, even where Terraform cannot issue new ones. */
  private async makeUpForOnly(use: Use, result: CaughtUp, approved?: Plan): Promise<CaughtUp> {
    if (!result.problem) {
      const [plan = approved] = result.plans;
      const kubeconfigs = kubeconfigsOf(use.stack).filter(
        (address) => use.state.find(address)?.attributes.kube_id === this.surveyed.target.id,
      );
      const left = plan
        ? consumersOf(plan, use.stack, use.reissued, [...caSignals(use.connections), ...kubeconfigs])
        : [];
      return left.length > 0
        ? { ...result, problem: `--only left out what holds the old token or CA: ${left.join(", ")}` }
        : result;
    }
    const { admin } = await this.surveyed.target.look();
    if (!admin || use.reissued.length === 0 || this.project.signal.aborted) return result;
    const failures = (
      await Promise.all(use.reissued.map((account) => deleteAccount(admin, placeOf(account, use.state))))
    ).filter(Boolean);
    this.worked.add(use.stack.name);
    const done =
      failures.length > 0
        ? `Its accounts could not all be deleted: ${failures[0]}`
        : "Its accounts were deleted instead, and have no token until it is deployed.";
    return { ...result, problem: `${result.problem}\n${done}` };
  }

  private async conclude(
    own: CaughtUp,
    affected: Use[],
    sample?: SampleToken | string,
    isLate = false,
  ): Promise<Outcome> {
    const { project, consent } = this;
    const { target, before, uses } = this.surveyed;
    const { stack, kind } = target.reset;
    const deploy = (follower: Use["stack"], outputs: string[]): Promise<CaughtUp> => {
      const use = uses.find((each) => each.stack === follower) ?? new Use(follower, new State(""), [], target.id);
      return this.deploy(use, { causes: use.causesAfter(kind, outputs) });
    };
    const stacksToDeploy: Debt[] = [
      ...(own.problem ? [{ stack: stack.name, reason: own.problem }] : []),
      ...(await followUp(
        project,
        { stack, plans: own.plans },
        affected.map((use) => use.stack),
        consent.allStacks ? deploy : undefined,
      )),
    ];

    const after = await target.look();
    const { admin } = after;
    const examiner = await Examiner.open(async () => {
      if (!admin) throw new Error(after.problem);
      return { server: admin, current: admin };
    }, project.signal);
    const credentials = await examiner.examine(this.oldCredentials(after, isLate), (held) =>
      this.worked.has(held.stack ?? ""),
    );
    const otherTokens =
      sample === undefined ? undefined : await examineSample(sample, examiner, admin && adminClient(admin));
    const [caFingerprintBefore, caFingerprintAfter] = [before, after].map((seen) => seen.admin?.caFingerprint);
    return { caFingerprintBefore, caFingerprintAfter, credentials, otherTokens, stacksToDeploy };
  }

  /** `isLate` says that they were collected after the rotation was sent, so that some may be new ones. */
  private oldCredentials(after: Sighting, isLate: boolean): HeldCredential[] {
    const { target, before, uses } = this.surveyed;
    const { kind } = target.reset;
    const fingerprint = after.admin?.caFingerprint;
    const hasSameCa = fingerprint !== undefined && fingerprint === before.admin?.caFingerprint;
    const certificate: HeldCredential = {
      name: "admin certificate",
      kind: "certificate",
      secret: isLate && hasSameCa ? "it was replaced before this run" : (before.admin ?? before.problem ?? ""),
      keptBecause:
        kind === WIPE && hasSameCa ? 'the wipe kept the CA: run "npx kubecreds rotate" to end it' : undefined,
    };
    const tokens = uses.flatMap((use) => use.tokens(kind));
    return [certificate, ...tokens.filter(({ issuedUnder }) => !isLate || issuedUnder !== fingerprint)];
  }
}

/** Gives the reason if it fails. One that has been replaced since is left alone. */
async function deleteAccount(admin: AdminKubeconfig, place: ReturnType<typeof placeOf>): Promise<string | undefined> {
  if (!place) return undefined;
  const [client, path] = [adminClient(admin), `/api/v1/namespaces/${place.namespace}/serviceaccounts/${place.name}`];
  try {
    if ((await client.get<{ metadata: { uid: string } }>(path)).metadata.uid === place.uid) await client.delete(path);
    return undefined;
  } catch (error) {
    return error instanceof KubeApiError && error.status === 404 ? undefined : (error as Error).message;
  }
}
