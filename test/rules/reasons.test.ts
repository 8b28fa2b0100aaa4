import { readFileSync } from "node:fs";
import { join } from "node:path";
import { REASONS } from "../../lib/rules/reasons";

test("the manual gives a cause and a remedy for each message code, and for no other", () => {
  const page = readFileSync(join(__dirname, "../../docs/errors.md"), "utf8");
  const rows = page.matchAll(/^\| `([^`]+)` +\| [^ |][^|]*\| [^ |][^|]*\|$/gm);
  expect([...rows].map(([, code]) => code).sort()).toEqual([...REASONS].sort());
});
