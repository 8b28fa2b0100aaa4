import type { AccountEntry } from "../../core/inventory-format";
import { KubeApiError } from "../../kube/client";
import type { AdminKubeconfig } from "../../ovh/kubeconfig";
import type { HeldResets } from "../../rules/reset-request";
import { listChanges, OperationError, type PlannedChange } from "../errors";
import type { Deployer } from "../pipeline/deployer";
import { consumersOf, placeOf, staleOutputs } from "../pipeline/tokens";
import { accountsOf } from "../project/catalogue";
import { isApiServerDown, isStateLocked } from "../project/terraform";
import { adminClient } from "./cluster";
import type { StackUsingCluster } from "./stacks-using-cluster";
import { ROTATION } from "./target";

/** With `only`, a stack gets its new tokens and nothing else. An account whose token cannot be reissued is deleted. */
export class TokensOnly {
  /** Announced in the summary. No other account is ever deleted. */
  readonly accountsToDelete: AccountEntry[] = [];
  readonly stacksWithDeadTokens = new Set<string>();
  /** What `includeOtherChanges` lets through. */
  readonly unrelatedChanges: PlannedChange[] = [];
  /** By stack, why its tokens cannot be reissued. */
  readonly checkErrors = new Map<string, Error>();

  constructor(private readonly deployer: Deployer) {}

  /** A token takes along all that it depends on, which may be the very thing that is broken. */
  async check(usage: StackUsingCluster, held: HeldResets[]): Promise<void> {
    const targets = tokenTargetsOf(usage);
    if (targets.length === 0) return;
    try {
      const check = await this.deployer.check(usage.stack, { held, targets });
      this.deployer.accept(check, "rotation");
      this.unrelatedChanges.push(...check.unrelated);
    } catch (error) {
      this.deployer.project.signal.throwIfAborted();
      // A lock or an outage may be over after the rotation, so the tokens are tried again then.
      if (isApiServerDown(error) || isStateLocked(error)) return;
      this.checkErrors.set(usage.stack.name, error as Error);
      this.accountsToDelete.push(...usage.reissued);
    }
  }

  /** Throws if the stack is still behind. */
  async deploy(usage: StackUsingCluster, admin: AdminKubeconfig | undefined): Promise<void> {
    const checkError = this.checkErrors.get(usage.stack.name);
    if (checkError) {
      const failure = await this.deleteAccounts(usage, admin).then(
        () => undefined,
        (error: Error) => error,
      );
      if (!failure) this.stacksWithDeadTokens.add(usage.stack.name);
      const done = failure
        ? `Its accounts could not all be deleted: ${failure.message}`
        : "Its accounts were deleted instead, and have no token until it is deployed.";
      throw new Error(`Its tokens cannot be reissued by themselves${reasonOf(checkError)}\n${done}`, {
        cause: failure ?? checkError,
      });
    }

    const targets = tokenTargetsOf(usage);
    if (targets.length > 0) await this.deployer.catchUp(usage.stack, { targets });
    this.stacksWithDeadTokens.add(usage.stack.name);
    const changed = usage.changedBy(ROTATION);
    const state = await this.deployer.state(usage.stack);
    const left = [...consumersOf(usage.stack, changed), ...staleOutputs(usage.stack, changed, usage.state, state)];
    if (left.length > 0) throw new Error(`--only left out what holds the old token or CA: ${left.join(", ")}`);
    if (usage.error) throw usage.error;
    const declared = new Set(accountsOf([usage.stack]).map(({ path }) => path));
    const removed = usage.tokens(ROTATION).filter(({ name, keptBecause }) => !keptBecause && !declared.has(name));
    if (removed.length > 0)
      throw new Error(
        `--only left out tokens that are no longer in the code: ${removed.map(({ name }) => name).join(", ")}`,
      );
  }

  private async deleteAccounts({ reissued, state }: StackUsingCluster, admin?: AdminKubeconfig): Promise<void> {
    if (!admin) throw new Error("the new admin kubeconfig could not be fetched");
    const client = adminClient(admin, this.deployer.project.signal);
    const places = reissued
      .filter((account) => this.isAnnounced(account))
      .flatMap((account) => placeOf(account, state) ?? []);
    const results = await Promise.allSettled(
      places.map(({ namespace, name, uid }) =>
        client.delete(`/api/v1/namespaces/${namespace}/serviceaccounts/${name}`, { preconditions: { uid } }),
      ),
    );
    // 409 means that the account has been replaced since.
    const isGone = (error: unknown): boolean => error instanceof KubeApiError && [404, 409].includes(error.status);
    for (const result of results) if (result.status === "rejected" && !isGone(result.reason)) throw result.reason;
  }

  private isAnnounced({ path }: AccountEntry): boolean {
    return this.accountsToDelete.some((account) => account.path === path);
  }
}

function tokenTargetsOf({ reissued }: StackUsingCluster): string[] {
  return reissued.flatMap(({ resources }) => resources);
}

function reasonOf(error: Error): string {
  const changes = error instanceof OperationError ? error.changes : [];
  return changes.length > 0 ? `, as they depend on these changes:${listChanges(changes)}` : `. ${error.message}`;
}
