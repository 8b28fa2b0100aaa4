import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { App, TerraformProvider, TerraformStack } from "cdktf";
import { installProvider, PROVIDER_SOURCE, providerVersion } from "../../lib/bindings/install";
import { installAtSynth } from "../../lib/bindings/install/at-synth";
import * as bundles from "../../lib/bindings/install/bundle";
import { meetsConstraint } from "../../lib/bindings/install/constraints";

const HELM_ENTRY = `provider "registry.terraform.io/hashicorp/helm" {
  version     = "3.1.1"
  constraints = "~> 3.0"
  hashes = [
    "h1:a//b+c=",
  ]
}
`;

const entryOf = (build: string) => `provider "${PROVIDER_SOURCE}" {
  version = "1.0.0+${build}"
  hashes = [
    "h1:${build}//=",
  ]
}
`;

function ship(build: string) {
  const bundle = { version: `1.0.0+${build}`, checksum: `h1:${build}//=`, archive: "", contents: Buffer.from(build) };
  jest.spyOn(bundles, "shippedBundle").mockReturnValue(bundle);
}

let root: string;
const lockPath = (directory: string) => path.join(directory, ".terraform.lock.hcl");
const readLock = (directory: string) => fs.readFileSync(lockPath(directory), "utf8");
const installed = (directory: string) => fs.readdirSync(path.join(directory, "terraform.d/plugins", PROVIDER_SOURCE));

beforeEach(() => {
  root = fs.mkdtempSync(path.join(os.tmpdir(), "install "));
  ship("one");
});

afterEach(() => fs.rmSync(root, { recursive: true }));

describe("installProvider", () => {
  test("leaves only the current build, for each platform, and locks it", () => {
    installProvider(root);
    ship("two");
    installProvider(root);
    expect(installed(root)).toEqual(
      ["darwin_amd64", "darwin_arm64", "linux_amd64", "linux_arm64"].map(
        (platform) => `terraform-provider-ovhkube_1.0.0+two_${platform}.zip`,
      ),
    );
    expect(readLock(root)).toBe(entryOf("two"));
  });

  test("keeps the hashes that Terraform has added for the same build", () => {
    const completed = entryOf("one").replace("  ]", '    "zh:1234",\n  ]');
    fs.writeFileSync(lockPath(root), completed);
    installProvider(root);
    expect(readLock(root)).toBe(completed);
  });

  test.each<[string, (text: string) => string]>([
    ["as Terraform writes it", (text) => text],
    ["with CRLF line ends", (text) => text.replaceAll("\n", "\r\n")],
    ["with a byte-order mark", (text) => `\uFEFF${text}`],
    ["indented", (text) => text.replace(/^(?=.)/gm, "\t")],
    ["with comments that hold braces", (text) => text.replaceAll("  hashes", "  # }\n  // }\n  /* } */\n  hashes")],
  ])("replaces only its own entry in a lock file %s", (_, save) => {
    fs.writeFileSync(lockPath(root), save(`${entryOf("old")}\n${HELM_ENTRY}`));
    installProvider(root);
    expect(readLock(root).trimStart()).toBe(`${save(HELM_ENTRY).trim()}\n\n${entryOf("one")}`);
  });

  test("does not take a commented-out entry for a real one", () => {
    const comments = `/*\n${entryOf("one")}*/\n${entryOf("one").replace(/^(?=.)/gm, "# ")}`;
    fs.writeFileSync(lockPath(root), comments);
    installProvider(root);
    expect(readLock(root)).toBe(`${comments}\n${entryOf("one")}`);
  });

  test.each([
    [
      "merge conflict",
      `<<<<<<< ours\n${entryOf("a")}=======\n${entryOf("b")}>>>>>>> theirs\n`,
      'line 1: "<<<<<<< ours"',
    ],
    ["truncated entry", `${HELM_ENTRY}\n${entryOf("a").slice(0, -2)}`, 'line 9: "provider'],
  ])("refuses a lock file with a %s, and leaves it alone", (_, text, place) => {
    fs.writeFileSync(lockPath(root), text);
    expect(() => installProvider(root)).toThrow(`Cannot read ${lockPath(root)}, ${place}`);
    expect(readLock(root)).toBe(text);
    expect(fs.readdirSync(root)).toEqual([".terraform.lock.hcl"]);
  });

  test("says what to do when the package has no bundle", () => {
    expect(() => bundles.readBundle(root)).toThrow(/provider is missing.*Reinstall cdktf-kubecreds/);
  });
});

