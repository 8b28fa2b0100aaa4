import { ICluster } from "../cluster-interface";

/** The clusters whose code disables public networking. A plan cannot tell that to the pools of a new cluster. */
export const privateClusters = new WeakSet<ICluster>();
