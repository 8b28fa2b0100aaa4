import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { Terraform } from "../../lib/operations/project/terraform";
import { givenVariables, refuseUndeclared } from "../../lib/operations/project/terraform-arguments";
import { coded } from "../../lib/rules/reasons";

const directory = fs.mkdtempSync(path.join(os.tmpdir(), "kubecreds engine "));
const environment = { ...process.env };
afterEach(() => void (process.env = { ...environment }));
afterAll(() => fs.rmSync(directory, { recursive: true }));

const stackWith = (configuration: object): any => ({ name: "main", directory, configuration });

/** An engine that records its calls, and runs `plan` as a piece of shell. */
function engine(plan: string, configuration = {}, values: string[] = []) {
  const [program, log] = ["engine", "calls"].map((name) => path.join(directory, name));
  fs.rmSync(log, { force: true });
  fs.writeFileSync(
    program,
    `#!/bin/sh\necho "$*" $TF_CLI_ARGS >> calls\ncase $1 in plan) ${plan};; show) echo {};; esac\n`,
    { mode: 0o755 },
  );
  const variables = givenVariables(directory, { var: values });
  const settings = {
    program,
    variables,
    privateFolder: directory,
    signal: new AbortController().signal,
    progress() {},
  };
  const calls = () => fs.readFileSync(log, "utf8").trim().split("\n");
  return { terraform: new Terraform(stackWith(configuration), settings), calls };
}

test.each([
  ["a folder in use is not initialized again", "exit 2", ["plan", "show"], "planned"],
  ["an empty plan is not read", "echo No changes.", ["plan"], "planned"],
  [
    "a plan is read if a wrapper hides its status",
    "echo No changes.; echo 'Plan: 1 to add'",
    ["plan", "show"],
    "planned",
  ],
  [
    "a plan that fails is tried again after init",
    "grep -q init calls && echo No changes.",
    ["plan", "init", "plan"],
    "planned",
  ],
  [
    "one that the provider refused is not",
    `echo 'Error: ${coded("Down", "api-server-down")}'; false`,
    ["plan"],
    "failed: Down",
  ],
  ["nor is one that met a lock", "echo 'Error: Error acquiring the state lock'; false", ["plan"], "state lock"],
  ["a crash is no plan with changes", "echo 'panic: oops'; exit 2", ["plan", "init", "plan"], "failed"],
])("%s", async (_, plan, expected, result) => {
  const { terraform, calls } = engine(plan);
  expect(await terraform.plan().then(() => "planned", String)).toContain(result);
  expect(calls().map((call) => call.split(" ")[0])).toEqual(expected);
});

test("state that is printed before a failure stays out of the error", async () => {
  const { terraform } = engine("true;; state) echo hunter2; echo broken pipe >&2; false");
  await expect(terraform.state()).rejects.toMatchObject({ output: "broken pipe\n" });
});

test.each([
  ["Lock Info:", true],
  ["HTTP remote state endpoint invalid auth", "Error acquiring the state lock"],
])("a failure to lock that goes on with %j", async (detail, expected) => {
  const { terraform } = engine(`true;; untaint) echo 'Error: Error acquiring the state lock'; echo '${detail}'; false`);
  expect(await terraform.isLocked().catch(({ message }) => message.slice(-31, -1))).toBe(expected);
});

test("a plan that hangs is stopped", async () => {
  process.env.KUBECREDS_STEP_TIMEOUT = "200ms";
  await expect(engine("exec sleep 600").terraform.plan()).rejects.toThrow("The plan of stack main did not end in time");
});

test("of TF_CLI_ARGS, a plan takes the variables, the parallelism and the lock's time-out, and no more", async () => {
  process.env.TF_CLI_ARGS = "-refresh=false --lock-timeout 3m";
  process.env.TF_CLI_ARGS_plan = `-destroy -target a.b -var 'region=a b' -var=other=1 -var-file=x.tfvars -parallelism=2`;
  const { terraform, calls } = engine(
    'echo "[$TF_CLI_ARGS_plan]"; echo "$*" | grep -e -var; exit 2',
    { variable: { region: {}, size: {} } },
    ["size=3", "elsewhere=4"],
  );

  expect((await terraform.plan()).text).toBe("[]\n");
  expect(calls()[0].replace(/ -out=.*tfplan/, "")).toBe(
    "plan -no-color -input=false -lock-timeout=3m -parallelism=2 -detailed-exitcode -refresh=true " +
      `'-var=region=a b' '-var-file=${directory}/x.tfvars' -var=size=3`,
  );
});

test.each([
  ["-state=other.tfstate", "names a state file"],
  ['-var "open', "TF_CLI_ARGS_plan cannot be read"],
])("TF_CLI_ARGS_plan=%s is refused", (value, message) => {
  process.env.TF_CLI_ARGS_plan = value;
  expect(() => engine("true")).toThrow(message);
});

test("a --var that no stack declares is refused by name, without its value", () => {
  const variables = givenVariables(directory, { var: ["a=1", "pasword=hunter2"] });
  const stacks = [stackWith({}), stackWith({ variable: { a: {} } })];
  expect(() => refuseUndeclared(variables, stacks)).toThrow(/^No stack declares the variable "pasword" of --var.$/);
});

test.each([[{ cloud: {} }], [{ backend: { remote: {} } }]])(
  "remote runs under %j are refused before one starts",
  async (terraform) => {
    const refusal =
      'case "$*" in *-parallelism=9*) echo "Error: Custom parallelism values are currently not supported"; false;; esac';
    await expect(engine(refusal, { terraform }).terraform.plan()).rejects.toMatchObject({
      code: "remote-runs",
      message: expect.stringContaining("execution mode to local"),
    });
  },
);
