// Plays the random histories or the script that its argument names, and prints as JSON what happened.
import type { Simulation } from "./build";
import { History } from "./history";
import { playScript } from "./script";

async function playHistories({ seed = 1, histories, fault, until }: Simulation) {
  Error.stackTraceLimit = 0;
  const totals = { histories: 0, wipe: 0, rotation: 0, restored: 0 };
  const broken: Record<string, { times: number; shortest: string }> = {};
  for (let index = 0; index < histories && !(until && broken[until]); index++) {
    const history = new History(seed * 1_000_003 + index, fault);
    try {
      await history.play();
    } catch (error) {
      const story = `History ${index}:\n${history.log.join("\n")}`;
      const entry = (broken[(error as Error).message] ??= { times: 0, shortest: story });
      entry.times++;
      if (story.length < entry.shortest.length) entry.shortest = story;
    }
    totals.histories++;
    for (const [name, times] of Object.entries(history.promises.counts)) totals[name] += times;
  }
  return { totals, broken };
}

const job = JSON.parse(process.argv[2]);
void (job.events ? playScript(job) : playHistories(job)).then((result) => console.log(JSON.stringify(result)));
