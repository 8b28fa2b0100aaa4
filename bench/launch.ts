import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { shippedBundle } from "../lib/bindings/install/bundle";
import { createClientIdentity, launchEnvironment, PluginProcess, unpack } from "../test/plugin/wire/plugin-process";
import { median } from "./support/rounds";
import { ratioRow, type Row } from "./support/row";

const ROUNDS = 31;

interface LaunchTimes {
  /** From starting `node` on an empty script to its exit. */
  bareNodeMs: number;
  /** From starting the provider to its handshake line, which holds a new certificate. */
  handshakeMs: number;
  /** From starting the provider to receiving its schema over mutual TLS. */
  firstReplyMs: number;
}

/** Medians of interleaved launches of Node and of the bundled provider. */
export async function measureLaunch(): Promise<Row[]> {
  const home = mkdtempSync(join(tmpdir(), "kubecreds-launch-"));
  const executable = unpack(shippedBundle().contents, join(home, "provider"));
  const identity = await createClientIdentity();
  // Nothing else is inherited: NODE_EXTRA_CA_CERTS alone can triple Node's start, which would flatter the ratio.
  const env = { ...launchEnvironment(identity), HOME: home, TF_DATA_DIR: home };
  const rounds: LaunchTimes[] = [];
  try {
    for (let round = 0; round < ROUNDS; round++) {
      const bareStart = performance.now();
      await once(spawn("node", ["/dev/null"], { env }), "exit");
      const start = performance.now();
      const plugin = await PluginProcess.launch(executable, env);
      try {
        const handshakeMs = performance.now() - start;
        await plugin.call("/tfplugin6.Provider/GetProviderSchema", identity);
        rounds.push({
          bareNodeMs: start - bareStart,
          handshakeMs,
          firstReplyMs: performance.now() - start,
        });
      } finally {
        await plugin.stop();
      }
    }
  } finally {
    rmSync(home, { recursive: true });
  }
  const typical = (key: keyof LaunchTimes): number => median(rounds.map((round) => round[key]));
  return [
    ratioRow("Launch to handshake / bare `node`", typical("handshakeMs"), typical("bareNodeMs")),
    ratioRow("Launch to first reply / bare `node`", typical("firstReplyMs"), typical("bareNodeMs")),
  ];
}
