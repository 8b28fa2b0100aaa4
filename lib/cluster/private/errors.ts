import { IConstruct } from "constructs";

/** An error that starts with the path of the construct at fault. */
export function constructError(construct: IConstruct, message: string): Error {
  return new Error(`${construct.node.path}: ${message}`);
}
