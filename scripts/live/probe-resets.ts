import { isDeepStrictEqual } from "node:util";
import { checkApiServer, contentsId } from "../../lib/ovh/api-server";
import type { AdminKubeconfig } from "../../lib/ovh/kubeconfig";
import { minorOf } from "../../lib/provider/operations/upgrade";
import { ensureOidc } from "./probe-settings";
import { refusalOf, type Subject } from "./subject";

const succeeds = (call: Promise<unknown>): Promise<boolean> =>
  call.then(
    () => true,
    () => false,
  );

/** A kubeconfig that the API server has just accepted. */
function working(subject: Subject): Promise<AdminKubeconfig> {
  return subject.until("the API server to answer", async () => {
    const kubeconfig = await subject.kubeconfig();
    return (await succeeds(checkApiServer(kubeconfig))) ? kubeconfig : undefined;
  });
}

async function poolIds({ api }: Subject): Promise<string[]> {
  return (await api.listPools()).map(({ id }) => id).sort();
}

export async function probeRotation(subject: Subject): Promise<void> {
  const { api, findings } = subject;
  const access = async () => ({ oidc: Boolean(await api.getOidc()), ips: (await api.getIpRestrictions()).length > 0 });
  const [before, pools, accessBefore] = [await working(subject), await poolIds(subject), await access()];

  const { status } = await subject.follow(api.resetKubeconfig(), async () => {
    const seen = await subject.whileBusy(async () => {
      const fetching = subject.kubeconfig();
      if (await refusalOf(fetching)) return "error";
      return (await fetching).caFingerprint === before.caFingerprint ? "oldCa" : "newCa";
    });
    findings.note("kubeconfigDuringReset", seen);
  });
  findings.note("kubeconfigResetStatus", status ?? "READY");
  const nodes = await api.listNodes();
  if (nodes.length > 0)
    findings.note(
      "readyBeforeNodes",
      nodes.some((node) => node.status !== "READY"),
    );
  await subject.poolsReady();

  const after = await working(subject);
  findings.note("kubeconfigResetChangesCa", after.caFingerprint !== before.caFingerprint);
  // With the new CA, so that it is the server that refuses.
  const oldKey = { ...after, clientCertificate: before.clientCertificate, clientKey: before.clientKey };
  findings.note("kubeconfigResetRevokesOldKey", !(await succeeds(checkApiServer(oldKey))));
  findings.note(
    "kubeconfigResetKeepsAddressAndPools",
    isDeepStrictEqual([after.host, await poolIds(subject)], [before.host, pools]),
  );
  if (accessBefore.oidc || accessBefore.ips) {
    findings.note("accessAfterKubeconfigReset", isDeepStrictEqual(await access(), accessBefore) ? "kept" : "lost");
  }
}

/** The reset names no setting, to show what OVH does with those left out. */
export async function probeReinstall(subject: Subject): Promise<void> {
  const { api, findings } = subject;
  const hadOidc = await ensureOidc(subject);
  const [before, cluster, pools] = [await working(subject), await api.get(), await poolIds(subject)];
  const contents = await contentsId(before);

  const { status } = await subject.follow(api.reset({ workerNodesPolicy: "reinstall" }));
  findings.note("fullResetStatus", status ?? "READY");
  await subject.poolsReady();
  const [after, { name, customization }] = [await working(subject), await api.get()];
  const contentsNow = await contentsId(after);
  if (contents && contentsNow) findings.note("fullResetRenewsKubeSystem", contentsNow !== contents);
  findings.note("caAfterFullReset", after.caFingerprint === before.caFingerprint ? "kept" : "new");
  findings.note("urlAfterFullReset", after.host === before.host ? "kept" : "new");
  findings.note("nameAfterFullReset", name === cluster.name ? "kept" : "lost");
  if (cluster.customization?.apiServer?.admissionPlugins?.disabled?.length) {
    findings.note(
      "settingsAfterFullReset",
      customization?.apiServer?.admissionPlugins?.disabled?.length ? "kept" : "lost",
    );
  }
  if (hadOidc) findings.note("oidcAfterFullReset", (await api.getOidc()) ? "kept" : "lost");
  if (pools.length > 0)
    findings.note("poolIdsAfterReinstall", isDeepStrictEqual(await poolIds(subject), pools) ? "kept" : "new");
}

/** The reset also goes back one minor version, so that there is an upgrade to try. */
export async function probeDeleteAndUpgrade(subject: Subject, name: string): Promise<void> {
  const { api, findings } = subject;
  const version = minorOf((await api.get()).version).replace(/\d+$/, (minor) => String(Number(minor) - 1));
  const hadPools = (await poolIds(subject)).length > 0;
  await subject.follow(api.reset({ workerNodesPolicy: "delete", name, version, updatePolicy: "NEVER_UPDATE" }));
  const pools = await api.listPools();
  const outcome =
    pools.length === 0 ? "removed" : pools.some(({ desiredNodes }) => desiredNodes > 0) ? "refilled" : "emptied";
  if (hadPools) findings.note("poolsAfterDelete", outcome);

  const before = await subject.kubeconfig();
  const refusal = await refusalOf(api.upgradeToNextMinor());
  findings.note("nextMinorUnderNeverUpdate", refusal ? "refused" : "accepted");
  if (refusal) await api.setUpdatePolicy("ALWAYS_UPDATE");
  await subject.follow(refusal ? api.upgradeToNextMinor() : Promise.resolve());
  findings.note("caChangesOnlyInResets", (await subject.kubeconfig()).caFingerprint === before.caFingerprint);
}
