import type { AuditReport } from "../../audit/report";
import { digestOf } from "../../audit/fields";
import type { Credential } from "../../kube/client";
import type { Project, ProjectOptions } from "../project";
import type { HeldCredential } from "../proof/credentials";
import { checkSample, requestSample } from "../proof/other-tokens";
import type { CredentialVerdict } from "../proof/verdicts";
import { restoreAccounts, type StepContext } from "./accounts";
import { acceptNewTokens } from "./baseline";
import { defaultJournalFolder, Journal } from "./journal";
import { keyOf, listAccounts, type LiveObject, type ObjectProblem, serverTime } from "./objects";
import { awaitEarlierRotation, endOpenConnections } from "./ovh";
import { listRunningPods, mountedAccountOf, secretsOf } from "./pods";
import type { AccountEvidence, ClusterEvidence, ClusterLockoutSummary } from "./result";
import { note, type Timings, TokenRevocation } from "./revocation";
import { openChecker } from "./samples";
import type { AdminAccess, DeclaredTokens, LockoutCluster } from "./source";
import { demandAdmin, leftAlone, listOtherSecrets, mayReadTokens, readOvhSettings } from "./survey";
import { listTokenSecrets, tokenIn } from "./token-secrets";

export interface LockoutSettings extends Timings, Pick<ProjectOptions, "directory"> {
  /** Where an unfinished lockout is noted. @default "~/.kube/kubecreds/lockouts" */
  readonly journalFolder?: string;
  /** How long a cluster may read READY before a rotation that OVH has accepted begins. @default 60000 */
  readonly settleMs?: number;
}

/** What a lockout needs of its surroundings. A `Project` has both. */
export type Surroundings = Pick<Project, "signal" | "progress">;

/** One cluster's part in a lockout. */
export class ClusterLockout {
  /** Reaches the cluster, and reads the journal of an unfinished run. It changes nothing. */
  static async open(
    cluster: LockoutCluster,
    settings: LockoutSettings,
    surroundings: Surroundings,
  ): Promise<ClusterLockout> {
    const file = Journal.fileOf(settings.journalFolder ?? defaultJournalFolder(), cluster.identity.id);
    const earlier = Journal.progressIn(file);
    if (cluster.api && earlier?.rotationRequestedAt && !earlier.signingKey) {
      surroundings.progress({ type: "step", message: `Waiting for the rotation that was asked for ${cluster.target}` });
      await awaitEarlierRotation(cluster.api, earlier.caBefore, surroundings.signal, settings.settleMs);
    }
    const access = await cluster.connect();
    await demandAdmin(access.client, cluster.target);
    const journal = await Journal.open(file, access.client, await serverTime(access.client));
    return new ClusterLockout(cluster, access, journal, settings, surroundings);
  }

  private readonly tokens: TokenRevocation;
  private declared: DeclaredTokens = { credentials: [], secrets: [] };
  private firstAudit?: AuditReport;
  private oldCertificate?: Credential;
  private restartFailure?: string;
  private updatedBaseline?: string;

