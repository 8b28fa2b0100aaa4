import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import fc from "fast-check";
import { readHookEnv } from "../../lib/workspace/definition/hook-env";
import { parseAssignments } from "../../lib/workspace/definition/shell-assignments";
import { referencePath, testWithReference } from "../support/reference";
import { scratch } from "./support";

const { root, write } = scratch();
const read = (text: string) => Object.fromEntries(readHookEnv(write(text), "jo").variables);

test("reads comments, exports, quoting and expansion as a shell would", () => {
  const text = `# site settings
export A=one # trailing
  B="two # words"; C='$A'"$A"\${A}x#y
D=\${UNSET_IN_TEST:-fallback}
E="first
second"
F=/home/$ONDEMAND_USERNAME
G=
export A B
`;
  expect(read(text)).toEqual({
    A: "one",
    B: "two # words",
    C: "$Aoneonex#y",
    D: "fallback",
    E: "first\nsecond",
    F: "/home/jo",
    G: "",
  });
  expect(read(`\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual(read(text));
});

test("every value that it accepts is the value that bash gives", () => {
  const pieces = [
    "a",
    "é",
    "$A",
    "${A}",
    "${Z:-d}",
    "$",
    "\\",
    '"',
    "'",
    "#",
    "~",
    ":",
    "=",
    "*",
    "{",
    "}",
    ",",
    "/",
    "%",
    "!",
    "\\\n",
    "\\ ",
    '" "',
    "'\n'",
  ];
  const values = fc.sample(fc.array(fc.constantFrom(...pieces), { maxLength: 6 }), { seed: 7, numRuns: 4000 });
  const accepted = values.flatMap((value) => {
    const text = `A='x y'\nV=${value.join("")}\n`;
    try {
      return [{ text, value: parseAssignments(text, "sample", () => undefined).at(-1)!.value }];
    } catch {
      return [];
    }
  });
  const script = write(accepted.map(({ text }) => `${text}\nprintf '%s\\0' "$V"\n`).join(""));
  const fromBash = spawnSync("bash", [script], {
    encoding: "utf8",
    env: { PATH: process.env.PATH, HOME: root },
  }).stdout.split("\0");
  expect(accepted.length).toBeGreaterThan(1500);
  expect(accepted.filter(({ value }, index) => value !== fromBash[index])).toEqual([]);
});

test("refuses a command, and does not run it", () => {
  const witness = path.join(root, "ran");
  for (const value of [`$(touch '${witness}')`, `"\`touch '${witness}'\`"`]) {
    expect(() => read(`A=1\nB=${value}`)).toThrow(/line 2: the value of B needs a shell/);
  }
  expect(fs.existsSync(witness)).toBe(false);
});

test.each([
  ["CLIENT_SECRET = hunter2", /line 1: expected NAME=value/],
  ["CLIENT_SECRET=two hunter2", /line 1: expected NAME=value/],
  ["source /etc/hunter2.env", /line 1: expected NAME=value/],
  ['\nCLIENT_SECRET="hunter2\nB=1', /line 2: the value of CLIENT_SECRET has no closing quote/],
  ["CLIENT_SECRET='hunter2", /CLIENT_SECRET has no closing quote/],
  ['CLIENT_SECRET="a$hunter2"', /CLIENT_SECRET uses a variable that is not set/],
  ["CLIENT_SECRET=hunter2&b", /CLIENT_SECRET needs a shell/],
  ["CLIENT_SECRET=~/hunter2", /CLIENT_SECRET needs a shell/],
])("refuses %j by line, without showing the value", (text, message) => {
  expect(() => read(text)).toThrow(message);
  expect(() => read(text)).not.toThrow(/hunter2/);
});

test("refuses a file, or an expansion, past the size limit", () => {
  expect(() => read("#".repeat(2 ** 20 + 1))).toThrow("larger than the limit of 1048576 bytes");
  expect(() => read(`A=x\n${"A=$A$A\n".repeat(60)}`)).toThrow("variables expand to more than the limit");
});

test("sets the client secret apart, with whatever is made from it", () => {
  const { variables, secrets } = readHookEnv(write('CLIENT_SECRET=s\nA="x$CLIENT_SECRET"\nB=$A\nC=s'), "jo");
  expect([...secrets.keys()]).toEqual(["CLIENT_SECRET", "A", "B"]);
  expect([...variables.keys()]).toEqual(["C"]);
});

testWithReference("reads Open OnDemand's example", () => {
  const { variables } = readHookEnv(referencePath("formats/data/ondemand/hook.env.example"), "jo");
  expect(Object.fromEntries(variables)).toMatchObject({
    NAMESPACE_PREFIX: "",
    NETWORK_POLICY_ALLOW_CIDR: "127.0.0.1/32",
    USE_JOB_POD_REAPER: "false",
  });
});
