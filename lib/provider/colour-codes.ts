import type { Diagnosed, ProviderService } from "../plugin/wire/messages";

const COLOUR = "default|black|white|(?:light|dark)_gray|(?:light_)?(?:red|green|yellow|blue|magenta|cyan)";
const STYLE = "bold|dim|underline|blink_slow|blink_fast|invert|hidden|reset|reset_bold";
const CODE = new RegExp(String.raw`\[(${COLOUR}|_(?:${COLOUR})_|${STYLE})\]`, "g");

const spacedOut = (text: string): string => text.replace(CODE, "[ $1 ]");

function withoutCodes<Reply extends Diagnosed>(reply: Reply): Reply {
  if (!reply.diagnostics) return reply;
  const diagnostics = reply.diagnostics.map((diagnostic) => ({
    ...diagnostic,
    summary: spacedOut(diagnostic.summary),
    detail: diagnostic.detail && spacedOut(diagnostic.detail),
  }));
  return { ...reply, diagnostics };
}

/**
 * Terraform 1.15 takes a word such as `[blue]` in a diagnostic for a colour code, and drops it. A warning about the
 * cluster "shop [blue]" would then not say which cluster it means, so such a word is written as `[ blue ]`.
 */
export function avoidingColourCodes({ invokeAction, ...rest }: ProviderService): ProviderService {
  const calls = Object.entries(rest as unknown as Record<string, (request: object) => Promise<Diagnosed>>).map(
    ([name, call]) => [name, async (request: object) => withoutCodes(await call(request))],
  );
  return {
    ...(Object.fromEntries(calls) as typeof rest),
    invokeAction: (request, emit) =>
      invokeAction(request, (event) =>
        emit("completed" in event ? { completed: withoutCodes(event.completed) } : event),
      ),
  };
}
