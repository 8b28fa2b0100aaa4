import type { AccountEntry } from "../core/inventory-format";
import type { ApiServer } from "../kube/client";
import { shellWord } from "../rules/shell";
import { throughConnection } from "./audit/credentials";
import { NOTHING_CHANGED, OperationError, type PlannedChange } from "./errors";
import { cannotPlan, Deployer, refuseResets, type StackCheck } from "./pipeline/deployer";
import { actionsSetOffBy, resetsIn } from "./pipeline/planned-resets";
import type { ClusterIdentity, OperationResult, Outcome, PendingStack } from "./pipeline/result";
import { type ChangeOptions, type Checked, type Operation, runPipeline } from "./pipeline/run";
import { consumersOf, placeOf, staleOutputs, tokenResourcesOf } from "./pipeline/tokens";
import { type Project, withProject } from "./project";
import { accessOf, accountsOf, connectionsOf, type Listed, type ListedConnection } from "./project/catalogue";
import { choose } from "./project/choose";
import { changesOf, describeActions, entryOf } from "./project/plan";
import type { ChangedValues } from "./project/remote-state";
import { deployCommand, type Stack } from "./project/stacks";
import type { State } from "./project/state";
import type { SavedPlan } from "./project/terraform";
import { CredentialChecker } from "./proof/verdicts";
import type { PlanSummary } from "./reset/summary";

type Account = Listed<AccountEntry>;

export interface RevokeOptions extends ChangeOptions<RevocationSummary> {
  /** The id or path of a ClusterAccess, or of another construct that has a token. */
  readonly target: string;
}

/** What the revocation of one account will do. */
export interface RevocationSummary {
  /** The construct's path. */
  readonly target: string;
  readonly cluster?: ClusterIdentity;
  /** As `namespace/name`. */
  readonly serviceAccount: string;
  /** The addresses that are given the new token. */
  readonly updated: string[];
  /** The addresses that keep the dead token, because the new one cannot reach them without other changes. */
  readonly leftOut: string[];
  /** The other stacks that must be deployed afterwards. */
  readonly otherStacks: string[];
  /** What `includeOtherChanges` lets through. */
  readonly unrelatedChanges: PlannedChange[];
  /** The Terraform actions that the revocation sets off. */
  readonly actions: PlannedChange[];
  readonly plan: PlanSummary;
}

/** Replaces one service account, with no outage, and proves that its old token is refused. */
export function revoke(options: RevokeOptions): Promise<OperationResult<RevocationSummary>> {
  return withProject(options, (project) => revokeInProject(project, options));
}

export function revokeInProject(project: Project, options: RevokeOptions): Promise<OperationResult<RevocationSummary>> {
  const account = chooseAccount(project.stacks, options.target, options.stack);
  return runPipeline(project, [new Revocation(new Deployer(project, options), account, options)], options);
}

export function chooseAccount(stacks: Stack[], wanted: string, stack?: string): Account {
  const accounts = accountsOf(stacks).map((account) => ({ ...account, names: [...account.names, account.address] }));
  const people = accessOf(stacks)
    .filter(({ account }) => !account)
    .map((access) => ({ ...access, detail: "(OIDC)" }));
  const chosen = choose([...accounts, ...people], { noun: "access", plural: "accesses", wanted, stack });
  if ("address" in chosen) return chosen;
  throw new Error(
    `${chosen.path} gives access through OIDC, so it has no token to revoke. Remove the person from its \`oidc.users\`, ` +
      `or the group from \`oidc.groups\`, or remove the construct, and run ${deployCommand(chosen.stack)}. ` +
      `To keep a group, take the person out of it at the issuer; their current ID token works until it expires. ${NOTHING_CHANGED}`,
  );
}

/** It plans only the account and what takes its token, so that it works while the rest of the stack is broken. */
class Revocation implements Operation<RevocationSummary> {
  readonly target: string;
  cluster?: ClusterIdentity;
  private readonly connection: ListedConnection;
  private readonly changed: ChangedValues;
  private plan!: SavedPlan;
  private token?: string;
  private byHand = "";
  private leftOut: string[] = [];
  private pending: PendingStack[] = [];

  constructor(
    private readonly deployer: Deployer,
    private readonly account: Account,
    private readonly options: RevokeOptions,
  ) {
    this.target = account.path;
    [this.connection] = connectionsOf(deployer.project.stacks).filter(({ path }) => path === account.connection);
    this.changed = new Map([[account.stack, tokenResourcesOf(account)]]);
  }

