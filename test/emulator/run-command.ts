import { emulatorCommand } from "../../lib/cli/emulator";

void emulatorCommand().parseAsync();
