import { countFetches } from "../../bench/fetches";
import { Fleet, ours } from "../../bench/support/fleet";

test("a plan makes one API call for each cluster", async () => {
  const fleet = await Fleet.start(12);
  try {
    expect((await fleet.plan(await fleet.manage(ours))).apiCalls).toBe(12);
  } finally {
    await fleet.stop();
  }
});

test("each phase fetches a kubeconfig once for all its users, and a rotation adds one fetch", async () => {
  expect(await countFetches(["prod"])).toEqual({
    creation: [1],
    plan: [1],
    apply: [1],
    rotationPlan: [1],
    rotationApply: [2],
  });
});
