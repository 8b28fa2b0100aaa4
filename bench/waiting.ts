import timers from "node:timers/promises";
import { Cluster, OvhKubeProvider } from "../lib";
import { startEmulator } from "../lib/emulator";
import { Deadline } from "../lib/ovh/wait";
import { Deployment } from "../test/support/deployment";
import { duration, type Row } from "./support/row";

const LATENCY_MS = 50;

interface Wait {
  /** From the end of the operation to the reply that told of it. */
  readonly delayMs: number;
  readonly polls: number;
}

/** One apply creates ten clusters, which take from 9.1 s to 10 s, so that they end at all points between two polls. */
async function realWaits(): Promise<Wait[]> {
  const emulator = await startEmulator({ controlPlanes: false, latencyMs: LATENCY_MS });
  const deployment = await Deployment.create("terraform", emulator.env);
  try {
    deployment.synth((stack) => {
      new OvhKubeProvider(stack, "ovh");
      for (let index = 0; index < 10; index++) {
        new Cluster(stack, `cluster-${index}`, { region: "GRA11" });
        const hold = emulator.holdOperation();
        void hold.started.then(() => setTimeout(hold.release, 10_000 - 100 * index));
      }
    });
    await deployment.apply();
    return emulator.operations.map(({ id, finishedAt = NaN }) => {
      const polls = emulator.calls.filter(({ path }) => path === `/kube/${id}`);
      // The provider has noticed when it stops asking.
      return { delayMs: polls[polls.length - 1].time + LATENCY_MS - finishedAt, polls: polls.length };
    });
  } finally {
    await emulator.stop();
    deployment.remove();
  }
}

/** The provider's own waiting code on a simulated clock, for operations that end every 10 ms from 9 to 10 minutes. */
async function simulatedWaits(): Promise<Wait[]> {
  const waits: Wait[] = [];
  let now = 0;
  const { setTimeout: sleep } = timers;
  performance.now = () => now;
  timers.setTimeout = (async (ms: number) => void (now += ms)) as typeof sleep;
  try {
    for (let endsAt = 540_000; endsAt <= 600_000; endsAt += 10) {
      let polls = (now = 0);
      await new Deadline(3_600_000).poll("the operation", async () => {
        polls++;
        // The worst case: the status is read as the call leaves, and all the latency falls on the reply.
        const isDone = now >= endsAt;
        now += LATENCY_MS;
        return isDone || undefined;
      });
      waits.push({ delayMs: now - endsAt, polls });
    }
  } finally {
    Reflect.deleteProperty(performance, "now");
    timers.setTimeout = sleep;
  }
  return waits;
}

function worstOf(measure: string, waits: Wait[], limitMs: number): Row {
  const delayMs = Math.max(...waits.map((wait) => wait.delayMs));
  const polls = Math.max(...waits.map((wait) => wait.polls));
  return {
    measure,
    figures: `worst of ${waits.length.toLocaleString("en")}`,
    result: `${duration(delayMs)}, ${polls} polls`,
    target: { text: `≤ ${limitMs / 1_000} s, < 200 polls`, met: delayMs <= limitMs && polls < 200 },
  };
}

export async function measureWaiting(): Promise<Row[]> {
  return [
    worstOf("Delay in noticing the end of a 10 s operation", await realWaits(), 1_000),
    worstOf("The same for 10 min, on a simulated clock", await simulatedWaits(), 5_000),
  ];
}
