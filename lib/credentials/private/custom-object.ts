import * as fs from "node:fs";
import * as path from "node:path";
import { Release, ReleaseConfig } from "@cdktf/provider-helm/lib/release";
import { Construct } from "constructs";
import { expression, json } from "./expressions";
import { inStackFolder } from "./stack-files";

const CHART = {
  "Chart.yaml": "apiVersion: v2\nname: kubecreds-object\nversion: 1.0.0\n",
  "templates/object.yaml": "{{ toJson .Values.object }}\n",
};

/** Installs one object as a Helm release. Unlike `kubernetes_manifest`, that needs no cluster and no CRD at plan. */
export function customObject(
  scope: Construct,
  id: string,
  object: object,
  config: Omit<ReleaseConfig, "chart">,
): Release {
  const chart = inStackFolder(scope, "kubecreds-object", (directory) => {
    fs.mkdirSync(path.join(directory, "templates"), { recursive: true });
    for (const [name, text] of Object.entries(CHART)) fs.writeFileSync(path.join(directory, name), text);
  });
  return new Release(scope, id, { ...config, chart, atomic: true, values: [expression(json({ object }))] });
}
