import { locateYamlDocuments, MAX_FILE_BYTES, parseYamlDocuments } from "../../lib/core/user-file";
import { refusal } from "../support/synthesis";

describe("parsing users' YAML", () => {
  const bomb = (seed, repeat) =>
    [`a0: &a0 ${seed}`, ...Array.from({ length: 30 }, (_, i) => `a${i + 1}: &a${i + 1} ${repeat(`*a${i}`)}`)].join(
      "\n",
    );

  test("follows aliases and merge keys", () => {
    expect(parseYamlDocuments("a: &a {x: 1}\nb: {<<: *a, y: 2}", "f")).toEqual([{ a: { x: 1 }, b: { x: 1, y: 2 } }]);
  });

  test("takes a backslash in a block of text as it is", () => {
    expect(parseYamlDocuments('|\n"C:\\q"\n', "f")).toEqual(['"C:\\q"\n']);
  });

  test("numbers the documents, empty ones too", () => {
    expect(locateYamlDocuments("# head\na: 1\n---\n---\n# note\nb: 2\r\n", "f")).toEqual([
      { value: { a: 1 }, number: 1 },
      { value: { b: 2 }, number: 3 },
    ]);
  });

  test.each([
    ["line 1: it is nested more than 200 deep", "[".repeat(MAX_FILE_BYTES)],
    ["line 2: it is nested more than 200 deep", `a:\n  ${"- ".repeat(1000)}`],
    ["line 1: not valid YAML: unexpected token", "]".repeat(MAX_FILE_BYTES)],
    ["line 1: not valid YAML: unexpected token", "[a,,,hunter2]"],
    ["line 2: not valid YAML: a backslash", `a: 1\nb: "hunter2${"\\q".repeat(4 * MAX_FILE_BYTES)}"`],
    ["document 3, line 5: not valid YAML: a tab", "a: 1\n---\n---\nb:\n\tc: hunter2\n---\nd: 1"],
    ["line 1: not valid YAML: a key has no colon after it. The file holds a no-break space", "a:\u00A0hunter2\nb: 1"],
    ["line 1: not valid YAML: a key has no colon after it. The file starts with Markdown", "```yaml\na: hunter2\n```"],
    ['line 1: not valid YAML: a key has no colon after it. The file starts with "//"', '// note\n{"a": "hunter2"}'],
    ["document 2, line 4: this key appears twice", "a: 1\n---\nb: 1\nb: 2\n---\nc: 1"],
    ["line 5: YAML aliases repeat", bomb("[x]", (alias) => `[${alias}, ${alias}, ${alias}]`)],
    ["line 5: YAML aliases repeat", bomb("[]", (alias) => `[${alias}, ${alias}, ${alias}]`)],
    ["line 5: YAML aliases repeat", bomb("{x: 1}", (alias) => `{<<: [${alias}, ${alias}, ${alias}]}`)],
    ["line 1: a YAML alias refers to the value that holds it", "&hunter2 [*hunter2]"],
    ['line 2: a value starts with "*"', "a: 1\npassword: *hunter2"],
    ['line 2: not valid YAML: a value starts with "!"', "a: 1\npassword: !hunter2"],
    ["line 2: this key appears twice", "hunter2: 1\nhunter2: 2"],
    ["line 2: not valid YAML: a tab", "a:\n\tpassword: hunter2"],
  ])("refuses without quoting the text: %s", (cause, text) => {
    const message = refusal(() => parseYamlDocuments(text, "secrets.yaml"));
    expect(message).toContain(`secrets.yaml, ${cause}`);
    expect(message).not.toContain("hunter2");
  });
});
