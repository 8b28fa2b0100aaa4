import type { AuditReport } from "../../audit/report";
import { digestOf } from "../../audit/fields";
import type { Project, ProjectOptions } from "../project";
import type { HeldCredential } from "../proof/credentials";
import { checkSample, requestSample } from "../proof/other-tokens";
import type { CredentialVerdict } from "../proof/verdicts";
import type { StepContext } from "./accounts";
import { acceptNewTokens } from "./baseline";
import { defaultJournalFolder, Journal } from "./journal";
import { keyOf, type ObjectProblem, serverTime } from "./objects";
import { awaitEarlierRotation, endOpenConnections } from "./ovh";
import { countReadyPods, listRunningPods, podsToLeave } from "./pods";
import type { ClusterEvidence, ClusterLockoutSummary } from "./result";
import { type Timings, TokenRevocation } from "./revocation";
import { demandAdmin, mayReadTokens } from "./rights";
import { openChecker } from "./samples";
import type { AdminAccess, DeclaredTokens, LockoutCluster } from "./source";
import { accountsIn, readEvidence, readSummary } from "./report";
import { listTokenSecrets, tokenIn } from "./token-secrets";

export interface LockoutSettings extends Timings, Pick<ProjectOptions, "directory"> {
  /** Where an unfinished lockout is noted. @default "~/.kube/kubecreds/lockouts" */
  readonly journalFolder?: string;
  /** How long a cluster may read READY before a rotation that OVH has accepted begins. @default 60000 */
  readonly settleMs?: number;
}

/** How a lockout is interrupted, and how it reports its steps. */
export type RunContext = Pick<Project, "signal" | "progress">;

/** One cluster's part in a lockout. */
export class ClusterLockout {
  /** Reaches the cluster, and reads the journal of an unfinished run. It changes nothing. */
  static async open(cluster: LockoutCluster, settings: LockoutSettings, run: RunContext): Promise<ClusterLockout> {
    const file = Journal.fileOf(settings.journalFolder ?? defaultJournalFolder(), cluster.identity.id);
    const earlier = Journal.progressIn(file);
    if (cluster.api && earlier?.rotationRequestedAt && !earlier.signingKey) {
      run.progress({ type: "step", message: `Waiting for the rotation that was asked for ${cluster.target}` });
      await awaitEarlierRotation(cluster.api, earlier.caBefore, run.signal, settings.settleMs);
    }
    const access = await cluster.connect();
    await demandAdmin(access.client, cluster.target);
    const journal = await Journal.open(file, access.client, await serverTime(access.client));
    return new ClusterLockout(cluster, access, journal, settings, run);
  }

  private readonly tokens: TokenRevocation;
  private declared: DeclaredTokens = { credentials: [], secrets: [] };
  private firstAudit?: AuditReport;
  private oldCertificate?: HeldCredential["secret"];
  private restartFailure?: string;
  private updatedBaseline?: string;

  private constructor(
    readonly cluster: LockoutCluster,
    private access: AdminAccess,
    readonly journal: Journal,
    private readonly settings: LockoutSettings,
    private readonly run: RunContext,
  ) {
    this.tokens = new TokenRevocation(
      () => this.context,
      settings,
      (message) => this.report(message),
    );
  }

  /** Whether this lockout, or the run that it resumes, has rotated the CA. */
  get isRotated(): boolean {
    const { rotationRequestedAt, caBefore } = this.journal.progress;
    return rotationRequestedAt !== undefined && caBefore !== this.access.caFingerprint;
  }

  /** Whether the journal shows all that this run is asked to end as ended. */
  get wasRevoked(): boolean {
    const { revocationId, connectionsEnded = false } = this.journal.progress;
    return revocationId !== undefined && (connectionsEnded || !this.cluster.rotate);
  }

  /** Whether this run has ended every old token, with the connections that it had open. */
  get isRevoked(): boolean {
    return this.survivors().length === 0 && this.tokens.secretProblems.size === 0 && !this.restartFailure;
  }

  /** What could still read a new token, in words. */
  get readersOfNewTokens(): string[] {
    const { firstAudit, restartFailure } = this;
    const deleted = this.journal.savedKeys("serviceaccounts");
    const accounts = this.survivors()
      .filter((account) => !deleted.has(keyOf(account)))
      .filter((account) => !firstAudit || mayReadTokens(account, firstAudit));
    return [
      ...accounts.map((account) => `an old token of ${keyOf(account)}`),
      ...(restartFailure ? ["an open watch"] : []),
    ];
  }

