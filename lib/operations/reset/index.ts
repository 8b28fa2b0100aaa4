import { Deployer } from "../pipeline/deployer";
import type { OperationResult } from "../pipeline/result";
import { type ChangeOptions, runPipeline } from "../pipeline/run";
import { checkMilliseconds, type Project, withProject } from "../project";
import { emptyProject, openDirectRotation } from "../sources/no-project";
import { refuseMixedSources, type SourceOptions } from "../sources/options";
import { findOvhCluster } from "../sources/ovh-cluster";
import { withRootModule } from "../sources/root-module";
import { chooseClusters, openRootRotation } from "../sources/root-rotation";
import { chooseResets } from "./choose";
import { ResetOperation, type ResetRun, type ResetSettings } from "./operation";
import { ResourceTarget } from "./resource-target";
import type { ResetSummary } from "./summary";
import { type Kind, type ResetTarget, ROTATION, WIPE } from "./target";

export interface RotateOptions extends ChangeOptions<ResetSummary>, SourceOptions {
  /** Each rotation's construct path, address, stack or cluster, in the order wanted. @default - the project's only one */
  readonly targets?: string[];
  /** Rotates every cluster, in the order declared. @default false */
  readonly all?: boolean;
  /** Sends no rotation to a cluster whose CA is younger than this many milliseconds, but finishes an unfinished one. */
  readonly olderThan?: number;
  /** In an emergency, applies the rotation and its tokens, and nothing else. @default false */
  readonly only?: boolean;
}

export interface WipeOptions extends ChangeOptions<ResetSummary> {
  /** The wipe's construct path, address, stack or cluster. @default - the project's only one */
  readonly target?: string;
}

/** Gives clusters a new CA, one at a time, reissues the project's tokens, and proves that the old ones are refused. */
export async function rotate(options: RotateOptions): Promise<OperationResult<ResetSummary>> {
  const { ovhCluster, rootModule, targets = [] } = options;
  refuseMixedSources(options);
  if (ovhCluster !== undefined) {
    const open = async (): Promise<ResetTarget> =>
      openDirectRotation(ovhCluster, await findOvhCluster(ovhCluster, options), options);
    return runResets(new Deployer(emptyProject(options), options), [{ path: ovhCluster, open }], options);
  }
  if (rootModule === undefined) {
    return withProject(options, (project) => resetInProject(project, ROTATION, targets, options));
  }
  return withRootModule(rootModule, options, (project) => {
    const [deployer, [stack]] = [new Deployer(project, options), project.stacks];
    const rotations = chooseClusters(stack, targets, options.all).map(({ path, kubeId = "" }) => ({
      path,
      open: () => openRootRotation(deployer, stack, kubeId, options),
    }));
    return runResets(deployer, rotations, options);
  });
}

/** Erases everything in a cluster, and puts back what the project declares. */
export function wipe(options: WipeOptions): Promise<OperationResult<ResetSummary>> {
  const wanted = options.target === undefined ? [] : [options.target];
  const settings = { ...options, all: false, olderThan: undefined, only: false };
  return withProject(options, (project) => resetInProject(project, WIPE, wanted, settings));
}

export function resetInProject(
  project: Project,
  kind: Kind,
  wanted: string[],
  options: ResetSettings & { readonly all?: boolean },
): Promise<OperationResult<ResetSummary>> {
  const deployer = new Deployer(project, options);
  const targets = chooseResets(kind, project.stacks, wanted, options).map((reset) => ({
    path: reset.path,
    open: () => ResourceTarget.open(deployer, reset),
  }));
  return runResets(deployer, targets, options);
}

/** Each target is opened at most once, and only when it is needed, so that a failure is recorded as that target's. */
export function runResets(
  deployer: Deployer,
  targets: { readonly path: string; open(): Promise<ResetTarget> }[],
  settings: ResetSettings,
): Promise<OperationResult<ResetSummary>> {
  checkMilliseconds("olderThan", settings.olderThan);
  const opened: Promise<ResetTarget>[] = [];
  const open = (index: number): Promise<ResetTarget> => (opened[index] ??= targets[index].open());
  const all = async (): Promise<ResetTarget[]> =>
    (await Promise.allSettled(targets.map((_, index) => open(index)))).flatMap((each) =>
      each.status === "fulfilled" ? [each.value] : [],
    );
  const run: ResetRun = { deployer, settings, checked: [], scheduled: [], all };
  const operations = targets.map(({ path }, index) => new ResetOperation(path, () => open(index), run));
  return runPipeline(deployer.project, operations, settings);
}
