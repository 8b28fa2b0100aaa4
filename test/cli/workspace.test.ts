import * as fs from "node:fs";
import * as path from "node:path";
import { parse, parseAllDocuments } from "yaml";
import { AWKWARD, SITE_TEMPLATE, hookEnvText, scratch, workspaceCli } from "../workspace/support";

const { root, write } = scratch();
const cli = workspaceCli(root);
const hookEnv = write(hookEnvText({ NOTE: AWKWARD, PODS: "7", CLIENT_SECRET: `secret ${AWKWARD}` }));
fs.chmodSync(root, 0o755);

const isRoot = process.getuid!() === 0;
const testAsRoot = isRoot ? test : test.skip;
const [uid, gid] = isRoot ? [54321, 54322] : [process.getuid!(), process.getgid!()];
const tokens = { OOD_OIDC_ACCESS_TOKEN: "access-1", OOD_OIDC_REFRESH_TOKEN: "refresh-1" };

/** A home for "jo", and a getent that knows no one else. */
function account() {
  const home = fs.mkdtempSync(path.join(root, "home-"));
  fs.chownSync(home, uid, gid);
  const script = `#!/bin/sh\n[ "$2" = jo ] || exit 2\necho 'jo:x:${uid}:${gid}::${home}:/bin/sh'\n`;
  const getent = write(script, `bin-${path.basename(home)}/getent`);
  fs.chmodSync(getent, 0o755);
  const env = { PATH: path.dirname(getent) };
  const config = path.join(home, ".kube", "config");
  const seed = (text: string, mode = 0o600) => {
    fs.mkdirSync(path.dirname(config));
    fs.writeFileSync(config, text);
    fs.chmodSync(config, mode);
    for (const entry of [path.dirname(config), config]) fs.chownSync(entry, uid, gid);
  };
  const setCreds = (more: Record<string, string> = tokens) => cli(["set-creds", "jo", hookEnv], { ...env, ...more });
  return { env, config, seed, setCreds, stored: () => parse(fs.readFileSync(config, "utf8")) };
}

const ownership = (file: string) => {
  const stat = fs.statSync(file);
  return [stat.uid, stat.gid, stat.mode & 0o777];
};

describe("set-creds", () => {
  test("creates the user's own kubeconfig, whatever KUBECONFIG says", () => {
    const { config, setCreds, stored } = account();
    const bootstrap = write("kind: Config\n");
    const { status, stdout, stderr } = setCreds({ ...tokens, KUBECONFIG: bootstrap });
    expect([status, stdout, stderr]).toEqual([0, `User "prod-jo" set in ${config}.\n`, ""]);
    const settings = {
      "idp-issuer-url": "https://idp.test/realms/main",
      "client-id": "ondemand",
      "client-secret": `secret ${AWKWARD}`,
      "id-token": "access-1",
      "refresh-token": "refresh-1",
    };
    expect(stored().users).toEqual([
      { name: "prod-jo", user: { "auth-provider": { name: "oidc", config: settings } } },
    ]);
    expect([ownership(path.dirname(config)), ownership(config)]).toEqual([
      [uid, gid, 0o700],
      [uid, gid, 0o600],
    ]);
    expect(fs.readFileSync(bootstrap, "utf8")).toBe("kind: Config\n");
  });

  test("keeps other entries, mode and owner, and the tokens when a login brings none", () => {
    const { config, seed, setCreds, stored } = account();
    const other = { name: "other", user: { token: "0123" } };
    const old = { name: "oidc", config: { "id-token": "old", "extra-scopes": "groups" } };
    const rest = { "current-context": "no", contexts: [{ name: "no", context: { user: "other" } }] };
    seed(JSON.stringify({ ...rest, users: [{ name: "prod-jo", user: { "auth-provider": old } }, other] }), 0o660);

    setCreds();
    const first = fs.readFileSync(config, "utf8");
    expect(parse(first, { version: "1.1" })).toMatchObject({ ...rest, users: [{ name: "prod-jo" }, other] });
    expect(stored().users[0].user["auth-provider"].config).toMatchObject({ ...old.config, "id-token": "access-1" });
    expect(setCreds({}).stdout).toContain("OOD_OIDC_ACCESS_TOKEN is not set");
    expect(fs.readFileSync(config, "utf8")).toBe(first);
    expect(ownership(config)).toEqual([uid, gid, 0o660]);
    expect(fs.readdirSync(path.dirname(config))).toEqual(["config"]);
  });

  test.each([
    ["users: [hunter2", /line 1: not valid YAML/],
    ["hunter2", /is not a kubeconfig, and was left as it is/],
  ])("leaves the damaged file %j alone", (text, message) => {
    const { config, seed, setCreds } = account();
    seed(text);
    const { status, stderr } = setCreds();
    expect([status, stderr.includes("hunter2")]).toEqual([1, false]);
    expect(stderr).toMatch(message);
    expect(fs.readFileSync(config, "utf8")).toBe(text);
  });

  test("respects kubectl's lock", () => {
    const { config, seed, setCreds } = account();
    seed("");
    fs.writeFileSync(`${config}.lock`, "");
    expect(setCreds().stderr).toContain(`remove ${config}.lock`);
    expect(fs.readFileSync(config, "utf8")).toBe("");
  });

  testAsRoot("does not lend root's rights to a link in the user's home", () => {
    const { config, seed, setCreds } = account();
    const rootsFile = write("kind: Config\n", "private/config");
    seed("");
    fs.rmSync(config);
    fs.symlinkSync(rootsFile, config);
    expect(setCreds().stderr).toContain("with the user's rights (EACCES)");
    fs.rmSync(config);
    fs.writeFileSync(config, "kind: Config\n");
    expect(setCreds().stderr).toContain("belongs to user id 0");

    fs.rmSync(path.dirname(config), { recursive: true });
    fs.symlinkSync(path.dirname(rootsFile), path.dirname(config));
    expect(setCreds().stderr).toContain("with the user's rights (EACCES)");
    expect(fs.readFileSync(rootsFile, "utf8")).toBe("kind: Config\n");
  });

  test("needs --kubeconfig for someone without an account", () => {
    const { env } = account();
    const file = path.join(root, "al.yaml");
    expect(cli(["set-creds", "al", hookEnv], env).stderr).toContain('this machine has no account "al"');
    expect(cli(["set-creds", "al", hookEnv, "--kubeconfig", file], env).status).toBe(0);
    expect(parse(fs.readFileSync(file, "utf8")).users[0].name).toBe("prod-al");
  });
});

