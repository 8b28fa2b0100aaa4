import * as fs from "node:fs";
import * as path from "node:path";
import ts from "typescript";

const root = path.join(__dirname, "..");
const read = (page: string) => fs.readFileSync(path.join(root, page), "utf8");
const filesIn = (folder: string, extension: string) =>
  fs
    .readdirSync(path.join(root, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(extension) && !name.includes("node_modules"))
    .map((name) => path.join(folder, name));
const pages = [...fs.readdirSync(root).filter((name) => name.endsWith(".md")), ...filesIn("docs", ".md")];
const withoutCode = (page: string) => read(page).replace(/^ *```[^]*?^ *```/gm, "");

test("the code samples and the examples compile against the built package", () => {
  const samples = new Map(
    pages.flatMap((page) =>
      [...read(page).matchAll(/^ *```ts\n([^]*?)^ *```/gm)].map(([, code], n) => [
        path.join(root, `${page}.${n}.ts`),
        code,
      ]),
    ),
  );
  const options = { strict: true, skipLibCheck: true, module: ts.ModuleKind.Node16, types: ["node", "jest"] };
  const host = ts.createCompilerHost(options);
  host.readFile = (file) => samples.get(file) ?? ts.sys.readFile(file);
  const examples = filesIn("examples", ".ts").map((file) => path.join(root, file));
  const program = ts.createProgram(
    [...samples.keys(), ...examples],
    { ...options, target: ts.ScriptTarget.ES2022 },
    host,
  );

  expect(samples.size).toBeGreaterThan(0);
  expect(ts.formatDiagnostics(ts.getPreEmitDiagnostics(program), host)).toBe("");
});

test.each(pages)("each link in %s leads to a file, and to a heading in it", (page) => {
  const anchorsOf = (file: string) =>
    [...withoutCode(file).matchAll(/^#+ (.*)/gm)].map(
      ([, title]) =>
        /<a .*id="(.*?)"/.exec(title)?.[1] ??
        title
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-"),
    );
  const links = [...withoutCode(page).matchAll(/\]\(([^)]+)\)|^\[.*\]: (.*)/gm)].map((match) => match[1] ?? match[2]);
  const broken = links.filter((link) => {
    if (link.startsWith("https://")) return false;
    const [name, anchor] = link.split("#");
    const file = name ? path.join(path.dirname(page), name) : page;
    return !fs.existsSync(path.join(root, file)) || (anchor && !anchorsOf(file).includes(anchor));
  });
  expect(broken).toEqual([]);
});
