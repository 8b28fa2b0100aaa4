import type { MethodDefinition, ServiceDefinition } from "@grpc/grpc-js";
import { type Call, calls, messageType } from "./protocol.proto";

/** It belongs to HashiCorp's go-plugin, and not to Terraform's protocol. */
const SHUTDOWN: Call = {
  name: "Shutdown",
  path: "/plugin.GRPCController/Shutdown",
  requestType: "Empty",
  responseType: "Empty",
  responseStream: false,
};

function encoder(typeName: string): (message: object) => Buffer {
  return (message) => messageType(typeName).encode(message).finish() as Buffer;
}

function decoder(typeName: string): (bytes: Buffer) => object {
  return (bytes) => {
    const type = messageType(typeName);
    return type.toObject(type.decode(bytes), { longs: Number, defaults: true });
  };
}

function define({ path, requestType, responseType, responseStream }: Call): MethodDefinition<object, object> {
  return {
    path,
    requestStream: false,
    responseStream,
    requestSerialize: encoder(requestType),
    requestDeserialize: decoder(requestType),
    responseSerialize: encoder(responseType),
    responseDeserialize: decoder(responseType),
  };
}

/** Every call that the plugin answers, by its name in lower camel case. */
export const pluginDefinition: ServiceDefinition = Object.fromEntries(
  [SHUTDOWN, ...calls].map((call) => [call.name[0].toLowerCase() + call.name.slice(1), define(call)]),
);
