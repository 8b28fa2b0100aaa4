import {
  Annotations,
  IAspect,
  TerraformDataSource,
  TerraformModule,
  TerraformProvider,
  TerraformResource,
  TerraformStack,
} from "cdktf";
import { IConstruct } from "constructs";
import { addAspect } from "../../core/aspects";
import { constructError } from "../../core/errors";
import { perStack } from "../../core/per-stack";
import { ConnectionWiring } from "../wiring";

type ProviderName = "kubernetes" | "helm";
type Connection = IConstruct & Record<ProviderName, TerraformProvider>;
type Content = TerraformResource | TerraformDataSource;

/** Ties everything that lives inside a cluster to the connection that reaches it. One serves a whole stack. */
class Contents implements IAspect {
  private readonly connections: Connection[] = [];
  private readonly wirings = new Map<TerraformProvider, ConnectionWiring>();
  private unaliasedProviders?: Set<string>;

  constructor(private readonly stack: TerraformStack) {
    addAspect(stack, this);
  }

  public add(connection: Connection, wiring: ConnectionWiring): void {
    this.connections.push(connection);
    this.wirings.set(connection.kubernetes, wiring).set(connection.helm, wiring);
  }

  public visit(construct: IConstruct): void {
    if (isModule(construct)) {
      Annotations.of(construct).addWarning(
        "A connection cannot see into a module. If this one holds Kubernetes or Helm resources, pass it " +
          "`providers: [connection.kubernetes, connection.helm]`, and deploy a second time after a full reset " +
          "or a replacement of the cluster.",
      );
    } else if (TerraformResource.isTerraformResource(construct)) {
      const wiring = this.bind(construct);
      if (wiring) tieToCluster(construct, wiring);
    } else if (TerraformDataSource.isTerraformDataSource(construct)) {
      this.bind(construct);
    }
  }

  private bind(content: Content): ConnectionWiring | undefined {
    const [name] = content.terraformResourceType.split("_");
    if (name !== "kubernetes" && name !== "helm") return undefined;
    content.provider ??= this.onlyProvider(content, name);
    return this.wirings.get(content.provider);
  }

  private onlyProvider(content: Content, name: ProviderName): TerraformProvider {
    this.unaliasedProviders ??= new Set(
      this.stack.allProviders().flatMap((provider) => (provider.alias ? [] : provider.terraformResourceType)),
    );
    const candidates = this.connections.map((connection) => connection.node.path);
    if (this.unaliasedProviders.has(name)) candidates.push(`the stack's own ${name} provider`);
    if (candidates.length === 1) return this.connections[0][name];
    throw constructError(
      content,
      `has no provider, and could mean any of: ${candidates.join(", ")}. Pass \`provider: connection.${name}\`, or the provider that you mean.`,
    );
  }
}

function isModule(construct: IConstruct): construct is TerraformModule {
  return "source" in construct && "addProvider" in construct;
}

function tieToCluster(resource: TerraformResource, wiring: ConnectionWiring): void {
  if (wiring.contentsSignal) {
    const triggers = new Set([...(resource.lifecycle?.replaceTriggeredBy ?? []), wiring.contentsSignal]);
    resource.lifecycle = { ...resource.lifecycle, replaceTriggeredBy: [...triggers] };
  }
  if (wiring.contentsSignal && resource.lifecycle?.createBeforeDestroy) {
    Annotations.of(resource).addWarning(
      "createBeforeDestroy spreads to all that this depends on. A ClusterReset then fires only through a trigger, " +
        "not by taint. And after a full reset or a replacement of the cluster, Terraform deletes the old objects " +
        "last, and with them the new ones of the same name: deploy a second time.",
    );
  }
  if (wiring.createsCluster && resource.terraformResourceType === "kubernetes_manifest") {
    Annotations.of(resource).addWarning(
      "kubernetes_manifest needs the API server during plan, but this stack also creates the cluster, so its first " +
        "deploy will fail. Move the manifest into a Helm chart, or into a second stack that calls `cluster.connect(this)`.",
    );
  }
}

export function manageContents(connection: Connection, wiring: ConnectionWiring): void {
  perStack(connection, "contents", (stack) => new Contents(stack)).add(connection, wiring);
}
