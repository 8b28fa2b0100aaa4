import { isDeepStrictEqual } from "node:util";
import { isMapping } from "../../rules/mapping";
import { referenceTo } from "../accept";
import { apiVersionOf, familyOf, type Kind, kindNamed, OIDC } from "../kinds";
import type { Expectation, Fields, Identity, LiveEntry, Verdict } from "../model";
import { asciiJson } from "../text";
import { shellWord } from "../../rules/shell";

export interface Remedy {
  /** For a POSIX shell. Absent where no command is safe to suggest. */
  readonly command?: string;
  readonly advice?: string;
  /** The command that writes it, as it is now, to the baseline. */
  readonly acceptCommand?: string;
}

/** What commands need in order to reach the audited cluster. */
export interface CommandContext {
  /** Such as `--kubeconfig` and its file. */
  readonly kubectlFlags?: string[];
  /** The arguments with which `kubecreds audit` finds the same cluster and baseline. */
  readonly auditArguments?: string[];
  /** What puts back an object that this stack declares. @default - `npx cdktf deploy` */
  readonly deployCommand?: (stack: string) => string;
  readonly ovh?: { readonly serviceName: string; readonly kubeId: string };
}

/** The families whose content is the object's own fields, so that a patch can restore it. */
const RESTORABLE = ["role", "binding", "admission", "extension", "namespace", "mapping"];

/** The Helm provider does not look at a release's objects. A manifest may hold passwords, so no command quotes it. */
const UPGRADE_RELEASE =
  "A deploy alone will NOT make it again. Change any of the release's values first, so that the deploy upgrades it.";

/** Absent if a name cannot be shown safely in a terminal. */
export function acceptCommand(objects: Identity[], { auditArguments = [] }: CommandContext): string | undefined {
  const references = objects.map(referenceTo);
  if (references.length === 0 || references.some((reference) => /[^ -~]/.test(reference))) return undefined;
  return ["kubecreds", "audit", ...auditArguments, "--accept-only", ...references].map(shellWord).join(" ");
}

/** What may be the user's own or OVH's gets no command that would remove or change it. */
export function remedyFor(verdict: Verdict, looksLikeAddOn: boolean, commandContext: CommandContext): Remedy {
  const wasAccepted = verdict.expected?.status === "accepted";
  const isChangedWorkload = verdict.expected !== undefined && familyOf(verdict) === "workload";
  const mayBeLegitimate = verdict.uncheckedReason || looksLikeAddOn || (wasAccepted && isChangedWorkload);
  if (mayBeLegitimate) return { acceptCommand: acceptCommand([verdict], commandContext) };
  // Some controllers edit a declared workload, such as to restart it.
  const offersToAccept = wasAccepted || isChangedWorkload;
  return {
    ...repairOf(verdict, commandContext),
    ...(offersToAccept && { acceptCommand: acceptCommand([verdict], commandContext) }),
  };
}

function repairOf({ kind, live, expected }: Verdict, commandContext: CommandContext): Remedy {
  const family = familyOf({ kind }) ?? "";
  const kubectl = new Kubectl(commandContext.kubectlFlags ?? []);
  const deploy =
    expected?.stack &&
    (commandContext.deployCommand?.(expected.stack) ?? `npx cdktf deploy ${shellWord(expected.stack)}`);
  if (family === "setting") return deploy ? { command: deploy } : settingRemedy(kind, live, commandContext);
  if (!live) {
    if (deploy) return { command: deploy };
    if (expected?.manifest) return { command: kubectl.write(["create"], manifestOf(expected)) };
    return { advice: "Install again whatever made it." };
  }
  if (expected && RESTORABLE.includes(family)) return { command: kubectl.restore(live, expected) };
  const command = kubectl.delete(live);
  if (family === "certificate") {
    return { command, advice: "That removes only the record. The certificate works until a rotation." };
  }
  if (expected?.manifest) return { command, advice: UPGRADE_RELEASE };
  return { command, advice: expected && "Then deploy or install again whatever made it." };
}

