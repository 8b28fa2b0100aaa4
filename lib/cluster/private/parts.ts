import { TerraformElement, TerraformStack } from "cdktf";
import { IConstruct } from "constructs";
import { perStack } from "../../core/per-stack";

/**
 * The order in which one apply works on a cluster. Restrictions follow a wipe at once, as it leaves the API server
 * open to all, and the connection comes last, so that contents arrive after all else and leave first.
 */
const STAGES = { wipe: 0, restrictions: 1, setting: 2, rotation: 2, connection: 3 };
export type Role = keyof typeof STAGES;

export interface Part {
  readonly address: string;
  /** For a reset, the address of its witness, which comes after it and finishes its work. */
  readonly witness?: string;
  dependsOn?: string[];
}

export function dependOn(dependent: Omit<Part, "address">, { address, witness = address }: Part): void {
  dependent.dependsOn = [...(dependent.dependsOn ?? []), witness];
}

/** The resources that one stack has for one cluster. They may be declared in any order. */
export class ClusterParts {
  public static of(cluster: IConstruct, scope: IConstruct): ClusterParts {
    const byCluster = perStack(TerraformStack.of(scope), "parts", () => new Map<IConstruct, ClusterParts>());
    const parts = byCluster.get(cluster) ?? new ClusterParts();
    byCluster.set(cluster, parts);
    return parts;
  }

  private readonly parts: { role: Role; part: Part }[] = [];
  private readonly listeners: ((role: Role, part: Part) => void)[] = [];

  public add(role: Role, part: Part): void {
    this.order(role, part);
    this.parts.push({ role, part });
    for (const listener of this.listeners) listener(role, part);
  }

  /** Puts `follower` after the parts of earlier stages, without making it a part. */
  public order(role: Role, follower: Omit<Part, "address">): void {
    const earlier = (Object.keys(STAGES) as Role[]).filter((other) => STAGES[other] < STAGES[role]);
    this.forEach(earlier, (part) => dependOn(follower, part));
  }

  /** Calls back for each part with one of `roles`, present or future. */
  public forEach(roles: Role[], callback: (part: Part) => void): void {
    const listener = (role: Role, part: Part): void => void (roles.includes(role) && callback(part));
    for (const { role, part } of this.parts) listener(role, part);
    this.listeners.push(listener);
  }

  /** Sets an attribute to the ids of the resets in `role`. It stays null until one of them fires. */
  public signal(role: "wipe" | "rotation", element: TerraformElement, attribute: string): void {
    const ids: string[] = [];
    this.forEach([role], ({ address, witness }) => {
      ids.push(`${address}.reset_id`);
      if (witness && role === "rotation") ids.push(`${witness}.reset_id`);
      const joined = `join(",", compact([${ids.join(", ")}]))`;
      element.addOverride(attribute, ids.length === 1 ? `\${${ids[0]}}` : `\${${joined} == "" ? null : ${joined}}`);
    });
  }

  public firstOfType(type: string): Part | undefined {
    return this.parts.find(({ part }) => part.address.startsWith(`${type}.`))?.part;
  }
}
