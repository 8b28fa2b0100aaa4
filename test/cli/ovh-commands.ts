import type { Command } from "commander";

/** Runs a command in this process with `env` as its whole environment. */
export async function run(command: Command, env: object, ...args: string[]) {
  const environment = process.env;
  const spies = [jest.spyOn(console, "log"), jest.spyOn(console, "error")].map((spy) => spy.mockImplementation());
  process.env = { ...env };
  try {
    await command.exitOverride().parseAsync(args, { from: "user" });
    const [stdout, stderr] = spies.map((spy) => spy.mock.calls.join("\n"));
    return { stdout, stderr };
  } finally {
    process.env = environment;
    for (const spy of spies) spy.mockRestore();
  }
}
