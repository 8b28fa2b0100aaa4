import {
  Annotations,
  Fn,
  IAspect,
  Token,
  TerraformDataSource,
  TerraformModule,
  TerraformProvider,
  TerraformResource,
  TerraformStack,
} from "cdktf";
import { IConstruct } from "constructs";
import { addAspect } from "../../core/synthesis";
import { constructError } from "../../core/errors";
import { argumentsOf } from "../../core/fragments";
import { folderOf, isModule, providersGivenTo } from "../../core/modules";
import { perStack } from "../../core/per-stack";
import { ConnectionWiring } from "../wiring";
import { providersNeededBy } from "./module-providers";

type Content = TerraformResource | TerraformDataSource;

interface Owner {
  readonly connection: IConstruct;
  readonly wiring: ConnectionWiring;
}

/** Ties everything that lives inside a cluster to the connection that reaches it. One serves a whole stack. */
class Contents implements IAspect {
  private readonly owners = new Map<TerraformProvider, Owner>();
  /** By provider name, the one that each connection would give to a resource that names none. */
  private readonly candidates = new Map<string, Map<IConstruct, TerraformProvider>>();
  private defaultProviders?: Map<string, TerraformProvider>;

  constructor(private readonly stack: TerraformStack) {
    addAspect(stack, this);
  }

  public add(provider: TerraformProvider, owner: Owner): void {
    const other = this.owners.get(provider)?.connection ?? owner.connection;
    if (other !== owner.connection) {
      throw constructError(provider, `already belongs to ${other.node.path}. Make a provider for each connection.`);
    }
    this.owners.set(provider, owner);
    const candidates = this.candidates.get(provider.terraformResourceType) ?? new Map();
    if (!candidates.has(owner.connection) || !provider.alias) candidates.set(owner.connection, provider);
    this.candidates.set(provider.terraformResourceType, candidates);
  }

  public wiringOf(provider: TerraformProvider): ConnectionWiring | undefined {
    return this.owners.get(provider)?.wiring;
  }

  public visit(construct: IConstruct): void {
    if (isModule(construct)) {
      this.checkModule(construct);
    } else if (TerraformResource.isTerraformResource(construct)) {
      const wiring = this.bind(construct);
      if (wiring) tieToCluster(construct, wiring);
    } else if (TerraformDataSource.isTerraformDataSource(construct)) {
      this.bind(construct);
    }
  }

  private bind(content: Content): ConnectionWiring | undefined {
    const [name] = content.terraformResourceType.split("_");
    const candidates = this.candidates.get(name);
    if (candidates) content.provider ??= this.onlyProvider(content, name, candidates);
    return content.provider && this.owners.get(content.provider)?.wiring;
  }

  private onlyProvider(
    content: Content,
    name: string,
    candidates: Map<IConstruct, TerraformProvider>,
  ): TerraformProvider {
    const meanings = [...candidates.keys()].map((connection) => connection.node.path);
    const fallback = this.defaultProvider(name);
    if (fallback && !this.owners.has(fallback)) meanings.push(`the stack's own ${name} provider`);
    if (meanings.length === 1) return [...candidates.values()][0];
    const example = name === "kubernetes" || name === "helm" ? `\`provider: connection.${name}\`, or ` : "";
    throw constructError(
      content,
      `has no provider, and could mean any of: ${meanings.join(", ")}. Pass ${example}the provider that you mean.`,
    );
  }

  private defaultProvider(name: string): TerraformProvider | undefined {
    this.defaultProviders ??= new Map(
      this.stack
        .allProviders()
        .flatMap((provider) => (provider.alias ? [] : [[provider.terraformResourceType, provider]])),
    );
    return this.defaultProviders.get(name);
  }

  /** A module inherits no provider that has an alias. It would get an empty one, which knows nothing of the cluster. */
  private checkModule(module: TerraformModule): void {
    const given = providersGivenTo(module).map((provider) => provider.terraformResourceType);
    const absent = [...this.candidates.keys()].filter((name) => !given.includes(name) && !this.defaultProvider(name));
    if (absent.length === 0) return;
    const folder = folderOf(module);
    const needed = folder === undefined ? undefined : providersNeededBy(folder);
    const missing = absent.filter((name) => needed?.has(name));

    if (missing.length > 0) {
      Annotations.of(module).addWarning(
        `This module uses ${missing.join(" and ")}, but was given no such provider, so it will not reach the ` +
          "cluster. Add the connection's to its `providers`, as in `providers: [connection.kubernetes, connection.helm]`.",
      );
    } else if (!needed && !module.providers) {
      Annotations.of(module).addWarning(
        "A connection cannot see into this module. If it holds Kubernetes or Helm resources, pass it " +
          "`providers: [connection.kubernetes, connection.helm]`. If it holds none, `providers: []` ends this warning.",
      );
    }
  }
}

function tieToCluster(resource: TerraformResource, wiring: ConnectionWiring): void {
  if (wiring.contentsVersion && resource.terraformResourceType === "kubectl_manifest") {
    return applyAgainOnChange(resource, wiring.contentsVersion);
  }
  if (wiring.contentsSignal) {
    const triggers = new Set([...(resource.lifecycle?.replaceTriggeredBy ?? []), wiring.contentsSignal]);
    resource.lifecycle = { ...resource.lifecycle, replaceTriggeredBy: [...triggers] };
  }
  if (wiring.contentsSignal && resource.lifecycle?.createBeforeDestroy) {
    Annotations.of(resource).addWarning(
      "With createBeforeDestroy, the apply that wipes or replaces the cluster deletes the old object last, and so " +
        "the new one of the same name. Wipe with `kubecreds wipe`, which applies again until it is back, and not " +
        "with a taint. After a trigger or a replacement, deploy a second time.",
    );
  }
  if (wiring.createsCluster && resource.terraformResourceType === "kubernetes_manifest") {
    Annotations.of(resource).addWarning(
      "kubernetes_manifest needs the API server during plan, but this stack also creates the cluster, so its first " +
        "deploy will fail. Use `new Manifests(scope, id, { connection, objects: [manifest] })` instead.",
    );
  }
}

/**
 * The kubectl provider fails to delete an object whose CRD went in a wipe, so its resources cannot be replaced. But any
 * update applies the object again, and one more field to ignore, which no object has, makes an update.
 */
function applyAgainOnChange(manifest: TerraformResource, version: string): void {
  const own = (argumentsOf(manifest).ignore_fields ?? []) as string[];
  const marker = `kubecreds-contents-${version}`;
  const fields = Token.isUnresolved(own) ? Fn.concat([own, [marker]]) : [...new Set([...own, marker])];
  manifest.addOverride("ignore_fields", fields);
}

/** From now on, the resources of `provider` are contents of the cluster that `connection` reaches. */
export function manageContents(connection: IConstruct, wiring: ConnectionWiring, provider: TerraformProvider): void {
  contentsOf(connection).add(provider, { connection, wiring });
}

/** The wiring of the connection that has this provider, if one has. */
export function wiringOf(provider: TerraformProvider): ConnectionWiring | undefined {
  return contentsOf(provider).wiringOf(provider);
}

function contentsOf(scope: IConstruct): Contents {
  return perStack(scope, "provider-contents", (stack) => new Contents(stack));
}
