const SECRET_NAME =
  /(^|_)((API|ACCESS|PRIVATE|SECRET)?KEYS?|JWT|WEBHOOK|SSHPASS|TOKENS?|SECRETS?|PASS(WORD|WD|PHRASE)?|CREDENTIALS?|AUTH|PAT|COOKIE|DSN|SESSION|HEADERS|CONFIG_CONTENT)(_|$)|APIKEY$|TOKEN$|PASSWORD$|SECRET$|_PWD$/i;
const PASSWORD_IN_ADDRESS = /\b[a-z][\w+.-]{0,30}:\/\/[^\s/@:]*:[^\s/@]+@/i;
/** A forge takes a token in place of the user's name. */
const TOKEN_IN_ADDRESS = /\bhttps?:\/\/[\w-]{20,}@/i;
const AUTHORIZATION_HEADER = /\bauthorization: *\S/i;
const GIT_SETTING = /^GIT_CONFIG_(COUNT|KEY_\d+|VALUE_\d+)$/;

/** The environment without the variables that look like secrets. A name in `kept` may have `*` in it. */
export function withoutSecretVariables<Value extends string | null>(
  env: Record<string, Value>,
  kept: readonly string[],
): Record<string, Value> {
  const patterns = kept.map((name) => new RegExp(`^${name.replaceAll(/[^\w*]/g, "").replaceAll("*", ".*")}$`));
  const isSecret = (name: string, value: Value): boolean =>
    (SECRET_NAME.test(name) && !GIT_SETTING.test(name)) ||
    [PASSWORD_IN_ADDRESS, TOKEN_IN_ADDRESS, AUTHORIZATION_HEADER].some((pattern) => pattern.test(value ?? ""));
  const entries = Object.entries(env);
  const hidden = entries.flatMap(([name, value]) =>
    isSecret(name, value) && !patterns.some((one) => one.test(name)) ? name : [],
  );
  // Git refuses to start if one of its numbered settings is missing, so they all go together.
  const hidesGit = hidden.some((name) => GIT_SETTING.test(name));
  return Object.fromEntries(
    entries.filter(([name]) => !hidden.includes(name) && !(hidesGit && GIT_SETTING.test(name))),
  );
}
