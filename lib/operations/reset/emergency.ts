import type { AccountEntry } from "../../core/inventory-format";
import { KubeApiError } from "../../kube/client";
import type { AdminKubeconfig } from "../../ovh/kubeconfig";
import type { HeldResets } from "../../rules/reset-request";
import { listChanges, OperationError, type PlannedChange } from "../errors";
import type { Deployer } from "../pipeline/deployer";
import { consumersOf, placeOf } from "../pipeline/tokens";
import { accountsOf } from "../project/catalogue";
import { isApiServerDown, isStateLocked } from "../project/terraform";
import { adminClient } from "./cluster";
import { ROTATION } from "./kinds";
import type { StackUsingCluster } from "./stacks-using-cluster";

/** With `only`, a stack gets its new tokens and nothing else. An account whose token cannot be reissued is deleted. */
export class TokensOnly {
  /** Announced in the summary. No other account is ever deleted. */
  readonly accountsToDelete: AccountEntry[] = [];
  readonly stacksWithDeadTokens = new Set<string>();
  /** What `includeOtherChanges` lets through. */
  readonly unrelatedChanges: PlannedChange[] = [];
  private readonly obstacles = new Map<string, Error>();

  constructor(private readonly deployer: Deployer) {}

  /** A token takes along all that it depends on, which may be the very thing that is broken. */
  async check(use: StackUsingCluster, held: HeldResets[]): Promise<void> {
    const targets = tokenTargetsOf(use);
    if (targets.length === 0) return;
    try {
      const check = await this.deployer.check(use.stack, { held, targets });
      this.deployer.accept(check, "rotation");
      this.unrelatedChanges.push(...check.unrelated);
    } catch (error) {
      this.deployer.project.signal.throwIfAborted();
      // These pass, and the tokens are tried again after the rotation.
      if (isApiServerDown(error) || isStateLocked(error)) return;
      this.obstacles.set(use.stack.name, error as Error);
      this.accountsToDelete.push(...use.reissued);
    }
  }

  /** Throws if the stack is still behind. */
  async deploy(use: StackUsingCluster, admin: AdminKubeconfig | undefined): Promise<void> {
    const obstacle = this.obstacles.get(use.stack.name);
    if (obstacle) {
      const failure = await this.deleteAccounts(use, admin).then(
        () => undefined,
        (error: Error) => error,
      );
      if (!failure) this.stacksWithDeadTokens.add(use.stack.name);
      const done = failure
        ? `Its accounts could not all be deleted: ${failure.message}`
        : "Its accounts were deleted instead, and have no token until it is deployed.";
      throw new Error(`Its tokens cannot be reissued by themselves${reasonOf(obstacle)}\n${done}`, { cause: obstacle });
    }

    const targets = tokenTargetsOf(use);
    if (targets.length > 0) await this.deployer.catchUp(use.stack, { targets });
    this.stacksWithDeadTokens.add(use.stack.name);
    const left = consumersOf(use.stack, use.changedBy(ROTATION));
    if (left.length > 0) throw new Error(`--only left out what holds the old token or CA: ${left.join(", ")}`);
    if (use.error) throw use.error;
    const declared = new Set(accountsOf([use.stack]).map(({ path }) => path));
    const removed = use.tokens(ROTATION).filter(({ name, keptBecause }) => !keptBecause && !declared.has(name));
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

function reasonOf(obstacle: Error): string {
  const changes = obstacle instanceof OperationError ? obstacle.changes : [];
  return changes.length > 0 ? `, as they depend on these changes:${listChanges(changes)}` : `. ${obstacle.message}`;
}
