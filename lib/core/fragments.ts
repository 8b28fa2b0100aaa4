import type { TerraformElement, TerraformProvider, TerraformResource } from "cdktf";

// cdktf merges what each element's toTerraform() gives into the stack's JSON. It does not promise that shape.

/** cdktf's own type, since jsii lets no override change it. */
export type Fragment = ReturnType<TerraformElement["toTerraform"]>;

type Body = Record<string, unknown>;

/** What a resource would write in its block, under Terraform's names and with tokens unresolved. */
export function argumentsOf(resource: TerraformResource): Body {
  return resource.toTerraform().resource[resource.terraformResourceType][resource.friendlyUniqueId];
}

/** The same for a provider. */
export function settingsOf(provider: TerraformProvider): Body {
  return provider.toTerraform().provider[provider.terraformResourceType][0];
}

/** The fragment for a kind of block that cdktf does not know, such as `ephemeral`, with the user's overrides. */
export function blockFragment(element: TerraformElement, keyword: string, type: string, body: Body): unknown {
  return { [keyword]: { [type]: { [element.friendlyUniqueId]: { ...body, ...element["rawOverrides"] } } } };
}

/** Adds `settings` to a provider's fragment as they are. cdktf would put every key, even a header's name, in snake case. */
export function withSettings(fragment: { provider: Record<string, Body[]> }, settings: Body): unknown {
  const [[name, [own]]] = Object.entries(fragment.provider);
  return { ...fragment, provider: { [name]: [{ ...settings, ...own }] } };
}
