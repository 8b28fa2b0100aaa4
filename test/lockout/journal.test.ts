import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { KubeApiError, type KubeClient } from "../../lib/kube/client";
import { Journal } from "../../lib/operations/lockout/journal";

const START = "2026-03-01T09:00:00Z";
const SAME_DAY = "2026-03-01T17:00:00Z";
const DAYS_LATER = "2026-03-04T09:00:00Z";

let folder: string;
/** All that a journal reads of a cluster. */
let cluster: { contentsId: string; secret?: object };
const stored = async () => cluster.secret ?? Promise.reject(new KubeApiError("not found", 404));
const client = {
  contentsId: async () => cluster.contentsId,
  get: stored,
  post: async (_: string, secret: object) => (cluster.secret = secret),
  mergePatch: (_: string, secret: object) => stored().then(() => (cluster.secret = secret)),
  delete: async () => delete cluster.secret,
} as unknown as KubeClient;
const open = (machine: string, now: string) => Journal.open(path.join(folder, machine), client, now);

/** A run on the laptop that was killed after it had deleted an account. */
beforeEach(async () => {
  folder = fs.mkdtempSync(path.join(os.tmpdir(), "kubecreds-journal-"));
  cluster = { contentsId: "first" };
  const journal = await open("laptop", START);
  const definition = { metadata: { namespace: "app", name: "alice" } };
  journal.add({ resource: "serviceaccounts", oldUid: "1", definition, dependents: [] });
  journal.checkedStacks = { prod: "digest" };
  journal.progress.rotationRequestedAt = START;
  await journal.write(client);
});
afterEach(() => fs.rmSync(folder, { recursive: true }));

const nothing = async () => {};
const deleteCopy = async () => void delete cluster.secret;
const wipe = async () => void (cluster = { contentsId: "second" });
const takeOver = async () => {
  const journal = await open("runner", START);
  for (const saved of journal.saved("serviceaccounts")) journal.drop(saved);
  await journal.write(client);
  return journal;
};
const finishElsewhere = async () => (await takeOver()).removeCopy(client);
const killWhileClosing = async () => (await open("laptop", START)).removeCopy(client);

const [ROTATION, CHECK, ACCOUNT] = ["skips the rotation", "skips the check", "puts the account back"];

test.each([
  ["the same machine", nothing, "laptop", SAME_DAY, [ROTATION, CHECK, ACCOUNT]],
  ["a kill while the journal is removed", killWhileClosing, "laptop", SAME_DAY, [ROTATION, CHECK, ACCOUNT]],
  ["another machine", nothing, "runner", SAME_DAY, [CHECK, ACCOUNT]],
  ["the same machine, days later", nothing, "laptop", DAYS_LATER, [ACCOUNT]],
  ["a copy that someone has deleted", deleteCopy, "laptop", SAME_DAY, [ACCOUNT]],
  ["a run that another machine has taken over", takeOver, "laptop", SAME_DAY, [CHECK]],
  ["a run that another machine finished days ago", finishElsewhere, "laptop", DAYS_LATER, []],
  ["a wipe, or another cluster at the same address", wipe, "laptop", SAME_DAY, []],
])("what the next run takes from the journal, for %s", async (_, meanwhile, machine, now, expected) => {
  await meanwhile();
  const journal = await open(machine, now);
  const taken = [
    journal.progress.rotationRequestedAt && ROTATION,
    journal.checkedStacks.prod && CHECK,
    journal.savedKeys("serviceaccounts").has("app/alice") && ACCOUNT,
  ];
  expect(taken.filter(Boolean)).toEqual(expected);
  expect(journal.startedAt).toBe(expected.includes(ROTATION) ? START : now);
});

test("a file or a copy that cannot be read is named, with what to do", async () => {
  fs.writeFileSync(path.join(folder, "laptop"), "{");
  await expect(open("laptop", SAME_DAY)).rejects.toThrow(/laptop is not a lockout's journal.* Delete it/);
  cluster.secret = { data: { journal: btoa("text") } };
  await expect(open("runner", SAME_DAY)).rejects.toThrow(
    "kubectl delete secret --namespace kube-system kubecreds-lockout",
  );
});
