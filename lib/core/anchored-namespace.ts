const NAME_LABEL = "kubernetes.io/metadata.name";
const OWNER_ANNOTATION = "kubecreds/managed-by";

interface Metadata {
  readonly name: string;
  readonly labels?: Record<string, string>;
  readonly annotations?: Record<string, string>;
}

/** For `ignoreChanges`, so that a namespace from before these anchors is left as it is. */
export const ANCHORS = [`metadata[0].labels["${NAME_LABEL}"]`, `metadata[0].annotations["${OWNER_ANNOTATION}"]`];

/**
 * The Kubernetes provider writes labels or annotations whole when it knows of none, which drops those of others, such
 * as OpenShift's range of user ids. So a namespace gets one of each from the start.
 */
export function anchored({ name, labels, annotations }: Metadata): Metadata {
  return {
    name,
    labels: { ...labels, [NAME_LABEL]: name },
    annotations: { ...annotations, [OWNER_ANNOTATION]: "terraform" },
  };
}