  /** The answers to the admin certificate and the declared tokens, as those were before the lockout. */
  get verdicts(): CredentialVerdict[] {
    const { certificate, declaredTokens } = this.journal.progress;
    return [...(certificate ? [certificate] : []), ...declaredTokens];
  }

  restoreAccounts(): Promise<void> {
    return this.tokens.restoreAccounts();
  }

  /** The audit before the outage. A token that an earlier run has renewed is not yet in state or in the baseline. */
  async audit(): Promise<AuditReport> {
    this.report("Auditing");
    const report = await this.cluster.audit();
    const isRenewed = ({ kind, namespace = "", name, problem }: AuditReport["findings"][number]): boolean =>
      kind === "Secret" && problem === "changed" && keyOf({ namespace, name }) in this.journal.tokenDigests;
    const findings = report.findings.filter((finding) => !isRenewed(finding));
    this.firstAudit = { ...report, findings, passed: findings.length === 0 };
    return this.firstAudit;
  }

  /** It is not called where no project or root module was read. */
  noteDeclared(declared: DeclaredTokens): void {
    this.declared = declared;
    this.journal.noteDeclaredSecrets(declared.secrets);
  }

  async summarize(): Promise<ClusterLockoutSummary> {
    const auditWarnings = this.firstAudit?.warnings ?? [];
    const summary = { ...(await readSummary(this.cluster, this.access, this.journal, this.declared)), auditWarnings };
    if (this.isRotated) return { ...summary, rotation: "done" };
    return { ...summary, rotation: this.cluster.rotate ? "due" : "left out" };
  }

  write(): Promise<void> {
    return this.journal.write(this.access.client);
  }

  removeJournalCopy(): Promise<void> {
    return this.journal.removeCopy(this.access.client);
  }

  /** Ends the certificates and tokens, and restarts the pods. It writes no token to a Secret. */
  async revoke(): Promise<void> {
    const { progress } = this.journal;
    const { rotate } = this.cluster;
    progress.revocationId = progress.revokedAt = progress.connectionsEnded = undefined;
    // An account that an earlier run could not replace may have been deleted since.
    for (const account of Object.values(progress.accounts)) {
      if (account.verdict === "accepted") account.verdict = undefined;
    }
    progress.readyPods ??= countReadyPods(await listRunningPods(this.access.client));
    if (rotate && !this.isRotated) await this.rotate(rotate);
    if (!this.isRotated) progress.caBefore = this.access.caFingerprint;
    // A run that was killed during the rotation has lost its sample, and so cannot tell.
    progress.signingKey ??= this.isRotated ? "not checked" : "kept";
    await this.presentCertificate();
    await this.write();

    if (progress.signingKey === "renewed") {
      this.report("The rotation renewed the signing key, so no account needs replacing");
      // The API server has restarted to load the key.
      progress.connectionsEnded = true;
      await this.tokens.removeTokenSecrets();
      await this.tokens.restartPods();
    } else {
      await this.tokens.replaceAllAccounts();
      // The network plugin and the tunnel to the webhooks could not reconnect with dead tokens, so pods come first.
      await this.tokens.restartPods();
      await this.restartApiServer();
      if (await this.tokens.replaceExposedAccounts()) await this.tokens.restartPods();
    }
    const declared = this.declared.credentials.map((token) => ({ ...token, keptBecause: undefined }));
    progress.declaredTokens = await this.present(declared, this.isRevoked);
    if (this.isRevoked) progress.revokedAt = await serverTime(this.access.client);
    await this.write();
  }

  async restoreTokenSecrets(): Promise<void> {
    await this.tokens.restoreTokenSecrets();
    const file = this.firstAudit?.baseline.file;
    const secrets = await listTokenSecrets(this.access.client);
    const { tokenDigests } = this.journal;
    if (file && (await acceptNewTokens(file, this.settings.directory, tokenDigests, secrets))) {
      this.updatedBaseline = file;
    }
    for (const secret of secrets) tokenDigests[keyOf(secret.metadata)] &&= digestOf(tokenIn(secret));
    await this.write();
  }

  /** For the pods that read a token Secret, or whose account a deploy has replaced once more. */
  restartRemainingPods(): Promise<void> {
    return this.tokens.restartPods();
  }

