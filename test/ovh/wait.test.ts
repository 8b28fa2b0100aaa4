import { InterruptedError, OutcomeUnknownError } from "../../lib/ovh/errors";
import { isFailedStatus } from "../../lib/ovh/model";
import { Deadline, pollDelayMs, WaitExpiredError } from "../../lib/ovh/wait";

const never = async () => undefined;

test.each([
  [1_000, 100, 20],
  [10_000, 1_000, 50],
  [600_000, 5_000, 199],
])("an operation of up to %d ms is noticed within %d ms, in at most %d polls", (durationMs, latenessMs, maxPolls) => {
  const delays = [];
  for (let elapsed = 0; elapsed < durationMs; elapsed += delays.at(-1)!) delays.push(pollDelayMs(elapsed));
  expect(Math.max(...delays)).toBeLessThanOrEqual(latenessMs);
  expect(delays.length + 1).toBeLessThanOrEqual(maxPolls);
});

test("poll checks at once, and returns the first result even if it is falsy", async () => {
  const check = jest.fn().mockResolvedValueOnce(undefined).mockResolvedValue(false);
  const result = new Deadline(60_000).poll("it", check);
  expect(check).toHaveBeenCalledTimes(1);
  expect(await result).toBe(false);
});

test("a time-out names what was awaited and the limit, and later waits get one look", async () => {
  const deadline = new Deadline(50);
  await expect(deadline.poll("the pool", never)).rejects.toThrow("Timed out after 50ms waiting for the pool.");
  expect(deadline.expired).toBe(true);
  expect(await deadline.poll("the pool", async () => "there")).toBe("there");
});

test("an abort ends the wait and its sub-deadlines", async () => {
  const controller = new AbortController();
  const deadline = new Deadline(3_600_000, controller.signal).within(1_800_000);
  const wait = deadline.poll("the pool", never);
  setImmediate(() => controller.abort());
  await expect(wait).rejects.toThrow("Interrupted while waiting for the pool (the limit was 30m).");
  expect(deadline.expired).toBe(true);
});

test("a sub-deadline neither outlasts its parent nor uses it up", async () => {
  await expect(new Deadline(20).within(60_000).poll("it", never)).rejects.toThrow("after 20ms");
  const parent = new Deadline(60_000);
  await expect(parent.within(10).poll("it", never)).rejects.toThrow("after 10ms");
  expect(parent.expired).toBe(false);
});

test("an interrupted read expires the wait, but a write's unknown outcome is never hidden", async () => {
  const deadline = new Deadline(60_000, AbortSignal.abort());
  await expect(deadline.poll("it", () => Promise.reject(new InterruptedError("GET")))).rejects.toThrow(
    WaitExpiredError,
  );
  const unknown = new OutcomeUnknownError("POST", new Error("interrupted"));
  await expect(deadline.poll("it", () => Promise.reject(unknown))).rejects.toBe(unknown);
});

test("only error statuses and suspension count as failed", () => {
  const failed = ["ERROR", "USER_QUOTA_ERROR", "FLAVOR_OUT_OF_STOCK_ERROR", "SUSPENDED", "USER_NODE_SUSPENDED_SERVICE"];
  const others = ["READY", "UNKNOWN", "SUSPENDING", "MAINTENANCE", "NEVER_SEEN_BEFORE", ""];
  expect([...failed, ...others].filter(isFailedStatus)).toEqual(failed);
});
