import * as fs from "node:fs";
import * as path from "node:path";
import ts from "typescript";
import { findProgram } from "../../lib/emulator";
import { ROTATION, useCloud } from "../support/cloud";
import { eventually } from "../support/eventually";
import { Guide, Terminal } from "../support/guide";
import { startIssuer } from "../support/issuer";

const cloud = useCloud("terraform");
const repository = path.resolve(__dirname, "../..");

function write(file: string, text: string) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text, { mode: 0o755 });
  return file;
}

/** The guide's code, with what it takes as given: a cluster that trusts the issuer, and the namespace. */
function writeProject(root: string, sample: string, issuer: object) {
  const given = `
    const app = new (require("cdktf").App)();
    const stack = new (require("cdktf").TerraformStack)(app, "main");
    const library = require("cdktf-kubecreds");
    const { NamespaceV1 } = require("@cdktf/provider-kubernetes/lib/namespace-v1");
    const issuer = ${JSON.stringify(issuer)};
    const { issuerUrl } = issuer;
    new library.OvhKubeProvider(stack, "ovh");
    const cluster = new library.Cluster(stack, "prod", { region: "GRA11" });
    cluster.setOidc({ ...issuer, groupsClaim: ["groups"] });
    new NamespaceV1(stack, "app", { provider: cluster.connect().kubernetes, metadata: { name: "app" } });`;
  write(path.join(root, "app.js"), `${given}\n${ts.transpile(sample)}\napp.synth();`);
  write(path.join(root, "cdktf.json"), '{"language": "typescript", "app": "node app.js", "sendCrashReports": "false"}');
  for (const folder of ["public", "node_modules"]) fs.mkdirSync(path.join(root, folder));
  fs.symlinkSync(repository, path.join(root, "node_modules/cdktf-kubecreds"));
  for (const name of ["cdktf", "@cdktf"]) {
    fs.symlinkSync(path.join(repository, "node_modules", name), path.join(root, "node_modules", name));
  }
}

test("everyone who follows the guide to everyday access gets through a scheduled rotation", async () => {
  const guide = new Guide("docs/guides/everyday-access.md");
  const { root, env, program: terraform } = cloud.deployment;
  const [kubectl, issuer] = [await findProgram("kubectl"), await startIssuer()];
  const at = (name: string) => path.join(root, name);
  writeProject(root, guide.block("Declare who gets what", "ts"), issuer.settings);

  // Stand-ins for the two programs that would leave the machine.
  const gh = write(at("gh"), `#!/bin/sh\ncat > '${root}/secret '"$3"`);
  const status = { token: await issuer.idToken("al", { groups: ["developers"] }) };
  const signedIn = JSON.stringify({ apiVersion: "client.authentication.k8s.io/v1", kind: "ExecCredential", status });
  const kubelogin = write(at("kubelogin"), `#!/bin/sh\necho '${signedIn}'`);
  /** Another machine, which has only kubectl and these variables. */
  const machine = (name: string, variables = {}) => {
    fs.mkdirSync(at(name), { recursive: true });
    return new Terminal(at(name), { HOME: at(name), ...variables }, { kubectl, "kubectl-oidc_login": kubelogin });
  };
  const project = new Terminal(root, env, { terraform, kubectl, gh });
  const deployJob = () => project.run(guide.block("Hand out the kubeconfigs"));
  const secret = () => fs.readFileSync(at("secret CI_KUBECONFIG"), "utf8");
  const ciJob = (CI_KUBECONFIG: string) => machine("runner", { CI_KUBECONFIG }).attempt(guide.block("CI jobs"));
  const pull = () => write(at("developer/clusters/prod.yaml"), fs.readFileSync(at("public/prod.yaml"), "utf8"));
  const develop = () => machine("developer").run(guide.block("Developers"));
  const administer = () => project.attempt(`(cd /\n${guide.block("Administrators", "sh", 1)})`);
  const nothingInApp = { code: 0, output: "No resources found in app namespace.\n" };
  const unknownCa = "certificate signed by unknown authority";

  expect(await deployJob()).not.toContain("warning: ");
  const oldSecret = secret();
  expect(oldSecret).toContain("current-context: ci@prod\n");
  expect(await ciJob(oldSecret)).toEqual(nothingInApp);
  pull();
  expect(await eventually(develop)).toBe(nothingInApp.output);
  await project.run(guide.block("Administrators"));
  await project.run("kubecreds kubeconfig prod --access ci --skip-synth --merge --exec");
  const laptop = fs.readFileSync(at(".kube/config"), "utf8");
  expect(laptop).not.toMatch(/token|-data/);
  expect(await project.attempt("kubecreds kubeconfig --access developers --skip-synth --exec")).toEqual({
    code: 1,
    output: expect.stringContaining("already holds no key"),
  });
  expect(await administer()).toEqual({ code: 0, output: expect.stringMatching(/^NAME .*\napp +Active/) });

  const [id] = await cloud.emulator.request<string[]>("GET", "/kube");
  cloud.emulator.ageCluster(id, 91 * 86_400_000);
  const hold = cloud.emulator.holdOperation(ROTATION);
  const rotating = deployJob();
  await Promise.race([rotating, hold.started]);
  const meanwhile = new Terminal(root, env, { terraform }).run(
    "kubecreds kubeconfig --access ci --skip-synth 2> notes",
  );
  await eventually(() => expect(fs.readFileSync(at("notes"), "utf8")).toContain("Waiting, because the state"));
  hold.release();
  await rotating;
  expect(await meanwhile).toBe(secret());
  expect(cloud.writes().filter((route) => route === ROTATION)).toHaveLength(1);

  expect((await ciJob(oldSecret)).output).toContain(unknownCa);
  expect(await ciJob(secret())).toEqual(nothingInApp);
  await expect(develop()).rejects.toThrow(unknownCa);
  pull();
  expect(await eventually(develop)).toBe(nothingInApp.output);
  for (const call of [administer, () => project.attempt("(cd /; kubectl --context ci@prod get pods)")]) {
    // Most builds of kubectl fail this call. Google's asks for the version first, and so does not.
    expect((await call()).output).toContain("the cluster has a new CA, which is now saved");
    expect(await call()).toEqual({ code: 0, output: expect.not.stringContaining("kubecreds:") });
  }
  expect(fs.readFileSync(at(".kube/config"), "utf8")).toBe(laptop);
  expect(guide.skipped()).toEqual([]);

  // A rotation from OVH's console leaves state behind.
  await cloud.emulator.request("POST", `/kube/${id}/kubeconfig/reset`);
  await cloud.emulator.settled();
  expect(await project.attempt("kubecreds kubeconfig --access ci --skip-synth -o stale.yaml")).toEqual({
    code: 1,
    output: expect.stringMatching(/^error: .* as after a rotation. Run "npx cdktf deploy main"/),
  });
  expect(fs.existsSync(at("stale.yaml"))).toBe(false);
  issuer.stop();
});