describe("render", () => {
  const render = (args: string[], env = {}) =>
    parseAllDocuments(cli(["render", ...args], env).stdout, { version: "1.1" }).map((document) => document.toJS());

  test("prints the workspace with its parts, and no client secret", () => {
    const objects = render(["jo.smith", hookEnv, "--templates", write(SITE_TEMPLATE), "--pod-security", "baseline"]);
    expect(objects[0].metadata).toEqual({
      name: "user-jo-smith",
      labels: { "app.kubernetes.io/name": "open-ondemand", "pod-security.kubernetes.io/enforce": "baseline" },
      annotations: { "openondemand.org/last-hook-execution": expect.stringMatching(/^\d{10}$/) },
    });
    expect(objects.find(({ kind }) => kind === "ConfigMap").data.camelKey).toBe(AWKWARD);
    expect(JSON.stringify(objects)).not.toContain("secret ");
  });

  test.each(["no", "1234", "1e3"])("keeps the name %s as text", (username) => {
    expect(render([username, write(hookEnvText({ NAMESPACE_PREFIX: "" }))])[0].metadata.name).toBe(username);
  });

  test("takes the user's ids from their account", () => {
    const template = write("{ apiVersion: v1, kind: Pod, metadata: { name: p }, spec: [$USER_UID, $USER_GID] }");
    const { env } = account();
    expect(render(["jo", hookEnv, "--templates", template], env).at(-1).spec).toEqual([uid, gid]);
    expect(cli(["render", "al", hookEnv, "--templates", template], env).stderr).toContain('no account "al"');
  });
});

describe("apply", () => {
  test("never falls back on the caller's own kubeconfig", () => {
    write("kind: Config\n", ".kube/config");
    expect(cli(["apply", "jo", hookEnv])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("Pass --kubeconfig or set KUBECONFIG"),
    });
  });

  test("checks the user before it looks for a cluster, and says when kubectl is missing", () => {
    const env = { PATH: root, KUBECONFIG: write("") };
    expect(cli(["apply", "Jo_S", hookEnv], env).stderr).toContain('"user-Jo_S", which is invalid');
    expect(cli(["apply", "jo", hookEnv], env).stderr).toContain("kubectl is not on PATH");
  });
});
