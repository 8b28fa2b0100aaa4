import { randomBytes } from "node:crypto";
import { OvhClient } from "../../lib/ovh/client";
import type { OvhConfiguration } from "../../lib/ovh/configuration";
import { ProjectApi } from "../../lib/ovh/project";
import { refusalOf, type Subject } from "./subject";

export const PROXY_MODE = "ipvs";
/** Nobody can own this host, so no token is ever valid for the cluster. */
const OIDC = { clientId: "kubecreds-live", issuerUrl: "https://kubecreds.invalid" };
/** The first range keeps the API server within reach. The bare address is reserved for documentation. */
const RESTRICTIONS = ["0.0.0.0/0", "192.0.2.1"];

export async function probeCreation(subject: Subject): Promise<void> {
  const { api, findings } = subject;
  const { status } = await subject.until("the cluster to be readable", () => api.find());
  if (status !== "READY") findings.note("creationStatus", status);
  const fetching = async () => ((await refusalOf(api.fetchKubeconfig())) ? "refused" : "served");
  findings.note("kubeconfigWhileInstalling", await subject.whileBusy(fetching));
  await subject.ready();

  const cluster = await api.get();
  findings.note("createdKubeProxyMode", cluster.kubeProxyMode === PROXY_MODE ? "asked" : "other");
  findings.note("versionSuffix", cluster.version.includes("-"));
  if (!cluster.nextUpgradeVersions?.length)
    findings.note("noUpgradeVersions", cluster.nextUpgradeVersions ? "empty" : "null");
  findings.note("unsetKubeProxy", cluster.customization?.kubeProxy ? "empty" : "null");
  const [first, second] = [await subject.kubeconfig(), await subject.kubeconfig()];
  findings.note("clientCertificate", first.clientCertificate === second.clientCertificate ? "reused" : "fresh");
}

export async function probeRefusals(
  { api, client, findings }: Subject,
  configuration: OvhConfiguration,
): Promise<void> {
  const badInput = await refusalOf(api.setUpdatePolicy("NO_SUCH_POLICY"));
  findings.note("badInputStatus", badInput?.status ?? "accepted");
  if (badInput) findings.note("errorShape", badInput.errorCode ? "errorCode" : "class");

  const noSuchProject = new ProjectApi(client, randomBytes(16).toString("hex"));
  findings.note("unknownProjectStatus", (await refusalOf(noSuchProject.listClusterIds()))?.status ?? "accepted");
  const credentials = { kind: "accessToken", accessToken: "not-a-token" } as const;
  const stranger = new ProjectApi(
    new OvhClient({ ...configuration, credentials }, { signal: client.signal }),
    api.serviceName,
  );
  findings.note("badTokenStatus", (await refusalOf(stranger.cluster(api.kubeId).get()))?.status ?? "accepted");

  const { name } = await api.get();
  const oddName = await refusalOf(api.rename(`1 ${name}`));
  findings.note("clusterNames", oddName ? "checked" : "any");
  if (!oddName) await api.rename(name);
}

export async function probeCustomization(subject: Subject): Promise<void> {
  const { api, findings } = subject;
  const proxy = { kubeProxy: { iptables: { minSyncPeriod: "PT0S", syncPeriod: "PT120S" } } };
  const period = async () => (await api.get()).customization?.kubeProxy?.iptables?.minSyncPeriod ?? undefined;
  const { status, wasLate } = await subject.follow(api.customize(proxy), async () => {
    findings.note("busyStatus", (await refusalOf(api.customize(proxy)))?.status);
  });
  findings.note("changeStatus", status ?? "READY");
  if (status) findings.note("statusChange", wasLate ? "late" : "immediate");
  const readBack = await period();
  findings.note("zeroDuration", readBack ?? "dropped");
  const twoMinutes = (await api.get()).customization?.kubeProxy?.iptables?.syncPeriod ?? "dropped";
  findings.note("wholeMinutes", { PT120S: "asSent", PT2M: "respelled" }[twoMinutes] ?? twoMinutes);

  const admissionPlugins = { enabled: ["NodeRestriction"], disabled: ["AlwaysPullImages"] };
  await subject.follow(api.customize({ apiServer: { admissionPlugins } }));
  if (readBack) findings.note("customizationUpdate", (await period()) ? "merges" : "replaces");
}

export async function probeOidc(subject: Subject): Promise<void> {
  const { api, client, findings, path } = subject;
  const unset = client.request("GET", `${path}/openIdConnect`);
  const refusal = await refusalOf(unset);
  if (refusal) findings.note("missingOidc", refusal.status === 404 ? "notFound" : refusal.status);
  else findings.note("missingOidc", (await unset) ? "emptyFields" : "null");

  await subject.follow(api.createOidc({ ...OIDC, usernameClaim: "email" }));
  await subject.follow(api.updateOidc(OIDC));
  findings.note("oidcUpdate", (await api.getOidc())?.usernameClaim === "email" ? "merges" : "replaces");
}

export async function probeRestrictions(subject: Subject): Promise<void> {
  const { api, findings } = subject;
  const { status } = await subject.follow(api.setIpRestrictions(RESTRICTIONS));
  findings.note("ipRestrictionChange", status ? "redeploys" : "immediate");
  const readBack = (await api.getIpRestrictions()).find((range) => range.startsWith(RESTRICTIONS[1]));
  findings.note("bareAddress", readBack === undefined ? "dropped" : readBack.endsWith("/32") ? "suffixed" : "kept");
}

/** Sets OIDC again if a reset has lost it. Gives whether the cluster has it. */
export async function ensureOidc(subject: Subject): Promise<boolean> {
  const { api } = subject;
  return Boolean(await api.getOidc()) || !(await refusalOf(subject.follow(api.createOidc(OIDC))));
}
