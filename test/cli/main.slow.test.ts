import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { version } from "../../package.json";
import { KUBECREDS, start } from "./kubecreds-process";

const COMMANDS = [
  "rotate",
  "reset",
  "revoke",
  "kubeconfig",
  "status",
  "workspace",
  "nutanix",
  "emulator",
  "install-provider",
];
const home = fs.mkdtempSync(path.join(os.tmpdir(), "kubecreds main "));
const kubecreds = (args: string[], env = {}) =>
  start(process.execPath, [...KUBECREDS, ...args], home, { HOME: home, ...env }).finished;

afterAll(() => fs.rmSync(home, { recursive: true }));

test("the help lists every command, and loads none of them", async () => {
  const probe = path.join(home, "probe.js");
  fs.writeFileSync(probe, 'process.on("exit", () => console.log(Object.keys(require.cache).join("\\n")));');
  const { code, output } = await kubecreds(["--help"], { NODE_OPTIONS: `--require "${probe}"` });

  expect(code).toBe(0);
  for (const name of COMMANDS) expect(output).toMatch(new RegExp(`^  ${name} +\\w`, "m"));
  expect(new Set(output.match(/\/lib\/cli\/\S+/g))).toEqual(new Set(["/lib/cli/main.ts"]));
});

test("a cached credential is printed alone, with no library loaded", async () => {
  const probe = path.join(home, "libraries.js");
  const loaded = 'Object.keys(require.cache).filter((file) => /commander|yaml|lib.(kube|ovh)\\b/.test(file)).join("")';
  fs.writeFileSync(probe, `process.on("exit", () => console.log(${loaded}));`);
  const login = fs.mkdtempSync(path.join(home, "login "));
  const cache = path.join(login, "credential.json");
  // The command's own process writes it and stops its clock, so that it is fresh however slow the start.
  const content = JSON.stringify({ host: "https://127.0.0.1:1", token: "t" });
  fs.appendFileSync(probe, `require("fs").writeFileSync(${JSON.stringify(cache)}, '${content}');`);
  fs.appendFileSync(probe, "const now = Date.now(); Date.now = () => now;");
  const env = { NODE_OPTIONS: `--require "${probe}"`, KUBERNETES_EXEC_INFO: '{"spec": {}}' };
  const { output } = await kubecreds(["credential", login], env);

  expect(JSON.parse(output)).toMatchObject({ kind: "ExecCredential", status: { token: "t" } });
});

test("--version gives the package's version", async () => {
  expect(await kubecreds(["--version"])).toEqual({ code: 0, output: `${version}\n` });
});

test.each(COMMANDS)("%s is wired to its own options", async (name) => {
  const { code, output } = await kubecreds(["help", name]);

  expect(code).toBe(0);
  expect(output).toMatch(new RegExp(`^Usage: kubecreds ${name} .*\n\n\\w.{20}`));
});

test("a failure prints its message alone, and exits with 1", async () => {
  expect(await kubecreds(["status"])).toEqual({
    code: 1,
    output: "error: No project is named. Give --service-name, or set OVH_CLOUD_PROJECT_SERVICE.\n",
  });
});

test("a mistyped command gets a suggestion", async () => {
  expect(await kubecreds(["rotat"])).toEqual({ code: 1, output: expect.stringContaining("Did you mean rotate?") });
});
