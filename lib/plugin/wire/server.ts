import {
  type handleServerStreamingCall,
  type handleUnaryCall,
  Server,
  ServerCredentials,
  status,
  type StatusObject,
  type UntypedServiceImplementation,
} from "@grpc/grpc-js";
import { pluginDefinition } from "./definition";
import type { Endpoint } from "./handshake";
import { STOP_SIGNALS } from "./lifetime";
import type { ActionRequest, InvokeActionEvent, ProviderService } from "./messages";
import { acceptTerraform } from "./mutual-tls";

/** What Terraform's own provider SDK accepts. */
const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;

type UnaryCalls = Record<string, (request: object) => Promise<object>>;

/** Answers Terraform's calls on the endpoint, over mutual TLS, until it asks the plugin to shut down. */
export function serve(endpoint: Endpoint, service: ProviderService): void {
  const server = new Server({ "grpc.enable_channelz": 0, "grpc.max_receive_message_length": MAX_MESSAGE_BYTES });
  server.addService(pluginDefinition, implement(service));
  // These may reach this process alone, and then no StopProvider follows.
  for (const signal of STOP_SIGNALS) process.on(signal, () => void service.stopProvider());
  // Connections arrive with TLS already in place, so gRPC adds none.
  const injector = server.createConnectionInjector(ServerCredentials.createInsecure());
  acceptTerraform(endpoint, (connection) => injector.injectConnection(connection));
}

function implement(service: ProviderService): UntypedServiceImplementation {
  const nothing = unary(async () => ({}));
  const calls = service as unknown as UnaryCalls;
  return {
    ...Object.fromEntries(
      Object.keys(pluginDefinition).map((name) => [name, unary((request) => calls[name](request))]),
    ),
    invokeAction: streamAction(service),
    getFunctions: nothing,
    getResourceIdentitySchemas: nothing,
    renewEphemeralResource: nothing,
    // Terraform ignores the reply, and waits for the process to end.
    shutdown: () => process.exit(0),
  };
}

function unary(answer: UnaryCalls[string]): handleUnaryCall<object, object> {
  return async (call, reply) => {
    try {
      reply(null, await answer(call.request));
    } catch (error) {
      reply(failure(error));
    }
  };
}

function streamAction(service: ProviderService): handleServerStreamingCall<ActionRequest, InvokeActionEvent> {
  return async (call) => {
    try {
      await service.invokeAction(call.request, (event) => call.write(event));
      call.end();
    } catch (error) {
      call.emit("error", failure(error));
    }
  };
}

function failure(error: unknown): Partial<StatusObject> {
  return { code: status.INTERNAL, details: error instanceof Error ? error.message : String(error) };
}