  private constructor(
    readonly cluster: LockoutCluster,
    private access: AdminAccess,
    readonly journal: Journal,
    private readonly settings: LockoutSettings,
    private readonly surroundings: Surroundings,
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

  get isRotationDue(): boolean {
    return this.cluster.rotate !== undefined && !this.isRotated;
  }

  /** Whether every old token is known to have ended, with the connections that it had open. */
  get isRevoked(): boolean {
    return this.survivors().length === 0 && !this.restartFailure;
  }

  /** The accounts with a token that still works, and that could read the new ones. */
  get readersOfNewTokens(): ObjectProblem[] {
    const missing = new Set(this.journal.saved("serviceaccounts").map(({ definition }) => keyOf(definition.metadata)));
    return this.survivors().filter(
      (account) => !missing.has(keyOf(account)) && (!this.firstAudit || mayReadTokens(account, this.firstAudit)),
    );
  }

  async restoreAccounts(): Promise<void> {
    if (this.journal.saved("serviceaccounts").length === 0) return;
    this.report("Putting back the accounts that the earlier run was replacing");
    note(this.tokens.accountProblems, await restoreAccounts(this.context));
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

  async summarize(declared = this.declared): Promise<ClusterLockoutSummary> {
    this.declared = declared;
    const { client } = this.access;
    const { target, identity, api } = this.cluster;
    const [accounts, secrets, pods, nodes, otherSecrets, ovh] = await Promise.all([
      listAccounts(client),
      listTokenSecrets(client),
      listRunningPods(client),
      client.list<LiveObject>("/api/v1/nodes", { metadataOnly: true }),
      this.otherSecrets(),
      api && readOvhSettings(api),
    ]);
    const saved = this.journal.saved("secrets").map(({ definition }) => definition);
    const tokenSecrets = new Set([...secrets, ...saved].map(({ metadata }) => keyOf(metadata)));
    const users = pods.filter((pod) => mountedAccountOf(pod) || secretsOf(pod).some((key) => tokenSecrets.has(key)));
    const podsLeftAlone = leftAlone(users);
    return {
      target,
      cluster: identity,
      rotation: this.isRotated ? "done" : this.isRotationDue ? "due" : "left out",
      earlierRun: this.journal.earlierRun,
      startedAt: this.journal.progress.startedAt,
      ovh,
      nodes: nodes.length,
      accounts: accounts.length,
      podsToRestart: users.length - podsLeftAlone.length,
      podsLeftAlone,
      declaredTokens: declared.credentials.map(({ name }) => name),
      tokenSecrets: this.undeclared([...tokenSecrets]),
      otherSecrets,
    };
  }

  write(): Promise<void> {
    return this.journal.write(this.access.client);
  }

  close(): Promise<void> {
    return this.journal.close(this.access.client);
  }

  /** Ends the certificates and tokens, and restarts the pods. It writes no token to a Secret. */
  async revoke(): Promise<void> {
    const { progress } = this.journal;
    const { rotate, api } = this.cluster;
    progress.revocationId = progress.revokedAt = undefined;
    // An account that an earlier run could not replace may have been deleted since.
    for (const account of Object.values(progress.accounts)) {
      if (account.verdict === "accepted") account.verdict = undefined;
    }
    if (rotate && this.isRotationDue) await this.rotate(rotate);
    if (!this.isRotated) progress.caBefore = this.access.caFingerprint;
    // A run that was killed during the rotation has lost its sample, and so cannot tell.
    progress.signingKey ??= this.isRotated ? "not checked" : "kept";
    await this.write();

    if (progress.signingKey === "renewed") {
      this.report("The rotation renewed the signing key, so no account needs replacing");
      await this.tokens.removeTokenSecrets();
      await this.tokens.restartPods();
    } else {
      await this.tokens.replaceAllAccounts();
      await this.tokens.restartPods();
      if (api && this.isRotated) {
        this.report("Restarting the API server, to end the connections that old tokens have open");
        await endOpenConnections(api, this.surroundings.signal).catch((error: Error) => {
          this.surroundings.signal.throwIfAborted();
          this.restartFailure = error.message;
        });
      }
      if (await this.tokens.replaceExposedAccounts()) await this.tokens.restartPods();
    }
    if (this.isRevoked) progress.revokedAt = await serverTime(this.access.client);
    await this.write();
  }

  async restoreTokenSecrets(): Promise<void> {
    if (this.journal.saved("secrets").length > 0) this.report("Making the token Secrets again");
    await this.tokens.restoreTokenSecrets();
    const file = this.firstAudit?.baseline.file;
    const secrets = await listTokenSecrets(this.access.client);
    if (file && (await acceptNewTokens(file, this.settings.directory, this.journal.tokenDigests, secrets)))
      this.updatedBaseline = file;
    for (const secret of secrets) this.journal.tokenDigests[keyOf(secret.metadata)] &&= digestOf(tokenIn(secret));
    await this.write();
  }

  /** For the pods that read a token Secret, or whose account a deploy has replaced once more. */
  restartRemainingPods(): Promise<void> {
    return this.tokens.restartPods();
  }

  /** Presents the admin certificate and the declared tokens, as they were before this run. */
  async presentCredentials(areTokensOld: boolean): Promise<CredentialVerdict[]> {
    const secret = this.oldCertificate ?? { missingBecause: "the run that held it was cut short" };
    const certificate: HeldCredential = {
      name: `admin certificate of ${this.cluster.target}`,
      kind: "certificate",
      secret,
    };
    const tokens = this.declared.credentials.map((token) => ({ ...token, keptBecause: undefined }));
    const checker = await openChecker(this.access.client, this.surroundings.signal);
    return checker.check(
      [...(this.isRotated ? [certificate] : []), ...(areTokensOld ? tokens : [])],
      () => this.isRevoked,
    );
  }

  async gatherEvidence(): Promise<ClusterEvidence> {
    const { client, caFingerprint } = this.access;
    const { progress, tokenDigests } = this.journal;
    this.report("Auditing again");
    const { findings } = await this.cluster.audit();
    const uids = new Map((await listAccounts(client)).map(({ metadata }) => [keyOf(metadata), metadata.uid]));
    return {
      target: this.cluster.target,
      cluster: this.cluster.identity,
      startedAt: progress.startedAt,
      revokedAt: progress.revokedAt,
      finishedAt: await serverTime(client),
      caFingerprintBefore: progress.caBefore,
      caFingerprintAfter: caFingerprint,
      signingKey: progress.signingKey ?? "not checked",
      accounts: this.accounts().map((account) => ({ ...account, newUid: uids.get(keyOf(account)) })),
      longestAbsenceMs: Math.round(this.tokens.longestAbsenceMs),
      tokenSecrets: this.undeclared((await listTokenSecrets(client)).map(({ metadata }) => keyOf(metadata))).filter(
        (key) => key in tokenDigests,
      ),
      connectionsEnded: this.isRotated && !this.restartFailure,
      arePodsReady: this.tokens.podProblems.size === 0,
      restartedPods: [...this.tokens.restartedPods].sort(),
      podsLeftAlone: leftAlone(await this.tokens.podsWithDeadTokens()),
      otherSecrets: await this.otherSecrets(),
      updatedBaseline: this.updatedBaseline,
      findings,
    };
  }

  /** What is left to do, in sentences. The same command tries each again. */
  unfinishedWork(): string[] {
    const where = (problem: ObjectProblem): string => `${keyOf(problem)} in ${this.cluster.target}`;
    const { secretProblems, podProblems } = this.tokens;
    const openConnections =
      `The API server of ${this.cluster.target} was not restarted, so a watch that an old token opened may have ` +
      `read the new tokens: ${this.restartFailure}`;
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
    const checker = await openChecker(this.access.client, this.surroundings.signal);
    const { verdict } = await checkSample(sample, checker, this.access.client);
    const answers = verdict === "refused" ? await this.tokens.presentSamples(false) : [];
    const isKept = verdict === "accepted" || answers.some((answer) => answer.verdict === "accepted");
    progress.signingKey = isKept ? "kept" : verdict === "refused" ? "renewed" : "not checked";
  }

  private accounts(): AccountEvidence[] {
    return Object.entries(this.journal.progress.accounts).map(([key, { oldUid, verdict = "not checked", reason }]) => {
      const [namespace, name] = key.split("/");
      return { namespace, name, oldUid, verdict, reason };
    });
  }

  private survivors(): ObjectProblem[] {
    const { accountProblems } = this.tokens;
    const accepted = this.accounts().filter((each) => each.verdict === "accepted" && !accountProblems.has(keyOf(each)));
    const reason = "the server still accepts its old token";
    return [...accountProblems.values(), ...accepted.map(({ namespace, name }) => ({ namespace, name, reason }))];
  }

  private async otherSecrets(): Promise<string[]> {
    return this.undeclared(await listOtherSecrets(this.access.client));
  }

  private undeclared(secrets: string[]): string[] {
    return secrets.filter((key) => !this.declared.secrets.includes(key)).sort();
  }

  private get context(): StepContext {
    return { client: this.access.client, journal: this.journal, signal: this.surroundings.signal };
  }

  private report(message: string): void {
    this.surroundings.progress({ type: "step", message: `${this.cluster.target}: ${message}` });
  }
}
