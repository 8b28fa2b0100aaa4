import type { Behaviour } from "../behaviour";
import type { Cluster } from "../cloud/cluster";
import type { StartOperation } from "../cloud/operations";
import type { Project } from "../cloud/project";

/** What a route's handler is given. */
export interface RouteContext {
  readonly project: Project;
  readonly behaviour: Behaviour;
  readonly route: string;
  readonly parameters: Record<string, string>;
  readonly query: Record<string, string>;
  readonly body: unknown;
  /** The cluster that the path names. */
  readonly cluster: () => Cluster;
  /** Starts the call's own operation, which faults may disturb. */
  readonly start: StartOperation;
}

/** Handlers by method and path template. What one returns is the JSON reply; nothing is a void reply. */
export type Routes = Record<string, (context: RouteContext) => unknown>;
