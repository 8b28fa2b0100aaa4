import { familyOf } from "../kinds";
import { type Identity, keyOf, type LiveEntry, type Subject } from "../model";
import { POWER, type Rights, rightsOf } from "./rights";

/** One binding, for one of its subjects. */
export interface Holding {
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
export class Access {
  /** By subject, each as its binding spells it. */
  readonly holdings = new Map<string, { subject: Subject; held: Holding[] }>();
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
        if (!this.holdings.has(key)) this.holdings.set(key, { subject: holder, held: [] });
        this.holdings.get(key)?.held.push({ subject, binding, rights });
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
  strongestOf(namespace: string | undefined, name: string): Holding | undefined {
    const groups = ["system:authenticated", "system:serviceaccounts", `system:serviceaccounts:${namespace}`];
    return [{ kind: "ServiceAccount", namespace, name }, ...groups.map((group) => ({ kind: "Group", name: group }))]
      .flatMap((subject) => this.holdings.get(keyOf(subject))?.held ?? [])
      .reduce<Holding | undefined>(
        (best, next) => (best && best.rights.power >= next.rights.power ? best : next),
        undefined,
      );
  }
}
