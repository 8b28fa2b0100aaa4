import { UNKNOWN } from "../../../lib/plugin/values";
import { NO_CALL } from "../../../lib/ovh/operations/reset-ticket";
import { decideRotation } from "../../../lib/provider/resources/rotation/decision";
import { decodeRotation } from "../../../lib/provider/resources/rotation/state";
import { decideLostRotation } from "../../../lib/provider/resources/witness/lost-rotation";
import { decideWipe, willWipe } from "../../../lib/provider/resources/wipe/decision";
import { decodeWipe, triggerDigest } from "../../../lib/provider/resources/wipe/state";

const STORED = {
  triggers: { a: "1" },
  pending: null,
  resumable: true,
  fired: false,
  reset_id: null,
  contents_id: "first",
  live_contents_id: "first",
  settled_triggers: [triggerDigest("a", "0")],
};

/** A deployed reset whose code has not changed, but for what the case says. `stored: null` is no state. */
const factsOf = (decode: (state: any) => object, { config, stored, ...rest }: any) => ({
  isCreation: false,
  config: { triggers: { a: "1" }, skip: null, guard_key: "key", witnessed: true, ...config },
  stored: decode(stored === null ? undefined : { ...STORED, ...stored }),
  ...rest,
});

const wipeOf = (given: object) => decideWipe(factsOf(decodeWipe, given));
const rotationOf = (given: object) => decideRotation(factsOf(decodeRotation, given));

function verdict({ fire, holdBack, undecided, emptyTrigger }: any) {
  if (emptyTrigger) return "refused";
  if (fire) return `fires: ${fire}`;
  return undecided ? `unknown: ${undecided}` : holdBack ? `held: ${holdBack}` : "nothing";
}

const triggers = (value: unknown) => ({ config: { triggers: value } });
const ticket = (stage: string, more = {}) => ({ ...NO_CALL, stage, status: "READY", contents_id: "first", ...more });
const created = { isCreation: true, stored: null };
const tainted = { isCreation: true };
const wiped = { live_contents_id: "second" };
const bare = { guard_key: null, witnessed: null };

