import { groupsOfAccount } from "../../kube/rbac";
import { familyOf } from "../kinds";
import { type Identity, keyOf, type LiveEntry, type Subject } from "../model";
import { POWER, type Rights, rightsOf } from "./rights";

/** One binding, for one of its subjects. */
export interface BoundSubject {
  readonly subject: Subject;
  readonly binding: LiveEntry;
  readonly rights: Rights;
}

export function roleOf({ namespace, content }: LiveEntry): Identity {
  const { kind = "", name = "" } = content.roleRef ?? {};
  return kind === "Role" ? { kind, namespace, name } : { kind, name };
}

/** A service account can also be bound under its user name. */
function canonical(subject: Subject): Subject {
  const [, namespace, name] = /^system:serviceaccount:([^:]+):([^:]+)$/.exec(subject.name) ?? [];
  return subject.kind === "User" && name ? { kind: "ServiceAccount", namespace, name } : subject;
}

/** Who may do what, by a cluster's roles and bindings as they are. */
export class RbacIndex {
  /** Each subject with its bindings, by key. */
  readonly subjects = new Map<string, { subject: Subject; bindings: BoundSubject[] }>();
  private readonly roles = new Map<string, LiveEntry>();
  private readonly boundRoles = new Set<string>();
  private readonly rights = new Map<string, Rights>();

  constructor(entries: LiveEntry[]) {
    for (const role of entries.filter((entry) => familyOf(entry) === "role")) this.roles.set(keyOf(role), role);
    for (const binding of entries.filter((entry) => familyOf(entry) === "binding")) {
      const rights = this.rightsOf(binding);
      for (const subject of binding.content.subjects ?? []) {
        this.boundRoles.add(keyOf(roleOf(binding)));
        const holder = canonical(subject);
        const key = keyOf(holder);
        if (!this.subjects.has(key)) this.subjects.set(key, { subject: holder, bindings: [] });
        this.subjects.get(key)?.bindings.push({ subject, binding, rights });
      }
    }
  }

  isBound(role: Identity): boolean {
    return this.boundRoles.has(keyOf(role));
  }

  rightsOf(binding: LiveEntry): Rights {
    const role = keyOf(roleOf(binding));
    const key = `${binding.kind} ${role}`;
    const rights = this.rights.get(key) ?? rightsOf(this.roles.get(role)?.content.rules ?? [], !binding.namespace);
    this.rights.set(key, rights);
    // The accounts of Kubernetes' own controllers live there, and some of them can make anyone an admin.
    const reachesControllers = binding.namespace === "kube-system" && rights.power >= POWER.escalatesInNamespace;
    return reachesControllers ? { ...rights, power: POWER.escalates } : rights;
  }

  /** The most powerful of what an account holds, by itself or through its groups. */
  strongestOf(namespace: string | undefined, name: string): BoundSubject | undefined {
    const groups = groupsOfAccount(namespace).map((group) => ({ kind: "Group", name: group }));
    return [{ kind: "ServiceAccount", namespace, name }, ...groups]
      .flatMap((subject) => this.subjects.get(keyOf(subject))?.bindings ?? [])
      .reduce<BoundSubject | undefined>(
        (best, next) => (best && best.rights.power >= next.rights.power ? best : next),
        undefined,
      );
  }
}
