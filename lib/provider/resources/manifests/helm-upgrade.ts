import { isDeepStrictEqual } from "node:util";
import { objectId } from "../../../kube/object-id";
import { inParallel } from "../../../ovh/concurrency";
import { Diagnostics, Refusal } from "../../../plugin/diagnostics";
import { Context } from "./context";
import { Declared } from "./declared";
import { HelmRelease, InstalledObject } from "./helm-records";
import { isMarkedKeep } from "./live-object";
import { listed } from "./messages";
import { reasonToStay } from "./prune";

async function ownReleases({ run, settings, inventory }: Context): Promise<HelmRelease[]> {
  if (inventory.helmTakenOver) return [];
  return (await run.helmReleases.get()).filter(({ resource }) => resource === settings.name);
}

/** The object as 0.2.0 installed it for any construct of this stack, while Helm's record of that is still there. */
export async function installedByHelm({ run }: Context, { id }: Declared): Promise<InstalledObject | undefined> {
  const releases = await run.helmReleases.get();
  return releases.find(({ resource, objects }) => resource && objects.has(id))?.objects.get(id);
}

export function hasDeployedSpec({ body }: Declared, installed: InstalledObject | undefined): boolean {
  return installed?.isDeployed === true && isDeepStrictEqual(installed.body.spec, body.spec);
}

/** Adds what 0.2.0 installed to the inventory, so that whatever has left the code is deleted like any other object. */
export async function inheritFromHelm(context: Context): Promise<void> {
  for (const { objects } of await ownReleases(context)) {
    for (const { ref, body } of objects.values()) {
      const entry = context.inventory.entryOf(ref);
      if (!entry.digest && isMarkedKeep(body)) entry.keep = true;
    }
  }
}

/** Call it last: until then, the records let a failed or killed upgrade start again. */
export async function deleteHelmRecords(context: Context): Promise<void> {
  const records = (await ownReleases(context)).flatMap((release) => release.records);
  await inParallel(records, ({ ref, uid }) => context.api.delete(ref, uid));
  context.inventory.helmTakenOver = true;
}

/** Terraform shows the upgrade as a creation. This names what it deletes, and refuses what Helm would delete. */
export function reviewUpgrade(
  context: Context,
  releases: HelmRelease[],
  declared: ReadonlyMap<string, Declared>,
  diagnostics: Diagnostics,
): void {
  for (const { name, namespace, objects } of releases.filter(({ resource }) => !resource)) {
    const atRisk = [...objects].filter(([id, { body }]) => declared.has(id) && !isMarkedKeep(body));
    if (atRisk.length === 0) continue;
    throw new Refusal(
      "A Helm release of another Manifests has these objects",
      `${listed(atRisk.map(([id]) => id))}\n\nHelm deletes them when it uninstalls the release ${name}. If you have ` +
        "renamed or removed that construct, put it back, deploy once with this version, and then change it. If no " +
        `stack has that release any more, set takeOwnership and run:\n\n  kubectl -n ${namespace} delete secret -l owner=helm,name=${name}`,
    );
  }

  const deleted = releases
    .filter(({ resource }) => resource === context.settings.name)
    .flatMap(({ objects }) => [...objects.values()])
    .map(({ ref, body }) => ({ ...ref, keep: isMarkedKeep(body) || undefined }))
    .filter((entry) => !declared.has(objectId(entry)) && !reasonToStay(context, entry));
  if (deleted.length === 0) return;
  diagnostics.warn(
    `${context.settings.name} deletes objects that Helm installed`,
    `They have left the code, unless a name that is unknown until apply turns out to be theirs:\n${listed(deleted.map(objectId), Infinity)}`,
  );
}
