import { randomUUID } from "node:crypto";
import fc from "fast-check";
import { FaultKind } from "../../lib/emulator";
import { REQUEST_VARIABLE, requestValue } from "../../lib/rules/reset-request";
import { predict } from "../provider/reset/simulation/build";
import type { Event } from "../provider/reset/simulation/script";
import { converge, ROTATION, WIPE } from "../support/cloud";
import { isFullRun } from "../support/full";
import { ROTATE, rotationTrigger, Story, story, WIPER, wipeTrigger } from "./reset-story";

// `npm run test:model` runs many more sequences. KUBECREDS_MODEL_SEED picks others.
const runs = Number(process.env.KUBECREDS_MODEL_RUNS ?? (isFullRun ? 2 : 1));
const seed = Number(process.env.KUBECREDS_MODEL_SEED ?? 20261);

const ADDRESS = { wipe: WIPER, rotation: ROTATE };
const ROUTE = { wipe: WIPE, rotation: ROTATION };
const FAULTS = [
  ...["serverError", "rateLimit", "htmlError", "dropConnection", "lostReply"],
  ...["busy", "forbidden", "lateStatus", "neverStatus", "errorStatus"],
];

/** Something that a user does to one reset, and then a deploy, which may go wrong. */
const round = fc.constantFrom("wipe", "rotation").chain((kind) => {
  const of = (...events: object[]) => fc.constantFrom(...events.map((event) => ({ kind, ...event })));
  const request = of(
    { type: "taint" },
    { type: "taint" },
    ...["0", "1", "2", "3"].map((value) => ({ type: "trigger", value })),
  );
  const other = of({ type: "untaint" }, { type: "outside" }, { type: "restore" }, { type: "restrict" });
  const deploy = (...troubles: object[]) => of(...troubles.map((trouble) => ({ type: "deploy", ...trouble })));
  return fc.tuple(
    fc.array(fc.oneof(request, request, other), { minLength: 1, maxLength: 2 }),
    fc.oneof(
      deploy({}, {}, { isCommand: true }),
      deploy(...FAULTS.map((fault) => ({ fault }))),
      deploy(
        { signal: "SIGINT" },
        { signal: "SIGTERM" },
        { signal: "SIGKILL" },
        { signal: "SIGKILL", isCommand: true },
      ),
    ),
  );
});
const scripts = fc
  .sample(fc.array(round, { minLength: 10, maxLength: 10 }), { seed, numRuns: runs, unbiased: true })
  .map((rounds) => rounds.flat(2) as Event[]);

const instanceOf = ({ deployment }: Story, address: string) =>
  JSON.parse(deployment.stateText()).resources.find(({ type, name }) => `${type}.${name}` === address)?.instances[0];

async function deploy(it: Story, { kind, isCommand, fault, signal }: Event & { type: "deploy" }) {
  const { emulator, deployment } = it;
  if (fault) emulator.injectFault({ kind: fault as FaultKind, route: ROUTE[kind] });
  deployment.env[REQUEST_VARIABLE] = isCommand ? requestValue(randomUUID(), ADDRESS[kind]) : "";
  const guards = Object.keys(JSON.parse(deployment.configuration()).resource.terraform_data);
  const guard = guards.find((name) => name.startsWith(`${ADDRESS[kind].split(".")[1]}_Guard`));

  const hold = signal && emulator.holdOperation(ROUTE[kind]);
  const { child, finished } = deployment.start(
    "apply",
    "-auto-approve",
    ...(isCommand ? [`-replace=terraform_data.${guard}`] : []),
  );
  void hold?.started.then(() => process.kill(-child.pid!, signal));
  const { code } = await finished;
  hold?.release();
  deployment.env[REQUEST_VARIABLE] = "";
  return code === 0;
}

for (const [index, script] of scripts.entries()) {
  const engine = index % 2 ? "tofu" : "terraform";
  const name = `the engine does what the simulation expects in sequence ${index} of seed ${seed}`;
  story(name, [engine], { ...wipeTrigger("0"), ...rotationTrigger("0") }, async (it) => {
    const expected = await predict({ events: script, savesLate: engine === "tofu" });
    const outside = { wipe: 0, rotation: 0 };
    let restore = it.backUp();

    for (const [step, event] of script.entries()) {
      if (event.type === "deploy") restore = it.backUp();
      const succeeded = event.type === "deploy" ? await deploy(it, event) : undefined;
      // Either fails, and does nothing, if the reset is missing or is not tainted.
      if (event.type === "taint" || event.type === "untaint")
        await it.deployment.attempt(event.type, ADDRESS[event.kind]);
      if (event.type === "trigger") it.edit((event.kind === "wipe" ? wipeTrigger : rotationTrigger)(event.value));
      if (event.type === "outside") await it.outside(ROUTE[event.kind]).then(() => outside[event.kind]++);
      if (event.type === "restore") restore();
      if (event.type === "restrict") await it.restrict();
      await it.emulator.settled();
      it.emulator.clearFaults();

      const [wipe, rotation] = [WIPER, ROTATE].map((address) => {
        const instance = instanceOf(it, address);
        return !instance ? "missing" : (instance.status ?? (instance.attributes.pending ? "pending" : "idle"));
      });
      const sent = (route: string) => it.emulator.operations.filter((operation) => operation.route === route).length;
      const events = script.slice(0, step + 1);
      expect({
        events,
        succeeded,
        wipes: sent(WIPE) - outside.wipe,
        rotations: sent(ROTATION) - outside.rotation,
        isRestricted: (await it.get("/ipRestrictions")).length > 0,
        inState: { wipe, rotation },
      }).toEqual({ events, ...expected[step] });
    }

    // Keys that are new end any refusal of an old value.
    await converge(it.edit({ wipes: { wipe: { triggers: { b: "0" } } } }));
    expect((await it.get("/nodepool")).map(({ currentNodes }) => currentNodes)).toEqual([2]);
  });
}
