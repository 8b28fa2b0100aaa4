import * as path from "node:path";
import ts from "typescript";
import { compilerOptions } from "../released/types";

const PROGRAM = `
import { Construct } from "constructs";
import { Cluster, ClusterAccess, ClusterConnection, ICluster, IClusterConnection, Manifests } from "../../dist";

declare const scope: Construct, cluster: ICluster;

// As a program written against 0.1.0 would.
class Own extends Construct implements IClusterConnection {
  kubernetes = cluster.connect().kubernetes;
  helm = cluster.connect().helm;
  host = "";
  clusterCaCertificate = "";
  caFingerprint = "";
}
let connection: IClusterConnection = new Cluster(scope, "prod", { region: "GRA11" }).connect();
connection = new Own(scope, "own");
new ClusterAccess(scope, "ci", { connection, clusterWide: true });
new Manifests(scope, "app", { connection, objects: [{ apiVersion: "v1", kind: "Namespace" }] });

cluster.connect().addProvider(connection.helm);
new ClusterConnection(scope, "bare");
`;

test("a user's own connection still compiles, and a bare ClusterConnection does not", () => {
  const file = path.join(__dirname, "program.ts");
  const host = ts.createCompilerHost(compilerOptions);
  host.jsDocParsingMode = ts.JSDocParsingMode.ParseNone;
  host.readFile = (name) => (name === file ? PROGRAM : ts.sys.readFile(name));
  const program = ts.createProgram([file], compilerOptions, host);

  expect(program.getSemanticDiagnostics(program.getSourceFile(file)).map(({ messageText }) => messageText)).toEqual([
    expect.stringContaining("Constructor of class 'ClusterConnection' is private"),
  ]);
});
