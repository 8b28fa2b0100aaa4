import {
  IResolvable,
  ref,
  TerraformDataSource,
  TerraformElement,
  TerraformMetaArguments,
  TerraformProvider,
  TerraformResource,
  TerraformResourceConfig,
} from "cdktf";
import { Construct } from "constructs";
import { blockFragment, Fragment, withSettings } from "../core/fragments";
import { listReset } from "../core/inventory";
import { addressOf } from "../core/references";
import { Layout, toArguments } from "./arguments";
import { PROVIDER_SOURCE, providerVersion } from "./install";
import { installAtSynth } from "./install/at-synth";

const PROVIDER_NAME = "ovhkube";
const RESET_KINDS: Partial<Record<string, "rotation" | "wipe">> = {
  ovhkube_kubeconfig_reset: "rotation",
  ovhkube_reset: "wipe",
};

export interface BlockType {
  readonly name: string;
  readonly layout: Layout;
}

function elementConfig(type: BlockType, config: TerraformMetaArguments): TerraformResourceConfig {
  return { ...config, terraformResourceType: type.name, terraformGeneratorMetadata: { providerName: PROVIDER_NAME } };
}

export abstract class ResourceBlock extends TerraformResource {
  private readonly arguments: Record<string, unknown>;

  constructor(scope: Construct, id: string, type: BlockType, config: TerraformMetaArguments) {
    super(scope, id, elementConfig(type, config));
    this.arguments = toArguments(type.layout, config);
    const kind = RESET_KINDS[type.name];
    if (kind) listReset(this, kind, this);
  }

  /** What Terraform calls it, as in `terraform taint`. */
  public get address(): string {
    return addressOf(this);
  }

  protected synthesizeAttributes(): Record<string, unknown> {
    return { ...this.arguments };
  }
}

export abstract class DataBlock extends TerraformDataSource {
  private readonly arguments: Record<string, unknown>;

  constructor(scope: Construct, id: string, type: BlockType, config: TerraformMetaArguments) {
    super(scope, id, elementConfig(type, config));
    this.arguments = toArguments(type.layout, config);
  }

  /** What Terraform calls it. */
  public get address(): string {
    return `data.${this.terraformResourceType}.${this.friendlyUniqueId}`;
  }

  protected synthesizeAttributes(): Record<string, unknown> {
    return { ...this.arguments };
  }
}

export interface ProviderChoice {
  /** @default - the stack's `OvhKubeProvider` that has no alias */
  readonly provider?: TerraformProvider;
}

/** A kind of block for which cdktf has no class. */
abstract class PassThroughBlock extends TerraformElement {
  protected readonly arguments: Record<string, unknown>;
  private readonly provider?: TerraformProvider;

  constructor(
    scope: Construct,
    id: string,
    private readonly keyword: string,
    private readonly type: BlockType,
    config: ProviderChoice,
  ) {
    super(scope, id, `${keyword}.${type.name}`);
    this.arguments = toArguments(type.layout, config);
    this.provider = config.provider;
  }

  /** What Terraform calls it. */
  public get address(): string {
    return `${this.keyword}.${this.type.name}.${this.friendlyUniqueId}`;
  }

  public toTerraform(): Fragment {
    return blockFragment(this, this.keyword, this.type.name, { ...this.body(), provider: this.provider?.fqn });
  }

  protected abstract body(): object;
}

export abstract class EphemeralBlock extends PassThroughBlock {
  constructor(scope: Construct, id: string, type: BlockType, config: ProviderChoice) {
    super(scope, id, "ephemeral", type, config);
  }

  public interpolationForAttribute(name: string): IResolvable {
    return ref(`${this.address}.${name}`, this.cdktfStack);
  }

  protected body(): object {
    return this.arguments;
  }
}

export abstract class ActionBlock extends PassThroughBlock {
  constructor(scope: Construct, id: string, type: BlockType, config: ProviderChoice) {
    super(scope, id, "action", type, config);
  }

  protected body(): object {
    return { config: this.arguments };
  }
}

export interface ProviderAlias {
  /** Tells several configurations of the provider apart. @default - none */
  readonly alias?: string;
}

export abstract class ProviderBlock extends TerraformProvider {
  private readonly arguments: Record<string, unknown>;
  private aliasName?: string;

  constructor(scope: Construct, id: string, type: BlockType, config: ProviderAlias) {
    super(scope, id, {
      terraformResourceType: type.name,
      terraformProviderSource: PROVIDER_SOURCE,
      terraformGeneratorMetadata: { providerName: PROVIDER_NAME, providerVersion: providerVersion() },
    });
    this.arguments = toArguments(type.layout, config);
    this.aliasName = config.alias;
    installAtSynth(this);
  }

  public get alias(): string | undefined {
    return this.aliasName;
  }

  public set alias(alias: string | undefined) {
    this.aliasName = alias;
  }

  public toTerraform(): Fragment {
    return withSettings(super.toTerraform(), this.arguments);
  }
}
