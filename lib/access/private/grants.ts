import type { ClusterRoleV1 } from "@cdktf/provider-kubernetes/lib/cluster-role-v1";
import type { RoleV1, RoleV1Rule } from "@cdktf/provider-kubernetes/lib/role-v1";
import { ITerraformDependable, TerraformProvider, TerraformResource, Token } from "cdktf";
import { Construct } from "constructs";
import { prebuilt } from "../../bindings/prebuilt";
import { literal } from "../../core/literal";
import { RBAC_GROUP } from "../../kube/names";
import { place } from "../placement";
import { addDependencies } from "../../core/dependencies";
import { PolicyRule } from "./policy-rules";
import { Rights } from "./rights";

export interface BindingSubject {
  readonly kind: "ServiceAccount" | "User" | "Group";
  readonly apiGroup?: string;
  readonly name: string;
  readonly namespace: string;
}

export interface GrantsProps {
  readonly provider: TerraformProvider;
  readonly dependsOn?: ITerraformDependable[];
  /** Starts the name of every role and binding. */
  readonly name: string;
  readonly subjects: BindingSubject[];
  /** None means the whole cluster. */
  readonly namespaces?: string[];
  /** Made to wait for every binding, so that whatever uses the credential finds its rights in place. */
  readonly credential?: TerraformResource;
}

interface Target {
  /** Stays the same when other namespaces are added, removed or reordered. */
  readonly idSuffix: string;
  readonly name: string;
  readonly namespace?: string;
}

/** The roles and bindings that give some subjects their rights, in each namespace or in the whole cluster. */
export class Grants implements Rights {
  public readonly namespaces?: string[];
  public readonly clusterRoles: string[] = [];
  public readonly rules: PolicyRule[] = [];
  public isEmpty = true;

  private readonly targets: Target[];
  private roles?: (RoleV1 | ClusterRoleV1)[];

  constructor(
    private readonly scope: Construct,
    private readonly props: GrantsProps,
  ) {
    const { name, namespaces } = props;
    this.namespaces = namespaces;
    let tokens = 0;
    // A namespace that is a token has only its position to go by. The objects' names carry that too, or Terraform
    // would create one under its new address while the same one, under the old address, is still being deleted.
    this.targets = namespaces?.map((namespace) =>
      Token.isUnresolved(namespace)
        ? { idSuffix: `_${++tokens}`, name: `${name}:${tokens}`, namespace }
        : { idSuffix: `-in-${namespace}`, name, namespace },
    ) ?? [{ idSuffix: "", name }];
  }

  public bindClusterRole(id: string, clusterRole: string): void {
    this.clusterRoles.push(clusterRole);
    for (const target of this.targets) this.bind(id, target, "ClusterRole", literal(clusterRole));
  }

  public addRules(rules: PolicyRule[]): void {
    this.rules.push(...literal(rules));
    this.roles ??= this.targets.map((target) => this.createRole(target));
    for (const role of this.roles) role.putRule([...this.rules] as RoleV1Rule[]);
  }

  private createRole(target: Target): RoleV1 | ClusterRoleV1 {
    const { provider, dependsOn } = this.props;
    const { idSuffix, name, namespace } = target;
    const config = { provider, dependsOn, metadata: { name, namespace }, rule: [] };
    const role = new (namespace ? prebuilt.RoleV1 : prebuilt.ClusterRoleV1)(this.scope, `rules${idSuffix}`, config);
    this.bind("rules", target, namespace ? "Role" : "ClusterRole", place(this.scope, role).metadata.name);
    return role;
  }

  private bind(id: string, { idSuffix, name, namespace }: Target, kind: string, roleName: string): void {
    const { provider, dependsOn, subjects, credential } = this.props;
    const Binding = namespace ? prebuilt.RoleBindingV1 : prebuilt.ClusterRoleBindingV1;
    const binding = new Binding(this.scope, `${id}-binding${idSuffix}`, {
      provider,
      dependsOn,
      metadata: { name: `${name}:${id}`, namespace },
      roleRef: { apiGroup: RBAC_GROUP, kind, name: roleName },
      subject: subjects,
    });
    place(this.scope, binding);
    this.isEmpty = false;
    if (credential) addDependencies(credential, [binding]);
  }
}
