import * as path from "node:path";
import { TerraformVariable, Testing } from "cdktf";
import { NutanixCredentials, OpenShiftCredentials } from "../../lib";
import { readCredentialsFile } from "../../lib/nutanix/formats/credentials-file";
import { credentialsFile, scratchFolders } from "./fixtures";
import { password, discreetRefusal, setUp } from "./synth";

const folder = scratchFolders();
const good = credentialsFile("admin", password);
const withPassword = (text: string) => good.replace(`'${password}'`, () => text);
const requests = [{ name: "machine-api", secretRef: { namespace: "machine-api", name: "nutanix" } }];

describe("values", () => {
  test.each([
    ["no login", { prismElements: [] }, "has no login"],
    ["an empty password", { prismCentral: { username: "admin", password: "" } }, "prismCentral.password is empty"],
    ["an unset password", { prismCentral: { username: "admin" } }, "prismCentral.password is missing"],
    [
      "a trailing newline",
      { prismElements: [{ name: "pe", username: "admin", password: `${password}\n` }] },
      "prismElements[0].password holds a line break",
    ],
    [
      "letters that Terraform would recompose",
      { prismCentral: { username: "a", password: `${password}e\u0301` } },
      "a login in main/bad is not in Unicode's composed form",
    ],
    ["an empty API key", { prismCentralApiKey: "" }, "prismCentralApiKey is empty"],
    [
      "a file server with a port",
      { prismCentralApiKey: password, fileServer: { host: "files:9440", username: "a", password } },
      "fileServer.host holds a colon",
    ],
    [
      "a file server's user with a colon",
      { prismCentralApiKey: password, fileServer: { host: "files", username: "a:b", password } },
      "fileServer.username holds a colon",
    ],
    ["both kinds of revision", { revision: "1", revisionKey: "k" }, "has both revision and revisionKey"],
  ])("refuses %s", (_, props: any, message) => {
    expect(discreetRefusal(() => new NutanixCredentials(setUp().stack, "bad", props))).toContain(
      `main/bad: ${message}`,
    );
  });

  test("warns of a plain password, and not of a variable", () => {
    const { stack, credentials } = setUp();
    const variable = new TerraformVariable(stack, "password", { sensitive: true });
    const safe = new NutanixCredentials(stack, "safe", {
      prismCentral: { username: "a", password: variable.stringValue },
    });
    expect(credentials.node.metadata[0].data).toContain("prismCentral.password is a plain value");
    expect(safe.node.metadata).toEqual([]);
  });

  test("refuses a variable of another stack, and shares a file without any output", () => {
    const first = setUp();
    const { stack, connection } = setUp(first.app, "second");
    const login = { username: "admin", password: new TerraformVariable(first.stack, "password", {}).stringValue };
    const variable = new NutanixCredentials(first.stack, "variable", { prismCentral: login });
    expect(
      discreetRefusal(() => new OpenShiftCredentials(stack, "a", { connection, credentials: variable, requests })),
    ).toContain("second/a: the credentials main/variable take a variable of another stack");

    const file = NutanixCredentials.fromFile(first.stack, "file", { path: folder({ credentials: good }) });
    new OpenShiftCredentials(stack, "b", { connection, credentials: file, requests });
    expect(Testing.synth(stack)).toContain("yamldecode");
    expect(JSON.parse(Testing.synth(first.stack)).output).toBeUndefined();
  });
});

describe("the credentials file", () => {
  test.each([
    ["as it is", good],
    ["with a byte-order mark, CRLF and comments", `\uFEFF---\n# Prism\n\n${good}`.replaceAll("\n", "\r\n")],
    ["unquoted", withPassword(`${password}  # rotated in May`)],
    ["with unknown fields", `${good}      port: 9440\nother: 1\n`],
    [
      "as JSON",
      JSON.stringify({
        credentials: [{ type: "basic_auth", data: { prismCentral: { username: "admin", password } } }],
      }),
    ],
  ])("reads the same %s", (_, text) => {
    expect(readCredentialsFile(folder({ credentials: text })).accounts).toEqual([
      { prismCentral: { username: "admin", password } },
    ]);
  });

  test.each(["007123", "0o17", "0x1F", "1_000", "-1.50", "1e3", ".inf", "yes", "False", "2024-01-01", "12:30"])(
    "takes the unquoted password %s as typed",
    (typed) => {
      const home = folder({ credentials: withPassword(`${typed} # note`) });
      expect(readCredentialsFile(home).accounts[0].prismCentral!.password).toBe(typed);
      const { stack, connection } = setUp();
      const credentials = NutanixCredentials.fromFile(stack, "file", { path: home });
      new OpenShiftCredentials(stack, "openshift", { connection, credentials, requests });
      expect(Testing.synth(stack)).toContain("!!str");
    },
  );

  const bomb = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join("\n");
  test.each([
    ["an empty file", "", ": credentials is missing or empty"],
    ["an empty list", "credentials: []", ": credentials is missing or empty"],
    ["a mapping for the list", "credentials: {type: basic_auth}", "credentials must be a list"],
    ["another type", good.replace("basic_auth", "api_key"), "credentials[0].type must be basic_auth"],
    ["no Prism Central", good.replace("prismCentral", "prism"), "prismCentral must hold a username and a password"],
    ["no password", withPassword(""), "credentials[0].data.prismCentral.password is missing or empty"],
    ["a list for the password", withPassword("[a]"), "prismCentral.password reads as a list or a mapping"],
    [
      "a number behind an anchor",
      withPassword("&a 007"),
      "Terraform would take credentials[0].data.prismCentral.password",
    ],
    [
      "a number beside a login that looks like a field",
      withPassword("007").replace("admin", "a password: b"),
      "Put it in single quotes",
    ],
    ["a block with a final newline", withPassword(`|\n        ${password}`), "password holds a line break"],
    ["broken YAML", withPassword(`"${password}\\q"`), "line 6: not valid YAML"],
    ["a password that reads as an alias", withPassword(`*${password}`), 'line 6: a value starts with "*"'],
    ["a pasted line separator", withPassword(`'${password}\u2028 '`), "holds a Unicode line separator"],
    ["two documents", `${good}---\n${good}`, "holds several YAML documents"],
    ["an alias bomb", `a0: &a0 [x]\n${bomb}\n${good}`, "more than the limit of 100 times"],
    ["over 1 MiB", good + "#".repeat(1024 * 1024), "larger than the limit of 1048576 bytes"],
  ])("refuses %s, naming the construct and the file", (_, text, message) => {
    const file = path.join(folder({ credentials: text }), "credentials");
    const refused = discreetRefusal(() => NutanixCredentials.fromFile(setUp().stack, "bad", { path: file }));
    expect(refused).toContain(`main/bad: ${file}`);
    expect(refused).toContain(message);
  });
});
