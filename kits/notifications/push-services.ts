// Where a push may go. A device names the address, so the host posts to none but a push service's.
import { isLoopbackName } from "../common/protocol.ts";

/** The push services of Chrome, Firefox, Safari and Edge. Browsers that are based on them use the same ones. */
const KNOWN =
  /^(fcm\.googleapis\.com|[a-z\d.-]+\.(push\.services\.mozilla\.com|push\.apple\.com|notify\.windows\.com))$/;

type Environment = Readonly<Record<string, string | undefined>>;

/** Why Tau posts nothing there. */
export function urlProblem(endpoint: string, { TAU_PUSH_SERVICES = "", TAU_OFFLINE }: Environment): string | undefined {
  const url = URL.parse(endpoint);
  if (url?.protocol !== "https:" || url.username || url.password)
    return "A push address must start with https://, and must not contain a user name or password.";
  const added = TAU_PUSH_SERVICES.split(/[\s,]+/).map((origin) => URL.parse(origin)?.origin);
  if (!KNOWN.test(url.host) && !added.includes(url.origin))
    return `${url.origin} is not a known push service. To allow it, add it to \`TAU_PUSH_SERVICES\` on the computer that runs Tau.`;
  if (TAU_OFFLINE === "1" && !isLoopbackName(url.hostname))
    return `Tau does not contact ${url.host} while \`TAU_OFFLINE\` is set.`;
  return undefined;
}
