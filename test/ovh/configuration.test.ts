import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { ConfigurationError, loadConfiguration } from "../../lib/ovh/configuration";
import { defaultConfigurationFiles } from "../../lib/ovh/configuration-file";
import { endpointProblem, mixedCredentialsProblem, type OvhArguments } from "../../lib/rules/ovh-credentials";

const directory = mkdtempSync(join(tmpdir(), "ovh-conf-"));
afterAll(() => rmSync(directory, { recursive: true }));

function load(args: OvhArguments, env = {}, ...contents: (string | Buffer)[]) {
  const files = contents.map((content, index) => {
    writeFileSync(join(directory, `${index}.conf`), content);
    return join(directory, `${index}.conf`);
  });
  return loadConfiguration(args, { env, files: [...files, join(directory, "missing.conf")] });
}

function errorOf(...parameters: Parameters<typeof load>) {
  try {
    load(...parameters);
  } catch (error) {
    expect(error).toBeInstanceOf(ConfigurationError);
    expect((error as Error).message).not.toContain("SECRET-");
    return error as ConfigurationError;
  }
  throw new Error("Expected a failure");
}

const eu = { endpoint: "ovh-eu" };
const withToken = { ...eu, accessToken: "SECRET-token" };

describe("sources", () => {
  test("each setting comes from the argument, else the environment, else the last file that has it", () => {
    const configuration = load(
      { applicationKey: "argument", consumerKey: "" },
      { OVH_APPLICATION_KEY: "variable", OVH_APPLICATION_SECRET: "variable\n", OVH_CONSUMER_KEY: "" },
      "[default]\nendpoint=ovh-ca\n[ovh-ca]\napplication_secret=first\nconsumer_key=first",
      "[ovh-ca]\nconsumer_key=second\n[ovh-eu]\naccess_token=another endpoint's",
    );
    expect(configuration.baseUrl).toBe("https://ca.api.ovh.com/1.0");
    expect(configuration.credentials).toEqual({
      kind: "applicationKey",
      applicationKey: "argument",
      applicationSecret: "variable",
      consumerKey: "second",
    });
  });

  test("the files are those of OVH's own tools", () => {
    expect(defaultConfigurationFiles()).toEqual(["/etc/ovh.conf", join(homedir(), ".ovh.conf"), resolve("ovh.conf")]);
  });

  test.each([
    ["ovh-eu", "https://www.ovh.com/auth/oauth2/token"],
    ["https://api.us.ovhcloud.com/1.0", "https://us.ovhcloud.com/auth/oauth2/token"],
    ["https://ca.api.ovh.com/v1", "https://ca.ovh.com/auth/oauth2/token"],
    ["http://127.0.0.1:8080/1.0", "http://127.0.0.1:8080/auth/oauth2/token"],
  ])("tokens for %s come from %s", (endpoint, tokenUrl) => {
    expect(load({ endpoint, clientId: "i", clientSecret: "s" }).credentials).toMatchObject({
      kind: "oauth2",
      tokenUrl,
    });
  });

  test("headers come from numbered variables, up to the first gap, unless given as an argument", () => {
    const env = { OVH_HTTP_HEADERS_0: "A: b:c", OVH_HTTP_HEADERS_1: "D:e", OVH_HTTP_HEADERS_3: "F: g" };
    expect(load(withToken, env).headers).toEqual({ "user-agent": "cdktf-kubecreds", a: "b:c", d: "e" });
    expect(load({ ...withToken, httpHeaders: { "User-Agent": "mine" } }, env).headers).toEqual({
      "user-agent": "mine",
    });
  });
});

