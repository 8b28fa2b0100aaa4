import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { startEmulator } from "../../lib/emulator";

export const appsIn = (examples: string) =>
  fs.readdirSync(examples).filter((name) => fs.existsSync(path.join(examples, name, "main.ts")));

/** What state and other programs know a stack's parts by. One that is moved, or handed over undestroyed, still counts. */
export function addressesIn({ resource = {}, provider = {}, output = {}, moved = [], removed = [] }: any): string[] {
  return [
    ...Object.entries<object>(resource).flatMap(([type, named]) => Object.keys(named).map((name) => `${type}.${name}`)),
    ...Object.entries<any[]>(provider).flatMap(([type, all]) =>
      all.map(({ alias }) => (alias ? `provider.${type}.${alias}` : `provider.${type}`)),
    ),
    ...Object.keys(output).map((name) => `output.${name}`),
    ...moved.map(({ from }) => from),
    ...removed.filter(({ lifecycle }) => lifecycle.destroy === false).map(({ from }) => from),
  ];
}

/** Runs each app in the folder `examples`, and lists the addresses that it synthesizes. */
export async function addressesOf(examples: string) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "kubecreds-examples-"));
  const kubeconfig = path.join(folder, "cluster.yaml");
  const emulator = await startEmulator({ controlPlanes: false, operationMs: 0 });
  fs.writeFileSync(kubeconfig, (await emulator.createCluster()).kubeconfig);
  await emulator.stop();

  const { env } = process;
  try {
    return appsIn(examples).flatMap((app) => {
      const stacks = path.join(folder, app, "stacks");
      process.env = { CDKTF_OUTDIR: path.dirname(stacks), CLUSTER_KUBECONFIG: kubeconfig };
      // eslint-disable-next-line @typescript-eslint/no-require-imports -- loading an app is what runs it
      require(path.join(examples, app, "main.ts"));
      return fs.readdirSync(stacks).flatMap((stack) => {
        const configuration = JSON.parse(fs.readFileSync(path.join(stacks, stack, "cdk.tf.json"), "utf8"));
        return addressesIn(configuration).map((address) => `${app} ${stack} ${address}`);
      });
    });
  } finally {
    process.env = env;
    fs.rmSync(folder, { recursive: true });
  }
}
