import { Annotations } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { OvhKubeProviderBinding, OvhKubeProviderProps } from "../bindings/generated/provider";
import { durationProblem } from "../rules/duration";
import { endpointProblem, mixedCredentialsProblem } from "../rules/ovh-credentials";
import { checkProps, knownAtSynth } from "../core/check-props";
import { constructError } from "../core/errors";
import { refuseHcl } from "../core/synthesis";
import { literal } from "../core/literal";
import { perStack } from "../core/per-stack";

const SECRETS = ["applicationSecret", "consumerKey", "clientSecret", "accessToken"] as const;

function importPolicy(scope: IConstruct): { storesKubeconfig?: false } {
  return perStack(scope, "import-policy", () => ({}));
}

/** @internal */
export function keepKubeconfigOutOfImports(scope: IConstruct): void {
  importPolicy(scope).storesKubeconfig = false;
}

/** The `ovhkube` Terraform provider, which synth installs. With no props, it reads `OVH_*` and `ovh.conf`. */
export class OvhKubeProvider extends OvhKubeProviderBinding {
  constructor(
    scope: Construct,
    id: string,
    private readonly props: OvhKubeProviderProps = {},
  ) {
    super(scope, id, literal(props));
    refuseHcl(this);
    checkProps(this, props, { settleTime: durationProblem });
    const endpoint = knownAtSynth(props.endpoint);
    const badEndpoint = endpoint === undefined ? undefined : endpointProblem(endpoint);
    const problem = badEndpoint ?? mixedCredentialsProblem(knownCredentials(props));
    if (problem) throw constructError(this, problem);

    for (const name of SECRETS.filter((secret) => knownAtSynth(props[secret]))) {
      Annotations.of(this).addWarning(
        `${name} is written into the synthesized JSON. Use OVH_* variables, ovh.conf or a sensitive TerraformVariable.`,
      );
    }
  }

  protected synthesizeAttributes(): Record<string, unknown> {
    const stores = this.props.importKubeconfig ?? importPolicy(this).storesKubeconfig;
    return stores === undefined ? {} : { import_kubeconfig: stores };
  }
}

/** A variable may turn out empty, so only the provider can tell whether it clashes. */
function knownCredentials(props: OvhKubeProviderProps): Record<string, string | undefined> {
  const names = [...SECRETS, "applicationKey", "clientId"] as const;
  return Object.fromEntries(names.map((name) => [name, knownAtSynth(props[name])]));
}
