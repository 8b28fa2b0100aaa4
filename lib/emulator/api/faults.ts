import { z } from "zod";
import { parseBody } from "../cloud/schemas";
import { checkRoute } from "./routes";

/** Every kind of fault. */
export const faultKinds = [
  "serverError",
  "rateLimit",
  "htmlError",
  "dropConnection",
  "lostReply",
  "notFoundAfterCreate",
  "busy",
  "forbidden",
  "lateStatus",
  "neverStatus",
  "errorStatus",
  "expiredToken",
  "clockDrift",
] as const;

/** One of `faultKinds`. */
export type FaultKind = (typeof faultKinds)[number];

const errorStatuses = ["ERROR", "USER_ERROR", "USER_QUOTA_ERROR", "USER_WEBHOOK_PREVENTING_OPERATIONS_ERROR"] as const;

/** Something that goes wrong with the next calls to a route. */
export interface Fault {
  /**
   * - `serverError`, `rateLimit`, `htmlError`, `busy`, `forbidden`: the call gets that error.
   *   After a `busy` write, the next read of its cluster shows the status MAINTENANCE.
   * - `dropConnection`: the connection is cut before the call takes effect; `lostReply`: after.
   * - `notFoundAfterCreate`: the cluster or pool that the call creates gives 404 at first.
   * - `lateStatus`: the call's operation starts late; `neverStatus`: it runs without leaving READY.
   * - `errorStatus`: the operation ends in an error status until `clearFaults`. All but a deletion do their work.
   * - `expiredToken`: every OAuth2 token expires, and the call is refused if it bears a token of any kind.
   * - `clockDrift`: the server's clock jumps, and stays off until `clearFaults`.
   */
  readonly kind: FaultKind;
  /**
   * The route to disturb, such as `POST /kube/{kubeId}/reset`.
   * @default every route
   */
  readonly route?: string;
  /**
   * How many calls to disturb. `Infinity`, or null in JSON, means all.
   * @default 1
   */
  readonly times?: number | null;
  /**
   * How many calls to let through first.
   * @default 0
   */
  readonly skip?: number;
  /**
   * For the kinds that answer with an error: whether the call takes effect all the same.
   * @default false
   */
  readonly afterEffect?: boolean;
  /**
   * For `serverError` and `htmlError`: the HTTP status.
   * @default 500, and 502 for `htmlError`
   */
  readonly status?: number;
  /**
   * For `notFoundAfterCreate`: how many calls about the new cluster or pool get 404.
   * @default 2
   */
  readonly reads?: number;
  /**
   * For `lateStatus`: how long the status stays as it was.
   * @default 500
   */
  readonly delayMs?: number;
  /**
   * For `errorStatus`: the status to end in.
   * @default ERROR
   */
  readonly endStatus?: (typeof errorStatuses)[number];
  /**
   * For `clockDrift`: how far ahead the server's clock jumps, or behind if negative.
   * @default 3600
   */
  readonly seconds?: number;
}

const faultSchema: z.ZodType<Fault> = z.strictObject({
  kind: z.enum(faultKinds),
  route: z.string().optional(),
  times: z.union([z.int().min(1), z.literal(Infinity)], "Expected a whole number from 1, or Infinity").nullish(),
  skip: z.int().min(0).optional(),
  afterEffect: z.boolean().optional(),
  status: z.int().min(400).max(599).optional(),
  reads: z.int().min(1).optional(),
  delayMs: z.int32().min(0).optional(),
  endStatus: z.enum(errorStatuses).optional(),
  seconds: z.int().optional(),
});

/** The faults that are waiting for a call. */
export class Faults {
  private waiting: { fault: Fault; skip: number; times: number }[] = [];
  /** The clusters whose next read shows the work that a `busy` fault spoke of. */
  readonly seemingBusy = new Set<string>();
  private readonly hiddenFor = new Map<string, number>();

  inject(input: unknown): void {
    const fault = parseBody(faultSchema, input);
    checkRoute(fault.route);
    this.waiting.push({ fault, skip: fault.skip ?? 0, times: fault.times === null ? Infinity : (fault.times ?? 1) });
  }

  clear(): void {
    this.waiting = [];
    this.hiddenFor.clear();
    this.seemingBusy.clear();
  }

  /** The fault, if any, that strikes this call: the oldest that is due. */
  take(route: string): Fault | undefined {
    for (const entry of this.waiting) {
      if (entry.times === 0 || (entry.fault.route ?? route) !== route || entry.skip-- > 0) continue;
      entry.times--;
      return entry.fault;
    }
    return undefined;
  }

  hide(id: string, calls: number): void {
    this.hiddenFor.set(id, calls);
  }

  /** Whether this call must be told that `id` does not exist. */
  takeHidden(id: string): boolean {
    const remaining = this.hiddenFor.get(id) ?? 0;
    if (remaining > 0) this.hiddenFor.set(id, remaining - 1);
    return remaining > 0;
  }
}
