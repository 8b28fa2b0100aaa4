import { cdk, javascript, JsonFile, typescript } from "projen";

// These are bundled into dist/vendor, so an app installs only the peers.
const runtimeDependencies = [
  "jsonc-parser@^3.3.1",
  "ora@^5",
  "socks-proxy-agent@^8",
  "proxy-from-env@^1",
  "https-proxy-agent@^7",
  "write-file-atomic@^6",
  "@hono/node-server@^1",
  "@peculiar/x509@^1",
  "async-mutex@^0.5",
  "commander@^14",
  "hono@^4",
  "ipaddr.js@^2",
  "semver@^7",
  "shlex@^2",
  "which@^5",
  "yaml@^2",
  "zod@^4",
];

const peerDependencies = [
  "@cdktf/provider-helm@^12.1.2",
  "@cdktf/provider-kubernetes@^12.1.1",
  "cdktf@^0.21.0",
  "constructs@>=10.6.0 <10.8.0",
];

// The provider ships as a bundle, so the libraries that only it uses are listed here.
const developmentDependencies = [
  "cdktn@^0.24",
  "@types/luxon@^3",
  "luxon@^3",
  "jest-environment-node@^30",
  "jsii-docgen@^10",
  "@microsoft/api-extractor@^7",
  "@types/proxy-from-env@^1",
  "@peculiar/asn1-schema@^2",
  "@peculiar/asn1-x509@^2",
  "@types/write-file-atomic@^4",
  "@eslint/js@^9",
  "@grpc/grpc-js@^1",
  "@msgpack/msgpack@^3",
  "@types/node@^20",
  "@types/semver@^7",
  "@types/which@^3",
  "ajv-formats@^3",
  "ajv@^8",
  "cdktf-cli@^0.21.0",
  "dependency-cruiser@^17",
  "@jsii/spec@^1",
  "esbuild",
  "eslint@^9",
  "fast-check@^4",
  "fflate@^0.8",
  "jose@^5",
  "postject@1.0.0-alpha.6",
  "protobufjs@^7",
  "tsx@^4",
  "typescript-eslint@^8",
];

const project = new cdk.ConstructLibrary({
  name: "cdktf-kubecreds",
  description: "CDKTF constructs and a Terraform provider that keep Kubernetes cluster credentials correct as code",
  keywords: ["cdktf", "terraform", "kubernetes", "kubeconfig", "ovhcloud"],
  license: "Apache-2.0",
  copyrightOwner: "The cdktf-kubecreds maintainers",
  author: "The cdktf-kubecreds maintainers",
  authorOrganization: true,
  // jsii asks for these two. The project has no address, so the repository is the checkout itself.
  authorAddress: "",
  repositoryUrl: "file:.",
  stability: cdk.Stability.STABLE,
  publishToPypi: { distName: "cdktf-kubecreds", module: "cdktf_kubecreds" },
  docgen: false,
  validateTsconfig: cdk.ValidateTsconfig.MINIMAL,
  defaultReleaseBranch: "main",
  packageManager: javascript.NodePackageManager.NPM,
  minNodeVersion: "20.19.0",
  projenVersion: "~0.101.37",
  typescriptVersion: "^5.9",
  projenrcTs: true,
  runner: typescript.TypeScriptRunner.tsx(),
  srcdir: "lib",
  libdir: "dist",
  artifactsDirectory: "artifacts",
  entrypoint: "dist/index.js",
  bin: { kubecreds: "dist/cli/main.js" },
  peerDeps: peerDependencies,
  peerDependencyOptions: { pinnedDevDependency: false },
  devDeps: [...runtimeDependencies, ...developmentDependencies, ...peerDependencies],
  sampleCode: false,
  github: false,
  release: false,
  eslint: false,
  jest: false,
  npmignoreEnabled: false,
  prettier: true,
  prettierOptions: { settings: { printWidth: 120 } },
  tsconfig: {
    compilerOptions: {
      target: "ES2022",
      lib: ["ES2023"],
      module: "node16",
      skipLibCheck: true,
      isolatedModules: true,
      noEmitOnError: false,
      stripInternal: true,
      inlineSourceMap: false,
      inlineSources: false,
      types: ["node"],
    },
  },
  tsconfigDev: { compilerOptions: { types: ["node", "jest"] } },
  gitignore: ["/bundle/", "/artifacts/", "__pycache__/", "cdktf.out/", "*.tfstate", "*.tfstate.*", ".terraform/"],
});

project.addDevDeps("jest@^30", "@jest/test-sequencer@^30", "@types/jest@^30", "ts-jest@^29");
// test/released does this job, and the package is in no registry to compare with.
project.removeTask("compat");
project.deps.removeDependency("jsii-diff");
project.addDevDeps("jsii-pacmak@^1", "jsii-rosetta@5.9.72"); // Some later versions of 5.9 need Node 22.
project.npmrc.addConfig("omit-lockfile-registry-resolved", "true");

