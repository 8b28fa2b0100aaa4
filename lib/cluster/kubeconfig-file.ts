import { Construct } from "constructs";
import { ConnectionWiring } from "./private/wiring";

export interface KubeconfigFileProps {
  /** The kubeconfig file. There is no default, so that nothing reaches your own cluster by accident. */
  readonly path: string;
  /** @default - the file's `current-context` */
  readonly context?: string;
}

export function kubeconfigFileWiring(scope: Construct, props: KubeconfigFileProps): ConnectionWiring {
  throw new Error(`${scope.node.path}: cannot read ${props.path} yet`);
}
