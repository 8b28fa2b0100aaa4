import { Resource } from "../../../plugin/definitions";
import { Session } from "../../session";
import type * as Lifecycle from "./lifecycle";
import { attributes } from "./schema";

// eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded on demand, to keep start-up short
const lifecycle = (): typeof Lifecycle => require("./lifecycle") as typeof Lifecycle;

export const manifests: Resource<Session, typeof attributes> = {
  description: "Kubernetes objects of any kind, applied with server-side apply to the provider's `kubernetes` cluster.",
  attributes,
  read: (state, call) => lifecycle().read(state, call),
  plan: (call) => lifecycle().plan(call),
  planDestroy: (state, call) => lifecycle().planDestroy(state, call),
  create: (call) => lifecycle().create(call),
  update: (prior, call) => lifecycle().update(prior, call),
  delete: (state, call) => lifecycle().destroy(state, call),
};
