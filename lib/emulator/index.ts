export { findProgram, type FindProgramOptions, type ProgramName } from "./tools/programs";
export { terraformEnvironment, type ProviderName } from "./tools/terraform-environment";
