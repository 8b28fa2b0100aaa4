import { randomUUID } from "node:crypto";
import { Mutex } from "async-mutex";

/** A time as OVH writes it, to the second. */
export function timestamp(milliseconds: number = Date.now()): string {
  return new Date(milliseconds).toISOString().replace(/\.\d+/, "");
}

/** Something with a status, on which operations run one after another. */
export class Resource {
  id: string = randomUUID();
  createdAt = Date.now();
  updatedAt = this.createdAt;
  readonly queue = new Mutex();

  constructor(public status: string) {}

  setStatus(status: string): void {
    // An earlier operation that ends must not bring back what is being deleted.
    if (this.status === "DELETED" || (this.status === "DELETING" && status === "READY")) return;
    this.status = status;
    this.updatedAt = Date.now();
  }

  times(): { createdAt: string; updatedAt: string } {
    return { createdAt: timestamp(this.createdAt), updatedAt: timestamp(this.updatedAt) };
  }
}
