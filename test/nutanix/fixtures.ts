import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";

/** Everything that YAML, JSON, HCL, a shell or the colon format could trip over. */
export const awkwardPassword = "a\"b:c #d \\ \\n $ ${x} $${y} %{z} <&> 'é漢😀} $";
export const awkwardUser = "corp\\jo";

/** How ccoctl writes that login, spelled out by hand. */
export const awkwardLoginJson =
  '{"username":"corp\\\\jo","password":"a\\"b:c #d \\\\ \\\\n $ ${x} $${y} %{z} \\u003c\\u0026\\u003e \'é漢😀} $"}';

export function credentialsFile(username: string, password: string, rest = "") {
  const quote = (text: string) => `'${text.replaceAll("'", "''")}'`;
  return `credentials:
- type: basic_auth
  data:
    prismCentral:
      username: ${quote(username)}
      password: ${quote(password)}
${rest}`;
}

export function requestFile(name: string, namespace: string, secret = "nutanix-credentials", annotations = "{}") {
  return `apiVersion: cloudcredential.openshift.io/v1
kind: CredentialsRequest
metadata:
  name: ${name}
  annotations: ${annotations}
spec:
  secretRef:
    name: ${secret}
    namespace: ${namespace}
  providerSpec:
    apiVersion: cloudcredential.openshift.io/v1
    kind: NutanixProviderSpec
`;
}

/** Call it at the top of a test file. The function it returns makes a folder of files, removed after the tests. */
export function scratchFolders() {
  const folders: string[] = [];
  afterAll(() => folders.forEach((folder) => fs.rmSync(folder, { recursive: true, force: true })));
  return (files: Record<string, string> = {}) => {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), "kubecreds nutanix "));
    folders.push(folder);
    for (const [name, text] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
      fs.writeFileSync(path.join(folder, name), text);
    }
    return folder;
  };
}

/** Stands in for Nutanix's chart. It fails unless its Secret is there first, and publishes its values. */
export function chartFiles(version: string) {
  return {
    "Chart.yaml": `apiVersion: v2\nname: stand-in\nversion: ${version}\n`,
    "templates/values.yaml": `
{{- if not (lookup "v1" "Secret" .Release.Namespace (.Values.pcSecretName | default .Values.secretName)) }}
{{- fail "the Secret is not there yet" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: chart-values
data:
  values: {{ toJson .Values | quote }}
`,
  };
}
