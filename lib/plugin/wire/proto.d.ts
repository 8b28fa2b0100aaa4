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
  export function messageType(name: string): Pick<import("protobufjs").Type, "encode" | "decode" | "toObject">;
}
