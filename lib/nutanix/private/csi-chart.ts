import { IConstruct } from "constructs";
import { constructError } from "../../core/errors";
import { valueAt } from "../../rules/mapping";
import { NutanixCsiChart, PrismEndpoint } from "../nutanix-csi-props";

export interface CsiChart {
  readonly location: { readonly chart: string; readonly repository?: string; readonly version: string };
  readonly values: Record<string, unknown>;
  readonly provisioner: string;
  /** Driver 3 attaches volumes from its controller, which on Prism Element needs the Secret for that too. */
  readonly publishesWithSecret: boolean;
}

const REPOSITORIES: Record<string, string> = {
  2: "https://nutanix.github.io/helm/",
  3: "https://nutanix.github.io/helm-releases/",
};

/** Helm keeps its values in state and in the cluster, so none may carry a login or compete with our Secret. */
const RESERVED_VALUES = [
  ...["prismEndPoint", "prismPort", "username", "password", "createSecret", "secretName"],
  ...["prismCentralEndPoint", "pcUsername", "pcPassword", "createPrismCentralSecret", "pcSecretName"],
  ...["filesKey", "ntnxInitConfigMap.usePC"],
];

export function csiChart(
  scope: IConstruct,
  options: NutanixCsiChart,
  kind: PrismEndpoint["kind"],
  secretName: string,
  usesApiKey: boolean,
): CsiChart {
  const { version = "3.7.1", name = "nutanix-csi-storage", values = {} } = options;
  const major = /^v?([23])\.\d+\.\d+([-+].+)?$/.exec(version)?.[1];
  if (!major) {
    throw constructError(scope, `chart.version is "${version}". Give an exact 2.x.y or 3.x.y, known at synth.`);
  }
  if (major === "2" && kind === "central") {
    throw constructError(
      scope,
      `chart ${version} cannot use Prism Central: it would install, and then fail every volume claim. Give a Prism Element, or use chart 3.`,
    );
  }
  if (usesApiKey && !knowsApiKeys(version)) {
    throw constructError(scope, `chart ${version} cannot log in with prismCentralApiKey. Use 3.3.8 or later.`);
  }
  const reserved = RESERVED_VALUES.find((key) => valueAt(values, ...key.split(".")) !== undefined);
  if (reserved) {
    throw constructError(
      scope,
      `chart.values sets ${reserved}. Remove it: credentials, prism and secretName decide that.`,
    );
  }

  const own: Record<string, unknown> = { createSecret: false };
  if (major === "3") own.createPrismCentralSecret = false;
  own[kind === "central" ? "pcSecretName" : "secretName"] = secretName;
  if (usesApiKey) own.authType = "service-auth";
  if (major === "3" && kind === "element")
    own.ntnxInitConfigMap = { ...(values.ntnxInitConfigMap ?? {}), usePC: false };
  return {
    location: {
      chart: name,
      version,
      repository: options.repository ?? (/[/\\]/.test(name) ? undefined : REPOSITORIES[major]),
    },
    values: { ...values, ...own },
    provisioner: values.legacy === true ? "com.nutanix.csi" : "csi.nutanix.com",
    publishesWithSecret: major === "3" && kind === "element",
  };
}

function knowsApiKeys(version: string): boolean {
  const [major, minor, patch] = (version.match(/\d+/g) ?? []).map(Number);
  return major === 3 && (minor > 3 || (minor === 3 && patch >= 8));
}
