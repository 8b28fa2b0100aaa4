import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { parse } from "yaml";
import { mergeContext } from "../../lib/cli/kubeconfig/merge";
import { Kubeconfig } from "../../lib/kube/kubeconfig";

let folder: string, file: string;
beforeEach(() => (file = path.join((folder = fs.mkdtempSync(path.join(os.tmpdir(), "kubeconfig merge "))), "config")));
afterEach(() => fs.rmSync(folder, { recursive: true }));

const access = (server: string, token = server, name = "ci") => ({
  name,
  namespace: "apps",
  clusterName: name,
  cluster: { server: `https://${server}.invalid`, "certificate-authority-data": `CA of ${token}` },
  userName: name,
  user: { token },
});
const read = (name = file) => fs.readFileSync(name, "utf8");
const context = (name: string, from = file) => Kubeconfig.read(from).context(name);
const merge = (incoming, isChosen = false, files = [file]) => mergeContext(files, incoming, isChosen);

const MINE = `# My clusters
apiVersion: v1
kind: Config
current-context: home # the usual one
preferences:
  pin: 007
  colors: no
clusters:
- name: home
  cluster:
    server: https://home.invalid
users:
- name: me
  user:
    token: "hunter2"
contexts:
- name: home
  context:
    cluster: home
    user: me
`;

test("a new file is private, and its one context is the current one", async () => {
  file = path.join(folder, ".kube", "config");
  expect(await merge(access("prod", "t", "on"))).toMatchObject({ file, name: "on", isCurrent: true });
  expect([path.dirname(file), file].map((each) => fs.statSync(each).mode & 0o777)).toEqual([0o700, 0o600]);
  expect(parse(read(), { version: "1.1" })["current-context"]).toBe("on");
  expect(Kubeconfig.read(file).context()).toEqual(access("prod", "t", "on"));
});

test.each([
  ["as it is", MINE],
  ["CRLF and a byte-order mark", `\uFEFF${MINE.replaceAll("\n", "\r\n")}`],
  ["no last line break", MINE.trimEnd()],
])("every line of the file stays, and a second merge changes nothing: %s", async (_form, text) => {
  fs.writeFileSync(file, text, { mode: 0o644 });
  expect(await merge(access("prod"))).toMatchObject({ name: "ci", isCurrent: false });
  const merged = read();
  expect(merged.replace(/^- name: ci\n( .*\n)+/gm, "")).toBe(MINE);
  expect(context("ci")).toEqual(access("prod"));
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  await merge(access("prod"));
  expect(read()).toBe(merged);
  expect(fs.readdirSync(folder)).toEqual(["config"]);
});

test("JSON stays JSON, kubectl's empty file is filled, and a link stays a link", async () => {
  const real = path.join(folder, "real");
  fs.symlinkSync(real, file);
  fs.writeFileSync(real, JSON.stringify(parse(MINE)));
  await merge(access("prod"));
  expect(JSON.parse(read(real)).contexts).toHaveLength(2);
  fs.writeFileSync(real, 'clusters: null\ncontexts: []\ncurrent-context: ""\nusers:\n');
  await merge(access("prod"));
  expect(Kubeconfig.read(real).context()).toEqual(access("prod"));
});

test("an entry that shares its settings through an anchor changes alone", async () => {
  await merge(access("prod", "old"));
  fs.writeFileSync(
    file,
    read().replace("  user:\n    token: old\n", "  user: &u {token: old}\n- {name: twin, user: *u}\n"),
  );
  await merge(access("prod", "new"));
  expect([...Kubeconfig.read(file).entries("user")]).toEqual([
    ["ci", { token: "new" }],
    ["twin", { token: "old" }],
  ]);
});

test.each([
  ["line 2: not valid YAML", 'users:\n  token: "hunter2\\q"\n'],
  ["is not a kubeconfig", "hunter2"],
  ['its kind is not "Config"', "kind: Secret"],
  ["its users are not a list", "users: {name: hunter2}"],
  ["several YAML documents", `${MINE}---\n${MINE}`],
  ['two contexts named "home"', `${MINE}- name: home\n`],
  ["not UTF-8", Buffer.from(`\uFEFF${MINE}`, "utf16le")],
])("a file that cannot be read is left alone: %s", async (cause, content) => {
  fs.writeFileSync(file, content);
  const { message } = await merge(access("prod")).catch((error) => error);
  expect(message).toContain(cause);
  expect(message).not.toContain("hunter2");
  expect(fs.readFileSync(file)).toEqual(Buffer.from(content));
  expect(fs.readdirSync(folder)).toEqual(["config"]);
});

