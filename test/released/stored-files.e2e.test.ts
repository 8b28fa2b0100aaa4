import * as fs from "node:fs";
import * as path from "node:path";
import { findProgram } from "../../lib/emulator";
import { parseAdminKubeconfig } from "../../lib/ovh/kubeconfig";
import { useCloud } from "../support/cloud";
import { read, recorded, releases } from "./records";
import { CommandUser, filesIn, writeFile } from "./stored-files";

// Release 0.1.0 wrote none of these files.
const withFiles = releases.filter((release) => release !== "0.1.0");
const cloud = useCloud("terraform");
let user: CommandUser;

beforeAll(async () => {
  user = await CommandUser.deploy(cloud, path.join(__dirname, "../.."));
});

test.each(withFiles)("the baseline of %s explains what it accepted", async (release) => {
  const objects = JSON.parse(read(release, "accepted-objects.json"));
  await user.byHand("POST", objects);
  const audit = (...flags: string[]) => user.kubecreds("audit", "--skip-synth", ...flags);
  const [without, explained] = [await audit(), await audit("--baseline", recorded(release, "baseline.yaml"))];
  await user.byHand("DELETE", objects);

  expect(without).toEqual({ code: 3, output: expect.stringMatching(/ClusterRoleBinding agent/) });
  expect(explained).toMatchObject({ code: 0 });
});

/** Puts a release's kubeconfig and logins in a folder of their own, with this cluster's credentials in them. */
async function restoreLogins(release: string) {
  const admin = parseAdminKubeconfig(await cloud.emulator.kubeconfig(user.kubeId));
  const { data } = cloud.deployment.attributes("kubernetes_secret_v1.ci");
  const { clusterCaCertificate, clientCertificate, clientKey } = admin;
  const credentials = Object.entries({ clusterCaCertificate, clientCertificate, clientKey, token: data.token });
  const folder = path.join(user.home, release);
  const values = [
    ["<home>/.kube", folder],
    ...Object.entries(user.placeholders),
    ...credentials.map(([name, value]) => [`"<${name}>"`, JSON.stringify(value)]),
    ["<ca.crt>", clusterCaCertificate],
  ];
  const filled = (text: string) => values.reduce((result, [word, value]) => result.replaceAll(word, value), text);
  for (const file of filesIn(recorded(release, "kube"))) {
    writeFile(path.join(folder, filled(file)), filled(read(release, `kube/${file}`)));
  }
  return ["admin", "ci"].map((context) => [`--kubeconfig=${folder}/config`, `--context=${context}`]);
}

/** Each field of a JSON value, with its type, such as `.targets[].result string`. */
function fieldsOf(value: unknown, at = ""): string[] {
  if (typeof value !== "object" || value === null) return [`${at} ${typeof value}`];
  if (Array.isArray(value)) return value.flatMap((item) => fieldsOf(item, `${at}[]`));
  return Object.entries(value).flatMap(([name, field]) => fieldsOf(field, `${at}.${name}`));
}

test("each release's logins work and outlast a rotation, whose report has all that the release's had", async () => {
  const kubectl = await findProgram("kubectl");
  const logins = (await Promise.all(withFiles.map(restoreLogins))).flat();
  const listPods = (login: string[]) => user.run(kubectl, ...login, "get", "--raw=/api/v1/namespaces/default/pods");
  const listed = { code: 0, output: expect.stringMatching(/^\{"kind":"PodList"/) };
  for (const login of logins) expect(await listPods(login)).toEqual(listed);
  // The stored credential served, and none was fetched.
  expect(cloud.calls()).toEqual([]);

  await user.succeed("rotate", "--yes", "--report", "report.json", "--skip-synth");
  for (const login of logins) {
    expect((await listPods(login)).output).toContain("the cluster has a new CA, which is now saved");
    expect(await listPods(login)).toEqual(listed);
  }

  // The command never reads a report, but its users' scripts do.
  const report = JSON.parse(user.read("report.json"));
  for (const release of withFiles) {
    const earlier = JSON.parse(read(release, "report.json"));
    const promised = fieldsOf(earlier).filter((field) => !field.startsWith(".runBy.ciActor"));
    expect(promised.filter((field) => !fieldsOf(report).includes(field))).toEqual([]);
    const outcomeOf = ({ command, exitStatus, targets: [{ target, result, credentials }] }) => ({
      ...{ command, exitStatus, target, result },
      credentials: credentials.map(({ kind, name, verdict }) => ({ kind, name, verdict })),
    });
    expect(outcomeOf(report)).toEqual(outcomeOf(earlier));
  }
});

test.each(withFiles)("the files of %s hold no key, token or path of the machine that recorded them", (release) => {
  const logins = filesIn(recorded(release, "kube")).map((file) => `kube/${file}`);
  expect(logins.filter((file) => file.endsWith("credential.json"))).toHaveLength(2);
  for (const file of ["baseline.yaml", "report.json", ...logins]) {
    expect(fs.readFileSync(recorded(release, file), "utf8")).not.toMatch(/BEGIN|LS0tLS1C|eyJ|[\s"]\/\w|127\.0\.0\.1/);
  }
});
