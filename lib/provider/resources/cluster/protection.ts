import { Refusal } from "../../../plugin/diagnostics";
import { Session } from "../../session";
import { ClusterState } from "./schema";

type Identity = Partial<Pick<ClusterState, "service_name" | "region" | "name">>;

const keyOf = ({ service_name, region, name }: Identity): string => JSON.stringify([service_name, region, name]);

/** A tainted cluster is planned as if it were new. Only the state that Terraform loaded earlier gives it away. */
export const protectedClusters = {
  remember(state: ClusterState, session: Session): void {
    if (state.deletion_protection) session.memory.protectedClusters.set(keyOf(state), state);
  },
  forget(state: ClusterState, session: Session): void {
    session.memory.protectedClusters.delete(keyOf(state));
  },
  recall(identity: Identity, session: Session): ClusterState | undefined {
    return session.memory.protectedClusters.get(keyOf(identity));
  },
};

export function protectionRefusal(state: ClusterState, reason: string, wayBack: string): Refusal {
  return new Refusal(
    "The cluster is protected",
    `This plan would delete cluster ${JSON.stringify(state.name)} (${state.id}) and all in it, ${reason}. ${wayBack} ` +
      "To go on, set deletionProtection: false (deletion_protection in HCL) and deploy that first.",
  );
}
