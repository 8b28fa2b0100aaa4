import { createHash } from "node:crypto";
import * as fs from "node:fs";
import * as path from "node:path";
import { Lazy } from "cdktf";
import { Construct } from "constructs";
import { perStack } from "../../core/per-stack";
import { writeInStackFolder } from "../../core/stack-file";

const FOLDER = "kubecreds-charts";

/** The annotation that tells Helm whether to `keep` an object. */
export const POLICY = "helm.sh/resource-policy";

/** Uninstalling passes over a document with any policy at all, so one that says `delete` is hidden in a list. */
const DOCUMENT = `{{ if contains \`"${POLICY}":"delete"\` $json -}}
{"apiVersion":"v1","kind":"List","items":[{{ $json }}]}
{{- else }}{{ $json }}{{ end }}`;

/** Each object travels as JSON text in a value, so Helm never takes a `{{` in it for a template. */
const OBJECTS_TEMPLATE = `{{- range $json := .Values.objects }}
---
${DOCUMENT}
{{- end }}
`;

/** A file's name is its digest, so a saved plan can never install another text than the one that it showed. */
const CRDS_TEMPLATE = `{{- range $name, $digest := omit .Values "global" }}
{{- $json := $.Files.Get (print $digest ".json") | required (print $name " has changed since the plan. Plan again.") }}
---
${DOCUMENT}
{{- end }}
`;

/** The chart of one release, which synth writes in the stack's folder. */
export class Chart {
  public readonly path: string;
  /**
   * It follows the contents. When a failed edit is taken back, the version is then all that differs from state, and
   * without any difference the Helm provider fails with "inconsistent result after apply".
   */
  public readonly version = Lazy.stringValue({ produce: () => this.currentVersion() });
  private readonly crds = new Map<string, string>();
  private readonly contents: (() => unknown)[] = [];

  constructor(
    scope: Construct,
    private readonly name: string,
  ) {
    this.path = `./${FOLDER}/${name}`;
    perStack(scope, "charts", () => {
      const charts: Chart[] = [];
      writeInStackFolder(scope, FOLDER, (folder) => {
        fs.rmSync(folder, { recursive: true, force: true });
        for (const chart of charts) chart.write(path.join(folder, chart.name));
      });
      return charts;
    }).push(this);
  }

  /** Has the version depend on what `content` gives at synth. */
  public follow(content: () => unknown): void {
    this.contents.push(content);
  }

  /**
   * CRDs are large, so they are files of a subchart and not values. That keeps them out of plans and state, and as Helm
   * records no subchart, they count only once against its limit. Gives the digest by which the values ask for it.
   */
  public addCrd(json: string): string {
    const digest = digestOf(json);
    this.crds.set(digest, json);
    return digest;
  }

  private currentVersion(): string {
    return `1.0.0+${digestOf(JSON.stringify(this.contents.map((content) => content()))).slice(0, 8)}`;
  }

  private write(folder: string): void {
    const version = this.currentVersion();
    writeChart(folder, "manifests", version, OBJECTS_TEMPLATE);
    if (this.crds.size === 0) return;
    const subchart = path.join(folder, "charts", "crds");
    writeChart(subchart, "crds", version, CRDS_TEMPLATE);
    for (const [digest, json] of this.crds) fs.writeFileSync(path.join(subchart, `${digest}.json`), json);
  }
}

function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 32);
}

function writeChart(folder: string, name: string, version: string, template: string): void {
  fs.mkdirSync(path.join(folder, "templates"), { recursive: true });
  fs.writeFileSync(path.join(folder, "Chart.yaml"), `apiVersion: v2\nname: ${name}\nversion: ${version}\n`);
  fs.writeFileSync(path.join(folder, "templates", "objects.yaml"), template);
}