describe("ovh.conf", () => {
  test.each([
    ["access_token=token;note", "token"],
    ["access_token=a=b\\c#note", "a=b\\c"],
    ['access_token="""a;b"""', "a;b"],
    ["access_token = abc ; the CI token", "abc"],
    ["  ACCESS_TOKEN: abc\t# comment", "abc"],
    ['access_token = "a #b" # comment', "a #b"],
    ["access_token='0123'", "0123"],
    ["access_token=true", "true"],
    ["access_token=old\n;access_token=off\n\naccess_token=new", "new"],
  ])("reads %j", (line, accessToken) => {
    expect(load(eu, {}, `[ovh-eu]\n${line}\n`).credentials).toEqual({ kind: "accessToken", accessToken });
  });

  test.each([
    ["0123456789abcdef0123456789abcdef;note", "0123456789abcdef0123456789abcdef"],
    ["a#b;c ; note", "a#b;c"],
  ])("reads the client secret %j", (text, clientSecret) => {
    expect(load(eu, {}, `[ovh-eu]\nclient_id=i\nclient_secret=${text}`).credentials).toMatchObject({ clientSecret });
  });

  test("ignores a key that comes before any section", () => {
    const file = "endpoint=ovh-ca\nclient_id=stray\n[default]\nendpoint=ovh-eu;note\n[ovh-eu]\naccess_token=t";
    expect(load({}, {}, file)).toMatchObject({
      baseUrl: "https://eu.api.ovh.com/1.0",
      credentials: { accessToken: "t" },
    });
  });

  test("may have a byte-order mark, CRLF, and a URL as a section name", () => {
    const url = "http://[::1]:80/1.0";
    const file = `\uFEFF[default]\r\nendpoint=${url}\r\n\r\n [${url}] ; local\r\naccess_token=t\r\n`;
    expect(load({}, {}, file)).toMatchObject({ baseUrl: url, credentials: { accessToken: "t" } });
  });

  test.each([
    ["[ovh-eu]\n[ovh-ca\naccess_token=SECRET-1", "line 2 is not a [section]"],
    ["[ovh-eu]\nSECRET-1", "line 2 is not a [section]"],
    [Buffer.from("\uFEFF[ovh-eu]\n", "utf16le"), "in UTF-8"],
    ["#".repeat(256 * 1024 + 1), "larger than the limit of 256 KiB"],
  ])("is refused by name when malformed (%#)", (content, reason) => {
    const { message } = errorOf(eu, {}, content);
    expect(message).toContain(`Cannot read ${join(directory, "0.conf")}`);
    expect(message).toContain(reason);
  });

  test("must be a file", () => {
    expect(() => loadConfiguration(withToken, { env: {}, files: [directory] })).toThrow("not a regular file");
  });
});

describe("profiles", () => {
  const profiles = "[profile:work]\nendpoint=ovh-ca\naccess_token=work\n[profile:home]\naccess_token=home\n";
  const active = `[default]\nendpoint=ovh-eu\nprofile=work\n${profiles}`;
  const both = `${active}[ovh-eu]\naccess_token=plain\n`;
  const token = { OVH_ACCESS_TOKEN: "variable" };

  test.each<[string, OvhArguments, object, string, string, RegExp?]>([
    ["the argument beats the variable", { profile: "home" }, { OVH_PROFILE: "work" }, both, "eu home"],
    ["the argument beats credentials in variables", { profile: "work" }, token, both, "ca work"],
    ["the variable beats the file", {}, { OVH_PROFILE: "home" }, both, "eu home"],
    ["a profile's endpoint beats the variable", {}, { OVH_PROFILE: "work", OVH_ENDPOINT: "ovh-eu" }, both, "ca work"],
    ["the name default means no profile", {}, { OVH_PROFILE: "default" }, both, "eu plain"],
    ["the file's choice counts where there is no plain section", {}, {}, active, "ca work"],
    ["the file's choice yields to variables", {}, token, both, "eu variable"],
    [
      "the file's choice yields to a plain section",
      {},
      {},
      both,
      "eu plain",
      /"work".*not used.*\[ovh-eu\].*OVH_PROFILE/,
    ],
    [
      "the variable yields to credentials beside it",
      {},
      { ...token, OVH_PROFILE: "work" },
      both,
      "eu variable",
      /OVH_ACCESS_TOKEN/,
    ],
  ])("%s", (_, args, env, file, expected, warning = undefined) => {
    const { baseUrl, credentials, warnings } = load(args, env, file);
    expect(`${baseUrl.slice(8, 10)} ${(credentials as any).accessToken}`).toBe(expected);
    expect(warnings).toEqual(warning ? [expect.stringMatching(warning)] : []);
  });

  test.each<[OvhArguments, object, RegExp]>([
    [{}, { OVH_PROFILE: "wrok" }, /"wrok", from OVH_PROFILE, has no credentials.*Its profiles are: work, home/],
    [{ profile: "work", accessToken: "SECRET-1" }, {}, /Give one or the other/],
  ])("%j with %j never falls back on another account", (args, env, message) => {
    expect(errorOf(args, env, both)).toMatchObject({ setting: "profile", message: expect.stringMatching(message) });
  });
});

