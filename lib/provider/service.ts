import { serviceOf } from "../plugin/service";
import { ProviderService } from "../plugin/wire/messages";
import { provider } from "./provider";

export function createService(): ProviderService {
  return serviceOf(provider);
}