project.package.addVersion("0.3.0");
project.package.addField("files", ["dist", "!dist/plugin", "!dist/provider", "bundle", ".jsii"]);
project.package.addField("exports", {
  ".": "./dist/index.js",
  "./emulator": "./dist/emulator/index.js",
  "./operations": "./dist/operations/index.js",
  "./package.json": "./package.json",
});
// `cdktf init` writes a tsconfig whose module resolution ignores `exports`.
project.package.addField("typesVersions", {
  "*": { emulator: ["dist/emulator/index.d.ts"], operations: ["dist/operations/index.d.ts"] },
});

// These run on a fresh clone, where projen is not installed yet, so they are plain scripts rather than tasks.
const install = "node scripts/bootstrap.mjs";
const setUp = `${install} && npm run -s compile`;
const quickSetUp = `${install} && npm run -s compile:unchecked`;
const compileWith = (compiler: string): string =>
  `rm -rf dist .jsii && ${compiler} && tsx scripts/bundle-package.ts && tsx scripts/bundle-provider.ts`;
for (const [name, command] of Object.entries({
  compile: compileWith("jsii --silence-warnings reserved-word missing-dev-dependency && tsx scripts/roll-up-types.ts"),
  "compile:unchecked": compileWith("tsc --noCheck"),
  // An install from git runs this. npm would count `prepare` as an install script of the tarball too.
  preprepare: '[ -n "$KUBECREDS_SKIP_COMPILE" ] || npm run -s compile',
  prepack: "npm run -s compile",
  "package:js": `${setUp} && mkdir -p artifacts/js && npm pack --ignore-scripts --pack-destination artifacts/js`,
  "package:python": `${setUp} && tsx scripts/python/package.ts artifacts/python`,
  "package:standalone": `${install} && tsx scripts/standalone/package.ts`,
  docgen: `${setUp} && tsx scripts/generate/construct-reference.ts`,
  "record-release": `${setUp} && tsx test/released/record.ts`,
  generate: "tsx scripts/generate/main.ts",
  lint: "eslint --max-warnings 0 . && depcruise lib --output-type err-long && prettier --check --log-level warn '**/*.{ts,mjs,cjs}'",
  test: `${setUp} && jest`,
  "test:full": `${setUp} && KUBECREDS_TEST_FULL=1 jest`,
  "test:unit": `${install} && tsx scripts/bundle-provider.ts && jest --selectProjects unit --maxWorkers=100%`,
  "test:e2e": `${setUp} && jest --selectProjects e2e --verbose`,
  "test:model": `${quickSetUp} && KUBECREDS_MODEL_RUNS=25 jest test/e2e/model`,
  "test:live": `${quickSetUp} && tsx scripts/live/main.ts`,
  demo: `${quickSetUp} && tsx scripts/demo/main.ts`,
  bench: `${setUp} && tsx bench/main.ts`,
})) {
  project.setScript(name, command);
}
project.compileTask.reset("npm run -s compile");
project.testTask.reset("npm test");
for (const name of ["package:js", "package:python"]) project.tasks.tryFind(name)?.reset(`npm run -s ${name}`);
project.prettier?.ignoreFile?.exclude("/dist/", "/bundle/", "cdktf.out/", "/artifacts/", "/test/released/*/");

const endToEnd = ["/test/e2e/", "\\.e2e\\.test\\.ts$"];
const everyTest = {
  roots: ["<rootDir>/test"],
  transform: { "\\.ts$": ["ts-jest", { tsconfig: "tsconfig.json", diagnostics: false }] },
  testPathIgnorePatterns: ["/node_modules/", "/test/released/\\d"],
  // jest prints the time of a file only if it counts as slow.
  slowTestThreshold: 0,
};
const slow = "\\.slow\\.test\\.ts$";
const withoutPrograms = (displayName: string, ignored: string[]): object => ({
  ...everyTest,
  displayName,
  testPathIgnorePatterns: [...everyTest.testPathIgnorePatterns, ...ignored],
  testEnvironment: "<rootDir>/test/support/unit-environment.mjs",
});

new JsonFile(project, "jest.config.json", {
  marker: false,
  obj: {
    projects: [
      { ...withoutPrograms("unit", [...endToEnd, slow]), testRegex: "\\.test\\.ts$" },
      { ...withoutPrograms("slow", endToEnd), testRegex: slow },
      {
        ...everyTest,
        displayName: "e2e",
        testRegex: ["/test/e2e/.*\\.test\\.ts$", "\\.e2e\\.test\\.ts$"],
        globalSetup: "<rootDir>/test/support/terraform-on-path.ts",
      },
    ],
    testSequencer: "<rootDir>/test/support/sequencer.mjs",
    testTimeout: 600_000,
    // Most of the time goes to Terraform and API servers, while jest's own workers wait.
    maxWorkers: 3,
    maxConcurrency: 3,
  },
});

new JsonFile(project, "cdktf.json", {
  marker: false,
  obj: {
    language: "typescript",
    app: "npx tsx examples/rotate/main.ts",
    projectId: "cdktf-kubecreds-example",
    sendCrashReports: "false",
  },
});

project.synth();