test("two clusters with one context name each keep their own, in any order of updates", async () => {
  await merge(access("staging"));
  const { name } = await merge(access("prod"));
  expect(name).toMatch(/^ci-[0-9a-f]{6}$/);
  await merge(access("prod", "prod 2"));
  await merge(access("staging", "staging 2"));
  expect(context("ci")).toEqual(access("staging", "staging 2"));
  expect(context(name)).toEqual(access("prod", "prod 2", name));
  expect(Kubeconfig.read(file).entries("context").size).toBe(2);
});

test("merges that run at once lose nothing", async () => {
  const merged = await Promise.all(["a", "b", "c"].map((server) => merge(access(server))));
  expect(merged.map(({ name }) => context(name).user.token)).toEqual(["a", "b", "c"]);
});

test("a merge through a link waits for the lock of the file behind it", async () => {
  const link = path.join(folder, "link");
  fs.writeFileSync(file, MINE);
  fs.symlinkSync(file, link);
  fs.writeFileSync(`${file}.lock`, "");
  const merging = merge(access("prod"), false, [link]);
  await new Promise(setImmediate);
  fs.writeFileSync(file, `${MINE}- {name: meanwhile, context: {cluster: home, user: me}}\n`);
  fs.rmSync(`${file}.lock`);
  await merging;
  expect([...Kubeconfig.read(file).entries("context").keys()]).toEqual(["home", "meanwhile", "ci"]);
});

test("a link whose file does not exist yet stays a link", async () => {
  const link = path.join(folder, "link");
  fs.symlinkSync("config", link);
  await merge(access("prod"), false, [link]);
  expect(fs.readlinkSync(link)).toBe("config");
  expect(context("ci").user).toEqual({ token: "prod" });
});

test("a context that is taken from another cluster leaves that cluster's token in the file", async () => {
  await merge(access("prod"));
  await merge(access("staging"), true);
  expect(context("ci").user).toEqual({ token: "staging" });
  expect([...Kubeconfig.read(file).entries("user").values()]).toContainEqual({ token: "prod" });
});

test("an update keeps the user's namespace and proxy, and reaches their copies of the context", async () => {
  await merge(access("prod", "old"));
  const edited = read()
    .replace("namespace: apps", "namespace: mine\n- {name: copy, context: {cluster: ci, user: ci}}")
    .replace("    server:", "    proxy-url: socks5://127.0.0.1:1\n    insecure-skip-tls-verify: true\n    server:");
  fs.writeFileSync(file, edited);
  await merge(access("prod", "new"));
  const { cluster, user } = access("prod", "new");
  expect(context("ci").namespace).toBe("mine");
  expect(context("copy").cluster).toEqual({ ...cluster, "proxy-url": "socks5://127.0.0.1:1" });
  expect(context("copy").user).toEqual(user);
});

test.each(["home", "prod"])("a chosen name takes over that context, for %s, and no other's user", async (server) => {
  fs.writeFileSync(file, `${MINE}- {name: other, context: {cluster: home, user: me}}\n`);
  expect(await merge(access(server, "admin", "home"), true)).toMatchObject({ previousServer: "https://home.invalid" });
  expect(context("home")).toMatchObject({ cluster: { server: `https://${server}.invalid` }, user: { token: "admin" } });
  expect(context("other")).toMatchObject({ cluster: { server: "https://home.invalid" }, user: { token: "hunter2" } });
});

test("a user or a cluster that merely has the name is not overwritten", async () => {
  fs.writeFileSync(file, MINE);
  await merge(access("prod", "t", "me"));
  expect([context("home").user, context("me").user]).toEqual([{ token: "hunter2" }, { token: "t" }]);
});

test("among several files, it updates the one that has the context, and adds to the first that exists", async () => {
  const [missing, first, last] = ["missing", "first", "last"].map((name) => path.join(folder, name));
  expect((await merge(access("prod"), false, [missing, first, last])).file).toBe(last);
  fs.writeFileSync(first, "");
  expect((await merge(access("prod", "new"), false, [missing, first, last])).file).toBe(last);
  const added = await merge(access("staging"), false, [missing, first, last]);

  expect(context("ci", last).user).toEqual({ token: "new" });
  expect(context(added.name, first)).toEqual(access("staging", "staging", added.name));
  expect(added.name).not.toBe("ci");
  expect(Kubeconfig.read(first).currentContext).toBe("");
});
