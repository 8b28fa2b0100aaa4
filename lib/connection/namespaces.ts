import { TerraformProvider, TerraformResource, TerraformStack } from "cdktf";
import { IConstruct } from "constructs";
import { perStack } from "../core/per-stack";

interface Maker {
  readonly resource: TerraformResource;
  /** The connection's Kubernetes provider, which stands for the cluster. */
  readonly provider?: TerraformProvider;
}

type TypedNamespace = TerraformResource & { readonly metadataInput?: { name?: string } };

/** Who makes which namespace in a stack, so that an object can wait for one that it names with a plain string. */
export class Namespaces {
  public static of(scope: IConstruct): Namespaces {
    return perStack(scope, "namespaces", (stack) => new Namespaces(stack));
  }

  private readonly makers = new Map<string | undefined, Maker[]>();
  private hasSearched = false;

  private constructor(private readonly stack: TerraformStack) {}

  /** For a namespace that is no resource of its own. */
  public add(name: string | undefined, maker: Maker): void {
    this.makers.set(name, [...(this.makers.get(name) ?? []), maker]);
  }

  /** Call it at synth, when the stack is complete. */
  public makersOf(name: string, cluster: TerraformProvider | undefined): TerraformResource[] {
    if (!this.hasSearched) this.search();
    const makers = this.makers.get(name) ?? [];
    return makers.filter(({ provider }) => !provider || provider === cluster).map(({ resource }) => resource);
  }

  private search(): void {
    this.hasSearched = true;
    for (const resource of this.stack.node.findAll().filter(TerraformResource.isTerraformResource)) {
      if (!/^kubernetes_namespace(_v1)?$/.test(resource.terraformResourceType)) continue;
      this.add((resource as TypedNamespace).metadataInput?.name, { resource, provider: resource.provider });
    }
  }
}

const NAME_LABEL = "kubernetes.io/metadata.name";
const OWNER_ANNOTATION = "kubecreds/managed-by";

interface Metadata {
  readonly name: string;
  readonly labels?: Record<string, string>;
  readonly annotations?: Record<string, string>;
}

/** For `ignoreChanges`, so that a namespace that was made without them is left as it is. */
export const OWN_METADATA = [`metadata[0].labels["${NAME_LABEL}"]`, `metadata[0].annotations["${OWNER_ANNOTATION}"]`];

/**
 * The Kubernetes provider writes labels or annotations whole when it knows of none, which drops those of others, such
 * as OpenShift's range of user ids. So a namespace gets one of each from the start.
 */
export function withOwnMetadata({ name, labels, annotations }: Metadata): Metadata {
  return {
    name,
    labels: { ...labels, [NAME_LABEL]: name },
    annotations: { ...annotations, [OWNER_ANNOTATION]: "terraform" },
  };
}
