// What a rotation and a lockout do with `--cluster`.
import { auditOvhCluster } from "../audit/no-project";
import { connectAsAdmin } from "../lockout/ovh";
import { type LockoutCluster, type LockoutSource, withoutDeclarations } from "../lockout/source";
import { titleOf } from "../pipeline/result";
import { progressTo, type Project, type ProjectOptions } from "../project";
import { takeSnapshot } from "../reset/cluster";
import { whileWatching } from "../reset/progress";
import { closeEarlierRotation, DirectTarget, type ReachableCluster } from "./direct-target";
import { deploysForSigns } from "./library-signs";
import type { SourceOptions } from "./options";
import { findOvhCluster } from "./ovh-cluster";

type Options = SourceOptions & ProjectOptions;

export function emptyProject({ signal = new AbortController().signal, onProgress }: ProjectOptions): Project {
  return {
    stacks: [],
    signal,
    progress: progressTo(onProgress),
    terraform({ name }) {
      throw new Error(`Stack ${name} is not of this project.`);
    },
  };
}

export async function openDirectRotation(
  path: string,
  cluster: ReachableCluster,
  options: Options,
): Promise<DirectTarget> {
  return new DirectTarget(path, cluster, await deploysForSigns(cluster, options.signal), options);
}

export async function lockoutSourceAtOvh(
  wanted: string,
  options: Options & { readonly keepCa?: boolean; readonly baseline?: string; readonly dryRun?: boolean },
): Promise<LockoutSource> {
  const found = await findOvhCluster(wanted, options);
  const { id, name, api } = found;
  const leftToDeploy = await deploysForSigns(found, options.signal);
  const rotation = options.keepCa ? undefined : new DirectTarget(wanted, found, leftToDeploy, options);
  const rotate = async (target: DirectTarget): Promise<void> => {
    const snapshot = await takeSnapshot(found);
    const prepared = await target.prepare({ isTargeted: true, snapshot });
    const watched = { title: `The rotation of ${titleOf(found)}`, api, nodes: await api.listNodes().catch(() => []) };
    const { progress } = emptyProject(options);
    progress({ type: "step", message: `${name ?? id}: Rotating the CA` });
    await whileWatching(watched, progress, () => prepared.send(snapshot));
    target.close();
  };
  const cluster: LockoutCluster = {
    target: name ?? id,
    identity: { id, name },
    api,
    connect: () => connectAsAdmin(api),
    audit: () => auditOvhCluster(found, options),
    rotate: rotation && (() => rotate(rotation)),
  };
  const source = withoutDeclarations([cluster]);
  const check: LockoutSource["check"] = async (earlier, rotated) => {
    if (rotated.length > 0 && !options.dryRun) await closeEarlierRotation(rotation);
    return source.check(earlier, rotated);
  };
  return { ...source, leftToDeploy, check };
}
