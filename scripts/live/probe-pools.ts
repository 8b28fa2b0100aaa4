import { refusalOf, type Subject } from "./subject";

const MAIN_POOL = "workers";
const EMPTY = { desiredNodes: 0, minNodes: 0, maxNodes: 1 };

/** Leaves one pool with one node. No step has more than that one node. */
export async function probePools(subject: Subject, flavorName: string): Promise<void> {
  const { api, findings } = subject;
  const tryPool = async (name: string, sizes = EMPTY): Promise<"accepted" | "refused"> =>
    (await refusalOf(api.createPool({ flavorName, name, ...sizes }))) ? "refused" : "accepted";

  const { id } = await api.createPool({ flavorName, name: MAIN_POOL, ...EMPTY });
  await subject.poolsReady();
  findings.note("poolNameLeadingDigit", await tryPool("1st"));
  findings.note("duplicatePoolNames", await tryPool(MAIN_POOL));
  await subject.follow(subject.client.request("POST", `${subject.path}/restart`, { force: false }), async () => {
    findings.note("poolWritesWhileBusy", await subject.whileBusy(() => tryPool("busy")));
  });

  const outOfBounds = await tryPool("bounds", { ...EMPTY, minNodes: 1 });
  const bounded = (await api.listPools()).find(({ name }) => name === "bounds");
  findings.note("desiredNodesOutOfBounds", bounded?.desiredNodes === 1 ? "clamped" : outOfBounds);

  await subject.poolsReady();
  findings.note("busyPoolRefuses", await probeBusyPool(subject, flavorName));
  await subject.poolsReady();
  for (const spare of (await api.listPools()).filter((pool) => pool.id !== id)) await api.deletePool(spare.id);
  await subject.until("the spare pools to go", async () => (await api.listPools()).length === 1 || undefined);

  await api.updatePool(id, { minNodes: 0, maxNodes: 1 });
  findings.note("omittedDesiredNodes", (await api.getPool(id)).desiredNodes === 0 ? "kept" : "default");
  await subject.poolsReady();
  await api.updatePool(id, { ...EMPTY, desiredNodes: 1 });
  await subject.poolsReady();
}

/** Writes to an empty pool that is still being installed. Undefined if that was over too soon to tell. */
async function probeBusyPool({ api }: Subject, flavorName: string): Promise<string | undefined> {
  const { id } = await api.createPool({ flavorName, name: "installing", ...EMPTY });
  if (await refusalOf(api.updatePool(id, EMPTY))) return "everything";
  if ((await api.getPool(id)).status !== "INSTALLING") return undefined;
  return (await refusalOf(api.deletePool(id))) ? "deletion" : "nothing";
}
