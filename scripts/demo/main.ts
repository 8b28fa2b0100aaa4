// `npm run demo`: drives the main example with the real cdktf command, against the emulator.
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { Interruption } from "../../lib/cli/interruption";
import { findProgram, startEmulator, terraformEnvironment } from "../../lib/emulator";
import { temporaryFolder } from "../../lib/emulator/tools/processes";
import { DemoProject } from "./project";
import { elapsed, heading, progress } from "./report";
import { tellStory } from "./story";

async function demo(interruption: Interruption): Promise<void> {
  interruption.signal.addEventListener("abort", () => console.error("\nStopping..."));
  heading("Set up");
  progress("finding Terraform, its providers, etcd and Kubernetes; a first run fetches them from conda-forge");
  const engine = await findProgram(basename(process.env.TERRAFORM_BINARY_NAME ?? "") === "tofu" ? "tofu" : "terraform");
  const kubectl = await findProgram("kubectl");
  const providers = await terraformEnvironment();
  interruption.signal.throwIfAborted();

  const emulator = await startEmulator();
  const folder = await temporaryFolder(join(tmpdir(), "kubecreds-demo-"));
  try {
    progress(`using ${engine}, and an emulator of OVH's API on ${emulator.origin}`);
    const env = { ...providers, ...emulator.env };
    await tellStory(new DemoProject(folder.path, engine, kubectl, env, interruption, progress), emulator);
  } finally {
    await Promise.all([emulator.stop(), folder.remove()]);
  }
  console.log(`\nEvery check passed, in ${elapsed()}. The app is examples/rotate/main.ts.`);
}

void Interruption.during((interruption) =>
  demo(interruption).catch((error: Error) => {
    console.error(interruption.signal.aborted ? "Interrupted." : `\n${error.message}`);
    process.exitCode = interruption.signal.aborted ? 130 : 1;
  }),
);
