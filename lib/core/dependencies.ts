import {
  dependable,
  ITerraformDependable,
  TerraformElement,
  TerraformProvider,
  TerraformResource,
  TerraformStack,
} from "cdktf";
import { referencesIn } from "./references";

export function addDependencies(resource: TerraformResource, dependencies: ITerraformDependable[] = []): void {
  if (dependencies.length > 0) resource.dependsOn = [...(resource.dependsOn ?? []), ...dependencies.map(dependable)];
}

/**
 * What depends on what in a stack, as far as synth can tell. It may see a dependency that Terraform does not, where
 * plain text looks like a reference. Make it at synth, when the stack is complete.
 */
export class DependencyGraph {
  private readonly byName = new Map<string, TerraformElement[]>();
  private readonly referred = new Map<TerraformElement, TerraformElement[]>();

  constructor(private readonly stack: TerraformStack) {
    for (const element of stack.node.findAll().filter(TerraformElement.isTerraformElement)) {
      const name = TerraformProvider.isTerraformProvider(element)
        ? providerName(element.terraformResourceType, element.alias)
        : element.friendlyUniqueId;
      this.byName.set(name, [...(this.byName.get(name) ?? []), element]);
    }
  }

  /** Whether `value`, which may hold tokens, depends on an element that passes `test`, directly or not. */
  public leadsTo(value: unknown, test: (element: TerraformElement) => boolean): boolean {
    const reached = new Set(this.elementsIn(value));
    for (const element of reached) {
      if (test(element)) return true;
      for (const next of this.dependenciesOf(element)) reached.add(next);
    }
    return false;
  }

  private dependenciesOf(element: TerraformElement): TerraformElement[] {
    const referred = this.referred.get(element) ?? this.elementsIn(element.toTerraform());
    this.referred.set(element, referred);
    // Aspects add to `dependsOn` and choose providers, so those are read anew each time.
    const { dependsOn = [], provider, terraformResourceType: type = "" } = element as TerraformResource;
    const providers = provider ? [provider] : (this.byName.get(providerName(type.split("_")[0])) ?? []);
    return [...referred, ...this.elementsIn(dependsOn), ...providers];
  }

  private elementsIn(value: unknown): TerraformElement[] {
    return [...new Set(referencesIn(this.stack, value))].flatMap((reference) => {
      const [first, second, third] = reference.split(".");
      const name = first === "data" || first === "ephemeral" ? third : second;
      return this.byName.get(providerName(first, second)) ?? this.byName.get(name) ?? [];
    });
  }
}

/** A connection's providers share one alias, so the type is part of the name. */
function providerName(type: string, alias = ""): string {
  return `provider ${type}.${alias}`;
}
