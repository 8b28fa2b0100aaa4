import type { ScalarTag, Tags } from "yaml";
import { isMapping } from "../../rules/mapping";
import { parseYamlDocuments, readUserFile } from "../../core/user-file";
import { LAST_HOOK_ANNOTATION } from "./names";
import { KubernetesObject } from "./objects";

export const POD_SECURITY_POLICY_IS_GONE =
  "PodSecurityPolicy was removed in Kubernetes 1.25. Use Pod Security labels instead (WorkspacePart.podSecurity, " +
  "or --pod-security), or a policy engine such as Kyverno to pin user ids";

/** A variable's value, if it has one. It throws for a variable that a template may not use. */
export type Lookup = (name: string) => string | undefined;

// The YAML is parsed with a marker in place of each variable, so that no value can change its structure.
const VARIABLE = /\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})/g;
const MARKER = /\uE000(\w+)\uE001/g;
const LAST_HOOK_MARKER = "\uE000TIMESTAMP\uE001";

/** A variable that stands alone and without quotes, and so may give a number or a boolean. */
class BareVariable {
  constructor(public readonly name: string) {}
}

const bareVariableTag: ScalarTag = {
  tag: "!variable",
  default: true,
  test: /^\uE000\w+\uE001$/,
  resolve: (marker) => new BareVariable(marker.slice(1, -1)),
};

/** kubectl reads YAML 1.1, where 0644 is octal, but leaves dates and times as text. */
function kubectlTags(tags: Tags): Tags {
  const isTime = (tag: Tags[number]): boolean =>
    typeof tag === "object" && (tag.format === "TIME" || tag.tag.endsWith(":timestamp"));
  return [bareVariableTag, ...tags.filter((tag) => !isTime(tag))];
}

const TEXT_VARIABLES = new Set(["NAMESPACE", "ONDEMAND_USERNAME"]);
const TEXT_FIELDS = new Set(["metadata", "data", "stringData", "matchLabels", "nodeSelector", "subjects", "env"]);
const NUMBER_OR_BOOLEAN = /^(true|false|0|-?[1-9]\d{0,14})$/;

/** A site's YAML file, parsed once and filled in for each user. */
export class Template {
  private readonly documents: unknown[];

  constructor(private readonly path: string) {
    const text = readUserFile(path).replace(VARIABLE, (_match, bare, braced) => `\uE000${bare ?? braced}\uE001`);
    if (!text.trim()) throw new Error(`${path} is empty. Restore it, or leave it out.`);
    this.documents = parseYamlDocuments(text, path, { schema: "yaml-1.1", customTags: kubectlTags }).flatMap(
      (document) => (isMapping(document) && document.kind === "List" ? document.items : [document]),
    );
    if (this.documents.some((document) => isMapping(document) && document.kind === "PodSecurityPolicy")) {
      throw new Error(`${path}: ${POD_SECURITY_POLICY_IS_GONE}.`);
    }
  }

  public render(lookup: Lookup): KubernetesObject[] {
    return this.documents.map((document, index) => {
      const object = this.fill(document, lookup, false);
      if (isKubernetesObject(object)) return object;
      throw new Error(`${this.path}: object ${index + 1} needs an apiVersion, a kind and a metadata.name, as text.`);
    });
  }

  private fill(node: unknown, lookup: Lookup, textOnly: boolean): unknown {
    if (typeof node === "string") return node.replace(MARKER, (_marker, name) => this.valueOf(name, lookup));
    if (node instanceof BareVariable) {
      const value = this.valueOf(node.name, lookup);
      const mustBeText = textOnly || TEXT_VARIABLES.has(node.name);
      return !mustBeText && NUMBER_OR_BOOLEAN.test(value) ? JSON.parse(value) : value;
    }
    if (Array.isArray(node)) return node.map((item) => this.fill(item, lookup, textOnly));
    if (!isMapping(node)) return node;
    const entries = Object.entries(node)
      // Terraform has no time of login to record, and the time of synth would be a change in every plan.
      .filter(([key, value]) => key !== LAST_HOOK_ANNOTATION || value !== LAST_HOOK_MARKER || lookup("TIMESTAMP"))
      .map(([key, value]) => [
        this.fill(key, lookup, true),
        this.fill(value, lookup, textOnly || TEXT_FIELDS.has(key)),
      ]);
    return Object.fromEntries(entries);
  }

  private valueOf(name: string, lookup: Lookup): string {
    const value = lookup(name);
    if (value !== undefined) return value;
    throw new Error(
      `${this.path} uses the variable ${name}, which is not set. Set it in hook.env or in \`variables\`.`,
    );
  }
}

function isKubernetesObject(value: unknown): value is KubernetesObject {
  if (!isMapping(value) || !isMapping(value.metadata)) return false;
  return [value.apiVersion, value.kind, value.metadata.name].every(
    (field) => typeof field === "string" && field !== "",
  );
}
