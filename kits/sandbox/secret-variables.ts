const SECRET_NAME =
  /(^|_)(API_?KEY|KEYS?|TOKENS?|SECRETS?|PASS(WORD|WD|PHRASE)?|CREDENTIALS?|AUTH|PAT|COOKIE|DSN|SESSION|HEADERS|CONFIG_CONTENT)(_|$)|TOKEN$|PASSWORD$|SECRET$|_PWD$/i;
const PASSWORD_IN_ADDRESS = /\b[a-z][\w+.-]{0,30}:\/\/[^\s/@:]*:[^\s/@]+@/i;
/** Git refuses to start if one of its numbered settings is missing. */
const GIT_SETTING = /^GIT_CONFIG_KEY_\d+$/;

/** The environment without the variables that look like secrets. A name in `kept` may have `*` in it. */
export function withoutSecretVariables<Value extends string | null>(
  env: Record<string, Value>,
  kept: readonly string[],
): Record<string, Value> {
  const patterns = kept.map((name) => new RegExp(`^${name.replaceAll(/[^\w*]/g, "").replaceAll("*", ".*")}$`));
  const isSecret = (name: string, value: Value): boolean =>
    (SECRET_NAME.test(name) && !GIT_SETTING.test(name)) || PASSWORD_IN_ADDRESS.test(value ?? "");
  return Object.fromEntries(
    Object.entries(env).filter(([name, value]) => !isSecret(name, value) || patterns.some((one) => one.test(name))),
  );
}