describe("installAtSynth", () => {
  class Provider extends TerraformProvider {
    constructor(stack: TerraformStack, id: string, source: string, version?: string) {
      super(stack, id, {
        terraformResourceType: source.split("/").at(-1)!,
        terraformProviderSource: source,
        terraformGeneratorMetadata: { providerName: id, providerVersion: version },
      });
    }
  }

  const stackDirectory = (name = "main") => path.join(root, "stacks", name);

  function synth(build: (stack: TerraformStack) => void = () => {}, hclOutput = false) {
    const app = new App({ outdir: root, skipValidation: true, hclOutput });
    const stack = new TerraformStack(app, "main");
    installAtSynth(new Provider(stack, "ovh", PROVIDER_SOURCE, providerVersion()));
    build(stack);
    new TerraformStack(app, "other");
    app.synth();
    return readLock(stackDirectory());
  }

  test.each([false, true])("installs in the provider's stack alone (HCL output: %s)", (hclOutput) => {
    expect(synth(undefined, hclOutput)).toContain(entryOf("one"));
    expect(installed(stackDirectory())).toHaveLength(4);
    expect(fs.readdirSync(stackDirectory("other"))).not.toContain("terraform.d");
  });

  test("installs once however many aliases there are", () => {
    synth((stack) => {
      const { synthesizer } = stack;
      installAtSynth(new Provider(stack, "alias", PROVIDER_SOURCE, providerVersion()));
      expect(stack.synthesizer).toBe(synthesizer);
    });
  });

  test("mentions every required provider to cdktf, in one comment however often it runs", () => {
    const build = (stack: TerraformStack) => {
      new Provider(stack, "helm", "helm", "3.1.1");
      stack.addOverride("terraform.required_providers.ovh", { source: "ovh/ovh" });
    };
    const lock = synth(build);
    const comment = lock.slice(lock.indexOf("/*"), lock.indexOf("*/"));
    expect(comment.match(/(?<=^provider ").*(?=")/gm)).toEqual([
      "registry.terraform.io/hashicorp/helm",
      "registry.terraform.io/ovh/ovh",
      PROVIDER_SOURCE,
    ]);
    expect(synth(build)).toBe(lock);
  });

  test.each(["registry.terraform.io", "registry.opentofu.org"])(
    "keeps another provider's entry from %s until its version no longer fits",
    (registry) => {
      const entry = HELM_ENTRY.replace("registry.terraform.io", registry);
      const withHelm = (version?: string) => synth((stack) => new Provider(stack, "helm", "helm", version));
      fs.mkdirSync(stackDirectory(), { recursive: true });
      fs.writeFileSync(lockPath(stackDirectory()), entry);
      for (const version of ["3.1.1", "~> 3.1", undefined]) expect(withHelm(version)).toContain(entry);
      expect(withHelm("3.2.0")).not.toContain('"3.1.1"');
    },
  );
});

test.each([
  ["3.1.0", "3.1", true],
  ["3.1.1", "3.1", false],
  ["3.1.1", "= 3.1.1", true],
  ["3.1.1", "!= 3.1.1", false],
  ["3.9.0", "~> 3.1", true],
  ["4.0.0", "~> 3.1", false],
  ["3.0.9", "~> 3.1", false],
  ["3.1.9", "~>3.1.1", true],
  ["3.2.0", "~> 3.1.1", false],
  ["0.55.0", "~> 0.4", true],
  ["3.0.1", "> 3", true],
  ["3.5.0", ">= 3, < 3.5", false],
  ["3.0.0-beta.1", "3.0.0-beta.1", true],
])("version %s against the constraint %s is %s", (version, constraint, expected) => {
  expect(meetsConstraint(version, constraint)).toBe(expected);
});
