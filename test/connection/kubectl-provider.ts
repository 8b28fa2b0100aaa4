import { hashMapper, stringToTerraform, TerraformProvider, TerraformResource } from "cdktf";

/** The kubectl provider, as `cdktf get` would write it. conda-forge files it under the hashicorp namespace. */
export class KubectlProvider extends TerraformProvider {
  constructor(
    scope,
    id: string,
    private readonly config: Record<string, any>,
  ) {
    const terraformGeneratorMetadata = { providerName: "kubectl", providerVersionConstraint: "2.1.3" };
    const terraformProviderSource = "hashicorp/kubectl";
    super(scope, id, { terraformResourceType: "kubectl", terraformProviderSource, terraformGeneratorMetadata });
  }

  get alias() {
    return this.config.alias;
  }

  protected synthesizeAttributes() {
    const { exec, ...plain } = this.config;
    return { ...plain, exec: exec && { ...exec, env: hashMapper(stringToTerraform)(exec.env) } };
  }
}

export function kubectlManifest(scope, id: string, object: object, config = {}) {
  const resource = new TerraformResource(scope, id, { terraformResourceType: "kubectl_manifest", ...config });
  resource.addOverride("yaml_body", JSON.stringify(object));
  return resource;
}
