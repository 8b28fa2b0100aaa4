import { createHash } from "node:crypto";
import { gunzipSync, gzipSync } from "node:zlib";
import { ObjectRef } from "../../../kube/object-id";
import { Context } from "./context";
import { at } from "./live-object";
import { ignoring } from "./object-api";

const MAX_BYTES = 64 * 2 ** 20;

/** RBAC or an admission policy can refuse a write to the journal, and that must not stop the deploy. */
const unlessRefused = ignoring(400, 403, 404, 422, 500);

/**
 * A ConfigMap that lists the objects that an apply is about to create, until it has succeeded. A killed Terraform saves
 * no state, so without it those objects would stay if they then left the code. A credential that may not use
 * `kube-system` goes without.
 */
export class Journal {
  private readonly ref: ObjectRef;
  private uid?: string;

  constructor(private readonly context: Context) {
    const { owner, name } = context.settings;
    const id = createHash("sha256").update(`${owner} ${name}`).digest("hex").slice(0, 16);
    this.ref = { apiVersion: "v1", kind: "ConfigMap", namespace: "kube-system", name: `kubecreds-applying-${id}` };
  }

  /** Adds what an earlier apply listed to the inventory. Such an object is deleted only if it has our mark. */
  public async recover(): Promise<void> {
    const live = await this.context.api.get(this.ref).catch(ignoring(403));
    this.uid = live?.metadata.uid;
    const packed = at<string>(live, "binaryData.objects");
    if (!packed) return;
    const text = gunzipSync(Buffer.from(packed, "base64"), { maxOutputLength: MAX_BYTES }).toString();
    for (const [apiVersion, kind, name, namespace] of JSON.parse(text) as string[][]) {
      this.context.inventory.entryOf({ apiVersion, kind, namespace: namespace || undefined, name });
    }
  }

  /** Lists the inventory's objects that state does not know to exist. */
  public async write(): Promise<void> {
    const { api, inventory, ownership } = this.context;
    const rows = [...inventory.entries.values()]
      .filter(({ uid }) => !uid)
      .map(({ apiVersion, kind, name, namespace = "" }) => [apiVersion, kind, name, namespace]);
    const { apiVersion, kind, ...metadata } = this.ref;
    const body = {
      apiVersion,
      kind,
      metadata,
      binaryData: { objects: gzipSync(JSON.stringify(rows)).toString("base64") },
    };
    const live = await api.apply(this.ref, body, ownership.fieldManager).catch(unlessRefused);
    this.uid = live?.metadata.uid ?? this.uid;
  }

  public async remove(): Promise<void> {
    if (this.uid) await this.context.api.delete(this.ref, this.uid).catch(unlessRefused);
  }
}
