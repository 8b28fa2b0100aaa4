import type { AuditInput } from "../../audit/audit";
import type { Verdict } from "../../audit/model";
import type { Setting } from "../../audit/report";
import type { ProjectOptions } from "../project";

export interface Options extends ProjectOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly baseline?: string;
  readonly accept?: boolean;
  readonly json?: boolean;
}

/** All that is read for an audit, but for the baseline. */
export interface Gathered extends AuditInput {
  readonly name: string;
  readonly host: string;
  readonly warnings: string[];
  readonly describeSettings?: (verdicts: Verdict[]) => Setting[];
}
