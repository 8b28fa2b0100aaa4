import { type Family, kindNamed } from "./kinds";
import type { Content, Entry, Fields, KubeObject, Subject } from "./model";
import { certificateContent, secretContent } from "./private/credentials";
import { at, listOf, pruned } from "./fields";
import { workloadContent } from "./private/workloads";

export const POD_SECURITY_LABEL = "pod-security.kubernetes.io/enforce";

/** What the API server fills in when a webhook, a policy or an API service leaves it out. */
const SERVER_DEFAULTS: Fields = {
  failurePolicy: "Fail",
  matchPolicy: "Equivalent",
  reinvocationPolicy: "Never",
  timeoutSeconds: 10,
  scope: "*",
  port: 443,
  insecureSkipTLSVerify: false,
};

/** Controllers renew a `caBundle` by themselves. Where the requests go is what counts. */
function withoutDefaults(fields: Fields): Content {
  return pruned(fields, (key, value) => key === "caBundle" || SERVER_DEFAULTS[key] === value);
}

function subjectOf({ kind, name, namespace }: Subject, home: string | undefined): Subject {
  return kind === "ServiceAccount" ? { kind, name, namespace: namespace || home } : { kind, name };
}

const CONTENTS: Record<Family, (object: KubeObject) => Content | undefined> = {
  role: ({ kind, metadata, rules, aggregationRule }) =>
    ({ labels: kind === "ClusterRole" ? metadata.labels : undefined, aggregationRule, rules }) as Content,
  binding: ({ metadata, roleRef, subjects }) => ({
    roleRef: { kind: String(at(roleRef).kind), name: String(at(roleRef).name) },
    subjects: listOf<Subject>(subjects).map((subject) => subjectOf(subject, metadata.namespace)),
  }),
  account: () => ({}),
  secret: secretContent,
  certificate: certificateContent,
  workload: workloadContent,
  admission: ({ webhooks, spec }) => withoutDefaults({ webhooks, spec }),
  extension: ({ spec }) => (at(spec).service ? withoutDefaults({ spec }) : undefined),
  namespace: ({ metadata: { labels } }) =>
    labels?.[POD_SECURITY_LABEL] ? { labels: { [POD_SECURITY_LABEL]: labels[POD_SECURITY_LABEL] } } : {},
  // EKS reads from it which IAM identities get in.
  mapping: ({ metadata: { namespace, name }, data }) =>
    namespace === "kube-system" && name === "aws-auth" ? { data } : undefined,
  release: ({ spec }) => at(spec),
  setting: ({ spec }) => (Object.keys(pruned(at(spec))).length > 0 ? { spec } : undefined),
};

/** The part of an object that bears on access, or nothing if no part does. */
export function entryOf(object: KubeObject): Entry | undefined {
  const kind = kindNamed(object.kind);
  const content = kind && CONTENTS[kind.family](object);
  if (!kind || !content) return undefined;
  const { name, namespace } = object.metadata;
  return { kind: kind.kind, ...(kind.isNamespaced && { namespace }), name, content: pruned(content) };
}