// prettier-ignore
const cases: [name: string, facts: object, wipe: string, rotation: string][] = [
  ["nothing has changed", {}, "nothing", "nothing"],
  ["a taint", tainted, "fires: taint", "fires: taint"],
  ["a new trigger value", triggers({ a: "2" }), "fires: trigger", "fires: trigger"],
  ["the command", { command: "id" }, "fires: command", "fires: command"],
  ["a command that was served", { command: "id", stored: { reset_id: "id" } }, "nothing", "nothing"],
  ["the command on a new cluster", { ...created, command: "id", isNewCluster: true }, "held: declared", "held: declared"],

  ["a failed call, and the trigger put back", { stored: { pending: ticket("unsent") } }, "nothing", "nothing"],
  ["a failed call, and the trigger left", { ...triggers({ a: "2" }), stored: { pending: ticket("unsent") } }, "fires: trigger", "fires: trigger"],
  ["a call that 0.1.0 left unsent", { stored: { pending: ticket("unsent", { owed: null }) } }, "nothing", "fires: owed"],
  ["a reset that ended in an error", { stored: { pending: ticket("failed") } }, "nothing", "nothing"],
  ["a taint after a failed call", { ...tainted, stored: { pending: ticket("unsent") } }, "fires: taint", "fires: taint"],
  ["Terraform's taint of a failed creation", { ...tainted, stored: { pending: ticket("unsent"), resumable: null } }, "held: failed-run", "fires: taint"],
  ["the same taint as 0.1.0 left it", { ...tainted, stored: { fired: true } }, "held: failed-run", "fires: taint"],

  ["a wipe from outside, and no request", { stored: wiped }, "nothing", "nothing"],
  ["a taint of contents that are gone", { ...tainted, stored: wiped }, "held: wiped-since", "fires: taint"],
  ["a trigger of contents that are gone", { ...triggers({ a: "2" }), stored: wiped }, "held: wiped-since", "fires: trigger"],
  ["the command after a wipe from outside", { command: "id", stored: wiped }, "fires: command", "fires: command"],
  ["a taint of a cluster that does not answer", { ...tainted, stored: { live_contents_id: null } }, "fires: taint", "fires: taint"],
  ["a taint after a finished reset, with no answer", { ...tainted, stored: { live_contents_id: null, pending: ticket("finished") } }, "held: wiped-since", "fires: taint"],

  ["a trigger value from before", triggers({ a: "0" }), "held: settled-trigger", "fires: trigger"],
  ["another key's old value", { ...triggers({ b: "0" }), stored: { triggers: { b: "1" } } }, "fires: trigger", "fires: trigger"],
  ["an old value beside a new one", { ...triggers({ a: "0", b: "2" }), stored: { triggers: { a: "1", b: "1" } } }, "fires: trigger", "fires: trigger"],
  ["an empty value", triggers({ a: "" }), "refused", "fires: trigger"],
  ["a blank value at declaration", { ...created, ...triggers({ a: " " }) }, "refused", "held: declared"],
  ["an empty value that 0.1.0 stored", { ...triggers({ a: "" }), stored: { triggers: { a: "" } } }, "nothing", "nothing"],
  ["a value in its place", { stored: { triggers: { a: "" } } }, "held: first-trigger", "fires: trigger"],
  ["a first trigger", { stored: { triggers: null } }, "held: first-trigger", "held: first-trigger"],
  ["a removed trigger", triggers(null), "nothing", "nothing"],
  ["a null trigger", triggers({ a: null }), "nothing", "nothing"],
  ["a removed key that every object has", { ...triggers({}), stored: { triggers: { constructor: "1" } } }, "nothing", "nothing"],
  ["an added key that every object has", triggers({ a: "1", toString: "1" }), "held: first-trigger", "held: first-trigger"],
  ["an unknown value", triggers({ a: UNKNOWN }), "unknown: triggers", "unknown: triggers"],
  ["an unknown map", triggers(UNKNOWN), "unknown: triggers", "unknown: triggers"],

  ["a declaration", created, "held: declared", "held: declared"],
  ["a guard that says it is new", { ...created, config: { witnessed: null, skip: true } }, "held: declared", "held: declared"],
  ["a guard that says it is not", { ...created, config: { witnessed: null, skip: false } }, "held: declared", "fires: missing"],
  ["an unknown skip", { ...created, config: { skip: UNKNOWN } }, "unknown: skip", "unknown: skip"],
  ["a taint with skip", { ...tainted, config: { skip: true } }, "held: skipped", "held: skipped"],
  ["a creation with no guard", { ...created, config: bare }, "fires: creation", "fires: creation"],
  ["that creation, after a failed call", { ...tainted, config: bare, stored: { pending: ticket("unsent"), resumable: null } }, "fires: taint", "fires: taint"],
  ["that creation, after a time-out", { ...tainted, config: bare, stored: { pending: ticket("running"), resumable: null } }, "held: failed-run", "fires: taint"],

  ["a CA that is due", { age: "due" }, "nothing", "fires: age"],
  ["a CA that is due at declaration", { ...created, age: "due" }, "held: declared", "fires: age"],
  ["a CA that is due while a reset runs", { age: "due", stored: { pending: ticket("running") } }, "nothing", "nothing"],
  ["a closed window", { age: "outside-window" }, "nothing", "held: window"],
  ["a closed window and a taint", { ...tainted, age: "outside-window" }, "fires: taint", "fires: taint"],
  ["a closed window and a trigger", { ...triggers({ a: "2" }), age: "outside-window" }, "fires: trigger", "fires: trigger"],
  ["a closed window and the command", { command: "id", age: "outside-window" }, "fires: command", "fires: command"],
  ["an unknown age", { age: "unknown" }, "nothing", "unknown: rotate_after"],
];

test.each(cases)("%s", (_name, facts, wipe, rotation) => {
  expect([verdict(wipeOf(facts)), verdict(rotationOf(facts))]).toEqual([wipe, rotation]);
});

test("a taint is meant for the recorded contents, and the command for those of its own plan", () => {
  expect(wipeOf({ ...tainted, stored: { live_contents_id: null } }).contentsId).toBe("first");
  expect(wipeOf({ command: "id", stored: wiped }).contentsId).toBe("second");
});

test.each([
  ["OVH accepted it", { pending: ticket("running", { accepted: true }) }, true],
  ["its reply was lost", { pending: ticket("running") }, false],
  ["refresh has seen the new contents", { pending: ticket("running", { accepted: true }), ...wiped }, false],
  ["it has finished", { pending: ticket("finished", { accepted: true }) }, false],
])("whether an earlier wipe signals that the contents are lost, when %s", (_name, stored, expected) => {
  const facts = factsOf(decodeWipe, { stored });
  expect(decideWipe(facts).resume).toBe(stored.pending);
  expect(willWipe(decideWipe(facts), facts.stored)).toBe(expected);
});

test.each([
  ["is the one that it witnessed", "d1", null, false],
  ["was created anew", "d2", null, true],
  ["is being created", UNKNOWN, UNKNOWN, true],
  ["was created anew, and has fired since", "d2", "id", false],
  ["was imported", null, null, false],
])("whether a witness fires when its rotation %s", (_name, declaration_id: any, after_reset: any, expected) => {
  const { fire } = decideLostRotation({ declaration_id: "d1" } as any, { declaration_id, after_reset });
  expect(fire).toBe(expected ? "missing" : undefined);
});
