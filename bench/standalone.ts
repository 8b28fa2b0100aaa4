import { execFile } from "node:child_process";
import { linkSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { EXECUTABLE } from "../lib/bindings/install/archive";
import { shippedBundle } from "../lib/bindings/install/bundle";
import { buildStandalone } from "../scripts/standalone/package";
import { createClientIdentity, launchEnvironment, PluginProcess, unpack } from "../test/plugin/wire/plugin-process";
import { medians } from "./support/rounds";
import { ratioRow, type Row } from "./support/row";

const ROUNDS = 31;
const LIMIT = 1.2;
const KUBECREDS = join(__dirname, "../dist/cli/main.js");

const megabytes = ({ length }: Buffer): string => `${Math.round(length / 1e6)} MB`;

/** Medians of interleaved launches of the executable and of the npm package, as the provider and as the command. */
export async function measureStandalone(): Promise<Row[]> {
  const home = mkdtempSync(join(tmpdir(), "kubecreds-standalone-"));
  const identity = await createClientIdentity();
  // Nothing else is inherited: NODE_EXTRA_CA_CERTS alone can triple Node's start, which would flatter the ratio.
  const env = { ...launchEnvironment(identity), HOME: home };

  async function firstReplyMs(provider: string): Promise<number> {
    const start = performance.now();
    const plugin = await PluginProcess.launch(provider, env);
    try {
      await plugin.call("/tfplugin6.Provider/GetProviderSchema", identity);
      return performance.now() - start;
    } finally {
      await plugin.stop();
    }
  }

  async function commandMs(program: string, ...args: string[]): Promise<number> {
    const start = performance.now();
    await promisify(execFile)(program, args, { env });
    return performance.now() - start;
  }

  try {
    const executable = await buildStandalone(home);
    const standaloneProvider = join(home, EXECUTABLE);
    linkSync(executable, standaloneProvider);
    const npmProvider = unpack(shippedBundle().contents, join(home, "provider"));
    const [providerMs, npmProviderMs] = await medians(
      ROUNDS,
      () => firstReplyMs(standaloneProvider),
      () => firstReplyMs(npmProvider),
    );
    const rows = [ratioRow("Executable / npm package: provider's first reply", providerMs, npmProviderMs, LIMIT)];
    for (const args of [["--version"], ["rotate", "--help"]]) {
      const [ms, npmMs] = await medians(
        ROUNDS,
        () => commandMs(executable, ...args),
        () => commandMs(process.execPath, KUBECREDS, ...args),
      );
      rows.push(ratioRow(`Executable / npm package: \`${args.join(" ")}\``, ms, npmMs, LIMIT));
    }
    const contents = readFileSync(executable);
    const figures = `Node alone ${megabytes(readFileSync(process.execPath))}, gzipped ${megabytes(gzipSync(contents))}`;
    return [...rows, { measure: "Size of the executable", figures, result: megabytes(contents) }];
  } finally {
    rmSync(home, { recursive: true });
  }
}
