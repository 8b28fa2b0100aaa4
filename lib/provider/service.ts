import { serviceOf } from "../plugin/service";
import { ProviderService } from "../plugin/wire/messages";
import { avoidingColourCodes } from "./colour-codes";
import { provider } from "./provider";

export function createService(): ProviderService {
  return avoidingColourCodes(serviceOf(provider));
}
