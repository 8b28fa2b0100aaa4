import { SharedPromise } from "../../lib/ovh/concurrency";

/** A shared value whose loads the test ends by hand. */
function controlled() {
  const loads: { resolve(value: string): void; reject(error: Error): void }[] = [];
  const shared = new SharedPromise(() => new Promise<string>((resolve, reject) => loads.push({ resolve, reject })));
  return { shared, loads };
}

test("callers share one load, and a failed one is tried again", async () => {
  const { shared, loads } = controlled();
  const failing = Promise.all([shared.get(), shared.get()]);
  loads[0].reject(new Error("no reply"));
  await expect(failing).rejects.toThrow("no reply");

  const retried = shared.get();
  loads[1].resolve("value");
  expect([await retried, await shared.get()]).toEqual(["value", "value"]);
  expect(loads).toHaveLength(2);
});

test("callers who find the same value stale cause one load", async () => {
  const { shared, loads } = controlled();
  const first = shared.get();
  loads[0].resolve("old");
  shared.forgetIf(await first);
  const second = shared.get();
  shared.forgetIf("old");
  loads[1].resolve("new");
  await second;
  shared.forgetIf("old");
  expect(shared.get()).toBe(second);
});

test("a forgotten load that fails late leaves its replacement in place", async () => {
  const { shared, loads } = controlled();
  const forgotten = shared.get();
  shared.forget();
  const replacement = shared.get();
  loads[0].reject(new Error("late"));
  await expect(forgotten).rejects.toThrow("late");
  expect(shared.get()).toBe(replacement);
});
