import { createHash } from "node:crypto";
import { isDefinition, JOB, objectId, ObjectRef, typeOf, withoutServerFields } from "../../../kube/object-id";
import { Refusal } from "../../../plugin/diagnostics";
import { isFields, mapFields } from "../../../plugin/values";
import { at, Mapping } from "./live-object";
import { OWNER_ANNOTATION } from "./ownership";

/** One object of the configuration. */
export interface Declared {
  readonly id: string;
  readonly ref: ObjectRef;
  readonly attribute: "objects" | "secrets";
  readonly key: string;
  readonly text: string;
  readonly digest: string;
  /** Where it came from, for messages. */
  readonly source: string;
  readonly body: Mapping;
}

export type Texts = Partial<Record<Declared["attribute"], Readonly<Record<string, unknown>> | null | symbol>>;

const SECRET_DATA = ["data", "stringData"];

const POD_SPECS: Partial<Record<string, string>> = {
  "Deployment.apps": "spec.template.spec",
  "StatefulSet.apps": "spec.template.spec",
  "DaemonSet.apps": "spec.template.spec",
  "ReplicaSet.apps": "spec.template.spec",
  "CronJob.batch": "spec.jobTemplate.spec.template.spec",
  "Job.batch": "spec.template.spec",
};

export function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, 16);
}

/** Checks the objects of a configuration or a state, by id. Those that are unknown until apply are left out. */
export function parseDeclared(texts: Texts, sources: Readonly<Record<string, string>> = {}): Map<string, Declared> {
  const declared = new Map<string, Declared>();
  for (const attribute of ["objects", "secrets"] as const) {
    const byKey = texts[attribute];
    for (const [key, text] of Object.entries(isFields(byKey) ? byKey : {})) {
      if (typeof text === "symbol") continue;
      const source = Object.hasOwn(sources, key) ? sources[key] : `${attribute}[${JSON.stringify(key)}]`;
      const object = parseObject({ attribute, key, source, text: String(text) });
      const earlier = declared.get(object.id);
      if (earlier) throw invalid(source, `${object.id} is also in ${earlier.source}. Keep only one`);
      declared.set(object.id, object);
    }
  }
  return declared;
}

function parseObject(given: Pick<Declared, "attribute" | "key" | "source" | "text">): Declared {
  const { attribute, source, text } = given;
  const body = parseJson(text);
  if (!isFields(body)) throw invalid(source, "this is not one object as JSON. Give it to jsonencode()");
  const field = (path: string): string => {
    const value = at(body, path);
    if (typeof value === "string" && value !== "") return value;
    throw invalid(source, `${path} is missing, or is not text`);
  };
  const namespace = at(body, "metadata.namespace") ? field("metadata.namespace") : undefined;
  const ref = { apiVersion: field("apiVersion"), kind: field("kind"), namespace, name: field("metadata.name") };
  const id = objectId(ref);

  // These would make the request's URL name another object.
  const isBadSegment = (part = ""): boolean => /^\.\.?$|[/%]/.test(part);
  if (isBadSegment(ref.name) || isBadSegment(namespace)) throw invalid(source, `${id} is not a valid name`);
  if (!/^([a-z0-9][a-z0-9.-]*\/)?[a-z0-9-]+$/.test(ref.apiVersion)) throw invalid(source, "apiVersion is not valid");

  if (typeOf(ref) === "Secret") {
    // The server's refusal would quote the value.
    const misshapen = SECRET_DATA.find((name) => !isFields(body[name] ?? {}));
    if (misshapen) throw invalid(source, `${misshapen} of ${id} must be a map of keys and values`);
    const entries = SECRET_DATA.flatMap((name) => Object.entries(at<Mapping>(body, name) ?? {}));
    if (entries.length > 0 && attribute !== "secrets") throw invalid(source, `${id} has data. Put it in \`secrets\``);
    const [key] = entries.find(([, value]) => typeof (value ?? "") !== "string") ?? [];
    if (key !== undefined) throw invalid(source, `the value of ${key} in ${id} must be text. Put it in quotes`);
  }
  return { ...given, id, ref, digest: digestOf(text), body };
}

/** The parser's error is dropped, because it quotes the text. */
function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function invalid(source: string, fault: string): Refusal {
  return new Refusal("Invalid object", `${source}: ${fault}.`);
}

/** What to send for an object. */
export function requestBody({ ref, text }: Declared, owner: string): Mapping {
  const body = JSON.parse(text) as Mapping & { metadata: Mapping };
  const type = typeOf(ref);
  body.metadata = withoutServerFields(body.metadata);
  // Stacks may share a namespace or a CRD, and would take the annotation from each other.
  if (!isDefinition(ref))
    body.metadata.annotations = { ...at<Mapping>(body, "metadata.annotations"), [OWNER_ANNOTATION]: owner };

  // The server does not track the keys of stringData, so one that left the code would stay.
  if (type === "Secret" && isFields(body.stringData)) {
    const encoded = mapFields(body.stringData, (value) => Buffer.from(String(value ?? "")).toString("base64"));
    body.data = { ...at<Mapping>(body, "data"), ...encoded };
    delete body.stringData;
  }
  // The server copies the name to this deprecated field, and back if the name later leaves the code.
  const pod = POD_SPECS[type] && at<Mapping>(body, POD_SPECS[type]);
  if (pod && pod.serviceAccountName) pod.serviceAccount ??= pod.serviceAccountName;

  // Controllers fill these in, and applying the placeholder would undo their work.
  if (type === "ClusterRole.rbac.authorization.k8s.io" && body.aggregationRule) delete body.rules;
  for (const holder of caBundleHolders(body)) {
    if (holder && [null, "", "Cg=="].includes(holder.caBundle as string | null)) delete holder.caBundle;
  }
  return body;
}

function caBundleHolders(body: Mapping): (Mapping | undefined)[] {
  if (body.kind === "APIService") return [at(body, "spec")];
  if (body.kind === "CustomResourceDefinition") return [at(body, "spec.conversion.webhook.clientConfig")];
  return Array.isArray(body.webhooks) ? body.webhooks.map((webhook) => at(webhook, "clientConfig")) : [];
}

/** Kubernetes deletes such a Job when it has finished, so its absence is no drift. */
export function deletesItself({ ref, body }: Declared): boolean {
  return typeOf(ref) === JOB && at(body, "spec.ttlSecondsAfterFinished") !== undefined;
}
