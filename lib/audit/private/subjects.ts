import { byKey, type Identity, keyOf, type Status, type Subject, type Verdict } from "../model";
import { type BoundSubject, roleOf } from "./rbac-index";
import type { ClusterIndex } from "./verdicts";

export interface Grant {
  readonly binding: Identity;
  readonly role: Identity;
  /** What follows "can". They hold in the binding's namespace, or else in the whole cluster. */
  readonly rights: string;
  readonly leadsToAdmin: string[];
  readonly status: Status;
  /** What explains it. */
  readonly source?: string;
}

export interface SubjectRights extends Subject {
  readonly grants: Grant[];
}

/** Each subject with its grants, both the most powerful first. */
export function subjectsOf(verdicts: Verdict[], { rbac, aggregation }: ClusterIndex): SubjectRights[] {
  const verdictOf = new Map(verdicts.map((verdict) => [keyOf(verdict), verdict]));
  const isUnexplained = (role: Identity): boolean => {
    const verdict = verdictOf.get(keyOf(role));
    return verdict?.live !== undefined && verdict.status === "unexplained";
  };
  const isTampered = (role: Identity): boolean =>
    role.kind === "ClusterRole"
      ? aggregation.contributors(role.name).some((name) => isUnexplained({ ...role, name }))
      : isUnexplained(role);

  const grantOf = ({ subject, binding, rights }: BoundSubject): Grant => {
    const { kind, namespace, name, content } = binding;
    const role = roleOf(binding);
    const { status, expected } = verdictOf.get(keyOf(binding)) as Verdict;
    // A subject that someone added to a binding leaves its other subjects explained.
    const isExpected =
      status !== "unexplained" ||
      (JSON.stringify(expected?.content.roleRef) === JSON.stringify(content.roleRef) &&
        expected?.content.subjects?.some((other) => keyOf(other) === keyOf(subject)));
    const reason = isExpected && !isTampered(role) ? expected : undefined;
    return {
      binding: { kind, namespace, name },
      role,
      rights: rights.words,
      leadsToAdmin: rights.leadsToAdmin,
      status: reason?.status ?? "unexplained",
      source: reason?.source,
    };
  };

  const byPower = ({ rights: a }: BoundSubject, { rights: b }: BoundSubject): number =>
    b.power - a.power || b.leadsToAdmin.length - a.leadsToAdmin.length;
  return [...rbac.subjects.values()]
    .map(({ subject, bindings }) => ({
      subject,
      bindings: bindings.toSorted((a, b) => byPower(a, b) || byKey(a.binding, b.binding)),
    }))
    .sort((a, b) => byPower(a.bindings[0], b.bindings[0]) || byKey(a.subject, b.subject))
    .map(({ subject, bindings }) => ({ ...subject, grants: bindings.map(grantOf) }));
}
