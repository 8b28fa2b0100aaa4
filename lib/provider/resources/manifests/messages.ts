import { KubeApiError } from "../../../kube/client";
import { typeOf } from "../../../kube/object-id";
import { Declared } from "./declared";
import { at, Mapping } from "./live-object";

const MOST_LISTED = 20;
const MAX_CAUSE_LENGTH = 400;
const IMMUTABLE =
  /immutable|may not (be )?change|cannot change|updates? to .* (is|are) forbidden|may not be (modified|updated)/;

/** One line for each item, up to a limit. */
export function listed(items: string[], most = MOST_LISTED): string {
  const rest = items.length > most ? [`and ${items.length - most} more`] : [];
  return [...items.slice(0, most), ...rest].map((item) => `  ${item}`).join("\n");
}

/** The fields that the server refused to change because they are fixed once the object exists. */
export function immutableFields({ causes }: KubeApiError): string[] {
  return causes.filter(({ message = "" }) => IMMUTABLE.test(message)).map(({ field = "a field" }) => field);
}

export function refusesOnlyImmutableFields(error: KubeApiError): boolean {
  return error.causes.length > 0 && immutableFields(error).length === error.causes.length;
}

/** Why the server refused an object, without the dump of it that some causes hold, and without a Secret's data. */
export function refusalOf(object: Declared, error: KubeApiError): string {
  const fixed = immutableFields(error);
  const others = error.causes.filter(({ field, message = "" }) => field && !IMMUTABLE.test(message));
  if (fixed.length > 0 && others.length === 0) {
    return (
      `${fixed.join(", ")} cannot change once the object exists. Nothing was deleted. Take the change back, give the ` +
      "object a new name, or delete it with kubectl and deploy again."
    );
  }
  const reason = withoutSecretData(object, error.serverMessage ?? error.message);
  const unknown = [...reason.matchAll(/(\S+): field not declared in schema/g)].map(([, path]) =>
    path.replace(/^\./, ""),
  );
  if (unknown.length > 0)
    return `${object.ref.kind} has no field ${unknown.join(", ")}. Check its spelling and indentation.`;
  const causes = others.map(({ field, message }) => `${field}: ${message}`);
  return causes.length > 0 ? causes.map((cause) => shortened(withoutSecretData(object, cause))).join("; ") : reason;
}

function shortened(text: string): string {
  const half = MAX_CAUSE_LENGTH / 2;
  return text.length > MAX_CAUSE_LENGTH ? `${text.slice(0, half)} ... ${text.slice(-half)}` : text;
}

/** An admission webhook can quote anything. A value of a few characters would also match ordinary words. */
function withoutSecretData({ ref, body }: Declared, text: string): string {
  if (typeOf(ref) !== "Secret") return text;
  const valuesOf = (field: string): string[] => Object.values(at<Mapping>(body, field) ?? {}).map(String);
  const forms = [
    ...valuesOf("stringData").flatMap((value) => [value, Buffer.from(value).toString("base64")]),
    ...valuesOf("data").flatMap((value) => [value, Buffer.from(value, "base64").toString()]),
  ];
  return (
    forms
      .filter(({ length }) => length > 3)
      // In quotes, a line break or a quotation mark is escaped.
      .flatMap((form) => [form, JSON.stringify(form).slice(1, -1)])
      // One value may hold another.
      .sort((a, b) => b.length - a.length)
      .reduce((rest, form) => rest.replaceAll(form, "(hidden)"), text)
  );
}