function settingRemedy(kind: string, live: LiveEntry | undefined, { ovh }: CommandContext): Remedy {
  if (kind === OIDC && live && ovh) {
    const cluster = `${shellWord(ovh.kubeId)} --cloud-project ${shellWord(ovh.serviceName)}`;
    return { command: `ovhcloud cloud managed-kubernetes oidc delete ${cluster}` };
  }
  // Deleting them would open the API server to everyone.
  return {
    advice: "Declare the addresses that you want with `IpRestrictions`, and deploy. If they are right, accept them.",
  };
}

class Kubectl {
  constructor(private readonly flags: string[]) {}

  /** A binding that waits for a finalizer goes on granting. */
  delete(live: LiveEntry): string {
    return [...this.dropFinalizers(live), this.on(live, ["delete", "--ignore-not-found"])].join(" && ");
  }

  restore(live: LiveEntry, expected: Expectation): string {
    // The role of a binding cannot be patched.
    if (!isDeepStrictEqual(live.content.roleRef, expected.content.roleRef)) {
      return [...this.dropFinalizers(live), this.write(["replace", "--force"], manifestOf(expected))].join(" && ");
    }
    const [{ labels = {}, ...fields }, { labels: wantedLabels, ...wanted }] = [live.content, expected.content];
    const operations = changes("", fields, wanted);
    if (!isDeepStrictEqual(labels, wantedLabels ?? {})) {
      const others = Object.entries(live.object.metadata.labels ?? {}).filter(([key]) => !Object.hasOwn(labels, key));
      operations.push({
        op: "add",
        path: "/metadata/labels",
        value: { ...Object.fromEntries(others), ...wantedLabels },
      });
    }
    return this.on(live, ["patch", "--type=json", "-p", asciiJson(operations)]);
  }

  write(words: string[], manifest: Fields): string {
    return `printf '%s' ${shellWord(asciiJson(manifest))} | ${this.run([...words, "-f", "-"])}`;
  }

  private dropFinalizers(live: LiveEntry): string[] {
    const patch = ["patch", "--type=merge", "-p", '{"metadata":{"finalizers":null}}'];
    return live.object.metadata.finalizers?.length ? [this.on(live, patch)] : [];
  }

  /** A role or binding can have nearly any name, so an odd one travels as JSON, in ASCII, and never as an argument. */
  private on(live: LiveEntry, [verb, ...options]: string[]): string {
    if (!/^\w[\w.:@-]*$/.test(live.name)) return this.write([verb, ...options], stubOf(live, live.object.apiVersion));
    const { plural, group } = kindNamed(live.kind) as Kind;
    const where = live.namespace ? ["-n", live.namespace] : [];
    return this.run([verb, group ? `${plural}.${group}` : plural, live.name, ...where, ...options]);
  }

  private run(words: string[]): string {
    return ["kubectl", ...this.flags, ...words].map(shellWord).join(" ");
  }
}

function stubOf({ kind, namespace, name }: Identity, apiVersion: unknown): Fields & { metadata: Fields } {
  return { apiVersion: apiVersion ?? apiVersionOf(kindNamed(kind) as Kind), kind, metadata: { name, namespace } };
}

function manifestOf(expected: Expectation): Fields {
  const { manifest, content } = expected;
  return {
    ...(manifest ?? content),
    ...stubOf(expected, manifest?.apiVersion),
    ...(manifest && { metadata: manifest.metadata }),
  };
}

/** A JSON patch. It goes down into each webhook, which so keeps its `caBundle`. */
function changes(path: string, from: unknown, to: unknown): Fields[] {
  if (isDeepStrictEqual(from, to)) return [];
  if (to === undefined) return [{ op: "remove", path }];
  if (path === "/webhooks" && Array.isArray(from) && Array.isArray(to) && from.length === to.length) {
    return to.flatMap((webhook, index) => changes(`${path}/${index}`, from[index], webhook));
  }
  if (!isMapping(from) || !isMapping(to)) return [{ op: "add", path, value: to }];
  return Object.keys({ ...from, ...to }).flatMap((key) =>
    changes(`${path}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`, from[key], to[key]),
  );
}
