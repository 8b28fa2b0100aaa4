import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { NO_CALL, type Ticket } from "../../ovh/operations/reset-ticket";

/** A much later run is about another leak, which the earlier rotation did not end. */
const RESUMABLE_FOR_MS = 24 * 3_600_000;

export interface StoredTicket {
  /** Just before the call, by this machine's clock. */
  readonly sentAt: string;
  readonly ticket: Ticket;
}

/** Holds the ticket of a rotation that no Terraform state records, from before its call until it is done. */
export class TicketFile {
  readonly path: string;

  constructor(kubeId: string, folder = join(homedir(), ".kube", "kubecreds", "rotations")) {
    this.path = join(folder, `${encodeURIComponent(kubeId)}.json`);
  }

  read(): StoredTicket | undefined {
    if (!existsSync(this.path)) return undefined;
    try {
      const stored = JSON.parse(readFileSync(this.path, "utf8")) as StoredTicket;
      const ageMs = Date.now() - Date.parse(stored.sentAt);
      const isWhole = !Number.isNaN(ageMs) && Object.keys(NO_CALL).every((field) => field in stored.ticket);
      if (!isWhole) throw new Error("A field is missing.");
      return ageMs < RESUMABLE_FOR_MS ? stored : undefined;
    } catch (cause) {
      const advice = "Wait until the cluster is READY, delete the file, and run this again for a new rotation.";
      throw new Error(`${this.path} cannot be read as the ticket of a rotation. ${advice}`, { cause });
    }
  }

  /** It is on the disk when this returns. Undefined removes the file. */
  write(stored: StoredTicket | undefined): void {
    if (!stored) return rmSync(this.path, { force: true });
    try {
      mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      writeFileAtomic.sync(this.path, JSON.stringify(stored), { mode: 0o600 });
    } catch (cause) {
      const reason = (cause as NodeJS.ErrnoException).code;
      throw new Error(`${this.path} cannot be written (${reason}). Set HOME to a folder that can.`, { cause });
    }
  }
}
