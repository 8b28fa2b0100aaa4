import { objectId, ObjectRef } from "../../../kube/object-id";
import { Declared } from "./declared";

/** The key of `drift` for what concerns no single object. */
export const EVERY_OBJECT = "*";

/** An object that the resource has applied, or was about to. */
export interface Entry extends ObjectRef {
  uid?: string;
  /** As the last apply left it. While it is the same, nothing needs to be compared. */
  resourceVersion?: string;
  /** Of the text that was last applied. */
  digest?: string;
  /** A digest of the fields that we then owned, and of when we last changed one. */
  fields?: string;
  keep?: true;
  /** The last apply did not see it become ready. */
  unready?: true;
  /** For a Job that deletes itself, the UID of `kube-system` when it was applied. A wipe changes that. */
  ranIn?: string;
}

interface Stored {
  readonly entries: Entry[];
  readonly helmTakenOver?: boolean;
}

/** What a resource may have to delete one day. lib/kube/manifests-state.ts reads the stored form too. */
export class Inventory {
  public readonly entries: Map<string, Entry>;
  /** Whether nothing is left of the Helm releases that 0.2.0 may have made for these objects. */
  public helmTakenOver: boolean;

  constructor(stored?: string | null) {
    const { entries, helmTakenOver = false }: Stored = stored ? JSON.parse(stored) : { entries: [] };
    this.entries = new Map(entries.map((entry) => [objectId(entry), entry]));
    this.helmTakenOver = helmTakenOver;
  }

  /** The object's entry, which is added if it has none. */
  public entryOf(ref: ObjectRef): Entry {
    const entry = this.entries.get(objectId(ref)) ?? { ...ref };
    this.entries.set(objectId(ref), entry);
    return entry;
  }

  public leaving(declared: ReadonlyMap<string, Declared>): Entry[] {
    return [...this.entries].filter(([id]) => !declared.has(id)).map(([, entry]) => entry);
  }

  /** What a failed apply has left to do, by object. */
  public unfinished(declared: ReadonlyMap<string, Declared>): Record<string, string> {
    const work = this.leaving(declared).map((entry) => [
      objectId(entry),
      "has left the code, and a failed apply did not remove it",
    ]);
    for (const { id, digest } of declared.values()) {
      const entry = this.entries.get(id);
      if (entry?.digest !== digest) work.push([id, "has not been applied yet"]);
      else if (entry.unready) work.push([id, "was not ready when the last apply ended"]);
    }
    return Object.fromEntries(work);
  }

  public toString(): string {
    const stored: Stored = { entries: [...this.entries.values()], helmTakenOver: this.helmTakenOver };
    return JSON.stringify(stored);
  }
}
