/** What scripts/bundling/compile-protos.ts makes of a .proto file. */
declare module "*.proto" {
  export interface Call {
    readonly name: string;
    readonly path: string;
    readonly requestType: string;
    readonly responseType: string;
    readonly responseStream: boolean;
  }

  export const calls: Call[];
  /** Only the parts of requests can be decoded, and only those of responses encoded. */
  export function messageType(name: string): Pick<import("protobufjs").Type, "encode" | "decode" | "toObject">;
}