  async check(): Promise<Checked<RevocationSummary>> {
    const { deployer, account } = this;
    const { stack, path } = account;
    const state = await deployer.state(stack);
    const place = placeOf(account, state);
    if (!place)
      throw new OperationError(
        "not-deployed",
        `${path} is not deployed, so it has no token to revoke. ${NOTHING_CHANGED}`,
      );
    this.token = state.tokenOf(account);
    this.cluster = await this.identifyCluster(state);
    this.byHand = `"kubectl delete serviceaccount --namespace ${shellWord(place.namespace)} ${shellWord(place.name)}"`;
    const advice = ` To end the token at once, run ${this.byHand}; the next deploy issues another.`;
    const unplannable = (cause: unknown): never => {
      throw cannotPlan(stack, cause, advice);
    };

    const consumers = consumersOf(stack, tokenResourcesOf(account));
    const withConsumers =
      consumers.length > 0 ? await this.checkIfClean([...account.resources, ...consumers]) : undefined;
    const updated = withConsumers ? consumers : [];
    this.leftOut = withConsumers ? [] : consumers;
    const check = withConsumers ?? (await deployer.check(stack, { targets: account.resources }).catch(unplannable));
    deployer.accept(check, "revocation", advice);
    const followers = await deployer.followersOf(stack, this.changed);
    const elsewhere = this.options.allStacks ? await deployer.checkFollowers(followers, "revocation") : [];

    deployer.project.progress({ type: "step", message: `Planning the revocation of ${path}` });
    const planning = { replace: [account.address], targets: [...account.resources, ...updated] };
    const plan = (this.plan = await deployer.project.terraform(stack).plan(planning).catch(unplannable));
    refuseResets(resetsIn(plan, stack));
    if (!entryOf(plan, account)?.change.actions.includes("create")) {
      throw new OperationError(
        "would-not-fire",
        `The plan does not replace the account of ${path}. ${NOTHING_CHANGED}`,
      );
    }
    const laterActions = this.options.allStacks ? [...followers].flatMap((each) => actionsSetOffBy(...each)) : [];
    return {
      summary: {
        target: path,
        cluster: this.cluster,
        serviceAccount: `${place.namespace}/${place.name}`,
        updated,
        leftOut: this.leftOut,
        otherStacks: [...followers.keys()].map(({ name }) => name),
        unrelatedChanges: [...check.unrelated, ...elsewhere],
        actions: [...describeActions(stack, plan.action_invocations), ...laterActions],
        plan: { changes: changesOf(plan).length, text: plan.text },
      },
    };
  }

  async apply(): Promise<void> {
    const { deployer } = this;
    const { stack, path } = this.account;
    deployer.forgetStates();
    await deployer.demandUnchanged();
    deployer.project.progress({ type: "step", message: `Replacing the account of ${path}` });
    const before = await deployer.state(stack);
    const { error: cause, state = before } = await deployer.apply(stack, this.plan);
    if (cause) {
      throw new OperationError(
        "revocation-unfinished",
        `The apply did not finish, so the token of ${path} may still work. Run ${this.byHand} to be sure that it does ` +
          `not, and then ${deployCommand(stack)} for a new one.`,
        { cause },
      );
    }
    const leftOut = [...this.leftOut, ...staleOutputs(stack, tokenResourcesOf(this.account), before, state)];
    let isFirstVisit = true;
    this.pending = await deployer.deployAll(stack, this.changed, async (next) => {
      if (next !== stack || !isFirstVisit) return deployer.catchUp(next);
      isFirstVisit = false;
      if (leftOut.length > 0) throw new Error(`These still hold the old token: ${leftOut.join(", ")}`);
    });
  }

  async verify(): Promise<Outcome> {
    const { account, token } = this;
    const { project } = this.deployer;
    project.progress({ type: "step", message: "Presenting the old token" });
    const checker = await CredentialChecker.open(async () => {
      const state = await this.deployer.state(account.stack);
      return { server: await this.server(state), current: { token: state.tokenOf(account) } };
    }, project.signal);
    const secret = token ? { token } : { missingBecause: "state held no token" };
    // No stack is named, since no deploy would end this token if the apply has not.
    const credentials = await checker.check([{ name: account.path, kind: "token", secret }], () => true);
    return { credentials, stacksToDeploy: this.pending };
  }

  /** Gives nothing if these addresses cannot be applied without something else. */
  private async checkIfClean(targets: string[]): Promise<StackCheck | undefined> {
    const check = await this.deployer.check(this.account.stack, { targets }).catch(() => undefined);
    this.deployer.project.signal.throwIfAborted();
    const isAllowed = check?.unrelated.length === 0 || this.options.includeOtherChanges;
    return isAllowed && check?.resets.length === 0 ? check : undefined;
  }

  private async identifyCluster(state: State): Promise<ClusterIdentity | undefined> {
    const { address, cluster, host, stack } = this.connection;
    const kubeId = address && state.find(address)?.attributes.kube_id;
    if (kubeId) return { id: String(kubeId), name: cluster?.name };
    return this.deployer.project
      .terraform(stack)
      .evaluate({ id: host })
      .catch(() => undefined);
  }

  private async server(state: State): Promise<ApiServer> {
    const {
      connection,
      deployer: { project },
    } = this;
    const stored = connection.address && state.find(connection.address)?.attributes;
    if (stored) return { host: String(stored.host), clusterCaCertificate: String(stored.cluster_ca_certificate) };
    const { host, clusterCaCertificate } = connection;
    // The provider's settings know of a proxy too, but cannot be read if one of them is ephemeral.
    return throughConnection(project, connection).then(
      ({ client }) => client.server,
      () => project.terraform(connection.stack).evaluate({ host, clusterCaCertificate }),
    );
  }
}
