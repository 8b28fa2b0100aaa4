import { IConstruct } from "constructs";

/** An error that starts with the path of the construct at fault. */
export function constructError(construct: IConstruct, message: string): Error {
  return new Error(`${construct.node.path}: ${message}`);
}

/** Puts the construct's path in front of the errors of code that knows no constructs. */
export function within<T>(scope: IConstruct, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw constructError(scope, (error as Error).message);
  }
}
