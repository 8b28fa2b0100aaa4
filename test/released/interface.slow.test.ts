import * as fs from "node:fs";
import * as path from "node:path";
import ts from "typescript";
import { addressesIn, addressesOf, appsIn } from "./addresses";
import { commandLineOf, formsIn } from "./command-line";
import { lostSince, read, recorded, releases } from "./records";
import { currentSurface } from "./subject";
import { breakingChanges, compilerOptions, entryPoints } from "./types";

const root = path.join(__dirname, "../..");
const appsOf = (release: string) =>
  appsIn(recorded(release, "examples")).map((app) => recorded(release, `examples/${app}/main.ts`));
/** Those that the release had. */
const entryPointsOf = (release: string) =>
  Object.entries(entryPoints).filter(([name]) => fs.existsSync(recorded(release, name)));

// Edits of the record of 0.1.0, each standing for a later release.
const edits: [what: string, from: string | RegExp, to: string, problem?: RegExp][] = [
  ["a renamed static method", "fromKubeconfig(", "fromFile(", /^ClusterConnection.fromKubeconfig is gone/],
  ["a renamed optional prop", "rotateAfter?", "rotateEvery?", /^KubeconfigResetProps.rotateAfter is gone/],
  ["a renamed type", /\bOidcSubjects\b/g, "Subjects", /^OidcSubjects is gone/],
  ["a prop of another type", "rotateAfter?: string", "rotateAfter?: number", /rotateAfter was string/],
  ["a prop that became required", "rotateAfter?:", "rotateAfter:", /rotateAfter was string \| undefined/],
  ["a new required prop", "rotateAfter?: string;", "rotateAfter?: string; zone: string;", /zone is new, and required/],
  ["a lost choice", '"baseline",', "", /enforce was .*"baseline"/],
  ["a result that may be missing", "readonly kubeId: string", "readonly kubeId?: string", /kubeId was string/],
  ["a new required argument", "connect(scope?:", "connect(scope:", /connect needs more arguments/],
  ["a new optional prop", "rotateAfter?: string;", "rotateAfter?: string; zone?: string;"],
  ["a new optional argument", "options?: ConnectOptions", "options?: ConnectOptions, id?: string"],
  ["a prop that takes more", "rotateAfter?: string", "rotateAfter?: string | number"],
];
const edited = (index: number) => recorded("0.1.0", `edit-${index}.d.ts`);

// 0.1.0 hid this constructor, so its types offered the one of `Construct`, and calling that threw.
const NEVER_WORKED = "new ClusterConnection can no longer be called";

let program: ts.Program;
const host = ts.createCompilerHost(compilerOptions);
host.jsDocParsingMode = ts.JSDocParsingMode.ParseNone;

beforeAll(() => {
  const original = read("0.1.0", "index.d.ts");
  const texts = new Map(
    edits.map(([, from, to], index) => [
      edited(index),
      typeof from === "string" ? original.replaceAll(from, to) : original.replace(from, to),
    ]),
  );
  expect([...texts.values()].indexOf(original)).toBe(-1);
  host.readFile = (file) => texts.get(file) ?? ts.sys.readFile(file);
  const files = [
    ...Object.values(entryPoints).map((file) => path.join(root, file)),
    ...releases.flatMap((release) => entryPointsOf(release).map(([name]) => recorded(release, name))),
    ...releases.flatMap(appsOf),
    ...texts.keys(),
  ];
  program = ts.createProgram(files, compilerOptions, host);
});

let commandLine: Promise<string[]> | undefined;

describe.each(releases)("a program written against %s", (release) => {
  test.each(entryPointsOf(release))("finds every type of %s as it was", (name, entryPoint) => {
    const problems = breakingChanges(program, recorded(release, name), path.join(root, entryPoint));
    expect(problems.filter((problem) => problem !== NEVER_WORKED)).toEqual([]);
  });

  test("finds every export and Terraform attribute", () => {
    expect(lostSince(release, "surface.txt", currentSurface())).toEqual([]);
  });

  test("finds every command, argument and flag", async () => {
    expect(lostSince(release, "command-line.txt", await (commandLine ??= commandLineOf()))).toEqual([]);
  });

  test("compiles, and synthesizes the same addresses", async () => {
    const errors = appsOf(release).flatMap((app) => program.getSemanticDiagnostics(program.getSourceFile(app)));
    expect(ts.formatDiagnostics(errors, host)).toBe("");
    expect(lostSince(release, "addresses.txt", await addressesOf(recorded(release, "examples")))).toEqual([]);
  });
});

describe("the check itself", () => {
  test.each(
    edits.map(([what, , , problem], index) => [problem ? "refuses" : "accepts", what, problem, index] as const),
  )("%s %s", (_verdict, _what, problem, index) => {
    const problems = breakingChanges(program, recorded("0.1.0", "index.d.ts"), edited(index));
    expect(problems).toEqual(problem ? expect.arrayContaining([expect.stringMatching(problem)]) : []);
  });

  test("notices a renamed flag, and an argument that became required", () => {
    const help =
      "Usage: kubecreds rotate [options] <which...>\n\nOptions:\n  -y, --approve   apply\n  --stack <name>  x\n";
    const lost = lostSince("0.1.0", "command-line.txt", formsIn("kubecreds rotate", help));
    expect(lost).toEqual(expect.arrayContaining(["kubecreds rotate", "kubecreds rotate --yes"]));
    for (const kept of ["ARGUMENT", "-y", "--stack VALUE"]) expect(lost).not.toContain(`kubecreds rotate ${kept}`);
  });

  test("notices a renamed address, unless it is moved", () => {
    const lost = (stack: object) =>
      lostSince(
        "0.1.0",
        "addresses.txt",
        addressesIn(stack).map((address) => `rotate rotate ${address}`),
      );
    const resource = { ovhkube_reset: { erase: {} } };
    const moved = [{ from: "ovhkube_reset.wipe", to: "ovhkube_reset.erase" }];
    expect(lost({ resource })).toContain("rotate rotate ovhkube_reset.wipe");
    expect(lost({ resource, moved })).not.toContain("rotate rotate ovhkube_reset.wipe");
  });
});
