import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as bundles from "../../lib/bindings/install/bundle";
import { installProviderCommand } from "../../lib/cli/install-provider";

const VERSIONS = fs.readFileSync(path.join(__dirname, "../../terraform-module/versions.tf"), "utf8");
const root = fs.mkdtempSync(path.join(os.tmpdir(), "mirror-"));
afterAll(() => fs.rmSync(root, { recursive: true }));

test("a mirror replaces its own module, and never the user's", () => {
  const bundle = { version: "1.0.0", checksum: "h1:a", archive: "a.zip", contents: Buffer.from("a") };
  jest.spyOn(bundles, "shippedBundle").mockReturnValue(bundle);
  jest.spyOn(bundles, "shippedModule").mockReturnValue({ "versions.tf": VERSIONS });
  for (const method of ["log", "error"] as const) jest.spyOn(console, method).mockImplementation();
  const install = (mirror: string) => installProviderCommand().parse(["--mirror", mirror], { from: "user" });
  install(path.join(root, "mirror"));
  install(path.join(root, "mirror"));

  const own = path.join(root, "modules/kubecreds");
  fs.mkdirSync(own, { recursive: true });
  fs.writeFileSync(path.join(own, "main.tf"), "");
  expect(() => install(root)).toThrow("holds a module that this command did not write");
  expect(fs.readdirSync(own)).toEqual(["main.tf"]);
});
