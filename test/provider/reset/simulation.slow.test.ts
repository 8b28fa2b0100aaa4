import { isFullRun } from "../../support/full";
import { simulate } from "./simulation/build";
import type { PlantedFault } from "./simulation/planted-faults";

const seed = Number(process.env.KUBECREDS_MODEL_SEED ?? 1);
const histories = isFullRun ? 10_000 : 2_000;

test(`${histories} random histories of seed ${seed} keep every promise`, async () => {
  const { totals, broken } = await simulate({ seed, histories });
  expect(broken).toEqual({});
  expect(totals.histories).toBe(histories);
  // A provider that never fired would keep most of them too.
  for (const count of [totals.wipe, totals.rotation, totals.restored]) expect(count).toBeGreaterThan(histories / 5);
});

test.each<[PlantedFault, string]>([
  ["a wipe that OVH did not carry out is sent again", "a wipe had no request"],
  ["refresh overwrites the recorded contents", "one request made two wipes"],
  ["a guard stands in for the witness", "a declaration fired"],
  ["the witness never fires", "a rotation was lost in silence"],
  ["the witness forgets the restrictions", "IP restrictions were lost in silence"],
])("the simulation notices when %s", async (fault, promise) => {
  const { broken } = await simulate({ histories: 600, fault, until: promise });
  expect(Object.keys(broken)).toContain(promise);
});