describe("bad settings", () => {
  test("mixed credentials say where each piece came from", () => {
    const { message } = errorOf(withToken, { OVH_CLIENT_SECRET: "SECRET-2" }, "[ovh-eu]\nconsumer_key=SECRET-3");
    expect(message).toContain(
      `consumer_key from [ovh-eu] in ${join(directory, "0.conf")}; client_secret from OVH_CLIENT_SECRET; ` +
        "access_token from the arguments",
    );
  });

  test.each<[OvhArguments, object, string | undefined, RegExp]>([
    [{}, {}, "endpoint", /No OVH endpoint is set.*OVH_ENDPOINT.*No OVH credentials/],
    [{}, { OVH_ENDPOINT: "ovh-fr" }, "endpoint", /Unknown endpoint "ovh-fr".*ovh-eu.*comes from OVH_ENDPOINT/],
    [eu, {}, undefined, /No OVH credentials were found.*\[ovh-eu\] in .*missing\.conf/],
    [eu, { OVH_CLIENT_SECRET: "SECRET-1" }, "clientId", /client_id is missing beside client_secret from OVH_CLIENT/],
    [{ ...eu, applicationKey: "k", applicationSecret: "SECRET-1" }, {}, "consumerKey", /OVH_CONSUMER_KEY/],
    [{ endpoint: "kimsufi-eu", clientId: "i", clientSecret: "SECRET-1" }, {}, "endpoint", /does not offer OAuth2/],
    [{ ...eu, accessToken: "SECRET-1\nx" }, {}, "accessToken", /line break/],
    [{ ...withToken, apiRateLimit: -1 }, {}, "apiRateLimit", /api_rate_limit is -1/],
    [{ ...withToken, httpHeaders: { A: "SECRET-1\r\nB: c" } }, {}, "httpHeaders", /Invalid character.*"A"/],
    [withToken, { OVH_HTTP_HEADERS_0: "SECRET-1" }, "httpHeaders", /OVH_HTTP_HEADERS_0 must read/],
    [{ ...withToken, userAgentExtra: "a\nb" }, {}, "userAgentExtra", /user_agent_extra cannot be sent/],
    [{ endpoint: "https://me:SECRET-1@api.invalid" }, {}, "endpoint", /must not hold a user name/],
  ])("%j with %j is refused", (args, env, setting, message) => {
    expect(errorOf(args, env)).toMatchObject({ setting, message: expect.stringMatching(message) });
  });

  test.each([
    ["http://api.invalid/1.0", /unencrypted/],
    ["http://127.0.0.1.api.invalid/1.0", /unencrypted/],
    ["https://api.invalid/1.0/", /ends with a slash/],
    ["eu.api.ovh.com/1.0", /Unknown endpoint/],
    ["constructor", /Unknown endpoint/],
    ["", /Unknown endpoint/],
  ])("the endpoint %j is refused", (endpoint, problem) => {
    expect(endpointProblem(endpoint)).toMatch(problem);
  });

  test("arguments alone are mixed only when two kinds are not empty", () => {
    expect(mixedCredentialsProblem({ accessToken: "t", clientId: "" })).toBeUndefined();
    expect(mixedCredentialsProblem({ accessToken: "t", clientId: "i" })).toContain("clientId; accessToken");
  });
});
