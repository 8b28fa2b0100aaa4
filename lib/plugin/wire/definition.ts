import type { MethodDefinition, ServiceDefinition } from "@grpc/grpc-js";
import { type Method, Root, type Type } from "protobufjs/light";
import descriptor from "./protocol.proto";

const root = Root.fromJSON(descriptor);

function encoder(typeName: string): (message: object) => Buffer {
  let type: Type | undefined;
  return (message) => (type ??= lookUp(typeName)).encode(message).finish() as Buffer;
}

function decoder(typeName: string): (bytes: Buffer) => object {
  let type: Type | undefined;
  return (bytes) => {
    type ??= lookUp(typeName);
    return type.toObject(type.decode(bytes), { longs: Number, defaults: true });
  };
}

function lookUp(typeName: string): Type {
  return root.lookupType(`.tfplugin6.${typeName}`);
}

function define(
  path: string,
  method: Pick<Method, "requestType" | "responseType" | "responseStream">,
): MethodDefinition<object, object> {
  return {
    path,
    requestStream: false,
    responseStream: method.responseStream ?? false,
    requestSerialize: encoder(method.requestType),
    requestDeserialize: decoder(method.requestType),
    responseSerialize: encoder(method.responseType),
    responseDeserialize: decoder(method.responseType),
  };
}

/** Every call that the plugin answers, by its name in lower camel case. */
export const pluginDefinition: ServiceDefinition = Object.fromEntries([
  ["shutdown", define("/plugin.GRPCController/Shutdown", { requestType: "Empty", responseType: "Empty" })],
  ...root
    .lookupService("tfplugin6.Provider")
    .methodsArray.map((method) => [
      method.name[0].toLowerCase() + method.name.slice(1),
      define(`/tfplugin6.Provider/${method.name}`, method),
    ]),
]);
