import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { buildSync } from "esbuild";

/** Quotes, a newline, and what YAML, Terraform, Helm and the templates themselves would each expand. */
export const AWKWARD = `a: "b" 'c' \\ # \${x} $NAMESPACE %{y} {{ z }} é\n---\nkind: Secret`;

/** A folder that is removed after the file's tests. */
export function scratch() {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "kubecreds workspace "));
  afterAll(() => fs.rmSync(root, { recursive: true, force: true }));
  let count = 0;
  const write = (text: string, name = `file-${++count}`) => {
    const file = path.join(root, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
    return file;
  };
  return { root, write };
}

export function hookEnvText(changes: Record<string, string> = {}) {
  const variables = {
    K8S_USERNAME_PREFIX: "prod-",
    NAMESPACE_PREFIX: "user-",
    NETWORK_POLICY_ALLOW_CIDR: "10.0.0.5/32",
    IDP_ISSUER_URL: "https://idp.test/realms/main",
    CLIENT_ID: "ondemand",
    CLIENT_SECRET: "the-client-secret",
    ...changes,
  };
  return Object.entries(variables)
    .map(([name, value]) => `${name}='${value.replaceAll("'", "'\\''")}'\n`)
    .join("");
}

/** Bundles the command, so that each run is a quick process of its own with only the given environment. */
export function workspaceCli(root: string) {
  const program = path.join(root, "workspace.js");
  const contents = `require("./lib/cli/workspace").workspaceCommand().parseAsync().catch((error) => {
    console.error(error.message);
    process.exitCode = 1;
  });`;
  const resolveDir = path.resolve(__dirname, "../..");
  buildSync({ stdin: { contents, resolveDir }, bundle: true, platform: "node", outfile: program });
  return (args: string[], env: Record<string, string> = {}) =>
    spawnSync(process.execPath, [program, ...args], {
      encoding: "utf8",
      env: { PATH: process.env.PATH, HOME: root, ...env },
    });
}

/** Site templates of typed kinds, and of kinds that go through Helm. */
export const SITE_TEMPLATE = `
apiVersion: v1
kind: ConfigMap
metadata: { name: site, annotations: { note: \${NOTE} } }
data:
  camelKey: $NOTE
  owner: "\${ONDEMAND_USERNAME} in $NAMESPACE"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: events }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: events }
subjects: [{ kind: User, name: $ONDEMAND_USERNAME }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: events }
rules: [{ apiGroups: [""], resources: [events], verbs: [list] }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: dns-only }
spec:
  podSelector: { matchLabels: { jobKind: batch } }
  egress: [{ ports: [{ port: 53, protocol: UDP }], to: [{ namespaceSelector: {} }] }]
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: quota
  annotations: { note: $NOTE }
spec:
  hard: { pods: $PODS }
---
apiVersion: v1
kind: LimitRange
metadata: { name: limits }
spec:
  limits: [{ type: Container, default: { memory: 1Gi } }]
`;
