import { Command, InvalidArgumentError } from "commander";
import { startEmulator } from "../emulator";

interface Options {
  readonly port?: number;
  readonly controlPlane: boolean;
  readonly workloads: boolean;
  readonly addOns?: boolean;
  readonly failImage?: string[];
  readonly json?: boolean;
  readonly operationMs?: number;
  readonly latencyMs?: number;
}

const stopSignals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

function wholeNumber(limit: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) <= limit) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from 0 to ${limit}.`);
  };
}

async function run({ controlPlane, failImage, json, ...options }: Options): Promise<void> {
  const emulator = await startEmulator({ ...options, controlPlanes: controlPlane, failingImages: failImage });
  const signalled = new Promise((resolve) => stopSignals.forEach((signal) => process.once(signal, resolve)));
  const exports = Object.entries(emulator.env).map(([name, value]) => `export ${name}=${value}`);
  console.log(json ? JSON.stringify(emulator.env) : exports.join("\n"));
  console.error(`The emulator is listening on ${emulator.origin}. Press Ctrl-C to stop it.`);
  await signalled;
  await emulator.stop();
}

/** `kubecreds emulator`: runs the emulator until it is signalled. */
export function emulatorCommand(): Command {
  const milliseconds = wholeNumber(86_400_000);
  return new Command("emulator")
    .description("run a local OVHcloud Managed Kubernetes API, and print the variables that point at it")
    .option("--port <number>", "the port to listen on, on 127.0.0.1 (default: any free port)", wholeNumber(65_535))
    .option("--no-control-plane", "keep clusters as records only, with no Kubernetes API server")
    .option("--no-workloads", "give clusters no Node objects, scheduler or workload controllers")
    .option("--add-ons", "give clusters stand-ins for OVH's network plugin, DNS and other add-ons")
    .option("--fail-image <images...>", "make the containers of these images exit with an error")
    .option("--json", "print the variables as one JSON object instead of export lines")
    .option("--operation-ms <number>", "the least time that an operation takes (default: 100)", milliseconds)
    .option("--latency-ms <number>", "the delay before each call is handled (default: 0)", milliseconds)
    .action(run);
}
