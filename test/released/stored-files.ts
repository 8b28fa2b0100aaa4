// The files that the command leaves with its users: an audit's baseline, a report, and the logins of `--exec`.
import * as fs from "node:fs";
import * as path from "node:path";
import type * as Library from "../../lib";
import { type Emulator, kubernetesRequest } from "../../lib/emulator";
import { start } from "../cli/kubecreds-process";
import type { Deployment } from "../support/deployment";

interface Cloud {
  readonly emulator: Emulator;
  readonly deployment: Deployment;
}

const RBAC = "rbac.authorization.k8s.io";
const labels = { app: "agent" };
const container = { name: "agent", image: "agent:1", command: ["run"], securityContext: { privileged: true } };

/** What the baseline accepts, by the path of each object's collection. A record keeps its own copy. */
const MADE_BY_HAND = {
  "/api/v1/namespaces/kube-system/serviceaccounts": { metadata: { name: "agent" } },
  [`/apis/${RBAC}/v1/clusterroles`]: {
    metadata: { name: "agent" },
    rules: [{ apiGroups: [""], resources: ["secrets"], verbs: ["get", "list"] }],
  },
  [`/apis/${RBAC}/v1/clusterrolebindings`]: {
    metadata: { name: "agent" },
    roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: "agent" },
    subjects: [{ kind: "ServiceAccount", namespace: "kube-system", name: "agent" }],
  },
  "/apis/apps/v1/namespaces/kube-system/daemonsets": {
    metadata: { name: "agent" },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { serviceAccountName: "agent", containers: [container] } },
    },
  },
};

/** A deployed project, and the command of the built package at `root`. The project's folder is also its user's home. */
export class CommandUser {
  static async deploy(cloud: Cloud, root: string) {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- the caller chooses the build
    const lib: typeof Library = require(path.join(root, "dist"));
    const deployment = cloud.deployment.synth((stack) => {
      new lib.OvhKubeProvider(stack, "ovh");
      const cluster = new lib.Cluster(stack, "prod", { region: "GRA11" });
      new lib.KubeconfigReset(stack, "rotate", { cluster });
      new lib.ClusterAccess(stack, "ci", { connection: cluster.connect(), namespace: "default", role: "view" });
    });
    fs.writeFileSync(path.join(deployment.root, "cdktf.json"), '{"language": "typescript", "app": "node app.js"}');
    await deployment.apply();
    return new CommandUser(cloud, path.join(root, "dist/cli/main.js"));
  }

  readonly home: string;
  readonly kubeId: string;
  /** What differs between two runs, by the word that stands for it in a record. */
  readonly placeholders: Record<string, string>;

  private constructor(
    private readonly cloud: Cloud,
    private readonly command: string,
  ) {
    const { deployment, emulator } = cloud;
    const { id, url } = deployment.attributes("ovhkube_cluster.prod");
    this.home = deployment.root;
    this.kubeId = id;
    this.placeholders = {
      "<home>": this.home,
      "<node>": process.execPath,
      "<terraform>": deployment.program,
      "<kubecreds>": command,
      "<api-server>": url.replace("https://", ""),
      "<ovh>": emulator.env.OVH_ENDPOINT,
      "<project>": emulator.serviceName,
      KUBE_ID: id,
    };
  }

  run(program: string, ...args: string[]) {
    const { env, program: terraform } = this.cloud.deployment;
    return start(program, args, this.home, { ...env, TERRAFORM_BINARY_NAME: terraform }).finished;
  }

  kubecreds(...args: string[]) {
    return this.run(process.execPath, this.command, ...args);
  }

  async succeed(...args: string[]) {
    const { code, output } = await this.kubecreds(...args);
    if (code !== 0) throw new Error(`kubecreds ${args.join(" ")} exited with ${code}:\n${output}`);
  }

  /** Creates or deletes objects, given as `MADE_BY_HAND` is. */
  async byHand(method: "POST" | "DELETE", objects: Record<string, { metadata: { name: string } }>) {
    const admin = await this.cloud.emulator.kubeconfig(this.kubeId);
    for (const [collection, object] of Object.entries(objects)) {
      const { status } = await (method === "POST"
        ? kubernetesRequest(admin, method, collection, object)
        : kubernetesRequest(admin, method, `${collection}/${object.metadata.name}`));
      if (status >= 300) throw new Error(`${method} ${collection} gave ${status}.`);
    }
  }

  read(file: string) {
    return fs.readFileSync(path.join(this.home, file), "utf8");
  }
}

export const filesIn = (folder: string) =>
  fs
    .readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => fs.statSync(path.join(folder, file)).isFile());

export function writeFile(file: string, text: string) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}

/** Has the command write its files, and copies them into `folder`. `kube` there stands for the user's `~/.kube`. */
export async function recordStoredFiles(user: CommandUser, folder: string) {
  await user.byHand("POST", MADE_BY_HAND);
  await user.succeed("audit", "--accept", "--baseline", "baseline.yaml", "--skip-synth");
  await user.succeed("kubeconfig", "prod", "--merge", "--exec", "--context", "admin");
  await user.succeed("kubeconfig", "--access", "ci", "--merge", "--exec", "--context", "ci", "--skip-synth");
  await user.succeed("rotate", "--yes", "--report", "report.json", "--skip-synth");

  const anonymous = (text: string) =>
    Object.entries(user.placeholders).reduce((result, [word, value]) => result.replaceAll(value, word), text);
  const record = (file: string, text: string) => writeFile(path.join(folder, anonymous(file)), anonymous(text));
  record("accepted-objects.json", `${JSON.stringify(MADE_BY_HAND, null, 2)}\n`);
  record("baseline.yaml", user.read("baseline.yaml"));
  record("report.json", withoutValuesOf(["user", "host", "ciActor"], user.read("report.json")));
  for (const file of filesIn(path.join(user.home, ".kube"))) {
    const text = user.read(path.join(".kube", file));
    const withoutCredential = withoutValuesOf(
      ["clusterCaCertificate", "clientCertificate", "clientKey", "token"],
      text,
    );
    record(path.join("kube", file), file.endsWith(".crt") ? "<ca.crt>" : withoutCredential);
  }
}

/** Puts `<name>` in the place of each string that has one of these names in a JSON text, and keeps its layout. */
function withoutValuesOf(names: string[], json: string) {
  return json.replace(new RegExp(`"(${names.join("|")})"(: ?)"[^"]*"`, "g"), '"$1"$2"<$1>"');
}
