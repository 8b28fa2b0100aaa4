import { simulate, Simulation } from "./simulation/build";

const seed = Number(process.env.KUBECREDS_MODEL_SEED ?? 1);

test(`10,000 random histories of seed ${seed} keep every promise`, async () => {
  const { totals, broken } = await simulate({ seed, histories: 10_000 });
  expect(broken).toEqual({});
  expect(totals.histories).toBe(10_000);
  // A provider that never fired would keep most of them too.
  for (const count of [totals.wipe, totals.rotation, totals.restored]) expect(count).toBeGreaterThan(2_000);
});

const mutations: [string, Partial<Simulation>, string][] = [
  [
    "a wipe that OVH did not carry out is owed",
    {
      edits: [
        ["decision.ts", "if (own.fire || isWipe) return own;", "if (own.fire) return own;"],
        ["decision.ts", " && pending.owed !== false", " && (isWipe || pending.owed !== false)"],
      ],
    },
    "a wipe had no request",
  ],
  [
    "nothing compares the contents",
    {
      edits: [
        ["decision.ts", "if (isWipedSince)", "if (false)"],
        ["operations/reset.ts", "else if (order.contentsId)", "else if (false)"],
      ],
    },
    "one request made two wipes",
  ],
  ["a guard stands in for the witness", { wiring: "no-witness" }, "a declaration fired"],
  [
    "the witness never fires",
    { edits: [["decision.ts", "return declaration_id !== null", "return false"]] },
    "a rotation was lost in silence",
  ],
  [
    "the witness forgets the restrictions",
    { edits: [["restrictions.ts", "return isRemoved", "return true"]] },
    "IP restrictions were lost in silence",
  ],
];

test.each(mutations)("the simulation notices when %s", async (_name, mutation, promise) => {
  const { broken } = await simulate({ histories: 600, ...mutation });
  expect(Object.keys(broken)).toContain(promise);
});
