import { ArgoCdClusterSecret, Cluster, ClusterAccess } from "../../lib";
import { deliveriesOf } from "../../lib/operations/lockout/declared-tokens";
import { tokenResourcesOf } from "../../lib/operations/pipeline/tokens";
import { useSynthesis } from "../cli/synthesized";

const synthesize = useSynthesis();

test("a token that a construct writes to another cluster is traced to that cluster, and no other token is", () => {
  const stacks = synthesize((addStack) => {
    const stack = addStack("main");
    const [connection, consumer] = ["prod", "staging"].map((id) =>
      new Cluster(stack, id, { region: "GRA11" }).connect(),
    );
    new ClusterAccess(stack, "ci", { connection, clusterWide: true, role: "view" });
    new ArgoCdClusterSecret(stack, "argo", { connection, consumer, clusterName: "prod", namespace: "default" });
  });
  const destinations = stacks[0].inventory.accounts.map((account) => [
    account.path.split("/")[1],
    deliveriesOf(stacks, new Map([[stacks[0], tokenResourcesOf(account)]])).map(
      ({ connection }) => connection.cluster?.path,
    ),
  ]);
  expect(Object.fromEntries(destinations)).toEqual({ ci: [], argo: ["main/staging"] });
});
