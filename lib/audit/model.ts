import type { Rule } from "../kube/rbac";

export type { Rule };
export type Fields = Record<string, unknown>;
export type Labels = Record<string, string>;

/** An object as the API server lists it, or as a manifest gives it. */
export interface KubeObject extends Fields {
  readonly kind: string;
  readonly metadata: {
    readonly name: string;
    readonly namespace?: string;
    readonly uid?: string;
    readonly creationTimestamp?: string;
    readonly deletionTimestamp?: string;
    readonly generation?: number;
    readonly labels?: Labels;
    readonly annotations?: Labels;
    readonly finalizers?: string[];
    readonly ownerReferences?: OwnerReference[];
  };
}

export interface OwnerReference {
  readonly apiVersion?: string;
  readonly kind: string;
  readonly name: string;
  readonly uid: string;
  readonly controller?: boolean;
}

export interface Subject {
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
}

export interface Selector {
  readonly matchLabels?: Labels;
  readonly matchExpressions?: { readonly key: string; readonly operator: string; readonly values?: string[] }[];
}

/** The part of an object that bears on access, without what the server fills in. It holds no secret. */
export interface Content extends Fields {
  readonly rules?: Rule[];
  readonly aggregationRule?: { readonly clusterRoleSelectors?: Selector[] };
  readonly labels?: Labels;
  readonly roleRef?: { readonly kind: string; readonly name: string };
  readonly subjects?: Subject[];
}

export interface Identity {
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
}

/** Something that gives a way in, or changes what someone may do. */
export interface Entry extends Identity {
  readonly content: Content;
}

/** An entry that is in the cluster. */
export interface LiveEntry extends Entry {
  readonly object: KubeObject;
}

export type Status = "declared" | "default" | "accepted" | "unexplained";

/** What an entry should hold, according to a source that the cluster's admins cannot edit. */
export interface Expectation extends Entry {
  readonly status: Exclude<Status, "unexplained">;
  /** In words, such as `stack prod, kubernetes_role_v1.ci`. */
  readonly source: string;
  /** What earlier Kubernetes releases gave it. An upgrade adds to a default object, and takes nothing away. */
  readonly earlier?: Content[];
  /** Whether its absence is a finding. */
  readonly isRequired?: boolean;
  /** The stack whose deploy puts it back. */
  readonly stack?: string;
  /** The whole object, where no deploy puts it back. */
  readonly manifest?: KubeObject;
}

/** The outcome for one object. An unexplained one becomes a finding. */
export interface Verdict extends Identity {
  readonly status: Status;
  /** Absent if the object is missing. */
  readonly live?: LiveEntry;
  /** What explains it or, if it is unexplained, what it differs from. */
  readonly expected?: Expectation;
  /** For an unexplained workload that names another as its owner: how the two differ. */
  readonly owned?: { readonly owner: string; readonly differences: string[]; readonly wanted: Content };
  /** If it is unexplained only because it could not be checked: why not. */
  readonly uncheckedReason?: string;
}

/** A Helm release in state. */
export interface Release {
  readonly name: string;
  readonly namespace: string;
  /** The chart's name and version. */
  readonly chart: string;
  /** Its stack and address, as in the `source` of its expectations. */
  readonly source: string;
  /** Whether it is known to be in this cluster. */
  readonly isPlaced: boolean;
  /** Why its chart was not rendered. */
  readonly failure?: string;
  /** Why its chart may render otherwise than it was installed. */
  readonly limitation?: string;
  /** What Helm's records in the cluster list. They never explain an object. */
  readonly recorded?: { readonly objects: Expectation[]; readonly isComplete: boolean };
}

/** No name can hold a slash, so this tells any two objects apart. */
export function keyOf({ kind, namespace = "", name }: Identity): string {
  return `${kind}/${namespace}/${name}`;
}

export function byKey(a: Identity, b: Identity): number {
  const [first, second] = [keyOf(a), keyOf(b)];
  return Number(first > second) - Number(first < second);
}

/** Whether a label selector picks an object with these labels. */
export function selects({ matchLabels = {}, matchExpressions = [] }: Selector, labels: Labels = {}): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => {
      const isListed =
        operator === "In" || operator === "NotIn" ? values.includes(labels[key]) : Object.hasOwn(labels, key);
      return isListed === (operator === "In" || operator === "Exists");
    })
  );
}