  async gatherEvidence(): Promise<ClusterEvidence> {
    this.report("Auditing again");
    const { findings } = await this.cluster.audit();
    return {
      ...(await readEvidence(this.cluster, this.access, this.journal, this.declared)),
      arePodsReady: this.tokens.podProblems.size === 0,
      podsLeftAlone: podsToLeave(await this.tokens.podsWithDeadTokens()),
      updatedBaseline: this.updatedBaseline,
      findings,
    };
  }

  /** What is left to do, in sentences. The same command tries each again. */
  unfinishedWork(): string[] {
    const where = (problem: ObjectProblem): string => `${keyOf(problem)} in ${this.cluster.target}`;
    const { secretProblems, podProblems } = this.tokens;
    const openConnections =
      `The API server of ${this.cluster.target} was not restarted, so a watch that an old token opened may still be ` +
      `open. To go on without the restart, give --keep-ca. The cause: ${this.restartFailure}`;
    return [
      ...this.survivors().map((problem) => `The account ${where(problem)} was not replaced: ${problem.reason}`),
      ...(this.restartFailure ? [openConnections] : []),
      ...[...secretProblems.values()].map(
        (problem) => `The Secret ${where(problem)} has no new token: ${problem.reason}`,
      ),
      ...[...podProblems.values()].map((problem) => `The pod ${where(problem)} was not restarted: ${problem.reason}`),
    ];
  }

  private async rotate(send: () => Promise<void>): Promise<void> {
    const { progress } = this.journal;
    this.access = await this.cluster.connect();
    const { client, caFingerprint, certificate } = this.access;
    this.oldCertificate = certificate;
    await this.tokens.takeSamples();
    // The accounts' own samples may expire during a long rotation.
    const sample = await requestSample(client);
    progress.caBefore = caFingerprint;
    progress.rotationRequestedAt = await serverTime(client);
    progress.signingKey = undefined;
    await this.write();

    await send();
    this.access = await this.cluster.connect();
    if (!this.isRotated) throw new Error(`The rotation of ${this.cluster.target} ended, but its CA is the same.`);
    const checker = await openChecker(this.access.client, this.run.signal);
    const { verdict } = await checkSample(sample, checker, this.access.client);
    if (verdict === "refused") {
      const answers = await this.tokens.presentSamples(false);
      progress.signingKey = answers.some((answer) => answer.verdict === "accepted") ? "kept" : "renewed";
    } else {
      progress.signingKey = verdict === "accepted" ? "kept" : "not checked";
    }
  }

  /** If an earlier run has asked already, its answer stands, since the certificate is gone with that run. */
  private async presentCertificate(): Promise<void> {
    const { progress } = this.journal;
    if (!this.isRotated || (progress.certificate && !this.oldCertificate)) return;
    const name = `admin certificate of ${this.cluster.target}`;
    const secret = this.oldCertificate ?? { missingBecause: "the run that held it was cut short" };
    [progress.certificate] = await this.present([{ name, kind: "certificate", secret }], true);
  }

  private async present(credentials: HeldCredential[], isRefusalDue: boolean): Promise<CredentialVerdict[]> {
    const { signal } = this.run;
    const verdicts = await (await openChecker(this.access.client, signal)).check(credentials, () => isRefusalDue);
    signal.throwIfAborted();
    return verdicts;
  }

  /** A run that keeps the CA restarts nothing. */
  private async restartApiServer(): Promise<void> {
    const { api, rotate } = this.cluster;
    if (!api || !rotate) return;
    this.report("Restarting the API server, to end the connections that old tokens have open");
    try {
      await endOpenConnections(api, this.run.signal);
      this.journal.progress.connectionsEnded = true;
    } catch (error) {
      this.run.signal.throwIfAborted();
      this.restartFailure = (error as Error).message;
    }
  }

  /** The accounts whose old tokens may still work, or that could not be made again. */
  private survivors(): ObjectProblem[] {
    const { accountProblems } = this.tokens;
    const accepted = accountsIn(this.journal).filter(
      (each) => each.verdict === "accepted" && !accountProblems.has(keyOf(each)),
    );
    const reason = "the server still accepts its old token";
    return [...accountProblems.values(), ...accepted.map(({ namespace, name }) => ({ namespace, name, reason }))];
  }

  private get context(): StepContext {
    return { client: this.access.client, journal: this.journal, signal: this.run.signal };
  }

  private report(message: string): void {
    this.run.progress({ type: "step", message: `${this.cluster.target}: ${message}` });
  }
}
