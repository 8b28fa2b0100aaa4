import * as fs from "node:fs";
import * as path from "node:path";
import { parseYamlDocuments, readUserFile } from "../core/user-file";
import { dnsLabelProblem, objectNameProblem } from "../kube/names";
import { SecretReference } from "../nutanix/formats/accounts";
import { Check } from "../rules/checks";
import { valueAt } from "../rules/mapping";

/** An OpenShift component's request for Nutanix credentials. */
export interface CredentialsRequest {
  /** The request's own name, such as `openshift-machine-api-nutanix`. */
  readonly name: string;
  /** The Secret that the component reads. */
  readonly secretRef: SecretReference;
}

export interface SourcedRequest extends CredentialsRequest {
  /** Names the request, and its file, in messages. */
  readonly source: string;
}

export interface RequestsDirectory {
  readonly requests: SourcedRequest[];
  /** One sentence for each document left out. */
  readonly skipped: { readonly message: string; readonly isProbablyMistake: boolean }[];
}

const NO_PROVIDER_SPEC = "it has no spec.providerSpec with a kind. Check its indentation";

/** Finds the Nutanix requests among a directory's YAML files, by ccoctl's rules: no recursion, in name order. */
export function readRequestsDirectory(directory: string, enableTechPreview = false): RequestsDirectory {
  const found: RequestsDirectory = { requests: [], skipped: [] };
  for (const file of yamlFilesIn(directory)) {
    for (const document of parseYamlDocuments(readUserFile(file), file)) {
      const name = String(valueAt(document, "metadata", "name") ?? "");
      const isRequest = valueAt(document, "kind") === "CredentialsRequest" || providerKind(document) !== undefined;
      const source = isRequest ? `request "${name}" in ${file}` : `a document in ${file}`;
      const reason = isRequest ? reasonToSkip(document, enableTechPreview) : "it is no CredentialsRequest";
      if (reason) {
        found.skipped.push({
          message: `Skipped ${source}: ${reason}.`,
          isProbablyMistake: reason === NO_PROVIDER_SPEC,
        });
        continue;
      }
      const secretRef = checkSecretRef(valueAt(document, "spec", "secretRef"), source);
      found.requests.push({ name, source, secretRef });
    }
  }
  if (found.requests.length > 0) return found;
  const advice = "Fill it with `oc adm release extract --credentials-requests --cloud=nutanix`.";
  const reasons = found.skipped.map(({ message }) => message);
  throw new Error(
    [`${directory} has no Nutanix CredentialsRequest in a .yaml or .yml file. ${advice}`, ...reasons].join("\n"),
  );
}

export function checkSecretRef(secretRef: unknown, source: string): SecretReference {
  if (!secretRef) throw new Error(`${source} has no secretRef. Give the name and namespace of its Secret.`);
  const read = (field: string, nameProblem: Check<string>): string => {
    const value = valueAt(secretRef, field) ?? "";
    if (value === "") throw new Error(`${source} has no secretRef.${field}.`);
    const problem =
      typeof value === "string"
        ? nameProblem(value)
        : `is ${JSON.stringify(value)}, but must be text. Put it in quotes`;
    if (problem) throw new Error(`${source}: secretRef.${field} ${problem}.`);
    return value as string;
  };
  return { namespace: read("namespace", dnsLabelProblem), name: read("name", objectNameProblem) };
}

/** Refuses two requests that `target` sends to the same place. */
export function checkDistinct(requests: readonly SourcedRequest[], target: (secret: SecretReference) => string): void {
  const sources = new Map<string, string>();
  for (const { secretRef, source } of requests) {
    const earlier = sources.get(target(secretRef));
    if (earlier) throw new Error(`${earlier} and ${source} both ask for ${target(secretRef)}. Remove or change one.`);
    sources.set(target(secretRef), source);
  }
}

function yamlFilesIn(directory: string): string[] {
  if (!fs.existsSync(directory) || !fs.statSync(directory).isDirectory()) {
    throw new Error(`${directory} is no directory. Give the directory that holds the CredentialsRequest files.`);
  }
  return fs
    .readdirSync(directory, { withFileTypes: true })
    .filter((entry) => !entry.isDirectory() && /\.ya?ml$/.test(entry.name))
    .map((entry) => path.join(directory, entry.name))
    .sort();
}

function providerKind(document: unknown): unknown {
  return valueAt(document, "spec", "providerSpec", "kind") ?? undefined;
}

function reasonToSkip(request: unknown, enableTechPreview: boolean): string | undefined {
  const annotation = (name: string): unknown =>
    valueAt(request, "metadata", "annotations", `release.openshift.io/${name}`);
  if (String(annotation("delete")) === "true") return "it is marked for deletion";
  const kind = providerKind(request);
  if (kind === undefined) return NO_PROVIDER_SPEC;
  if (kind !== "NutanixProviderSpec") return `it is for another platform (${kind})`;
  const featureSet = annotation("feature-set");
  if (featureSet === undefined) return undefined;
  if (featureSet !== "TechPreviewNoUpgrade") return `it belongs to the feature set "${featureSet}"`;
  return enableTechPreview ? undefined : "it is a tech preview, and those are not enabled";
}
